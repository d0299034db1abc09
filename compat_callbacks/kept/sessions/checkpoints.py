"""The files of `tf.train.Saver`, with the names that it gave."""

import collections
import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import tensorflow as tf

from .. import registry
from .holders import SlotHolder, Tally, held_by, plain_variable, without_repeats

_BY_POSITION = "weight_at_"


def _name_in_file(name: str, stored: Collection[str]) -> str:
    """The scope in which an optimizer was applied went before the names of its variables."""
    scoped = [] if name in stored else [key for key in stored if key.endswith(f"/{name}")]
    scoped = [key for key in scoped if os.path.dirname(key) not in stored]  # or it is another weight's
    return scoped[0] if len(scoped) == 1 else name


@registry.helper
class Checkpoints:
    """Saves and restores weights in the files of `tf.train.Saver`, so that old checkpoints load.

    The slots of optimizers and moving averages are named after their weights, as they were. Streaming metrics
    are not saved. To drop it, restore once, and save with `tf.train.Checkpoint` from then on.

    Args:
        holders: As for `weights_of`. They are searched at each save and restore.
        names: The name in the files of each weight that is no slot, in the order of `weights_of`. If there
            are more or fewer weights than names, they are stored by position.
        max_to_keep: How many of its newest checkpoints it keeps. With None or 0, it keeps all.

    Example:

    ```python
    checkpoints = kept.Checkpoints(hidden, optimizer, names=["dense/kernel", "dense/bias"])
    checkpoints.restore(tf.train.latest_checkpoint("runs"))
    ```
    """

    def __init__(self, *holders: Any, names: Sequence[str] = (), max_to_keep: int | None = 5) -> None:
        if len(set(names)) < len(names):
            raise ValueError(f"Expected another name for each weight, but received {names}.")
        # A function, so that an object which holds this one does not seem to hold these weights.
        self._search = lambda: list(held_by(holders))
        self.names, self.max_to_keep = list(names), max_to_keep
        self.last_checkpoints: list[str] = []

    @classmethod
    def of(cls, weights: Mapping[str, Any], max_to_keep: int | None = 5) -> "Checkpoints":
        """For a dictionary of weights, whose keys are their names in the files."""
        return cls(*weights.values(), names=list(weights), max_to_keep=max_to_keep)

    def save(self, prefix: Any, global_step: Any = None) -> str:
        """Write a checkpoint, note it in the file `checkpoint` beside it, and return its path."""
        path = os.fspath(prefix) if global_step is None else f"{os.fspath(prefix)}-{int(global_step)}"
        if os.path.basename(path) == "checkpoint":
            raise ValueError(f"{path} is the file that lists the checkpoints. Choose another prefix.")
        weights, slot_holders = self._held()
        named = weights | self._slots(weights, slot_holders)
        tf.io.gfile.makedirs(os.path.dirname(path) or ".")
        values = [variable.read_value() for variable in named.values()]
        tf.raw_ops.SaveV2(
            prefix=path, tensor_names=list(named), shape_and_slices=[""] * len(named), tensors=values
        )
        self._note(path)
        return path

    def restore(self, path: Any) -> None:
        """Set every variable from a checkpoint, or raise and set none."""
        if path is None:
            raise ValueError("Expected the path of a checkpoint, but received None.")
        reader = tf.train.load_checkpoint(os.fspath(path))
        shapes, dtypes = reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()
        weights, slot_holders = self._held()
        missing = [name for name in weights if name not in shapes]
        if _BY_POSITION + "0" in weights and (missing or f"{_BY_POSITION}{len(weights)}" in shapes):
            raise ValueError(
                f"{path} is not a checkpoint of these {len(weights)} weights, for which there are "
                f"{len(self.names)} names. If some are not built yet, call `build` on the steps first."
            )
        self._build_slots(weights, slot_holders, shapes)
        slots = self._slots(weights, slot_holders)
        named = weights | {_name_in_file(name, shapes): slot for name, slot in slots.items()}
        if len(named) < len(weights) + len(slots):
            raise ValueError(
                f"{path} has the slots of fewer optimizers than there are, so nothing was restored."
            )
        for name, variable in named.items():
            if name not in shapes:
                raise tf.errors.NotFoundError(None, None, f"{path} has no {name}, so nothing was restored.")
            if (shapes[name], dtypes[name]) != (variable.shape, variable.dtype):
                raise ValueError(
                    f"Expected {name} as {variable.dtype.name} of the shape {variable.shape}, but {path} has "
                    f"{dtypes[name].name} of the shape {tuple(shapes[name])}. Nothing was restored."
                )
        values = [reader.get_tensor(name) for name in named]
        for variable, value in zip(named.values(), values, strict=True):
            variable.assign(value)

    def _held(self) -> tuple[dict[str, tf.Variable], list[SlotHolder]]:
        things = self._search()
        slot_holders = [thing for thing in things if isinstance(thing, SlotHolder)]
        slots = {id(slot) for holder in slot_holders for slot in holder.variables}
        found = without_repeats(thing for thing in things if not isinstance(thing, (SlotHolder, Tally)))
        weights = [weight for weight in map(plain_variable, found) if id(weight) not in slots]
        if not weights:
            raise ValueError(
                "There are no weights. If they are not built yet, call `build` on the steps first."
            )
        positions = [f"{_BY_POSITION}{place}" for place in range(len(weights))]
        return dict(
            zip(self.names if len(self.names) == len(weights) else positions, weights, strict=True)
        ), slot_holders

    @staticmethod
    def _slots(weights: dict[str, tf.Variable], holders: Sequence[SlotHolder]) -> dict[str, tf.Variable]:
        named, uses = {}, collections.Counter(list(weights))
        for holder in holders:
            beside = (
                (f"{name}/{holder.name}", slot)
                for name, weight in weights.items()
                for slot in holder.slots.get(weight.ref(), ())
            )
            for name, variable in (*holder.own, *beside):
                named[f"{name}_{uses[name]}" if uses[name] else name] = variable
                uses[name] += 1
        return named

    @staticmethod
    def _build_slots(
        weights: dict[str, tf.Variable], holders: Sequence[SlotHolder], stored: Collection[str]
    ) -> None:
        """Slots that the file has, and that a later trace would start afresh."""
        counts = collections.Counter(re.sub(r"_\d+$", "", key) for key in stored)
        for name, weight in weights.items():
            for kind in dict.fromkeys(holder.name for holder in holders):
                rivals = [holder for holder in holders if holder.name == kind]
                built = sum(len(holder.slots.get(weight.ref(), ())) for holder in rivals)
                if counts[_name_in_file(f"{name}/{kind}", stored)] <= built:
                    continue
                if len(rivals) == 1:
                    rivals[0].slots_of(weight)
                elif not all(holder.slots for holder in rivals):
                    raise ValueError(f"Cannot tell whose {name}/{kind} is. Call `build` on the steps first.")
        of_tensors = {os.path.basename(key) for key in stored if os.path.dirname(key) not in stored}
        for holder in holders:
            if holder.name in of_tensors and not holder.variables:
                raise ValueError(f"The {holder.name} is not built yet. Call `build` on the steps first.")

    def _note(self, path: str) -> None:
        paths = [*(other for other in self.last_checkpoints if other != path), path]
        self.last_checkpoints = paths[-(self.max_to_keep or 1) :]
        folder = os.path.dirname(path)
        listed = [
            each if os.path.isabs(each) or "://" in each else os.path.relpath(each, folder or ".")
            for each in self.last_checkpoints
        ]
        fields = [
            ("model_checkpoint_path", listed[-1]),
            *(("all_model_checkpoint_paths", each) for each in listed),
        ]
        state = os.path.join(folder, "checkpoint")
        with tf.io.gfile.GFile(f"{state}.tmp", "w") as file:
            file.write(
                "".join(f"{field}: {json.dumps(each, ensure_ascii=False)}\n" for field, each in fields)
            )
        tf.io.gfile.rename(f"{state}.tmp", state, overwrite=True)
        for old in paths[: -self.max_to_keep] if self.max_to_keep else ():
            for name in (f"{old}.index", f"{old}.data-00000-of-00001"):
                if tf.io.gfile.exists(name):
                    tf.io.gfile.remove(name)
