import cPickle as pickle
import csv
import gzip
import struct
from cStringIO import StringIO

import numpy as np

import words

with open("rows.csv", "wb") as file:
    csv.writer(file).writerows([["a", 1], ["b", 2]])
print list(csv.reader(open("rows.csv", "rb"))), open("rows.csv", "rb").read().split("\r\n"), open("rows.csv", "rU").readlines()
with open("numbers", "w") as file:
    file.write(struct.pack(">II", 2051, 7))
print struct.unpack(">II", open("numbers").read(8)), ord(open("numbers", "rb").read()[3])
with gzip.open("lines.gz", "wb") as file:
    file.write("x y\n")
print [line.split(" ") for line in gzip.open("lines.gz")]
for protocol in 0, 2:
    saved = pickle.load(open("saved_by_python2_%d.pkl" % protocol))
    print saved["data"].tolist(), saved["name"] + "!"
print np.load("saved_by_python2.npy", allow_pickle=True).item()["w"].tolist()
pickle.dump({"a": 1}, open("new.pkl", "w"))
print pickle.loads(open("new.pkl").read()), pickle.loads(pickle.dumps([1]))
with open("array", "w") as file:
    np.save(file, np.arange(2))
print np.load(open("array")).tolist()
buffer = StringIO()
print >>buffer, "in memory"
print buffer.getvalue().strip(), StringIO("a\nb").readlines()
import letters
print words.lengths("text.txt")
import codecs, os, subprocess, sys
print subprocess.check_output(["echo", "a b"]).split(" ")
sys.stdout.flush()
unbuffered = os.fdopen(os.dup(1), "w", 0)
print >>unbuffered, "at once"
sys.stdout = codecs.getwriter("utf-8")(sys.stdout)
print u"caf\xe9"
