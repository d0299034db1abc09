"""Connects the new layers as the old ones were."""

import itertools
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ...errors import BadInputError
from ...internals.private import private
from ...internals.shapes import Nested, Tensor
from ...old_apis.behaviours import ATTENTION_WITHOUT_MASK
from ..request import Gap, Verdict, first_line
from .files import Spec, specs_in
from .layers import RECURRENT, BlockedError, Context, Part, new_part, on_any_device

MODELS = ("Model", "Functional", "Sequential")
# `model.add_loss` and `model.add_metric` of tf.keras made these.
ADDED_BY_HAND = ("AddLoss", "AddMetric")


def build(spec: Spec, context: Context) -> Part | None:
    """The whole model, or None if `context.supplied` has problems to report."""
    try:
        return _Builder(context).model(spec, is_outermost=True)
    except BlockedError:
        return None


def require_layers(spec: Spec) -> None:
    if spec["class_name"] not in MODELS:
        raise BadInputError(
            f"The file holds a {spec['class_name']}, and not a Sequential or functional model, so it does "
            "not say how its layers are joined. Port that class with `migrate`, and give it the old model's "
            "`get_weights()`. To predict with a SavedModel as it is, use `keras.layers.TFSMLayer`."
        )


def references(value: Any) -> Iterator[list[Any]]:
    """Each `[layer, node, tensor]` in a node, which has the call's keyword arguments behind it."""
    if is_reference(value):
        yield value
    elif isinstance(value, dict | list):
        for part in [value[key] for key in sorted(value)] if isinstance(value, dict) else value:
            yield from references(part)


def is_reference(value: Any) -> bool:
    return isinstance(value, list) and [type(each) for each in value[:3]] == [str, int, int]


def input_config(model: Spec) -> dict[str, Any] | None:
    """What a `Sequential` knows of its input."""
    if shape := model["config"].get("build_input_shape"):
        return {"batch_input_shape": shape}
    first = next(iter(model["config"]["layers"]), None)
    if first is None or first["config"].get("batch_input_shape"):
        return first and first["config"]
    return input_config(first) if first["class_name"] in MODELS else None


def _may_penalize_frozen_weights(context: Context) -> bool:
    """Only the optimizer's state will show whether an inner model was frozen."""

    def has_penalty(spec: Spec) -> bool:
        configs = (each["config"] for each in specs_in(spec) if isinstance(each["config"], dict))
        return any(
            value and key.endswith("_regularizer") and key != "activity_regularizer"
            for config in configs
            for key, value in config.items()
        )

    return any(
        (spec["class_name"] in MODELS or not spec["config"].get("trainable", True)) and has_penalty(spec)
        for spec in list(specs_in(context.old.spec))[1:]
    )


