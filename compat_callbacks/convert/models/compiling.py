"""Turns the saved arguments of `compile` into today's."""

from types import ModuleType
from typing import Any

import tensorflow as tf

from ...internals.private import private
from ...internals.shapes import Model, Optimizer, Tensor
from ...kept.registry import saved_name
from ...old_apis import behaviours
from ...old_apis.defaults import METRIC_NAMES, STANDALONE_OPTIMIZERS
from ...old_apis.saved_layers import LATER_LOSSES, LATER_METRIC_CLASSES, LOSSES, METRIC_CLASSES
from ..checking.old_side import as_outputs
from .files import OldModel, specs_in
from .keras_2 import optimizers as later_optimizers
from .layers import Context

_CROSSENTROPIES = ("binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy")
_UNSET = (("reduction", "auto"), ("name", None))
_NO_SOURCE = " (or give --no-compile)"


def is_masked(output: Tensor) -> bool:
    return getattr(output, "_keras_mask", None) is not None


def as_old_mean(loss: Any, output: Tensor, old: OldModel, kept: ModuleType) -> Any:
    """Keras 2.3 and tf.keras from 1.14 counted masked steps in a loss's mean."""
    counts_all = old.version >= (2, 3)
    if old.is_tf_keras:
        counts_all = not old.is_early_tf_keras and old.had(behaviours.MASKED_STEPS_IN_MEAN)
    is_mean = getattr(loss, "reduction", "auto") in ("auto", "sum_over_batch_size")
    return kept.MeanOfAllSteps(loss) if loss and counts_all and is_mean and is_masked(output) else loss


def _activation_before(output: Tensor) -> str | None:
    layer, node, place = private(output, "_keras_history")
    if hasattr(layer, "layers"):
        return _activation_before(layer.outputs[place])
    if type(layer).__name__ == "AddedTerms":
        return _activation_before(private(layer, "_inbound_nodes")[node].input_tensors[0])
    return getattr(getattr(layer, "activation", None), "__name__", None)


