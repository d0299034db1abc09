"""Saves small models with an original Keras, each with inputs and what it predicted and learnt.

    python save_models.py FOLDER keras|tf.keras|keras1 [NAME...]

NAME.npz has the inputs, the predictions, and for a compiled model the targets and the next three losses.
"""

import json
import os
import sys

import numpy as np
import tensorflow as tf

FOLDER, API = sys.argv[1:3]
if API == "tf.keras":
    keras = tf.keras
else:
    import keras
K, L = keras.backend, keras.layers
random = np.random.RandomState(0)
MODELS = {}

VECTOR, STEPS, IMAGE, VOLUME = (4,), (6, 3), (6, 6, 2), (4, 4, 4, 2)
RANKS = {"1D": STEPS, "2D": IMAGE, "3D": VOLUME}
ARGUMENTS = {
    "Activation": "'hard_sigmoid'",
    "ActivityRegularization": "0.1",
    "AlphaDropout Dropout GaussianDropout GaussianNoise SpatialDropout1D SpatialDropout2D SpatialDropout3D": "0.3",
    "AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D MaxPooling3D": "3, 2, 'same'",
    "Conv1D": "2, 3, padding='causal', dilation_rate=2",
    "Conv2D Conv3D Conv2DTranspose Conv3DTranspose SeparableConv1D SeparableConv2D": "3, 3, strides=2, padding='same'",
    "LocallyConnected1D LocallyConnected2D": "2, 3",
    "ConvLSTM2D": "2, 3, padding='same', return_sequences=True",
    "DepthwiseConv2D": "3, depth_multiplier=2",
    "Cropping1D Cropping2D Cropping3D": "1",
    "Dense MaxoutDense CuDNNGRU CuDNNLSTM": "3",
    "GRU LSTM SimpleRNN": "3, return_sequences=True, go_backwards=True",
    "Dot": "-1, normalize=True",
    "Embedding": "5, 3",
    "Lambda": "lambda x: x[:, ::2] * 2",
    "LeakyReLU ELU ThresholdedReLU": "0.4",
    "ReLU": "1.0, 0.1, 0.2",
    "Permute": "(2, 1)",
    "RepeatVector": "2",
    "Reshape": "(-1, 2)",
    "UpSampling2D": "(2, 3), interpolation='bilinear'",
    "Softmax": "1",
    "Attention": "use_scale=True, causal=True",
    "Bidirectional": "L.GRU(2, reset_after=True), 'sum'",
    "TimeDistributed": "L.Dense(2)",
}
ARGUMENTS = {name: text for names, text in ARGUMENTS.items() for name in names.split()}
PAIRS = "Add AdditiveAttention Attention Average Concatenate Dot Maximum Minimum Multiply Subtract".split()
SHAPES = {"ConvLSTM2D": VOLUME, "RepeatVector": VECTOR, "MaxoutDense": VECTOR, "Highway": VECTOR}
# They cannot be saved, or only as a base class or a part of another.
NEVER_SAVED = "AbstractRNNCell ConvLSTM2DCell ConvRecurrent2D InputLayer Layer Recurrent Wrapper".split()


def model(function):
    MODELS[function.__name__] = function


def around(layer, *shapes):
    inputs = [L.Input(shape=shape) for shape in shapes]
    return keras.models.Model(inputs, layer(inputs if len(inputs) > 1 else inputs[0]))


def of_class(name):
    if name == "StackedRNNCells":
        return around(L.RNN([L.LSTMCell(3), L.GRUCell(2)]), STEPS)
    if name.endswith("Cell") or name == "RNN":
        return around(L.RNN(getattr(L, name.replace("RNN", "GRUCell") if name == "RNN" else name)(3)), STEPS)
    if name == "ConvRNN2D":
        return around(keras.layers.convolutional_recurrent.ConvRNN2D(L.ConvLSTM2DCell(2, 3)), VOLUME)
    if name == "DenseFeatures":
        inputs = {"age": L.Input((1,), name="age")}
        return keras.Model(inputs, L.DenseFeatures([tf.feature_column.numeric_column("age")])(inputs))
    shape = SHAPES.get(name) or next((shape for rank, shape in RANKS.items() if rank in name), STEPS)
    return around(eval("L.{}({})".format(name, ARGUMENTS.get(name, ""))), *[shape] * (1 + (name in PAIRS)))


