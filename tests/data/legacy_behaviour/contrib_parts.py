"""`tf.contrib`, part by part. Weights are set by name, so the names are checked with the values."""
import collections
import pickle
import zlib

import harness
import numpy as np
import tensorflow as tf
from tensorflow.contrib import layers, learn, rnn, seq2seq, slim


def numbers(*shape):
    return tf.constant(np.random.randn(*shape), tf.float32)


def start():
    session = tf.Session()
    session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
    for weight in tf.trainable_variables():
        weight.load(np.random.RandomState(zlib.crc32(weight.name.encode())).randn(*weight.shape.as_list()) / 2, session)
    return session


def run(*fetches):
    with start() as session:
        return session.run(fetches)


def digest(tensor):
    """One number that changes with any element, or with their order."""
    flat = tf.to_float(tf.reshape(tensor, [-1]))
    return tf.reduce_sum(flat * tf.cos(tf.to_float(tf.range(tf.size(flat)))))


def with_gradients(outputs):
    total = tf.add_n([digest(each) for each in tf.nest.flatten(outputs)])
    weights = tf.trainable_variables(tf.get_variable_scope().name + '/')
    return [total, tf.global_norm(tf.gradients(total, weights)) if weights else tf.zeros([])]


def each_in_a_scope(makers):
    results = {}
    for name in sorted(makers):
        with tf.variable_scope(name):
            results[name] = with_gradients(makers[name]())
    return run(results)


def case_parameters_counted_by_tfprof():
    tf.get_variable('w', [2, 3])
    analyzer = tf.contrib.tfprof.model_analyzer
    options = analyzer.TRAINABLE_VARS_PARAMS_STAT_OPTIONS
    return analyzer.print_model_analysis(tf.get_default_graph(), tfprof_options=options).total_parameters


def case_cells():
    x = numbers(2, 3, 4)
    plain = lambda: rnn.GRUCell(4)  # noqa: E731
    cells = {name: lambda name=name: getattr(rnn, name)(4) for name in (
        'CoupledInputForgetGateLSTMCell GRUBlockCell GRUBlockCellV2 GLSTMCell IndRNNCell IndyGRUCell IndyLSTMCell '
        'IntersectionRNNCell LSTMBlockCell LayerNormBasicLSTMCell NASCell SRUCell UGRNNCell').split()}
    cells.update(
        attention=lambda: rnn.AttentionCellWrapper(plain(), 2), highway=lambda: rnn.HighwayWrapper(plain()),
        into=lambda: rnn.InputProjectionWrapper(plain(), 3), out=lambda: rnn.OutputProjectionWrapper(plain(), 3),
        cudnn_lstm=lambda: tf.contrib.cudnn_rnn.CudnnCompatibleLSTMCell(4),
        cudnn_gru=lambda: tf.contrib.cudnn_rnn.CudnnCompatibleGRUCell(4))
    makers = {name: lambda make=make: tf.nn.dynamic_rnn(make(), x, [3, 2], dtype=tf.float32) for name, make in cells.items()}
    makers.update(
        convolutional=lambda: tf.nn.dynamic_rnn(rnn.Conv1DLSTMCell(input_shape=[4, 1], output_channels=2, kernel_shape=[2]), x[..., None], dtype=tf.float32),
        fused=lambda: rnn.TimeReversedFusedRNN(rnn.LSTMBlockFusedCell(3))(x, dtype=tf.float32, sequence_length=tf.constant([2, 1, 2])),
        stacked=lambda: rnn.stack_bidirectional_rnn([plain()], [plain()], tf.unstack(x), dtype=tf.float32))
    return each_in_a_scope(makers)


def case_cudnn_layers_build():
    outputs, _ = tf.contrib.cudnn_rnn.CudnnLSTM(1, 3, direction='bidirectional')(numbers(5, 2, 4))
    saveable, = tf.get_collection(tf.GraphKeys.SAVEABLE_OBJECTS)
    return outputs.shape.as_list(), [each.name for each in tf.global_variables()], [spec.name for spec in saveable.specs]


