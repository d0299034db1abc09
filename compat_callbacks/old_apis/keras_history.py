"""When the names came and went that Keras 2.2.4's record cannot date."""

from .behaviours import ALL, Behaviour, Span, before

# From 2.4 on, `keras` is tf.keras.
LATER = Behaviour(tf_keras=Span("2.2"))
SINCE_2_2_5 = Behaviour(Span("2.2.5"), ALL)
SINCE_2_3 = Behaviour(Span("2.3"), ALL)
ONLY_KERAS_1 = Behaviour(keras=before("2"))

# Patterns for a name as it is written below `keras`, or for `name(keyword=)`. The first that fits counts.
NAMES = {
    r"initializations|utils\.visualize_util|regularizers\.(activity_l\w+|l1l2)|backend\.lesser\w*"
    r"|layers\.(\w+\.)?(SReLU|ParametricSoftplus|TimeDistributedDense)": ONLY_KERAS_1,
    r"(\w+\.)+(Merge|Container)|legacy\.models|layers\.merge\(mode=\)": Behaviour(keras=before("2.2")),
    r"applications\.imagenet_utils\._obtain_input_shape": Behaviour(keras=Span("2.0", "2.2")),
    r"backend\.(tf|(set_)?image_dim_ordering)|utils\.training_utils": Behaviour(keras=before("2.2.5")),
    r"applications\.(resnet|resnet_v2|ResNet(50V2|101\w*|152\w*))|utils\.model_to_dot"
    r"|preprocessing\.text\.tokenizer_from_json|[\w.]*plot_model\((dpi|expand_nested)=\)": SINCE_2_2_5,
    r"(losses|objectives|metrics)\.((Binary|(Sparse)?(TopK)?Categorical)?(Accuracy|Crossentropy)|AUC|Huber"
    r"|(Categorical|Squared)?Hinge|KLDivergence|LogCosh(Error)?|Loss|Poisson|Metric|Sum|Precision|Recall"
    r"|(Root)?Mean(\w+Error|IoU|MetricWrapper)?|(True|False)\w+|S\w+AtS\w+|CosineSimilarity"
    r"|cosine_similarity|\w+\((from_logits|label_smoothing|axis|threshold)=\))"
    r"|optimizers\.\w+\(learning_rate=\)|[\w.]*ImageDataGenerator\(interpolation_order=\)": SINCE_2_3,
}

# The same for tf.keras, which `keras` is too from 2.4 on. Its other names count as those of 2.4.
_FIRST_TENSORFLOW = {
    "2.6": r"utils\.(\w+_img|img_to_array|(image|text|timeseries)_dataset_from_\w+)",
    "2.7": r"layers\.DepthwiseConv1D|utils\.set_random_seed",
    "2.8": r"callbacks\.BackupAndRestore|\w+\.Binary(FocalCrossentropy|IoU)|metrics\.(OneHot\w*)?IoU",
    "2.9": r"layers\.(RandomBrightness|UnitNormalization)|optimizers\.(experimental|legacy)"
    r"|utils\.pad_sequences",
    "2.10": r"layers\.EinsumDense|utils\.(audio_dataset_from_directory|split_dataset)",
    "2.11": r"layers\.GroupNormalization",
    "2.12": r"layers\.(HashedCrossing|Identity)|optimizers\.(Adafactor|AdamW)|utils\.FeatureSpace",
    "2.13": r"activations\.mish|layers\.SpectralNormalization|metrics\.\w+Score|optimizers\.Lion",
}
TF_KERAS_NAMES = {names: Behaviour(tf_keras=Span(first)) for first, names in _FIRST_TENSORFLOW.items()}

# Methods of a model or a callback, and keywords of `fit`.
MEMBERS = {
    "metrics_tensors": Behaviour(before("2.3"), before("2.0")),
    "add_metric": SINCE_2_3,
    "reset_metrics": SINCE_2_3,
}
FIT_KEYWORDS = ("validation_freq", "workers", "use_multiprocessing", "max_queue_size")
HOOKS = r"on_(test|predict|test_batch|predict_batch|train_batch)_(begin|end)"
