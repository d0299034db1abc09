"""For `make demo`: builds the real TensorFlow 1.15 and prints `--original`, or says why it cannot."""

import sys

from compat_callbacks.originals.cache import UnavailableError
from compat_callbacks.originals.environment import original_python

try:
    original_python()
except UnavailableError as error:
    print(f"{error}\nSo the demo compares graph mode with eager mode instead.", file=sys.stderr)
else:
    print("--original")