def case_attention():
    memory, inputs = numbers(2, 4, 3), numbers(2, 3, 2)

    def decode(name):
        cell = seq2seq.AttentionWrapper(rnn.LSTMCell(3), getattr(seq2seq, name)(3, memory, [4, 2]), 3, alignment_history=True)
        decoder = seq2seq.BasicDecoder(cell, seq2seq.TrainingHelper(inputs, [3, 2]), cell.zero_state(2, tf.float32))
        outputs, state, _ = seq2seq.dynamic_decode(decoder, impute_finished=True)
        return outputs.rnn_output, state.alignment_history.stack()

    names = 'BahdanauAttention BahdanauMonotonicAttention LuongAttention LuongMonotonicAttention'.split()
    return each_in_a_scope({name: lambda name=name: decode(name) for name in names})


def case_greedy_and_sampled_decoding():
    table, cell, head = numbers(6, 3), rnn.GRUCell(3), tf.layers.Dense(6)
    helpers = seq2seq.GreedyEmbeddingHelper(table, [0, 1], 5), seq2seq.SampleEmbeddingHelper(table, [0, 1], 5, seed=1)
    return run([seq2seq.dynamic_decode(seq2seq.BasicDecoder(cell, helper, cell.zero_state(2, tf.float32), head),
                                       maximum_iterations=5)[0].sample_id for helper in helpers])


def case_beam_search_with_coverage():
    memory = seq2seq.tile_batch(numbers(2, 4, 3), 3)
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), seq2seq.LuongAttention(3, memory), alignment_history=True)
    decoder = seq2seq.BeamSearchDecoder(cell, numbers(5, 3), [0, 1], 4, cell.zero_state(6, tf.float32), 3, tf.layers.Dense(5), 0.5, 0.3)
    outputs, state, lengths = seq2seq.dynamic_decode(decoder, maximum_iterations=6)
    return outputs.predicted_ids.shape.as_list(), run(outputs.predicted_ids, lengths, digest(state.cell_state.alignment_history.stack()))


def case_gather_tree():
    ids, parents = [np.random.randint(top, size=(5, 5, 3), dtype='int32') for top in (6, 3)]
    return run(seq2seq.gather_tree(ids, parents, [5, 3, 0, 9, 1], 5), seq2seq.gather_tree(ids[:0], parents[:0], [0] * 5, 5))


def case_saved_graph_with_gather_tree():
    seq2seq.gather_tree  # In 1.15, this loaded the op.
    inputs = [np.random.randint(top, size=(4, 2, 3), dtype='int32') for top in (6, 3)] + [[4, 2], 5]
    with tf.Graph().as_default() as graph:
        names = [tf.constant(each).op.name for each in inputs]
    saved = graph.as_graph_def()
    saved.node.add(name='beams', op='GatherTree', input=names).attr['T'].type = tf.int32.as_datatype_enum
    beams = [tf.import_graph_def(saved, return_elements=['beams:0'], name=name)[0] for name in 'ab']
    again = tf.train.export_meta_graph()
    results = run(*beams)
    tf.reset_default_graph()
    tf.train.import_meta_graph(again)
    return results, run('a/beams:0')


def case_legacy_seq2seq():
    steps = [tf.constant([1, 2]), tf.constant([3, 0])]
    return each_in_a_scope({'model': lambda: tf.contrib.legacy_seq2seq.embedding_attention_seq2seq(
        steps, steps, rnn.MultiRNNCell([rnn.GRUCell(3), rnn.BasicLSTMCell(3)]), 4, 4, 3, feed_previous=True)})


def case_crf():
    scores, lengths = numbers(3, 4, 3), tf.constant([4, 1, 2])
    likelihood, transitions = tf.contrib.crf.crf_log_likelihood(scores, tf.constant(np.random.randint(3, size=(3, 4)), tf.int32), lengths)
    return run(likelihood, tf.gradients(likelihood, transitions), tf.contrib.crf.crf_decode(scores, transitions, lengths))


