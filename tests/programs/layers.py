"""Every layer, alone and behind a mask."""

from .source import body

STEPS, IMAGE, VOLUME = (4, 3), (5, 4, 2), (3, 4, 3, 2)

# Subject: the call, by the shape of one sample. A subject with no call of its own takes no arguments.
_FIXED = {
    STEPS: {
        "Activation": "('hard_sigmoid')",
        "ActivityRegularization": "(l1=0.1, l2=0.2)",
        "AlphaDropout": "(0.5)",
        "AveragePooling1D": "(3, 2, 'same')",
        "Cropping1D": "((1, 0))",
        "Dropout": "(0.5)",
        "ELU": "(0.5)",
        "Flatten": "()",
        "GaussianDropout": "(0.5)",
        "GaussianNoise": "(1.0)",
        "GlobalAveragePooling1D": "()",
        "GlobalMaxPooling1D": "()",
        "Lambda": "(lambda t: K.square(t) + 1)",
        "LeakyReLU": "()",
        "Masking": "(0.5)",
        "MaxPooling1D": "(3, 2, 'same')",
        "Permute": "((2, 1))",
        "ReLU": "(0.8, 0.1, 0.2)",
        "Reshape": "((-1, 2))",
        "Softmax": "()",
        "Softmax-over_time": "(axis=1)",
        "SpatialDropout1D": "(0.5)",
        "ThresholdedReLU": "(0.3)",
        "UpSampling1D": "(2)",
        "ZeroPadding1D": "((1, 2))",
    },
    IMAGE: {
        "Activation-softmax": "('softmax')",
        "AveragePooling2D": "(3, 2, 'same')",
        "Cropping2D": "(((1, 0), (0, 2)))",
        "Flatten-channels_first": "(data_format='channels_first')",
        "GlobalAveragePooling2D": "()",
        "GlobalMaxPooling2D": "()",
        "MaxPooling2D": "()",
        "SpatialDropout2D": "(0.5)",
        "UpSampling2D": "((2, 3))",
        "UpSampling2D-bilinear": "(2, interpolation='bilinear')",
        "ZeroPadding2D": "((1, 2))",
    },
    VOLUME: {
        "AveragePooling3D": "()",
        "Cropping3D": "()",
        "GlobalAveragePooling3D": "()",
        "GlobalMaxPooling3D": "()",
        "MaxPooling3D": "(padding='same')",
        "SpatialDropout3D": "(0.5)",
        "UpSampling3D": "()",
        "ZeroPadding3D": "()",
    },
    (3,): {"RepeatVector": "(2)"},
}
_TRAINED = {
    STEPS: {
        "BatchNormalization": "(momentum=0.9)",
        "Bidirectional": "(layers.SimpleRNN(2, return_sequences=True))",
        "Conv1D": "(2, 2, padding='causal', dilation_rate=2)",
        "Dense": "(2, activation='selu')",
        "Dense-constrained": "(2, kernel_constraint=keras.constraints.max_norm(0.3),"
        " bias_constraint='non_neg')",
        "Dense-regularized": "(2, kernel_regularizer='l2', activity_regularizer=keras.regularizers.l1(0.1))",
        "GRU": "(2, return_sequences=True)",
        "LSTM": "(2, go_backwards=True)",
        "LayerNormalization": "()",
        "LocallyConnected1D": "(2, 2)",
        "PReLU": "(shared_axes=[1])",
        "RNN-stacked": "([layers.GRUCell(2, reset_after=True), layers.LSTMCell(2)], unroll=True)",
        "SeparableConv1D": "(2, 2, depth_multiplier=2)",
        "SimpleRNN": "(2, return_sequences=True, go_backwards=True)",
        "TimeDistributed": "(layers.Dense(2))",
    },
    IMAGE: {
        "BatchNormalization-fused": "(momentum=0.9)",
        "BatchNormalization-frozen": "(trainable=False)",
        "Conv2D": "(2, 2, strides=2, padding='same')",
        "Conv2DTranspose": "(2, 3, strides=2, padding='same')",
        "DepthwiseConv2D": "(2, depth_multiplier=2)",
        "LocallyConnected2D": "(2, 3)",
        "SeparableConv2D": "(2, 2)",
    },
    VOLUME: {"Conv3D": "(2, 2)", "Conv3DTranspose": "(2, 2, strides=2)", "ConvLSTM2D": "(1, 2)"},
}
# Subject: the call on two tensors, and their shapes.
_MERGING = {
    **dict.fromkeys(
        ("Add", "Average", "Maximum", "Minimum", "Multiply", "Subtract", "Attention", "AdditiveAttention"),
        ("()", STEPS, STEPS),
    ),
    "Attention-causal": ("(use_scale=True, causal=True)", STEPS, STEPS),
    "Concatenate": ("()", STEPS, (4, 2)),
    "Concatenate-over_time": ("(axis=1)", STEPS, (2, 3)),
    "Dot": ("(2, normalize=True)", STEPS, (2, 3)),
    "Dot-rank_2": ("(1)", (3,), (3,)),
    "Dot-rank_3_by_2": ("((1, 1))", STEPS, (4,)),
    "Dot-rank_4": ("(3)", (2, 4, 3), (2, 5, 3)),
    "Multiply-broadcast": ("()", STEPS, (3,)),
}
_PREDICT = "result = model.predict(x, verbose=0)"
# The loss shows which mask comes out of the layer.
_EVALUATE = """
    out = model.predict(x, verbose=0)
    model.compile('sgd', 'mse')
    result = [out, model.test_on_batch(x, wave(*out.shape))]
"""
_TRAIN = """
    out = model.predict(x, verbose=0)
    model.compile(keras.optimizers.SGD(0.1), 'mse')
    losses = [model.train_on_batch(x, wave(*out.shape)) for step in range(2)]
    result = [out, losses, moved(model, before)]
"""
_OTHERS = {
    "layer.Embedding": "layers.Embedding(5, 3, input_length=4)(tokens)",
    "masked.Embedding": "layers.Embedding(5, 3, mask_zero=True)(tokens)",
    "masked.Lambda-keeps_mask": "layers.Lambda(lambda t: 2 * t, mask=lambda t, m: m)(words(tokens))",
    "masked.Sequential-nested": "keras.Sequential([layers.Dense(2, input_shape=(4, 3))])(words(tokens))",
    "masked.RNN-state": "layers.SimpleRNN(2, return_state=True)(words(tokens))[1]",
}


