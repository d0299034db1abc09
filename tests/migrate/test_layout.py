"""Comments and layout around the code that is rewritten."""

import pytest

from tests.migrate.support import assert_migrates

CASES = {
    "one argument a line": """
         keras.layers.GRU(
             2,  # units
             name='memory',
        +    recurrent_activation='hard_sigmoid',
        +    reset_after=False,
         )
    """,
    "a comment beside a removed argument": """
        +# never had an effect
         keras.layers.Embedding(9, 2,  # small
        -                       dropout=0.5,  # never had an effect
                                trainable=False)
    """,
    "arguments under a bracket that moves": """
        -x = np.product([np.int(a,
        -                       b), '''one
        -   two'''],
        -               # the rows
        -               axis=0)
        +x = np.prod([int(a,
        +                 b), '''one
        +   two'''],
        +            # the rows
        +            axis=0)
    """,
    "an import in brackets": """
        -from keras.layers.core import (  # the basics
        +from tf_keras.layers import (  # the basics
             Dense,  # fully connected
             Flatten,
         )
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
    """,
    "statements on one line": """
        -import os; import numpy as np; from keras.utils import multi_gpu_model
        -if os: x = (np.float)(1); y = np.ones(2)
        +import os; import numpy as np
        +import tensorflow as tf
        +
        +tf.compat.v1.disable_v2_behavior()
        +if os: x = (float)(1); y = np.ones(2)
    """,
    "untouched code of every shape around an edit": """
         @decorated
         def first(): return '''a
         b'''  # why
         try:
             pass  # nothing
         except Exception:
             a = 1; b = (2,
                 3)
         else:
             if a:
        -        c = np.int
        +        c = int
        -    elif b is np.Inf:
        +    elif b is np.inf:
                 # a remark
                 c = keras.layers.Highway  # left: removed-api
             else: c = 0
    """,
    "brackets around arguments, and a lone generator": """
        -keras.layers.Embedding((9), (2), dropout=(0.5),)
        -keras.layers.GRU(n for n in (1,))
        -(keras.layers.LSTM)((2))
        +keras.layers.Embedding((9), (2), embeddings_regularizer=keras.regularizers.l2(0.0),)
        +keras.layers.GRU((n for n in (1,)), recurrent_activation='hard_sigmoid', reset_after=False)
        +(keras.layers.LSTM)((2), recurrent_activation='hard_sigmoid')
    """,
    "an f-string that cannot take the quotation marks": """
         print(f'{keras.layers.LSTM(2)}')  # left: rnn-defaults
    """,
    "an f-string": """
        -print(f"é {np.int(x):3d} {np.Inf}")
        +print(f"é {int(x):3d} {np.inf}")
    """,
    "calls within calls": """
        -keras.layers.Bidirectional(keras.layers.LSTM(output_dim=np.int(n)))
        +keras.layers.Bidirectional(keras.layers.LSTM(units=int(n), recurrent_activation='hard_sigmoid'))
    """,
    "the script's quotation marks": """
        -keras.layers.LSTM(2, name="memory")
        +keras.layers.LSTM(2, name="memory", recurrent_activation="hard_sigmoid")
    """,
    "a name that is taken": """
        -import tensorflow
        +import tensorflow
        +import tf_keras
        +
        +tensorflow.compat.v1.disable_v2_behavior()
        -keras = tensorflow.keras.Sequential(), tensorflow.Session
        +keras = tf_keras.Sequential(), tensorflow.compat.v1.Session
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_layout(name):
    assert_migrates(CASES[name], to="compat")
