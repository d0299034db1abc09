"""The helpers of `keras.engine.training_utils` that tf-keras has dropped or moved."""

from tf_keras.src.engine import training_utils_v1
from tf_keras.src.utils import data_utils

from .fitting import Fitting
from .objective import collect_metrics as collect_metrics
from .objective import weighted_masked_objective as weighted_masked_objective

check_array_length_consistency = training_utils_v1.check_array_lengths
iter_sequence_infinite = data_utils.iter_sequence_infinite
fit_generator = Fitting.fit_generator
evaluate_generator = Fitting.evaluate_generator
predict_generator = Fitting.predict_generator
