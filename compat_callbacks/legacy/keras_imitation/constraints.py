"""Keras 1's names for the constraints."""

from tf_keras.src import constraints

maxnorm = constraints.MaxNorm
nonneg = constraints.NonNeg
unitnorm = constraints.UnitNorm