def words(*layers):
    return keras.models.Sequential([L.Embedding(5, 3, mask_zero=True, input_length=6), *layers])


def compiled(made, optimizer, loss="mse", **more):
    made.compile(optimizer, loss, **more)
    return made



if API != "keras1":
    for name in sorted({each.__name__ for each in vars(L).values() if isinstance(each, type) and issubclass(each, L.Layer)}):
        if name not in NEVER_SAVED:
            MODELS[name] = lambda name=name: of_class(name)
    for name in "Adadelta Adagrad Adam Adamax Nadam RMSprop SGD".split():
        MODELS["trained_by_" + name] = lambda name=name: compiled(
            around(L.Dense(3), VECTOR), getattr(keras.optimizers, name)(**({"momentum": 0.9} if name == "SGD" else {}))
        )

    @model
    def masked_bidirectional():
        return words(L.Bidirectional(L.LSTM(2, return_sequences=True)), L.TimeDistributed(L.Dense(2)), L.GRU(2))

    @model
    def masked_merges():
        first, second = L.Input((6,)), L.Input((6,))
        embedding = L.Embedding(5, 3, mask_zero=True)
        both = [embedding(first), embedding(second)]
        merged = [L.Add()(both), L.Multiply()(both), L.Concatenate()(both), L.Concatenate(1)(both)]
        merged.append(L.Softmax()(L.Concatenate()([both[0], L.Embedding(5, 3)(second)])))
        return keras.Model([first, second], L.Concatenate()([L.SimpleRNN(2)(each) for each in merged]))

    @model
    def masked_sentences():
        sentence = words(L.GRU(2))
        return keras.Sequential([L.TimeDistributed(sentence, input_shape=(2, 6)), L.LSTM(2)])

    @model
    def masked_characters():
        embedding = L.TimeDistributed(L.Embedding(5, 3, mask_zero=True), input_shape=(3, 4))
        return keras.Sequential([embedding, L.TimeDistributed(L.GRU(2)), L.LSTM(2)])

    @model
    def masked_training():
        layers = L.BatchNormalization(), L.LSTM(2, return_sequences=True), L.TimeDistributed(L.Dense(2))
        return compiled(words(*layers), keras.optimizers.RMSprop(clipnorm=0.1))

    @model
    def masked_tags():
        return compiled(words(L.Dense(4, activation="softmax")), "sgd", "categorical_crossentropy")

    @model
    def activity():
        more = {"activity_regularizer": keras.regularizers.l2(0.1)}
        inner = keras.Sequential([L.Dense(3, input_shape=(2,), **more)])
        layers = [L.TimeDistributed(L.Dense(2, **more), input_shape=STEPS), L.ActivityRegularization(0.05)]
        return compiled(keras.Sequential([*layers, L.GRU(2, **more), inner]), "sgd")

    @model
    def frozen_penalty():
        frozen = L.Dense(3, kernel_regularizer=keras.regularizers.l2(0.1), trainable=False)
        head = L.Dense(2)
        return compiled(around(lambda x: head(frozen(x)), VECTOR), "adam")

    @model
    def frozen_penalty_of_a_base():
        base = keras.Sequential([L.Dense(5, input_shape=VECTOR, kernel_regularizer=keras.regularizers.l1(0.1))])
        base.trainable = False
        return compiled(keras.Sequential([base, L.Dense(2)]), "adam")

    @model
    def output_without_loss():
        inputs = L.Input(VECTOR)
        code = L.Dense(3)(inputs)
        return compiled(keras.Model(inputs, [code, L.Dense(2)(code)]), "adam", [None, "mae"])

    @model
    def encoder_and_decoder():
        source, target = L.Input((None, 3)), L.Input((None, 3))
        states = L.Bidirectional(L.LSTM(2, return_state=True))(source)[1:]
        decoded = L.Bidirectional(L.LSTM(2))(target, initial_state=states)
        return keras.Model([source, target], [decoded, L.GRU(2)(target, initial_state=states[0])])

    @model
    def nested_and_frozen():
        base = keras.Sequential([L.Conv2D(2, 3, input_shape=IMAGE, name="conv/1", trainable=False), L.BatchNormalization()])
        base.add(L.Conv2D(2, 1))
        base.add(L.BatchNormalization(trainable=False))
        left, right = L.Input(IMAGE), L.Input(IMAGE)
        inner = around(L.GlobalAveragePooling2D(), (4, 4, 2))
        difference = L.Subtract()([inner(base(left)), inner(base(right))])
        return compiled(keras.Model([left, right], L.Dense(2)(difference)), "sgd")

    @model
    def small_epsilon():
        faint = L.Lambda(lambda x: x * 1e-3, input_shape=IMAGE)
        return compiled(keras.Sequential([faint, L.BatchNormalization(epsilon=1e-8)]), "sgd")

    @model
    def frozen_base():
        base = keras.Sequential([L.Dense(5, input_shape=VECTOR), L.BatchNormalization()])
        base.trainable = False
        return compiled(keras.Sequential([base, L.BatchNormalization(), L.Dense(2)]), "rmsprop")

    @model
    def two_heads():
        inputs = L.Input(VECTOR)
        heads = [L.Dense(3, activation="softmax", name=name)(inputs) for name in "ab"]
        losses = {"a": "binary_crossentropy", "b": "categorical_crossentropy"}
        more = {"loss_weights": {"a": 0.3}, "metrics": ["accuracy", "mae"]}
        return compiled(keras.Model(inputs, heads), keras.optimizers.Adam(amsgrad=True, decay=0.1), losses, **more)

    @model
    def regularized():
        more = {"kernel_regularizer": keras.regularizers.l2(0.1), "kernel_constraint": keras.constraints.max_norm(0.5)}
        return compiled(around(L.Dense(2, kernel_initializer="he_normal", **more), VECTOR), "adagrad", "logcosh")

    @model
    def stateful():
        return keras.Sequential([L.LSTM(2, stateful=True, batch_input_shape=(2, 6, 3))])

    @model
    def channels_first():
        layers = L.UpSampling2D(data_format="channels_first", input_shape=IMAGE), L.Flatten("channels_first")
        return keras.Sequential([*layers, L.Dense(2)])

    @model
    def bidirectional_cudnn():
        return around(L.Bidirectional(L.CuDNNLSTM(2)), STEPS)

    @model
    def lambdas():
        def sliced(start):
            return lambda x: x[:, start:, ..., None][..., 0] ** -2.0

        def distance(pair, squared=False):
            import tensorflow as tf

            x, y = pair
            x, y = y, x - 1
            total = K.sum(K.square(x - y), axis=-1, keepdims=True)
            if squared:
                return total
            return tf.sqrt(K.maximum(total, K.epsilon()))

        inputs = L.Input(STEPS)
        outputs = [
            L.Lambda(lambda x, scale: K.mean(x * scale, axis=1), arguments={"scale": 3})(inputs),
            L.Lambda(sliced(2))(inputs),
            L.Lambda(distance)([inputs, L.Lambda(lambda x: -x / 2)(inputs)]),
            L.Dense(2)(L.Lambda(lambda x: K.reshape(x, (K.shape(x)[0], -1)), output_shape=(18,))(inputs))
            if API == "keras"
            else L.Lambda(lambda x: x)(inputs),
            L.Lambda(lambda x: tf.image.resize_images(K.expand_dims(x), [4, K.int_shape(x)[2] * 2]))(inputs),
            *L.Lambda(lambda x: tf.split(x, 2, axis=1))(inputs),
        ]
        return keras.Model(inputs, outputs)


