"""`check` and `migrate`.

The rules read the standard library's syntax tree and describe their edits as data. `editing/` splices them
into the text, so whatever no edit touches stays as it was, byte for byte.
"""
