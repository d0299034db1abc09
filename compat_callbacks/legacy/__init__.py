"""`run` and `enable`: scripts written for TensorFlow 1.15 and Keras 2.2.4, unmodified.

`process` decides who gets the old names. The other packages provide them.
"""