if API == "tf.keras":
    MODELS["PeepholeLSTMCell"] = lambda: around(L.RNN(keras.experimental.PeepholeLSTMCell(3)), STEPS)
    MODELS["trained_by_Ftrl"] = lambda: compiled(around(L.Dense(3), VECTOR), keras.optimizers.Ftrl(0.1))
    MODELS["trained_with_objects"] = lambda: compiled(
        around(L.Dense(3), VECTOR),
        keras.optimizers.RMSprop(keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5), centered=True, momentum=0.5),
        keras.losses.Huber(0.5),
        metrics=[keras.metrics.MeanAbsoluteError()],
    )

    for name, more in {"SGD": {"momentum": 0.9}, "RMSprop": {"momentum": 0.9}, "Adadelta": {}, "Adamax": {}, "Nadam": {}}.items():
        MODELS["rows_moved_by_" + name] = lambda name=name, more=more: compiled(
            keras.Sequential([L.Embedding(40, 2, input_length=3), L.Flatten()]), getattr(keras.optimizers, name)(0.1, **more)
        )

    def with_added_loss(heads, loss):
        inputs = L.Input(VECTOR)
        code = L.Dense(2)(inputs)
        made = keras.Model(inputs, [L.Dense(4, activation="sigmoid", name=name)(code) for name in heads])
        made.add_loss(tf.reduce_mean(tf.square(L.Dense(2)(code))) * 5.0)
        made.add_loss(tf.reduce_sum(tf.square(made.outputs[0] - inputs)))
        made.add_metric(code, name="code", aggregation="mean")
        return compiled(made, "adam", loss)

    MODELS["added_loss"] = lambda: with_added_loss("a", "binary_crossentropy")
    MODELS["added_loss_of_two_heads"] = lambda: with_added_loss("ab", {"a": "mse", "b": "mae"})
    MODELS["added_loss_alone"] = lambda: with_added_loss("a", None)

    @model
    def TensorFlowOpLayer():
        inputs = L.Input(STEPS)
        joined = tf.concat([inputs[:, 1:] * 2, tf.nn.leaky_relu(inputs)], axis=1)
        return keras.Model(inputs, tf.reduce_mean(joined, axis=[1], keepdims=True))


