"""The ledger's entries for files that hold no model. A file's name begins with the status it must get."""

import gzip
import os
import pickle

import numpy as np
import pytest

from compat_callbacks.stored.reading import opened
from tests.compare.ab_support import ab

STATUSES = {"same": "matched", "other": "differs", "unknown": "not compared"}
HEADER = """
import collections, gzip, json, os, pickle, shutil, sqlite3, sys, tarfile, tempfile, time
import numpy as np

B = os.path.basename(sys.argv[0]) == "new.py"
exact = np.random.RandomState(0).randn(40, 3).astype("float32")
x = exact * np.float32(1 + 2e-6 * B)
wrong = x[:, [1, 0, 2]] if B else x

def write(name, content):
    with open(name, "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())
"""
DATA = """
import h5py, joblib, pandas as pd, scipy.io, scipy.sparse
from PIL import Image
from sklearn.linear_model import Ridge
from sklearn.preprocessing import LabelEncoder, StandardScaler

class Vocabulary:
    def __init__(self, words):
        self.words, self.counts = words, collections.Counter(words)

for kind, values in (("same", x), ("other", wrong)):
    np.save(kind + ".npy", values)
    np.save(kind + "_columns.npy", np.asfortranarray(values) if B else values)
    np.save(kind + "_objects.npy", {"values": values})
    np.savez_compressed(kind + ".npz", labels=np.arange(3), values=values)
    np.savetxt(kind + ".txt", values, "%.6e" if B else "%.18e")
    np.savetxt(kind + ".csv.gz", values, delimiter=",")
    scipy.io.savemat(kind + ".mat", {"values": values, "nested": {"name": "a", "part": values[:2]}})
    write(kind + ".json", json.dumps({"rows": values.tolist(), "name": "a"}, sort_keys=B, indent=B or None))
    for protocol in (0, 2, pickle.HIGHEST_PROTOCOL):
        tree = collections.OrderedDict(values=values, first=values[0, 0], words=Vocabulary("abc"), ids={1, 2})
        write("%s_%s.p" % (kind, min(protocol, 3)), pickle.dumps(tree, protocol))
    joblib.dump([values, "text", values[:2]], kind + ".joblib")
    joblib.dump(StandardScaler().fit(values), kind + "_scaler.z", compress=3)
    joblib.dump(Ridge(tol=1e-3).fit(values, exact @ [1, 2, 3]), kind + "_ridge")
    write(kind + "_sparse.pkl", pickle.dumps(scipy.sparse.csr_matrix(values)))
    frame = pd.DataFrame(values, columns=list("abc")).assign(name="n", id=range(40))
    frame.to_csv(kind + ".csv")
    frame.to_pickle(kind + "_frame.pkl")
    frame["a"].to_pickle(kind + "_series.pkl")
    with h5py.File(kind + ".data", "w") as file:
        file.create_dataset("a/b", data=values, compression="gzip" if B else None).attrs["unit"] = "m"
    for suffix in (".png", ".jpg"):
        Image.fromarray(np.uint8(values.clip(-2, 2) * 60 + 128)).save(kind + suffix)
    with sqlite3.connect(kind + ".db") as database:
        database.execute("create table scores (a, b, c)")
        database.executemany("insert into scores values (?, ?, ?)", values.tolist())
    with tarfile.open(kind + ".tgz", "w:gz") as archive:
        archive.add(kind + ".npy")
write("same_labels.pkl", pickle.dumps(LabelEncoder().fit(np.array(["cat", "dog"], object))))
np.savetxt("other_dropped_row.txt", x[: 40 - B])
np.save("other_shape.npy", x.ravel() if B else x)
np.save("other_ids.npy", np.array([100000.0 + B]))
np.save("other_first.npy", x[B])
np.save("other_second.npy", x[1 - B])
np.save("same_%.5f.npy" % (0.41234 + B * 1e-5), x)
write("other_key.json", json.dumps({"b" if B else "a": 1}))
write("other_words.pkl", pickle.dumps(Vocabulary("abd" if B else "abc")))
write("same_bytes", b"\\0\\1\\2")
write("unknown_bytes", b"\\0\\1" + bytes([B]))
write("unknown_damaged.npz", b"PK\\3\\4" + bytes([B]))
"""
CHANGES = """
write("other_only_in_%s" % "ab"[B], "text")
write("removed", "text")
os.remove("removed")
os.remove("same_deleted")
os.rename("same_source", "same_moved")
open("only_opened", "r+").close()
os.symlink("ab"[B], "other_link")
os.makedirs(os.path.expanduser("~/.keras"), exist_ok=True)
write(os.path.expanduser("~/.keras/settings"), str(B))
if not B:
    shutil.rmtree("other_folder")
    write("other_as_it_was", "before")
"""
FIGURES = """
import matplotlib.pyplot as plt

def plot(name, values=x, title="loss", draw=lambda values: plt.plot(values[:, 0], label="a")):
    plt.figure(figsize=(2, 2), dpi=30 + B)
    draw(values)
    plt.title(title)
    plt.savefig(name)
    plt.close()

def several(values):
    plt.subplot(1, 2, 1).hist(values[:, 0], 3)
    plt.xticks([0, 1], ["no", "yes"])
    plt.colorbar(plt.subplot(1, 2, 2).imshow(values))

for kind, values in (("same", x), ("other", wrong)):
    plot(kind + "_line", values)
    plot(kind + "_points.pdf", values, draw=lambda v: plt.scatter(v[:, 0], v[:, 1], c=v[:, 2]))
    plot(kind + "_several.svg", values, draw=several)
plot("other_title.png", title="accuracy" if B else "loss")
os.rename("same_line.png", "same_moved.png")
"""


