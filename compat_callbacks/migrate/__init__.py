"""`check` and `migrate`.

The rules read the standard library's syntax tree and describe their edits as data. Only `rewrite`, which
carries the edits out, imports LibCST: that import alone takes longer than the whole of a `check`.
"""