class _Builder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._keras = context.keras
        self._numbers = itertools.count()

    def _blocked(self, spec: Spec, error: Exception) -> BlockedError:
        label = f"the layer {spec['config'].get('name')!r} ({spec['class_name']})"
        self._context.supplied.refuse(f"{label}:  {first_line(error).removeprefix('ValueError: ')}")
        return BlockedError()

    def part(self, spec: Spec) -> Part:
        try:
            if spec["class_name"] in MODELS:
                return self.model(spec)
            return new_part(spec, self._context, self.part)
        except BlockedError:
            raise
        except Exception as error:  # Keras's, or that of the user's class
            raise self._blocked(spec, error) from error

    def model(self, spec: Spec, is_outermost: bool = False) -> Part:
        parts, is_blocked = [], False
        for layer in spec["config"]["layers"]:
            try:
                if layer["class_name"] not in ("InputLayer", *ADDED_BY_HAND):
                    parts.append(self.part(layer))
            except BlockedError:
                is_blocked = True  # go on, to find all problems at once
        if is_blocked or self._context.supplied.has_problems:
            raise BlockedError
        name = self._context.new_name(spec["config"].get("name") or spec.get("name"))
        if spec["class_name"] == "Sequential":
            return Part(spec, self._sequential(spec, parts, name, is_outermost), parts)
        return Part(spec, self._functional(spec, parts, name, is_outermost), parts)

    def _input(self, config: dict[str, Any], name: str) -> Tensor:
        if config.get("ragged") and self._context.is_keras_3:
            raise BadInputError(f"The input {name!r} is ragged, and Keras 3's layers take none. Pad it.")
        batch, *shape = config["batch_input_shape"]
        dtype = config.get("dtype") if isinstance(config.get("dtype"), str) else self._context.old.floatx
        name = str(self._context.new_name(name))
        return self._keras.Input(
            tuple(shape), batch, name=name, dtype=dtype, sparse=config.get("sparse", False)
        )

    def _model_class(self, kind: str, is_outermost: bool) -> Any:
        context = self._context
        if is_outermost and context.is_keras_3 and _may_penalize_frozen_weights(context):
            return getattr(context.kept, kind)
        return self._keras.Sequential if kind == "Sequential" else self._keras.Model

    def _sequential(self, spec: Spec, parts: list[Part], name: str | None, is_outermost: bool) -> Any:
        model = self._model_class("Sequential", is_outermost)(name=name)
        if any(layer["class_name"] in ADDED_BY_HAND for layer in spec["config"]["layers"]):
            reason = (
                "a Sequential's file does not say where the terms of `add_loss` and `add_metric` come from."
            )
            self._context.gaps.append(Gap(Verdict.DIFFERENT, reason))
        if config := input_config(spec):
            first = spec["config"]["layers"][0]
            suffix = "" if first["class_name"] == "InputLayer" else "_input"
            model.add(self._input(config, f"{first['config'].get('name') or 'model'}{suffix}"))
        for part in parts:
            try:
                # Keras 3 would connect all earlier layers anew for each further one.
                is_last = part is parts[-1] or not self._context.is_keras_3
                model.add(part.layer, **({} if is_last else {"rebuild": False}))
            except Exception as error:  # Keras's, or that of the user's class
                failed = next((each for each in parts if not each.layer.built), part)
                raise self._blocked(failed.spec, error) from error
        return model

    def _functional(self, spec: Spec, parts: list[Part], name: str | None, is_outermost: bool) -> Any:
        config = spec["config"]
        results: dict[tuple[str, int], list[Tensor]] = {
            (layer["name"], 0): [self._input(layer["config"], layer["name"])]
            for layer in config["layers"]
            if layer["class_name"] == "InputLayer"
        }
        every_node = [layer["inbound_nodes"] for layer in config["layers"]]
        used = {tuple(found[:2]) for found in references([every_node, config["output_layers"]])}

        def tensors(value: Any) -> Any:
            if is_reference(value):
                return results[value[0], value[1]][value[2]]
            if isinstance(value, dict):
                return {key: tensors(each) for key, each in value.items()}
            return [tensors(each) for each in value] if isinstance(value, list) else value

        waiting = [
            # An inner model's first node is mostly its own, from its inputs to its outputs.
            (part, number + (part.spec["class_name"] in MODELS and (part.spec["name"], 0) not in used), node)
            for part in parts
            for number, node in enumerate(part.spec["inbound_nodes"])
        ]
        while waiting:
            count = len(waiting)
            for entry in list(waiting):
                part, number, node = entry
                keywords = next((found[3] for found in references(node) if len(found) > 3), None) or {}
                if all(tuple(found[:2]) in results for found in references([node, keywords])):
                    waiting.remove(entry)
                    outputs = self._call(part, tensors(node), tensors(keywords), is_outermost)
                    results[part.spec["name"], number] = tf.nest.flatten(outputs)
            if len(waiting) == count:
                raise self._blocked(waiting[0][0].spec, ValueError("its input comes from no layer"))
        inputs, outputs = (_unlisted(tensors(config[key])) for key in ("input_layers", "output_layers"))
        losses, metrics = (
            [
                (layer["config"], tf.nest.flatten(tensors(layer["inbound_nodes"]))[0])
                for layer in config["layers"]
                if layer["class_name"] == kind
            ]
            for kind in ADDED_BY_HAND
        )
        terms, named = [term for _, term in losses], {own["metric_name"]: term for own, term in metrics}
        if self._context.is_keras_3 and (terms or named):
            outputs = self._with_terms(outputs, terms, named)
        model = self._model_class("Functional", is_outermost)(inputs, outputs, name=name)
        if not self._context.is_keras_3:
            for term in terms:
                model.add_loss(term)
            for metric_name, term in named.items():
                model.add_metric(term, name=metric_name, aggregation="mean")
        return model

    def _with_terms(self, outputs: Nested, losses: list[Tensor], metrics: dict[str, Tensor]) -> Nested:
        first, *others = tf.nest.flatten(outputs)
        name = "added_terms"
        if others:
            # Logs and dictionaries of targets go by the outputs' names.
            last = private(first, "_keras_history")[0]
            name, last.name = last.name, f"{last.name}_before_{name}"
            self._context.note(f"The output {name!r} now adds the terms of `add_loss`, after {last.name!r}.")
        layer = self._context.kept.AddedTerms(list(metrics), name=name)
        return tf.nest.pack_sequence_as(outputs, [layer([first, *losses, *metrics.values()]), *others])

    def _call(self, part: Part, inputs: Nested, keywords: dict[str, Any], is_outermost: bool) -> Nested:
        inputs, spec = _unlisted(inputs), part.spec
        keywords = {name: value for name, value in keywords.items() if value is not None}
        if on_any_device(spec)["class_name"] in (*RECURRENT, "Bidirectional") and isinstance(inputs, list):
            inputs, keywords = inputs[0], {**keywords, "initial_state": inputs[1:]}
        if spec["class_name"] in ("Attention", "AdditiveAttention") and spec["config"].get("causal"):
            keywords = {**keywords, "use_causal_mask": True}
        if spec["class_name"] == "MultiHeadAttention" and self._context.old.had(ATTENTION_WITHOUT_MASK):
            inputs, keywords = tf.nest.map_structure(self._without_mask, (inputs, keywords))
        is_masked = any(getattr(each, "_keras_mask", None) is not None for each in tf.nest.flatten(inputs))
        # An inner model does not know yet which masks it will get.
        if part.without_masks and is_outermost and not is_masked and len(spec["inbound_nodes"]) == 1:
            part.layer = part.without_masks
        try:
            return part.layer(inputs, **keywords)
        except Exception as error:  # Keras's, or that of the user's class
            raise self._blocked(spec, error) from error

    def _without_mask(self, value: Any) -> Any:
        if getattr(value, "_keras_mask", None) is None:
            return value
        return self._context.kept.Lambda("lambda x: x", name=f"unmasked_{next(self._numbers)}")(value)


def _unlisted(tensors: Nested) -> Nested:
    return tensors[0] if isinstance(tensors, list) and len(tensors) == 1 else tensors