class Compilation:
    """Reads the settings before the model exists, so that all missing objects are named at once."""

    def __init__(self, saved: dict[str, Any], output_names: list[str], context: Context) -> None:
        self._context, self._keras, self._names = context, context.keras, output_names
        self.saved_losses = self._per_output(saved["loss"] or None, None)
        self._losses = [self._loss(loss) for loss in self.saved_losses]
        self.loss_weights = saved.get("loss_weights") and self._per_output(saved["loss_weights"], 1.0)
        self._metrics = {
            key: [
                [self._metric(each, output) for each in own if each]
                for own, output in zip(self._metric_lists(saved[key]), output_names, strict=True)
            ]
            for key in ("metrics", "weighted_metrics")
            if any(tf.nest.flatten(saved.get(key)))
        }
        self.optimizer = self._optimizer(saved["optimizer_config"])

    def apply_to(self, model: Model) -> None:
        metrics = {
            key: self._for_model(
                model,
                [
                    [self._resolved(each, loss, output) for each in own]
                    for own, loss, output in zip(lists, self.saved_losses, model.outputs, strict=True)
                ],
            )
            for key, lists in self._metrics.items()
        }
        weights = self.loss_weights and [float(weight) for weight in self.loss_weights]
        context = self._context
        losses = [
            as_old_mean(self._for_output(loss, output), output, context.old, context.kept)
            for loss, output in zip(self._losses, model.outputs, strict=True)
        ]
        loss = self._for_model(model, losses) if any(losses) else None
        # On a GPU, Keras 3 would turn XLA on, which the check does not try.
        options = {**metrics, **({"jit_compile": False} if context.is_keras_3 else {})}
        model.compile(
            self.optimizer, loss, loss_weights=self._for_model(model, weights) if weights else None, **options
        )

    def _for_output(self, loss: Any, output: Tensor) -> Any:
        """tf.keras looked for logits behind a sigmoid, and behind a softmax of two axes, as today's do."""
        kept = self._context.kept
        if loss not in _CROSSENTROPIES:
            return loss
        if not self._context.old.is_tf_keras:
            return getattr(kept, loss)
        if not self._context.old.had(behaviours.CLIPPED_PROBABILITIES):
            return loss
        if loss == "binary_crossentropy":
            return loss if _activation_before(output) == "sigmoid" else kept.offset_binary_crossentropy
        return loss if len(output.shape) == 2 else getattr(kept, loss)

    def _for_model(self, model: Model, per_output: list[Any]) -> Any:
        if not hasattr(model, "add") and isinstance(model.output, dict):
            return as_outputs(model, per_output)
        return per_output[0] if len(per_output) == 1 else per_output

    def _per_output(self, value: Any, absent: Any) -> list[Any]:
        if isinstance(value, dict) and "class_name" not in value:
            return [value.get(name, absent) for name in self._names]
        return value if isinstance(value, list) else [value] * len(self._names)

    def _metric_lists(self, saved: Any) -> list[list[Any]]:
        is_shared = isinstance(saved, list) and not any(isinstance(each, list) for each in saved)
        lists = [saved] * len(self._names) if is_shared else self._per_output(saved, [])
        return [each if isinstance(each, list) else [each] for each in lists]

    def _instance(self, saved: dict[str, Any], module: str) -> Any:
        name, supplied = saved["class_name"], self._context.supplied
        own = None if supplied.overrides(name) else getattr(getattr(self._keras, module), name, None)
        cls: Any = own if isinstance(own, type) else supplied.get(name, f"one of the {module}{_NO_SOURCE}")
        config = {key: value for key, value in saved["config"].items() if (key, value) not in _UNSET}
        if isinstance(own, type):
            config.pop("fn", None)  # the class knows its function
        return cls and cls.from_config(config)

    def _loss(self, saved: Any) -> Any:
        old = self._context.old
        saved_name = saved["class_name"] if isinstance(saved, dict) else saved or ""
        if old.is_tf_keras and not old.is_from_tensorflow_2 and saved_name.lower().startswith("cosine"):
            own = self._context.supplied.get(
                saved_name, f"a loss whose sign tf.keras has changed{_NO_SOURCE}"
            )
            return own() if isinstance(own, type) else own
        if not isinstance(saved, str):
            return saved and self._instance(saved, "losses")
        name = METRIC_NAMES.get(saved, saved)
        if old.is_from_tensorflow_2 and name in LATER_LOSSES and not self._context.supplied.overrides(saved):
            return name
        if self._context.supplied.overrides(saved) or name not in LOSSES:
            return self._context.supplied.get(saved, f"a loss{_NO_SOURCE}")
        return LOSSES[name]

    def _metric(self, saved: Any, output: str) -> Any:
        if not isinstance(saved, str):
            return self._metric_object(saved, output)
        is_known = METRIC_NAMES.get(saved, saved) in ("acc", "ce", *METRIC_CLASSES)
        if self._context.supplied.overrides(saved) or not is_known:
            return self._context.supplied.get(saved, f"a metric{_NO_SOURCE}")
        return saved

    def _metric_object(self, saved: dict[str, Any], output: str) -> Any:
        """From 2.2 a file has the objects that `compile` made, whose names begin with their output's."""
        config, supplied = dict(saved["config"]), self._context.supplied
        if len(self._names) > 1 and config.get("name"):
            config["name"] = config["name"].removeprefix(f"{output}_")
        if saved["class_name"] != "MeanMetricWrapper":
            return self._instance({**saved, "config": config}, "metrics")
        function = config.pop("fn")
        if isinstance(function, dict):  # a loss that served as a metric
            return self._keras.metrics.MeanMetricWrapper(self._instance(function, "losses"), config["name"])
        known = {**METRIC_CLASSES, **LATER_METRIC_CLASSES}.get(function)
        if known and not supplied.overrides(function):
            return getattr(self._keras.metrics, known)(**config)
        own = supplied.get(function, f"a metric{_NO_SOURCE}")
        return own and self._keras.metrics.MeanMetricWrapper(own, **config)

    def _resolved(self, metric: Any, loss: Any, output: Any) -> Any:
        """The old Keras chose an accuracy by the loss, where today's goes by the shapes."""
        if not isinstance(metric, str):
            return metric
        old, name = self._context.old, METRIC_NAMES.get(metric, metric)
        logged_as = metric if old.version >= (2, 3) or old.is_from_tensorflow_2 else name
        if name in ("acc", "ce"):
            loss_name = (
                (loss["class_name"] if isinstance(loss, dict) else loss or "").lower().replace("_", "")
            )
            is_binary = output.shape[-1] == 1 or loss_name == "binarycrossentropy"
            is_sparse = loss_name == "sparsecategoricalcrossentropy"
            kind = "binary" if is_binary else "sparse_categorical" if is_sparse else "categorical"
            name = f"{kind}_{'accuracy' if name == 'acc' else 'crossentropy'}"
        return getattr(self._keras.metrics, METRIC_CLASSES[name])(name=logged_as)

    def _optimizer(self, saved: dict[str, Any]) -> Optimizer:
        name, context = saved["class_name"], self._context
        config = {key: value for key, value in saved["config"].items() if key != "name" and value is not None}
        is_first_generation = "lr" in config
        rate = config.pop("lr", None) if is_first_generation else config["learning_rate"]
        if isinstance(rate, dict):
            with self._keras.saving.custom_object_scope(context.supplied.members):
                own = {key: value for key, value in rate["config"].items() if (key, value) not in _UNSET}
                rate = self._keras.optimizers.schedules.deserialize({**rate, "config": own})
        config["learning_rate"] = rate
        if later_optimizers.is_one(saved) and not context.supplied.overrides(name):
            return later_optimizers.made(name, config, context)
        is_kept, name = name.startswith(saved_name("")), name.removeprefix(saved_name(""))
        if context.supplied.overrides(name) or name not in (*STANDALONE_OPTIMIZERS, "Ftrl"):
            own = context.supplied.get(name, f"the optimizer{_NO_SOURCE}")
            return own and own.from_config(config)
        config.pop("is_legacy_optimizer", None)
        config = {
            key: value for key, value in config.items() if value or key not in ("clipnorm", "clipvalue")
        }
        if "clipnorm" in config and not context.old.is_tf_keras:
            config["global_clipnorm"] = config.pop("clipnorm")
        if name == "Nadam" and "decay" in config:
            config["schedule_decay"] = config.pop("decay")
        is_lazy = name in ("Adadelta", "Adamax", "Nadam") or config.get("momentum")
        has_embedding = any(spec["class_name"] == "Embedding" for spec in specs_in(context.old.spec))
        if is_lazy and has_embedding and context.old.is_tf_keras and not is_first_generation and not is_kept:
            config["lazy"] = True
        if name != "Ftrl":
            return getattr(context.kept, name)(**config)
        if context.is_keras_3 and (decay := config.pop("decay", 0)):
            config["learning_rate"] = self._keras.optimizers.schedules.InverseTimeDecay(rate, 1, decay)
        return (self._keras.optimizers if context.is_keras_3 else self._keras.optimizers.legacy).Ftrl(
            **config
        )
