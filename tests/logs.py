"""Reads logs back with TensorFlow's own reader, so the package cannot agree with itself by mistake."""

import collections
import io
import re
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from PIL import Image


@dataclass
class Histogram:
    count: float
    low: float
    high: float
    stored: object


def event_files(folder):
    return sorted(
        f"{root.rstrip('/')}/{name}"
        for root, _, names in tf.io.gfile.walk(str(folder))
        for name in names
        if "tfevents" in name
    )


def picture(png):
    return np.asarray(Image.open(io.BytesIO(png)), int)


def decode(value):
    """A number, a Histogram, or a list of pictures."""
    plugin = value.metadata.plugin_data.plugin_name
    if value.HasField("simple_value"):
        return value.simple_value
    if value.HasField("histo"):
        return Histogram(value.histo.num, value.histo.min, value.histo.max, value.histo)
    if value.HasField("image"):
        return [picture(value.image.encoded_image_string)]
    array = tf.make_ndarray(value.tensor)
    if plugin == "histograms":
        return Histogram(array[:, 2].sum(), array[0, 0], array[-1, 1], array)
    return [picture(png) for png in array[2:]] if plugin == "images" else array.item()


class Logged:
    """`series` maps a tag, after its run if it has one, to its (step, value) pairs."""

    def __init__(self, folder):
        self.series, self.graphs = collections.defaultdict(list), []
        for path in event_files(folder):
            run = path.removeprefix(str(folder)).lstrip("/").rpartition("/")[0]
            for event in tf.compat.v1.train.summary_iterator(path):
                if event.graph_def:
                    self.graphs.append(tf.compat.v1.GraphDef.FromString(event.graph_def))
                for value in event.summary.value:
                    self.series[f"{run}/{value.tag}".lstrip("/")].append((event.step, decode(value)))
        self.series = dict(self.series)

    def steps(self, tag):
        return [step for step, _ in self.series[tag]]

    def values(self, tag):
        return [value for _, value in self.series[tag]]

    def _of_type(self, kind):
        """By a name that is the same in each dialect."""
        found = collections.defaultdict(list)
        for tag, points in self.series.items():
            if isinstance(points[0][1], kind):
                name = re.sub(r"^train/|/histogram$|(_1)?/image(/\d)?$", "", tag)
                found[re.sub(r"(?<!_out)_0(?=$|_grad)", "", name)] += points
        return dict(found)

    @property
    def weights(self):
        return {k: v for k, v in self._of_type(Histogram).items() if not re.search(r"_(grad|out(_\d+)?)$", k)}

    @property
    def gradients(self):
        return {k[: -len("_grad")]: v for k, v in self._of_type(Histogram).items() if k.endswith("_grad")}

    @property
    def activations(self):
        return {k: v for k, v in self._of_type(Histogram).items() if re.search(r"_out(_\d+)?$", k)}

    @property
    def images(self):
        return self._of_type(list)

    @property
    def epoch_losses(self):
        return self.values("epoch_loss" if "epoch_loss" in self.series else "train/epoch_loss")
