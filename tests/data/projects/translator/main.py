"""Learns to reverse sentences, saves, and translates with beam search in a graph of its own."""
import argparse
import codecs
import json
import os
import sys

import numpy as np
import tensorflow as tf

import model

WORDS = ['<unk>', '<s>', '</s>', 'a', 'b', 'c', 'd']


def write_lines(path, lines):
    with codecs.getwriter('utf-8')(tf.gfile.GFile(path, 'wb')) as file:
        file.write(''.join(line + '\n' for line in lines))
    return path


def prepare(folder):
    random = np.random.RandomState(0)
    sentences = [random.choice(WORDS[3:], random.randint(1, 5)) for _ in range(16)]
    hparams = tf.contrib.training.HParams(
        units=8, words=len(WORDS), batch_size=8, rate=0.05, dropout=0.0, seed=1, beam_width=2, length_penalty=0.0,
        vocabulary=write_lines(os.path.join(folder, 'vocabulary'), WORDS),
        source=write_lines(os.path.join(folder, 'source'), [' '.join(each) for each in sentences]),
        target=write_lines(os.path.join(folder, 'target'), [' '.join(each[::-1]) for each in sentences]))
    write_lines(os.path.join(folder, 'hparams'), [hparams.parse(FLAGS.hparams).to_json(indent=4, sort_keys=True)])


def train(hparams, folder):
    trained = model.Translator(hparams, tf.contrib.learn.ModeKeys.TRAIN)
    writer = tf.summary.FileWriter(os.path.join(folder, 'train_log'), trained.graph)
    for epoch in range(FLAGS.epochs):
        trained.session.run(trained.batch.initializer)
        losses = []
        while True:
            try:
                _, loss, summary = trained.session.run([trained.update, trained.loss, trained.summary])
            except tf.errors.OutOfRangeError:
                break
            losses.append(loss)
            writer.add_summary(summary, trained.step.eval(session=trained.session))
        print('epoch %d loss %.4f' % (epoch, np.mean(losses)))
    writer.close()
    trained.saver.save(trained.session, os.path.join(folder, 'translate.ckpt'), global_step=trained.step)


def translate(hparams, folder):
    loaded = model.Translator(hparams, tf.contrib.learn.ModeKeys.INFER)
    loaded.saver.restore(loaded.session, tf.train.latest_checkpoint(folder))
    loaded.session.run(loaded.batch.initializer)
    for beams, scores in zip(*loaded.session.run([loaded.words, loaded.scores])):
        print(' | '.join('%s %.3f' % (b' '.join(words).decode(), score) for words, score in zip(beams.T, scores)))


def main(unused_argv):
    tf.gfile.MakeDirs(FLAGS.out_dir)
    prepare(FLAGS.out_dir)
    with codecs.getreader('utf-8')(tf.gfile.GFile(os.path.join(FLAGS.out_dir, 'hparams'), 'rb')) as file:
        hparams = tf.contrib.training.HParams(**json.load(file))
    train(hparams, FLAGS.out_dir)
    print(len(tf.contrib.framework.list_variables(FLAGS.out_dir)), 'saved variables')
    translate(hparams, FLAGS.out_dir)


if __name__ == '__main__':
    parser = argparse.ArgumentParser()
    parser.add_argument('--out_dir', default='output')
    parser.add_argument('--epochs', type=int, default=12)
    parser.add_argument('--hparams', default='beam_width=3,length_penalty=0.6,dropout=0.1')
    FLAGS, unparsed = parser.parse_known_args()
    tf.app.run(main=main, argv=[sys.argv[0]] + unparsed)