def case_layers():
    x, volume = numbers(2, 4, 4, 4), numbers(1, 3, 3, 3, 2)
    return each_in_a_scope(dict(
        batch=lambda: layers.batch_norm(x, scale=True, updates_collections=None), bias=lambda: layers.bias_add(x),
        renorm=lambda: layers.batch_norm(x, renorm=True), unfused=lambda: layers.batch_norm(x, zero_debias_moving_mean=True, fused=False),
        conv=lambda: layers.conv2d(x, 2, 3, rate=2), conv3d=lambda: layers.conv3d(volume, 2, 2), up=lambda: layers.conv2d_transpose(x, 2, 3, 2),
        separable=lambda: layers.separable_conv2d(x, 2, 3, 2), depthwise=lambda: layers.separable_conv2d(x, None, 3, 1),
        dense=lambda: layers.fully_connected(layers.flatten(x), 3, normalizer_fn=layers.layer_norm),
        group=lambda: layers.group_norm(x, 2), instance=lambda: layers.instance_norm(x), gdn=lambda: layers.gdn(x),
        dropout=lambda: layers.dropout(x, 0.6, seed=1), maxout=lambda: layers.maxout(x, 2),
        pools=lambda: [layers.avg_pool2d(x, 3, padding='SAME'), layers.max_pool2d(x, 2), layers.spatial_softmax(x)],
        embed=lambda: layers.embed_sequence([[1, 2]], 4, 3), repeat=lambda: layers.repeat(x, 2, layers.conv2d, 2, 1),
        small=lambda: [layers.one_hot_encoding([1, 2], 3), layers.softmax(x), layers.unit_norm(x, 1)]))


def case_optimize_loss():
    loss = tf.nn.l2_loss(layers.linear(numbers(4, 2), 1) - 1)
    step = layers.optimize_loss(loss, tf.train.get_or_create_global_step(), 0.1, 'Momentum', clip_gradients=1.0, summaries=['loss', 'gradients'])
    with start() as session:
        return [session.run(step) for _ in range(3)], [each.op.name for each in tf.get_collection('summaries')]


def case_crossed_columns():
    from tensorflow.contrib.layers.python.ops.sparse_feature_cross_op import sparse_feature_cross

    words = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ['a', 'b_X_c', ''], [3, 2])
    ids, dense = tf.constant([[1, -5], [2, 3], [2 ** 62, 0]], tf.int64), tf.constant([['x'], ['y'], ['z']])
    crosses = [sparse_feature_cross([words, ids, dense], True, buckets, hash_key=key) for buckets in (0, 1000) for key in (None, 7)]
    crosses.append(sparse_feature_cross([words, dense]))
    return [[str(value) for value in each.values] + each.indices.tolist() for each in run(*crosses)]


def case_slim_trains_and_evaluates():
    x = numbers(4, 4, 4, 1)
    with slim.arg_scope([slim.conv2d, layers.fully_connected], weights_initializer=layers.xavier_initializer(seed=1),
                        weights_regularizer=slim.l2_regularizer(0.1), normalizer_fn=slim.batch_norm):
        logits = slim.fully_connected(slim.flatten(slim.conv2d(x, 2, 3)), 2, activation_fn=None)
    slim.losses.softmax_cross_entropy(logits, tf.one_hot([0, 1, 1, 0], 2))
    step = slim.learning.create_train_op(slim.losses.get_total_loss(), tf.train.GradientDescentOptimizer(0.1))
    value, update = slim.metrics.streaming_mean(logits[:, 0] * logits[:, 1])
    loss = slim.learning.train(step, 'model', number_of_steps=3)
    tf.get_default_graph()._unsafe_unfinalize()
    score = slim.evaluation.evaluate_once('', tf.train.latest_checkpoint('model'), 'scores', eval_op=update, final_op=value)
    return loss, score, [each.name for each in slim.get_variables_to_restore(exclude=['Conv'])]


