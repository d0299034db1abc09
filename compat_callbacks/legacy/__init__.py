"""`run` and `enable`: scripts written for TensorFlow 1.15 and standalone Keras, unmodified.

`hooks` has the means to serve old names, and `launch` decides who gets them. The others provide them.
"""