if API == "keras1":

    @model
    def convolutions():
        layers = [L.ZeroPadding2D(input_shape=IMAGE), L.Convolution2D(2, 3, 2, W_regularizer="l2", W_constraint=keras.constraints.maxnorm(2))]
        layers += [L.BatchNormalization(), L.AtrousConvolution2D(2, 2, 2, atrous_rate=(2, 2)), L.MaxPooling2D(), L.PReLU()]
        layers += [L.SeparableConvolution2D(2, 1, 1), L.Reshape((-1, 2)), L.Convolution1D(3, 2), L.MaxPooling1D(), L.Dropout(0.2)]
        return keras.models.Sequential([*layers, L.Flatten(), L.Dense(2, init="uniform")])

    @model
    def recurrent():
        layers = [L.LSTM(2, return_sequences=True), L.GRU(3, return_sequences=True), L.TimeDistributedDense(2)]
        layers += [L.LSTM(2, return_sequences=True, consume_less="gpu"), L.Bidirectional(L.LSTM(2, return_sequences=True))]
        return compiled(words(*layers, L.SimpleRNN(2)), "rmsprop")

    @model
    def merged_branches():
        branches = [keras.models.Sequential([L.Dense(3, input_dim=4), L.Lambda(lambda x: x / 2)]) for _ in "ab"]
        return keras.models.Sequential([L.Merge(branches, mode="concat"), L.Dense(2)])

    @model
    def merges():
        pair = [L.Input(shape=VECTOR), L.Input(shape=VECTOR)]
        modes = "sum", "mul", "ave", "max", "dot", "cos"
        outputs = [L.merge(pair, mode=mode) for mode in modes]
        return keras.models.Model(pair, [*outputs, L.merge(pair, mode=lambda x: x[0] - x[1], output_shape=VECTOR)])