def case_slim_resnet():
    from tensorflow.contrib.slim.nets import resnet_v2 as collected
    from tensorflow.contrib.slim.python.slim.nets import resnet_v2

    with slim.arg_scope(resnet_v2.resnet_arg_scope()):
        net, points = resnet_v2.resnet_v2(numbers(2, 8, 8, 1), [resnet_v2.resnet_v2_block('block', 2, 2, 2)], 3, include_root_block=False)
    return collected is resnet_v2, sorted(points), run(net)


def case_slim_reads_records():
    with tf.python_io.TFRecordWriter('records') as writer:
        for label in range(3):
            feature = {'label': tf.train.Feature(int64_list=tf.train.Int64List(value=[label]))}
            writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())
    decoder = slim.tfexample_decoder.TFExampleDecoder({'label': tf.FixedLenFeature([], tf.int64)}, {'label': slim.tfexample_decoder.Tensor('label')})
    provider = slim.dataset_data_provider.DatasetDataProvider(slim.dataset.Dataset('records', tf.TFRecordReader, decoder, 3, {}), shuffle=False)
    batch = slim.prefetch_queue.prefetch_queue([tf.train.batch(provider.get(['label']), 4)]).dequeue()
    with start() as session, slim.queues.QueueRunners(session):
        return session.run(batch)


def case_framework():
    framework = tf.contrib.framework
    with slim.arg_scope([slim.variable], device=framework.VariableDeviceChooser(2)):
        placed = [slim.variable(name, [1]).device for name in 'ab']
    tf.reset_default_graph()
    weights = [tf.get_variable(name, [2], use_resource=name == 'b') for name in 'ab']
    with tf.Session() as session:
        session.run([framework.zero_initializer(each).op for each in weights])
        zeros = session.run(weights)
        session.run(tf.assign(weights[0], [1, 2]))
        path = tf.train.Saver().save(session, './saved')
        framework.assign_from_checkpoint_fn(path, {'a': weights[1], 'absent': weights[0]}, ignore_missing_vars=True)(session)
        return placed, zeros, session.run(weights), framework.nest.is_sequence([1])


def case_learn_estimators():
    x = np.random.rand(8, 2).astype('float32')
    y = (x[:, 0] > 0.5).astype('int32')
    model = learn.SKCompat(learn.LinearClassifier(learn.infer_real_valued_columns_from_input(x)))
    model.fit(x, y, batch_size=8, steps=3)

    def inputs():
        return {'a': tf.SparseTensor([[0, 0], [1, 0]], ['p', 'q'], [2, 1]), 'b': tf.constant([[0.2], [0.9]])}, tf.constant([[1.0], [3.0]])

    crossed = layers.crossed_column([layers.sparse_column_with_hash_bucket('a', 9), layers.bucketized_column(layers.real_valued_column('b'), [0.5])], 20)
    wide = learn.LinearRegressor([crossed])
    scores = learn.Experiment(wide, inputs, inputs, train_steps=3, eval_steps=1, eval_delay_secs=0).train_and_evaluate()[0]
    return model.score(x, y)['loss'], scores['loss'], wide.get_variable_value('linear/a_X_b_bucketized/weights')


def case_learn_data():
    vocabulary = learn.preprocessing.VocabularyProcessor(3, min_frequency=1).fit(['a b a', 'c b'])
    copy = pickle.loads(pickle.dumps(vocabulary))
    return list(copy.transform(['b c a'])), type(copy).__module__, learn.datasets.load_dataset('iris').data[0], learn.ModeKeys.INFER


def case_hparams():
    from tensorflow.contrib.training.python.training import hparam

    settings = tf.contrib.training.HParams(rate=0.1, sizes=[1, 2], cell='gru').parse('rate=2,cell=lstm')
    copy = hparam.HParams.from_proto(settings.to_proto())
    return type(copy) is type(settings), copy.to_json(sort_keys=True), hparam.parse_values('a[1]=3', {'a': int})