def misjudged(comparison):
    entries = [entry for entry in comparison.ledger if entry.kind == "files"]
    wanted = {entry: STATUSES.get(entry.name.replace(".", "_").split("_")[0]) for entry in entries}
    return [(entry.name, entry.status, entry.detail) for entry in entries if entry.status != wanted[entry]]


def names(comparison):
    return {entry.name for entry in comparison.ledger if entry.kind == "files"}


def compared(folder, body, **options):
    for name in ("old.py", "new.py"):
        (folder / name).write_text(HEADER + body)
    return ab("old.py", "new.py", cwd=folder, plain_old=not options.get("original"), **options)


@pytest.mark.slow
@pytest.mark.parametrize("is_original", [False, True])
def test_data_is_compared_by_its_content(tmp_path, request, is_original):
    if is_original:
        request.getfixturevalue("original")
    comparison = compared(tmp_path, DATA, original=is_original)
    assert misjudged(comparison) == []
    assert len(names(comparison)) == 58


def test_whatever_a_side_writes_moves_or_deletes_is_an_entry(tmp_path):
    (tmp_path / "other_folder").mkdir()
    for name in ("same_deleted", "same_source", "only_opened", "other_folder/file", "other_as_it_was"):
        (tmp_path / name).write_text("before")
    comparison = compared(tmp_path, CHANGES)
    assert misjudged(comparison) == []
    expected = "other_only_in_a other_only_in_b same_deleted same_source same_moved other_link"
    assert names(comparison) == {*expected.split(), "other_folder/file", "other_as_it_was"}
    assert comparison.verdict == "differ"


def test_in_place_reads_what_a_wrote_before_b_writes_over_it(tmp_path):
    body = "np.save('same', x)\nnp.save('other', wrong)\nopen('unknown_log', 'a').write('run')\n"
    body += "os.path.exists('unknown_cache') or write('unknown_cache', 'text')"
    comparison = compared(tmp_path, body, in_place=True)
    assert [entry[:2] for entry in misjudged(comparison)] == [("elsewhere", "not compared")]
    assert len(names(comparison)) == 5


@pytest.mark.slow
def test_figures_are_compared_by_what_is_drawn(tmp_path):
    comparison = compared(tmp_path, FIGURES)
    assert misjudged(comparison) == []
    assert len(names(comparison)) == 7


def test_a_pickle_runs_no_code(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "file").write_bytes(gzip.compress(pickle.dumps([Maker()])))
    with opened(tmp_path / "file") as found:
        assert found[0].name == "mkdir"
    assert not (tmp_path / "made").exists()


def test_a_pickle_of_python_2_is_read(tmp_path):
    array = (
        b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(I2\ntcnumpy\ndtype\n"
    )
    array += b"(S'i2'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntbI00\nS'\\xff\\x00\\x02\\x00'\ntb"
    (tmp_path / "file").write_bytes(b"(dp0\nS'ids'\n" + array + b"s.")
    with opened(tmp_path / "file") as found:
        assert found["ids"].whole().tolist() == [255, 2]


def test_an_array_that_is_cut_off_is_not_read(tmp_path):
    np.save(tmp_path / "file.npy", np.ones(100))
    os.truncate(tmp_path / "file.npy", 300)
    with opened(tmp_path / "file.npy") as found:
        assert found.reason == "it is cut off"
