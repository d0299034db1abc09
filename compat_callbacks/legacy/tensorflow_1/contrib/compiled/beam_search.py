"""The op behind `BeamSearchDecoder`."""

import tensorflow.compat.v1 as tf

from .....internals.shapes import Tensor


def gather_tree(
    step_ids: Tensor,
    parent_ids: Tensor,
    max_sequence_lengths: Tensor,
    end_token: Tensor,
    name: str | None = None,
) -> Tensor:
    """Follows each last beam back through its parents. The ids have the shape [time, batch, beam]."""
    with tf.name_scope(name, "GatherTree"):
        ids = tf.convert_to_tensor(step_ids, tf.int32)
        parents = tf.convert_to_tensor(parent_ids, tf.int32)
        steps, batch, width = tf.unstack(tf.shape(ids), 3)
        has_begun = tf.range(steps)[:, None, None] < tf.cast(max_sequence_lengths, tf.int32)[:, None]
        own = tf.broadcast_to(tf.range(width), [batch, width])
        # One more step, since a scan needs at least one.
        parents = tf.concat([tf.where_v2(has_begun, parents, own), own[None]], 0)
        beams = tf.scan(
            lambda beam, parent: tf.gather(parent, beam, batch_dims=1),
            parents,
            own,
            back_prop=False,
            reverse=True,
        )[1:]
        tokens = tf.where_v2(has_begun, tf.gather(ids, beams, batch_dims=2), end_token)
        has_ended = tf.cumsum(tf.cast(tf.equal(tokens, end_token), tf.int32)) > 0
        result = tf.where_v2(has_ended, end_token, tokens)
        result.set_shape(ids.shape)
        return result
