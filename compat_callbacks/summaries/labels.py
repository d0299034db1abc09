"""The projector's label files: found, checked against the points, and kept inside the log folder."""

import io
import os
import warnings

import tensorflow as tf

from ..errors import LoggingWarning
from .dialects import COPIED_LABELS, clean_tag


def place_labels(path: str, log_dir: str, run_dir: str, layer_name: str, point_count: int) -> str:
    """Return the labels' path for the projector config in `run_dir`.

    `path` is relative to `run_dir`, as TensorBoard reads it, to `log_dir`, or to the working folder. A file
    that TensorBoard would misread, or would lose when the log folder moves, gets a clean copy.
    """
    inside = tf.io.gfile.join(run_dir, path)
    places = (inside, tf.io.gfile.join(log_dir, path), path)
    source = next((place for place in places if tf.io.gfile.exists(place)), None)
    if source is None:
        # TensorFlow 1.15 never opened the file, so scripts may write it after training.
        message = f"embeddings_metadata={path!r} is not in {run_dir!r} yet; the projector needs it there."
        warnings.warn(message, LoggingWarning, stacklevel=2)
        return path
    content, rows = _read_rows(source)
    has_header = bool(rows) and "\t" in rows[0]
    while len(rows) - has_header > point_count and not rows[-1].strip():
        rows.pop()
    if len(rows) - has_header != point_count:
        raise ValueError(
            f"embeddings_metadata={path!r} has {len(rows) - has_header} label rows, but layer "
            f"{layer_name!r} has {point_count} points. A file with several tab-separated columns starts "
            "with a header row, and a file with one column has none."
        )
    clean = "".join(row + "\n" for row in rows).encode()
    stays_inside = source == inside and not os.path.isabs(path) and ".." not in path and "://" not in path
    if stays_inside and content in (clean, clean[:-1]):
        return path
    copy = clean_tag(layer_name).replace("/", "_") + COPIED_LABELS
    tf.io.gfile.makedirs(run_dir)
    with tf.io.gfile.GFile(tf.io.gfile.join(run_dir, copy), "wb") as file:
        file.write(clean)
    return copy


def _read_rows(path: str) -> tuple[bytes, list[str]]:
    try:
        with tf.io.gfile.GFile(path, "rb") as file:
            content = file.read()
        lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
        return content, [line.removesuffix("\n") for line in lines]
    except (tf.errors.OpError, UnicodeDecodeError) as error:
        raise ValueError(f"embeddings_metadata={path!r} cannot be read as UTF-8 text: {error}") from error