def case_training():
    weight = tf.get_variable('weight', initializer=[1.0, 2.0])
    step = tf.contrib.training.create_train_op(tf.nn.l2_loss(weight), tf.train.GradientDescentOptimizer(0.1),
                                               transform_grads_fn=tf.contrib.training.clip_gradient_norms_fn(1.0))
    tf.contrib.training.train(step, 'model', hooks=[tf.train.StopAtStepHook(3)])
    return tf.train.load_variable('model', 'weight')  # the last loss races with the last update


def case_lookup():
    lookup, words = tf.contrib.lookup, tf.constant(['b', 'z'])
    mutable = lookup.MutableHashTable(tf.string, tf.int32, -1)
    with tf.control_dependencies([mutable.insert(words[:1], [4])]):
        found = mutable.lookup(words)
    return run(lookup.HashTable(lookup.KeyValueTensorInitializer(['a', 'b'], [1, 2]), 0).lookup(words),
               lookup.index_table_from_tensor(['a', 'b'], num_oov_buckets=5).lookup(words), found)


def case_optimizers():
    opt, adam = tf.contrib.opt, lambda: tf.train.AdamOptimizer(0.1)
    optimizers = dict(
        adamax=opt.AdaMaxOptimizer(0.1), adamw=opt.AdamWOptimizer(0.01, 0.1), add=opt.AddSignOptimizer(), lars=opt.LARSOptimizer(0.1),
        lazy=opt.LazyAdamOptimizer(0.1), momentumw=opt.MomentumWOptimizer(0.01, 0.1, 0.9), nadam=opt.NadamOptimizer(0.1),
        power=opt.PowerSignOptimizer(), averaged=opt.MovingAverageOptimizer(adam()), clipped=tf.contrib.estimator.clip_gradients_by_norm(adam(), 0.1),
        scaled=tf.contrib.mixed_precision.LossScaleOptimizer(adam(), tf.contrib.mixed_precision.FixedLossScaleManager(8)))
    weights = {name: tf.get_variable(name, [3]) for name in optimizers}
    slopes = {name: optimizers[name].compute_gradients(tf.nn.l2_loss(weight - 3), [weight]) for name, weight in weights.items()}
    with tf.control_dependencies([pairs[0][0] for pairs in slopes.values()]):  # or weight decay races with them
        steps = [optimizers[name].apply_gradients(slopes[name]) for name in slopes]
    weights['scipy'] = tf.get_variable('scipy', [2])
    scipy = opt.ScipyOptimizerInterface(tf.nn.l2_loss(weights['scipy'] - [1, 2]), [weights['scipy']], options={'maxiter': 20})
    with start() as session:
        for _ in range(3):
            session.run(steps)
        scipy.minimize(session)
        return session.run(weights)


def case_image_transforms():
    from tensorflow.contrib.image.python.ops.distort_image_ops import adjust_hsv_in_yiq

    image, x, flow = tf.contrib.image, numbers(2, 5, 6, 3), numbers(2, 5, 6, 2)
    warp = tf.concat([numbers(2, 7, 2) * 3 + 2, [[[0, 0], [5, 4], [-1, 2], [2, 5]]] * 2], 1)
    outputs = [image.rotate(x, [0.3, 2.0], kind) for kind in ('NEAREST', 'BILINEAR')] + [
        image.translate(x, [1.5, -1], 'BILINEAR'), image.transform(x, [1, 0.2, 0, 0.1, 1, 0, 0.01, 0], output_shape=[3, 4]),
        image.dense_image_warp(x, flow), tf.contrib.resampler.resampler(x, warp)]
    slopes = [tf.gradients(digest(each), x)[0] for each in outputs] + tf.gradients(digest(outputs[-1]), warp)
    colours = adjust_hsv_in_yiq(tf.abs(x[0, :2, :2]), 0.4, 1.3, 0.8)
    return [each.shape.as_list() for each in outputs], run([digest(each) for each in outputs + slopes], colours)


