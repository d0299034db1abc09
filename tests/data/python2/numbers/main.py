import math
import operator
import random
import sys
from random import shuffle

import numpy as np


def half(value):
    return value / 2


print half(7), half(-7), half(7.0), half(True), 7 / 2, 1 / 2.0, (1 + 6) / (1 + 1), 2 ** 3 / 3 * 3
print half(np.arange(4)).tolist(), half(np.arange(2.0)).tolist(), int(half(np.uint8(5)))
print (np.arange(3) / [2, 2, 2]).tolist(), np.divide([3, 5], 2).tolist(), np.divide(3.0, 2), operator.div(9, 2)
total = (40 /  # a / in a comment
         3
         / half(6))
total /= 3
print total
pixels = alias = np.array([255, 3])
pixels /= 2
shares = same = np.array([1.0, 3.0])
shares /= 2
print alias.tolist(), same.tolist()
rows, places = [[9, 9], [9.0, 9.0]], iter([0, 1])
rows[next(places)][0] /= 2
rows[total / 2 + 1][1] /= 2
pixels[places.next():] /= 2
print rows, pixels.tolist()
print round(2.5), round(-0.5), round(0.125, 2), round(2.675, 2), round(1250, -2), round(7) / 2, map(round, [1.5])
print math.ceil(5 / 2.0) / 2, int(math.floor(2.5)), sys.maxint > 10 ** 9, 0755, 10L, long(3.9)
best = None
for score in (np.float32(0.5), 0.25, 0.75):
    if score > best:
        best = score
print best
random.seed(3)
order = range(8)
shuffle(order)
print order, random.randint(1, 100), random.choice("abcdef"), random.sample(xrange(50), 3), random.randrange(0, 90, 3)
print random.Random(1).sample(range(9), 3), random.randint(0, round(8.6))
