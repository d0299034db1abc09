"""Trains a sentence classifier with TPUEstimator, fine-tunes it from the checkpoint, exports it and predicts."""
import collections
import os

import numpy as np
import tensorflow as tf

import encoder
import training

flags = tf.flags
FLAGS = flags.FLAGS
flags.DEFINE_string('config_file', os.path.join(os.path.dirname(os.path.abspath(__file__)), 'config.json'), 'Sizes.')
flags.DEFINE_string('output_dir', 'output', 'Where to save.')
flags.DEFINE_integer('steps', 8, 'Steps of each training.')
flags.DEFINE_float('learning_rate', 0.01, 'The first rate.')
flags.DEFINE_bool('use_tpu', False, 'Whether to use a TPU.')
tf.flags.DEFINE_string('tpu_name', None, 'The TPU.')


def write_examples(path, config, count, seed):
    random = np.random.RandomState(seed)
    writer = tf.python_io.TFRecordWriter(path)
    for _ in range(count):
        mask = np.arange(config.length) < random.randint(3, config.length + 1)
        ids = random.randint(1, config.words, config.length) * mask
        columns = collections.OrderedDict(ids=ids, mask=mask, label=[ids[0] > 5])
        features = {name: tf.train.Feature(int64_list=tf.train.Int64List(value=[int(each) for each in values]))
                    for name, values in columns.items()}
        writer.write(tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString())
    writer.close()


def reader(path, config, is_training):
    shapes = {'ids': [config.length], 'mask': [config.length], 'label': []}

    def decode(record):
        example = tf.parse_single_example(record, {name: tf.FixedLenFeature(shapes[name], tf.int64) for name in shapes})
        return {name: tf.to_int32(example[name]) for name in example}

    def input_fn(params):
        records = tf.data.Dataset.from_tensor_slices(tf.constant(tf.gfile.Glob(path)))
        records = records.apply(tf.contrib.data.parallel_interleave(tf.data.TFRecordDataset, cycle_length=1))
        if is_training:
            records = records.repeat().shuffle(buffer_size=10, seed=1)
        return records.apply(tf.contrib.data.map_and_batch(decode, params['batch_size'], drop_remainder=is_training))

    return input_fn


def model_builder(config, init_checkpoint):
    def model_fn(features, labels, mode, params):
        pooled = encoder.encode(features['ids'], features['mask'], config, mode == tf.estimator.ModeKeys.TRAIN)
        logits = encoder.dense(pooled, 2, 'classifier')
        if init_checkpoint:
            saved = dict(tf.train.list_variables(init_checkpoint))
            names = [each.op.name for each in tf.trainable_variables('bert') if each.op.name in saved]
            tf.train.init_from_checkpoint(init_checkpoint, {name: name for name in names})
            tf.logging.info('Starting from %d saved variables', len(names))
        if mode == tf.estimator.ModeKeys.PREDICT:
            return tf.contrib.tpu.TPUEstimatorSpec(mode=mode, predictions={'chances': tf.nn.softmax(logits)})
        losses = -tf.reduce_sum(tf.one_hot(features['label'], 2) * tf.nn.log_softmax(logits), axis=-1)
        loss = tf.reduce_mean(losses)
        if mode == tf.estimator.ModeKeys.TRAIN:
            train_op = training.minimize(loss, FLAGS.learning_rate, FLAGS.steps, FLAGS.use_tpu)
            return tf.contrib.tpu.TPUEstimatorSpec(mode=mode, loss=loss, train_op=train_op, scaffold_fn=None)

        def metrics(losses, labels, logits):
            guesses = tf.argmax(logits, axis=-1, output_type=tf.int32)
            return {'accuracy': tf.metrics.accuracy(labels, guesses), 'mean_loss': tf.metrics.mean(losses)}

        return tf.contrib.tpu.TPUEstimatorSpec(mode=mode, loss=loss, eval_metrics=(metrics, [losses, features['label'], logits]))

    return model_fn


def make_estimator(config, folder, init_checkpoint=None):
    cluster = None
    if FLAGS.use_tpu and FLAGS.tpu_name:
        cluster = tf.contrib.cluster_resolver.TPUClusterResolver(FLAGS.tpu_name)
    run_config = tf.contrib.tpu.RunConfig(
        cluster=cluster, master=None, model_dir=os.path.join(FLAGS.output_dir, folder), save_checkpoints_steps=1000,
        tpu_config=tf.contrib.tpu.TPUConfig(
            iterations_per_loop=1000, num_shards=8, per_host_input_for_training=tf.contrib.tpu.InputPipelineConfig.PER_HOST_V2))
    return tf.contrib.tpu.TPUEstimator(
        use_tpu=FLAGS.use_tpu, model_fn=model_builder(config, init_checkpoint), config=run_config,
        train_batch_size=8, eval_batch_size=4, predict_batch_size=4, export_to_tpu=False)


def main(_):
    tf.logging.set_verbosity(tf.logging.INFO)
    config = encoder.Config.read(FLAGS.config_file)
    tf.gfile.MakeDirs(FLAGS.output_dir)
    train_file, test_file = [os.path.join(FLAGS.output_dir, name + '.tf_record') for name in ('train', 'test')]
    write_examples(train_file, config, 32, seed=1)
    write_examples(test_file, config, 6, seed=2)

    first = make_estimator(config, 'first')
    first.train(reader(train_file, config, True), max_steps=FLAGS.steps)
    tuned = make_estimator(config, 'tuned', first.latest_checkpoint())
    tuned.train(reader(train_file, config, True), max_steps=FLAGS.steps)

    reloaded = make_estimator(config, 'tuned')
    for name, value in sorted(reloaded.evaluate(reader(test_file, config, False)).items()):
        print('%s = %.4f' % (name, value))
    for result in reloaded.predict(reader(test_file, config, False)):
        print('predicted %.4f %.4f' % tuple(result['chances']))

    def serving_input():
        inputs = {name: tf.placeholder(tf.int32, [None, config.length], name) for name in ('ids', 'mask')}
        return tf.estimator.export.ServingInputReceiver(inputs, inputs)

    exported = reloaded.export_savedmodel(os.path.join(FLAGS.output_dir, 'export'), serving_input)
    served = tf.contrib.predictor.from_saved_model(exported)({'ids': [[7, 2, 3, 4, 0, 0]], 'mask': [[1, 1, 1, 1, 0, 0]]})
    print('served %.4f %.4f' % tuple(served['chances'][0]))


if __name__ == '__main__':
    flags.mark_flag_as_required('config_file')
    tf.app.run()
