"""The ops behind `tf.contrib.image` and `tf.contrib.resampler`."""

import itertools

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.ops.gen_image_ops import image_projective_transform_v2 as image_projective_transform_v2

from .....internals.shapes import Tensor

_RGB_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


def adjust_hsv_in_yiq(
    images: Tensor, delta_h: Tensor, scale_s: Tensor, scale_v: Tensor, name: str | None = None
) -> Tensor:
    with tf.name_scope(name, "AdjustHsvInYiq"):
        angle, saturation, value = (tf.cast(each, tf.float32) for each in (delta_h, scale_s, scale_v))
        cosine, sine = saturation * tf.cos(angle), saturation * tf.sin(angle)
        turn = value * tf.stack([[1.0, 0.0, 0.0], [0.0, cosine, -sine], [0.0, sine, cosine]])
        there, back = (tf.constant(each, tf.float32) for each in (_RGB_TO_YIQ, np.linalg.inv(_RGB_TO_YIQ)))
        result = tf.tensordot(images, back @ turn @ there, [[-1], [1]])
        result.set_shape(images.shape)
        return result


def resampler(data: Tensor, warp: Tensor, name: str | None = None) -> Tensor:
    """Bilinear samples at the (x, y) of `warp`, from images with zeros around them."""
    with tf.name_scope(name, "Resampler"):
        size = tf.cast(tf.shape(data)[2:0:-1], warp.dtype)
        corner = tf.floor(warp)
        is_near = tf.reduce_all((warp > -1) & (warp < size), -1, keepdims=True)
        samples = []
        for offset in itertools.product((0, 1), repeat=2):
            point = corner + offset
            shares = tf.where_v2(np.array(offset, bool), warp - corner, 1 - (warp - corner))
            is_inside = is_near & tf.reduce_all((point >= 0) & (point < size), -1, keepdims=True)
            places = tf.cast(tf.where_v2(is_inside, point, tf.zeros_like(point)), tf.int32)
            pixels = tf.gather_nd(data, tf.reverse(places, [-1]), batch_dims=1)
            share = shares[..., :1] * shares[..., 1:]
            samples.append(pixels * tf.where_v2(is_inside, share, tf.zeros_like(share)))
        return tf.add_n(samples)


def bipartite_match(
    distance_mat: Tensor, num_valid_rows: Tensor, top_k: int = -1, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Greedy: the nearest free pair first. Gives each row's column and each column's row, or -1."""
    with tf.name_scope(name, "BipartiteMatch"):
        distances = tf.convert_to_tensor(distance_mat, tf.float32)
        height, width = tf.unstack(tf.shape(distances), 2)
        valid = tf.reshape(tf.cast(num_valid_rows, tf.int32), [])
        valid = tf.where_v2(valid < 0, height, valid)
        count = tf.minimum(valid, width)

        def match(of_rows: Tensor, of_columns: Tensor) -> tuple[Tensor, Tensor]:
            free = tf.where_v2(((of_rows < 0) & (tf.range(height) < valid))[:, None] & (of_columns < 0))
            row, column = tf.unstack(tf.cast(free[tf.argmin(tf.gather_nd(distances, free))], tf.int32), 2)
            return (
                tf.tensor_scatter_nd_update(of_rows, [[row]], [column]),
                tf.tensor_scatter_nd_update(of_columns, [[column]], [row]),
            )

        return tf.while_loop(
            lambda *_: True,
            match,
            (tf.fill([height], -1), tf.fill([width], -1)),
            back_prop=False,
            maximum_iterations=tf.minimum(count, top_k) if top_k > 0 else count,
        )


def image_connected_components(image: Tensor, name: str | None = None) -> Tensor:
    """Gives the pixels of each patch of one value an id, and zeros the id 0."""
    with tf.name_scope(name, "ImageConnectedComponents"):
        places = tf.reshape(tf.range(tf.size(image, out_type=tf.int64)), tf.shape(image))
        joined = tf.equal(image[:, 1:], image[:, :-1]), tf.equal(image[:, :, 1:], image[:, :, :-1])
        later = tf.concat([places[:, 1:][joined[0]], places[:, :, 1:][joined[1]]], 0)
        earlier = tf.concat([places[:, :-1][joined[0]], places[:, :, :-1][joined[1]]], 0)

        def differ(ids: Tensor) -> Tensor:
            return tf.reduce_any(tf.not_equal(tf.gather(ids, later), tf.gather(ids, earlier)))

        def merge(ids: Tensor) -> Tensor:
            """An id is the place of a pixel in the patch. That pixel takes the lowest bordering id."""
            one, other = tf.gather(ids, later), tf.gather(ids, earlier)
            lowest = tf.unsorted_segment_min(tf.minimum(one, other), tf.maximum(one, other), tf.size(ids))
            ids = tf.minimum(ids, lowest)
            return tf.gather(ids, ids)

        ids = tf.while_loop(
            differ, merge, [tf.reshape(places, [-1])], [tf.TensorShape([None])], back_prop=False
        )
        is_set = tf.not_equal(image, tf.zeros_like(image))
        return (tf.reshape(ids, tf.shape(image)) + 1) * tf.cast(is_set, tf.int64)
