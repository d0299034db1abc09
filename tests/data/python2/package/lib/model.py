import os, utils
import inner.sizes
from inner.sizes import *


def width(value):
    return utils.scale(value) + inner.sizes.MARGIN + MARGIN
