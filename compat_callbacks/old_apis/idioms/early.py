"""Idioms of the releases before TensorFlow 1.5."""

from .idiom import Idiom

EARLY_NAMES = Idiom(
    "early-names",
    "compat",
    silent=False,
    restored=True,
    automatic=True,
    summary="TensorFlow 1.0 renamed `tf.sub` and others, and reordered the arguments of `tf.concat`",
    explanation="""
        In 0.12, `concat` and `split` took the axis first, and the losses took the logits before the labels.
        `migrate` names their arguments. It reports `tf.scalar_summary` and its like, whose successors write
        other tags inside a name scope.
    """,
    example="""
-error = tf.sub(tf.concat(1, [left, right]), wanted)
+error = tf.subtract(tf.concat(axis=1, values=[left, right]), wanted)
""",
)

EARLY_VARIABLES = Idiom(
    "early-variables",
    "compat",
    silent=True,
    restored=True,
    automatic=False,
    summary="A cell that is used twice now shares its weights, and the default initializer is another",
    explanation="""
        Up to TensorFlow 1.0, a recurrent cell made new variables in each scope that called it, so
        `[cell] * 2` gave two layers. Now both have the same weights. In 0.12, a variable with no initializer
        got `uniform_unit_scaling_initializer`, and not Glorot's. Give it to the outermost `variable_scope`.
    """,
    example="""
-cell = tf.nn.rnn_cell.GRUCell(8)
-stack = tf.nn.rnn_cell.MultiRNNCell([cell] * 2)
+stack = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(8) for _ in range(2)])
 outputs, state = tf.nn.rnn(stack, steps, dtype=tf.float32)
""",
)

EARLY_FLAGS = Idiom(
    "early-flags",
    "compat",
    silent=False,
    restored=True,
    automatic=False,
    summary="TensorFlow 1.5 replaced its flags with those of Abseil",
    explanation="""
        `_parse_flags` is gone, and `FLAGS.__flags` holds objects in place of the values. A default must have
        the flag's type, and a flag must be defined before it is assigned to.
    """,
    example="""
 FLAGS = tf.flags.FLAGS
-FLAGS._parse_flags()
-settings = FLAGS.__flags
+FLAGS(sys.argv, known_only=True)
+settings = FLAGS.flag_values_dict()
""",
)
