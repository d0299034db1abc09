"""What ties a migrated project to this package."""

from .idiom import Idiom

NOT_NATIVE = Idiom(
    "not-native",
    "native",
    restored=False,
    automatic=False,
    summary="A line needs this package, tf-keras or `tf.compat.v1`",
    explanation="""
        [The last step](../docs/native.md) copies the kept parts into the project. It cannot do that for
        `enable()`, for graph mode, or for our callbacks and trainer, which need much of this package.
    """,
    example="""
-sizes = tf.compat.v1.dimension_value(x.shape[1])
+sizes = x.shape[1]
""",
)