def inputs_for(made):
    shapes = [[size or 5 for size in each.shape.as_list()] for each in made.inputs]
    if "Embedding" in made.to_json():
        return [random.randint(0, 5, shape) * (random.rand(*shape) > 0.2) for shape in shapes]
    return [random.normal(size=shape).astype("float32") for shape in shapes]


def on_a_cpu(made, path):
    """The original's own way to use CuDNN's weights without a GPU."""
    text = made.to_json().replace('"CuDNNGRU", "config": {', '"GRU", "config": {"reset_after": true, GATES')
    text = text.replace('"CuDNNLSTM", "config": {', '"LSTM", "config": {GATES')
    portable = keras.models.model_from_json(text.replace("GATES", '"recurrent_activation": "sigmoid", '))
    portable.load_weights(path)
    return portable


def count_steps_last(optimizer):
    """Standalone Keras counted a step and read the count in no set order. Later ones read first."""
    get_updates = optimizer.get_updates

    def ordered(loss, params):
        # Nor did a regularizer's loss wait to be read before the weights moved.
        optimizer.get_gradients = lambda *args, get=optimizer.get_gradients: tf.tuple(get(*args), control_inputs=[loss])
        updates = [tf.assign(*each) if isinstance(each, tuple) else each for each in get_updates(loss, params)[1:]]
        with tf.control_dependencies(updates):
            return [tf.assign_add(optimizer.iterations, 1)]

    optimizer.get_updates = ordered


def save(name):
    K.clear_session()
    session = tf.Session(config=tf.ConfigProto(graph_options=tf.GraphOptions(place_pruned_graph=True)))
    (K if API == "tf.keras" else K.tensorflow_backend).set_session(session)
    made = MODELS[name]()
    values = [random.uniform(-0.8, 0.8, K.int_shape(weight)) for weight in made.weights]
    is_positive = ["variance" in weight.name or "running_std" in weight.name for weight in made.weights]
    K.batch_set_value([(w, abs(v) + 0.3 if p else v) for w, v, p in zip(made.weights, values, is_positive)])
    inputs, results, path = inputs_for(made), {}, os.path.join(FOLDER, name + ".h5")
    is_compiled = getattr(made, "optimizer", None) is not None
    if is_compiled:
        if API == "keras":
            count_steps_last(made.optimizer)
        targets = [random.rand(*each.shape) for each in tf.nest.flatten(made.predict(inputs))]
        fed = [each for each, name in zip(targets, made.output_names) if name in getattr(made, "_feed_output_names", [name])]
        for _ in range(3):
            # With other rows of an embedding, whose momentum the later steps then do not use.
            made.train_on_batch([(each + 5) for each in inputs] if name.startswith("rows") else inputs, fed or None)
    made.save(path)
    runs = on_a_cpu(made, path) if "CuDNN" in made.to_json() else made
    results["predictions"] = tf.nest.flatten(runs.predict(inputs, batch_size=len(inputs[0])))
    if is_compiled:
        results.update(targets=targets, losses=[np.ravel(made.train_on_batch(inputs, fed or None))[0] for _ in range(3)])
    arrays = {"{}_{}".format(key, place): array for key, own in dict(results, inputs=inputs).items() for place, array in enumerate(own)}
    np.savez(os.path.join(FOLDER, name + ".npz"), **arrays)


for name in sys.argv[3:] or MODELS:
    save(name)
print(json.dumps(list(MODELS)))
