# -*- coding: latin-1 -*-
"""Statements."""
import sys
print "a", 1,
print "b"
print
print("one", 2)
print("%d" % 3)
print ("x"), "y"
print >>sys.stdout, `1`, 1 <> 2, ur"\d\u0041", "C:\users\N"
try:
    raise ValueError, "bad"
except (KeyError, ValueError), error:
    print error.message
exec "z = 4"
def area((width, height), scale=2):
    return width * height / scale
print z, area((3, 3)), sorted([(1, 2), (2, 1)], key=lambda (a, b): b)
if z:
        x = 1
	print x
squares = [i * i for i in 1, 2, 3]
print i, squares
pairs = [k for k, v in [(1, 2), (3, 4)] if k < 3]
print v
def upto(n):
    for j in range(9):
        if j == n:
            raise StopIteration
        yield j
print list(upto(2))
print len(u"é")
global z
from math import *
def late(async=True):
    from string import *
    return digits, async, floor(7.5) / 2
print late()
