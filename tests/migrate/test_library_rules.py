"""`check` finds what `run` restores in TensorFlow's neighbours."""

import pytest

from compat_callbacks.old_apis import neighbours
from tests.migrate.support import OLD_IMPORTS, findings, migrated

IMPORTS = f"""{OLD_IMPORTS}import h5py, pandas as pd, skimage.filters, sklearn.metrics, sklearn.svm
from PIL import Image
frame = pd.read_csv('a.csv')
"""
IDIOMS = {*neighbours.IDIOMS_BY_LIBRARY.values(), neighbours.idiom_of("inspect")}


def test_each_name_is_found():
    names = [*neighbours.FORMER_MODULES, *neighbours.RENAMED, *neighbours.REMOVED]
    lines = ["from {} import {} as name{}\n".format(*name.rsplit(".", 1), n) for n, name in enumerate(names)]
    found = {each.line for each in findings("".join(lines) + OLD_IMPORTS, "compat") if each.idiom in IDIOMS}
    assert [name for line, name in enumerate(names, 1) if line not in found] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("frame.drop('a', 1)", "frame.drop('a', axis=1)"),
        ("sklearn.metrics.confusion_matrix(a, b, [1])", "sklearn.metrics.confusion_matrix(a, b, labels=[1])"),
        ("sklearn.svm.SVC()", "sklearn.svm.SVC(gamma='auto')"),
        ("np.percentile(a, 5, interpolation='lower')", "np.percentile(a, 5, method='lower')"),
        ("Image.open(f).resize(size)", "Image.open(f).resize(size, resample=Image.NEAREST)"),
        ("float(model.predict(x)[0])", "float(np.squeeze(model.predict(x)[0]))"),
        ("y[0][a] = r + g * model.predict(x)[0]", "y[0][a] = np.squeeze(r + g * model.predict(x)[0])"),
        ("int(sess.run(scores.argmax(1)))", "int(np.squeeze(sess.run(scores.argmax(1))))"),
    ],
)
def test_a_call_is_rewritten(old, new):
    assert migrated(f"{IMPORTS}{old}\n", "compat")[0].splitlines()[-1] == new


@pytest.mark.parametrize(
    ("line", "idiom"),
    [
        ("frame = frame.append(row)", "pandas-changes"),
        ("other.ix[0]", "pandas-changes"),
        ("frame['a'][0] = 1", "pandas-views"),
        ("frame.a.fillna(0, inplace=True)", "pandas-views"),
        ("h5py.File(f, 'r')['a'].value", "h5py-2"),
        ("file.attrs['name'].decode()", "h5py-2"),
        ("draw.textsize('a')", "pillow-changes"),
        ("skimage.filters.gaussian(a, multichannel=True)", "scikit-image-changes"),
        ("np.vstack(map(f, rows))", "numpy-arrays"),
        ("np.load(f).item()", "numpy-arrays"),
        ("np.array(model.get_weights())", "numpy-arrays"),
        ("rows.append(1)", None),
        ("table['a'][0] = 1", None),
        ("frame.loc[0, 'a'] = 1", None),
        ("frame['a'] = 1", None),
        ("frame.fillna(0, inplace=True)", None),
        ("os.path.getsize(f)", None),
        ("option.value", None),
        ("int(np.argmax(scores))", None),
        ("np.array([[1], [2]])", None),
    ],
)
def test_a_line_is_reported_or_left_alone(line, idiom):
    last = IMPORTS.count("\n") + 1
    found = {each.idiom.name for each in findings(f"{IMPORTS}{line}\n", "compat") if each.line == last}
    assert found == ({idiom} - {None})
