import ConfigParser, hashlib, string, sys
import Queue as queues
from itertools import (chain,
                       izip, imap)
from collections import OrderedDict

import six

reload(sys)
sys.setdefaultencoding("utf-8")
pairs = zip("ab", range(2))
print len(pairs), [p for p in pairs], [p for p in pairs], range(2) + [5], map(abs, [-1])[0]
print map(None, [1, 2], [3]), filter(str.isalpha, "a1b"), filter(None, (0, 1)), filter(None, [0, 2])
table = OrderedDict([("a", 1), ("b", 2)])
print table.keys()[0], table.values() + [3], table.items()[-1], table.has_key("a"), not table.has_key("c")
for key in table.keys():
    if table.has_key(key):
        del table[key]
table["c"] = 3
print list(table.iteritems()), table.itervalues().next(), [k for k in table.iterkeys()], list(six.iteritems(table))
print reduce(lambda a, b: a * b, xrange(1, 5)), cmp(1, 2), apply(max, (1, 2)), unichr(65), unicode(3)
words = ["bb", "a", "ccc"]
words.sort(lambda a, b: len(b) - len(a))
print words, sorted(words, cmp=cmp, reverse=True), isinstance("a", basestring), isinstance(1, (int, long))
print list(izip(chain([1]), imap(str, [2]))), queues.Queue().empty(), ConfigParser.ConfigParser().sections()
print "a,b!".translate(None, string.punctuation), "abc".translate(string.maketrans("a", "x")), string.letters[:2].lower()
print hashlib.md5("a").hexdigest()[:6], "ab".encode("hex"), u"caf\xe9".encode("ascii", "ignore") + "!"


def shadowed(range, file, input=abs):
    return range, file, input(-1)


print shadowed(1, 2)