def case_image_matching():
    image, distances = tf.contrib.image, tf.abs(numbers(4, 3))
    patches = tf.constant(np.random.choice(3, size=(2, 7, 8), p=[0.25, 0.65, 0.1]))
    return run(image.connected_components(patches), image.connected_components(patches[0] > 0),
               [list(image.bipartite_match(distances, rows, top)) for rows, top in ((-1, -1), (2, -1), (4, 1), (0, -1))])


def case_distributions():
    distributions = tf.contrib.distributions
    normal = distributions.MultivariateNormalDiag([0.0, 1.0], [1.0, 2.0])
    mixture = distributions.Mixture(distributions.Categorical([0.1, 0.5]), [distributions.Normal(0.0, 1.0), distributions.Normal(1.0, 2.0)])
    return run(normal.log_prob([1.0, 1.0]), normal.sample(seed=1), mixture.log_prob(0.3),
               distributions.kl_divergence(normal, distributions.MultivariateNormalDiag([1.0, 1.0])),
               distributions.RelaxedOneHotCategorical(0.5, [0.1, 0.4]).log_prob([0.3, 0.7]))


def case_metrics_and_losses():
    scores, labels = tf.constant([0.1, 0.8, 0.6, 0.3]), tf.constant([0.0, 1, 0, 1])
    metrics = tf.contrib.metrics
    return run(metrics.f1_score(labels, scores)[1], metrics.streaming_pearson_correlation(scores, labels)[1],
               tf.contrib.losses.metric_learning.triplet_semihard_loss(labels, numbers(4, 2)), tf.contrib.sparsemax.sparsemax(scores[None]),
               tf.contrib.integrate.odeint(lambda y, t: -y, 1.0, [0.0, 1.0]), tf.contrib.nn.scaled_softplus(scores, 0.5))


def case_graph_tools():
    a, b = tf.constant(1.0), tf.constant(5.0)
    replaced = tf.contrib.graph_editor.graph_replace(a * 2 + 1, {a: b})
    quantized = slim.conv2d(numbers(1, 3, 3, 1), 2, 2, activation_fn=tf.nn.relu6) + 0
    tf.contrib.quantize.create_training_graph()
    return run(replaced, digest(quantized)), sorted(each.name for each in tf.global_variables())


def case_pruning():
    pruning = tf.contrib.model_pruning
    pruning.masked_fully_connected(numbers(1, 4), 3)
    step = tf.train.get_or_create_global_step()
    update = pruning.Pruning(pruning.get_pruning_hparams().parse('initial_sparsity=0.5,target_sparsity=0.5'), step).mask_update_op()
    with start() as session:
        session.run(update)
        return session.run(pruning.get_masks())


def case_one_class_by_every_path():
    from tensorflow.contrib.rnn.python.ops import core_rnn_cell
    from tensorflow.python.data import Dataset
    from tensorflow.python.layers import base, convolutional, core, normalization, pooling
    from tensorflow.python.layers import layers as collected
    from tensorflow.python.ops import rnn_cell, rnn_cell_impl
    from tensorflow.python.summary.writer.writer import FileWriter
    from tensorflow.python.training.tracking.base import Trackable

    facts = collections.OrderedDict()
    for public, modules in ((tf.layers, (base, collected, convolutional, core, normalization, pooling)), (tf.nn.rnn_cell, (rnn, rnn_cell, rnn_cell_impl))):
        for module in modules:
            shared = [name for name in dir(public) if name[0].isupper() and hasattr(module, name)]
            facts[module.__name__.split('.')[-1]] = [name for name in shared if getattr(module, name) is getattr(public, name)]
    return facts, [Dataset is tf.data.Dataset, FileWriter is tf.summary.FileWriter, core.FullyConnected is tf.layers.Dense,
                   core_rnn_cell.OutputProjectionWrapper is rnn.OutputProjectionWrapper, issubclass(rnn.NASCell, tf.nn.rnn_cell.RNNCell),
                   isinstance(tf.layers.Dense(1), Trackable), issubclass(rnn_cell_impl.LayerRNNCell, tf.keras.layers.Layer)]


harness.main(globals(), tf.reset_default_graph)
