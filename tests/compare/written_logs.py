"""Event files for tests, written with TensorBoard's own record writer and summary encoders."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.histogram.summary_v2 import histogram_pb
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.summary.writer.record_writer import RecordWriter

DATA = Path(__file__).parents[1] / "data"
TF115, STOCK = DATA / "tf115" / "logs", DATA / "stock_logs"
_GROWING = 1e-12 * 1.1 ** np.arange(774)
_OLD_LIMITS = np.r_[-_GROWING[::-1], 0, _GROWING]


def as_records(events):
    buffer = io.BytesIO()
    writer = RecordWriter(buffer)
    for event in events:
        writer.write(event if isinstance(event, bytes) else event.SerializeToString())
    return buffer.getvalue()


def write_log(folder, events, name="events.out.tfevents.1.host"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(as_records([Event(wall_time=1, file_version="brain.Event:2"), *events]))
    return folder


def _event(step, summary):
    return Event(wall_time=2, step=step, summary=summary)


def old_scalar(tag, step, number):
    return _event(step, Summary(value=[{"tag": tag, "simple_value": number}]))


def new_scalar(tag, step, number):
    return _event(step, scalar_pb(tag, number))


def curve(tag, numbers, steps=None, scalar=old_scalar):
    return [scalar(tag, step, n) for step, n in zip(steps or range(len(numbers)), numbers, strict=True)]


def old_histogram(tag, step, values):
    values = np.asarray(values, np.float64).ravel()
    counts = np.bincount(np.searchsorted(_OLD_LIMITS, values, "right"), minlength=len(_OLD_LIMITS))
    # Of a run of empty buckets, only the last is stored.
    kept = (counts > 0) | np.append(counts[1:] > 0, True)
    histogram = {"bucket_limit": _OLD_LIMITS[kept], "bucket": counts[kept], "num": values.size}
    histogram |= {"sum": values.sum(), "sum_squares": values @ values}
    histogram |= {"min": values.min(initial=1e308), "max": values.max(initial=-1e308)}
    return _event(step, Summary(value=[{"tag": tag, "histo": histogram}]))


def new_histogram(tag, step, values):
    return _event(step, histogram_pb(tag, np.asarray(values, np.float64)))


def _png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(buffer, "png")
    return buffer.getvalue()


def old_image(tag, step, pixels):
    return _event(step, Summary(value=[{"tag": tag, "image": {"encoded_image_string": _png(pixels)}}]))


def new_images(tag, step, *pictures):
    tensor = {"dtype": "DT_STRING", "string_val": [b"0", b"0", *map(_png, pictures)]}
    metadata = {"plugin_data": {"plugin_name": "images"}}
    return _event(step, Summary(value=[{"tag": tag, "tensor": tensor, "metadata": metadata}]))


def by_name(comparison):
    return {result.name: result for result in comparison.series}


def with_status(comparison, status):
    return {result.name for result in comparison.series if result.status == status}
