"""What Python 2 did, where Python 3 has no plain spelling for it.

`run` and `migrate` translate Python 2 into calls of these. Migrated files keep those calls, so names and
arguments never change. Importing this package loads neither NumPy nor TensorFlow.

Example:

```python
from compat_callbacks import python2

python2.divide(7, 2)  # 3, while 7.0 and 2 give 3.5
python2.round(2.5)  # 3.0
```
"""

from .arithmetic import divide, divide_arrays, divide_in_place, divide_item, key, ordered, round
from .chance import Random, random
from .files import File, StringIO, as_string, load_pickle, loads_pickle, open, open_text, opened_by
from .functions import apply, cmp, execfile, filter, input, map, sorted
from .objects import message, methods, old_class
from .text import basestring, maketrans, ord, to_bytes, unicode

__all__ = [
    "File",
    "Random",
    "StringIO",
    "apply",
    "as_string",
    "basestring",
    "cmp",
    "divide",
    "divide_arrays",
    "divide_in_place",
    "divide_item",
    "execfile",
    "filter",
    "input",
    "key",
    "load_pickle",
    "loads_pickle",
    "maketrans",
    "map",
    "message",
    "methods",
    "old_class",
    "open",
    "open_text",
    "opened_by",
    "ord",
    "ordered",
    "random",
    "round",
    "sorted",
    "to_bytes",
    "unicode",
]
