"""Trains a tagger of names, saves it with its vocabulary, loads both again and tags new sentences."""
import numpy as np
import tensorflow as tf
from tensorflow.contrib import learn

from model import Tagger

TAGS = ['O', 'PERSON', 'PLACE']
TRAIN = [('Ada lives in Oslo', '1 0 0 2'), ('Bo left Rome', '1 0 2'), ('in Rome Ada met Bo', '0 2 1 0 1'), ('Oslo', '2')]
TEST = ['Bo lives in Rome', 'Cy met Ada', 'Rome']


def feed_of(model, vocabulary, sentences):
    letters = np.zeros([len(sentences), vocabulary.max_document_length, 5], np.int)
    for row, sentence in enumerate(sentences):
        for column, word in enumerate(sentence.split()):
            letters[row, column, :len(word)] = [ord(letter) - 64 for letter in word]
    return {model.words: list(vocabulary.transform(sentences)), model.lengths: [len(each.split()) for each in sentences],
            model.letters: letters, model.word_lengths: (letters > 0).sum(-1)}


def train():
    sentences = [sentence for sentence, _ in TRAIN]
    vocabulary = learn.preprocessing.VocabularyProcessor(5).fit(sentences)
    vocabulary.save('vocabulary')
    model = Tagger(len(vocabulary.vocabulary_), 64, len(TAGS))
    feed = feed_of(model, vocabulary, sentences)
    feed[model.tags] = [(list(map(int, tags.split())) + [0] * 5)[:5] for _, tags in TRAIN]
    feed[model.keep] = 0.8
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for step in range(12):
            print('loss %.4f' % session.run([model.loss, model.train_op], feed)[0])
        model.saver.save(session, './tagger')


def tag():
    vocabulary = learn.preprocessing.VocabularyProcessor.restore('vocabulary')
    model = Tagger(len(vocabulary.vocabulary_), 64, len(TAGS))
    feed = feed_of(model, vocabulary, TEST)
    with tf.Session() as session:
        model.saver.restore(session, './tagger')
        for tags, score in model.predict(session, feed):
            print(' '.join(TAGS[each] for each in tags), '%.3f' % score)
        print(session.run(model.decoded, feed).tolist())


train()
tf.reset_default_graph()
tag()
