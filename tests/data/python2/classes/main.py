import abc


class Batches():
    def __init__(self):
        self.left = 2

    def __iter__(self):
        return self

    def next(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left

    def __nonzero__(self):
        return self.left > 0


class Empty:
    def __nonzero__(self):
        return False


class Doubled(Batches):
    def next(self):
        return 2 * Batches.next(self)


class Rate(object):
    def __init__(self, value):
        self.value = value

    def __div__(self, other):
        return Rate(self.value / other)

    def __cmp__(self, other):
        return cmp(self.value, other.value)

    def iteritems(self):
        return "own"


class Named(object):
    def __eq__(self, other):
        return self is other


class Base(object):
    __metaclass__ = abc.ABCMeta


used = Batches()
print list(used), bool(used), bool(Empty()), list(Doubled()), Batches().next(), next(Doubled()), (n for n in [4]).next()
print (Rate(7) / 2).value, max(Rate(1), Rate(3)).value, Rate(1) == Rate(1), Rate(1).iteritems()
print len({Named()}), type(Base).__name__, Base.__name__, (lambda: 0).func_name
