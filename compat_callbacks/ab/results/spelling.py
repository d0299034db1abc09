"""One spelling for what the releases of NumPy, TensorFlow and Keras print in several ways."""

import re

_DTYPE = r"dtype=[^\s(),]+"
_SHAPE = r"shape=\([0-9, ]*\)"
_HOME = r"(?:tensorflow|tf_keras|keras|compat_callbacks|kept)[\w.]*\."
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\bnp\.(?:u?int|float|bool|long)\w*\(([^()]*)\)", r"\1"),
        (r"""\bnp\.(?:str|bytes)_\((b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*")\)""", r"\1"),
        (r"\bnp\.(True|False)_", r"\1"),
        (rf"<tf\.Tensor: (?:id=\d+, )?{_SHAPE}, {_DTYPE}, numpy= *([^<>]*)>?", r"\1"),
        (r"\btf\.Tensor\( *", ""),
        (rf", +{_SHAPE}, +{_DTYPE}\)", ""),
        (rf", +(?:{_DTYPE}|{_SHAPE})\)", ")"),
        (r"\barray\(([^\[\]()]*)\)", r"\1"),
        # The rules above take the parenthesis from some arrays only.
        (r"(?<=\])\)+>?", ""),
        (r"\bDimension\((\w+)\)", r"\1"),
        (r"(?<=\()\?(?=,)|(?<=, )\?(?=[,)])", "None"),
        (rf"<{_HOME}(\w+ object at )", r"<\1"),
        (rf"<class '{_HOME}(\w+'>)", r"<class '\1"),
        (r" at 0x[0-9a-fA-F]+", " at an address"),
        (r"(?<![A-Za-z])acc(?![A-Za-z])", "accuracy"),
        (r"(?<![A-Za-z])mean_absolute_error\b", "mae"),
        (r"(?<![A-Za-z])mean_squared_error\b", "mse"),
        (r"'lr'", "'learning_rate'"),
    )
]
# Keras's logs and histories are known by their key "loss".
_LOGS = re.compile(r"\{(?=[^{}]*'loss': )([^{}]*)\}")
_ITEM_START = re.compile(r", (?='[\w/]+': )")
_KEYS = re.compile(
    r"(?<=dict_keys\(\[)(?=[^\]]*'loss')[\w/', ]+|(?<=\[)(?=[\w/', ]*'val_loss')[\w/', ]+(?=\])"
)


def plainly(line: str) -> str:
    for pattern, plain in _REWRITES:
        line = pattern.sub(plain, line)
    if "loss'" in line:
        line = _LOGS.sub(lambda logs: "{" + ", ".join(sorted(_ITEM_START.split(logs[1]))) + "}", line)
        line = _KEYS.sub(lambda keys: ", ".join(sorted(keys[0].split(", "))), line)
    return line


def continues(previous: str, line: str, in_row: bool) -> bool:
    """Whether a line break is only NumPy's or TensorFlow's layout. `in_row` says that a `[` is open."""
    if line.startswith(" "):
        return in_row or (previous.endswith(",") and line.lstrip().startswith(("dtype=", "shape=")))
    return previous.endswith(("tf.Tensor(", ", numpy="))
