import numpy as np
import pandas as pd
import tensorflow as tf


def halve(value):
    return value / 2


counts = tf.constant([5, 7])
x = tf.placeholder(tf.float32, [None, 5])
rows = tf.data.Dataset.range(5, 8).map(halve).batch(3).make_one_shot_iterator().get_next()
step = tf.Variable(7)
with tf.Session() as session:
    session.run(step.initializer)
    print session.run(halve(counts)).tolist(), session.run(halve(tf.to_float(counts))).tolist()
    print session.run(rows).tolist(), session.run(halve(step)), session.run(15 / counts).tolist()
    print int(halve(x.get_shape()[1])), session.run(np.array([9, 9], "int32") / counts).tolist()
print halve(pd.Series([1, 3])).tolist()

with tf.gfile.GFile("words", "wb") as file:
    file.write("a b\nc\n")
with tf.gfile.Open("image", mode="w") as file:
    file.write(np.uint8([255, 216, 0]).tobytes())
print [line.split(" ") for line in tf.gfile.GFile("words", "rb")], len(tf.gfile.FastGFile("image", "r").read())
example = tf.train.Feature(bytes_list=tf.train.BytesList(value=["a cat"]))
print [{"cat": 1}.get(word, 0) for word in example.bytes_list.value[0].split()]
