"""Old ways to label ticks. expected.txt is the output on Python 3.7 with matplotlib 3.1.3."""

# ruff: noqa
import matplotlib

matplotlib.use("agg")
import matplotlib.pyplot as plt
import numpy as np


def show(axis, minor=False):
    labels = axis.get_minorticklabels() if minor else axis.get_majorticklabels()
    plt.gcf().canvas.draw()
    print([label.get_text() for label in labels], labels[0].get_rotation())
    plt.clf()


def label(names=None):
    plt.xticks([1, 2], names)


plt.figure(figsize=(2, 2), dpi=20)
places, few, many = np.arange(3), np.round([0.51, 1.52], 1), list("abcdefgh")
plt.xticks(places, few, rotation=45)
show(plt.gca().xaxis)
plt.yticks(ticks=np.arange(1, 3), labels=map(str.upper, many))
show(plt.gca().yaxis)
label()
label("a")
show(plt.gca().xaxis)

plot = plt.gca()
plot.set_xticks(places)
plot.set_xticklabels(many, {"rotation": 30})
show(plot.xaxis)

plot = plt.gca()
plot.set_yticks([0.1, 0.3, 0.9], True)
plot.set_yticklabels(few, minor=True)
show(plot.yaxis, minor=True)

plot = plt.gca()
plot.set(xticks=places, xticklabels=many)
show(plot.xaxis)

plot = plt.gca()
plot.boxplot([[1, 2], [3, 4]])
plot.xaxis.set_ticklabels(many)
show(plot.xaxis)

# Labels for ticks that are not yet fixed must not be cut.
plot = plt.gca()
plot.set_xticklabels(many)
plot.set_xticks(range(7))
show(plot.xaxis)

bar = plt.colorbar(plt.imshow(np.eye(2)), ticks=[0, 0.5, 1])
bar.set_ticklabels(few)
show(bar.ax.yaxis)

radar = plt.subplot(polar=True)
radar.set_thetagrids([0, 120, 240], few)
show(radar.xaxis)

radar = plt.subplot(polar=True)
radar.set_yticks([1, 2, 3])
radar.set_yticklabels(many)
show(radar.yaxis)
