"""Names for the objects that Keras and TensorFlow hand us. Imports no TensorFlow.

They are aliases: each Keras has its own classes, with no common base, no usable types and different members.
"""

from typing import Any, TypeAlias

Model: TypeAlias = Any
Layer: TypeAlias = Any
Optimizer: TypeAlias = Any
Metric: TypeAlias = Any
# A `tf.Variable`, distributed or not, or Keras 3's wrapper of one.
Variable: TypeAlias = Any
# Eager or symbolic; dense, sparse or ragged.
Tensor: TypeAlias = Any
# A tensor or an array, or lists, tuples and dictionaries of them.
Nested: TypeAlias = Any
Graph: TypeAlias = Any
Session: TypeAlias = Any
Strategy: TypeAlias = Any

# Results by name: floats, NumPy values or tensors, depending on the runtime.
LogValues: TypeAlias = dict[str, Any]
# What a hook receives. Hand-called hooks often get none.
Logs: TypeAlias = LogValues | None