def _call(subject, arguments):
    return f"layers.{subject.partition('-')[0]}{arguments}"


def _model(call, shapes, is_masked):
    lines = [f"x = [{', '.join(f'wave{(3, *shape)} * {n + 1}' for n, shape in enumerate(shapes))}]"]
    lines += [f"inputs = [{', '.join(f'keras.Input({shape})' for shape in shapes)}]"]
    fed = [f"inputs[{n}]" for n in range(len(shapes))]
    if is_masked:
        lines += ["x[0][0, 2:] = 0", "x[-1][1, :1] = 0"]
        fed = [f"layers.Masking()({each})" for each in fed]
    argument = fed[0] if len(fed) == 1 else f"[{', '.join(fed)}]"
    return "\n".join([*lines, f"model = keras.Model(inputs, {call}({argument}))", "before = fix(model)"])


def bodies():
    rows = [
        (subject, arguments, [shape], table is _TRAINED)
        for table in (_FIXED, _TRAINED)
        for shape, calls in table.items()
        for subject, arguments in calls.items()
    ]
    rows += [(subject, arguments, shapes, False) for subject, (arguments, *shapes) in _MERGING.items()]
    for subject, arguments, shapes, is_trained in rows:
        call = _call(subject, arguments)
        plain = _TRAIN if is_trained else _EVALUATE if "Regular" in subject else _PREDICT
        yield f"layer.{subject}", body(_model(call, shapes, False), plain)
        if shapes[0] == STEPS:
            masked = _TRAIN if "Normalization" in subject else _EVALUATE
            yield f"masked.{subject}", body(_model(call, shapes, True), masked)
    for subject, output in _OTHERS.items():
        start = f"""
            x = np.array([[1, 2, 0, 0], [0, 3, 4, 1], [2, 2, 2, 2]])
            tokens, words = keras.Input((4,), dtype='int32'), layers.Embedding(5, 3, mask_zero=True)
            model = keras.Model(tokens, {output})
            before = fix(model)
        """
        yield subject, body(start, _TRAIN if "Embedding" in subject else _EVALUATE)
    stateful = """
        x = wave(2, 4, 3)
        model = keras.Sequential([layers.SimpleRNN(2, stateful=True, batch_input_shape=(2, 4, 3))])
        fix(model)
        result = [model.predict_on_batch(x), model.predict_on_batch(x)]
        model.reset_states()
        result.append(model.predict_on_batch(x))
    """
    yield "layer.SimpleRNN-stateful", body(stateful)
