"""Old uses of TensorFlow's neighbours: python cases.py OUTPUT.json

cases.json is the output on the original (NumPy 1.18, SciPy 1.2, h5py 2.10, Pillow 6.2, pandas 0.25, PyYAML 5.4),
with scikit-image 0.15.0 and scikit-learn 0.19.2 in front of it on PYTHONPATH. Give it a folder to work in.
"""
# ruff: noqa
import base64, inspect, io, json, math, pickle, random, sys, traceback, warnings
import xml.etree.ElementTree as ET

import h5py
import numpy as np
import pandas as pd
import scipy.integrate, scipy.misc, scipy.ndimage, scipy.sparse, scipy.stats
import skimage.color, skimage.draw, skimage.filters, skimage.io, skimage.measure
import skimage.morphology, skimage.transform
import yaml
from PIL import Image, ImageDraw, ImageFont
from scipy.misc import imread, imresize, imsave, toimage
from scipy.ndimage.interpolation import zoom
from sklearn import cross_validation, metrics, model_selection, preprocessing
from sklearn.externals import joblib
from sklearn.externals.six import StringIO
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.grid_search import GridSearchCV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.linear_assignment_ import linear_assignment

warnings.simplefilter("ignore")
grey = np.sin(np.arange(48.0) ** 1.3).reshape(6, 8)
rgb = (np.arange(144) * 37 % 256).astype("uint8").reshape(6, 8, 3)
mask, one = grey > 0, np.array([2.5])
labels = np.array([0, 0, 1, 0, 1, 1, 0, 2, 2, 0, 1, 2, 0, 0])
rows = grey.ravel()[:42].reshape(14, 3)
CSV = "name,age,fare\nAda,30,1.5\nBo,,2.5\nCy,50,4.0\n"


def frame():
    return pd.read_csv(io.StringIO(CSV))


def after(value, statements):
    """`it`, once the statements have changed it."""
    names = dict(globals(), it=value)
    exec(statements, names)
    return names["it"]


def stored(statements):
    with h5py.File("stored.h5", "w") as file:
        after(file, statements)
    return h5py.File("stored.h5", "r", driver="core")


def searched(**options):
    search = model_selection.GridSearchCV(LogisticRegression(), {"C": [0.1, 30]}, **options)
    results = search.fit(rows, labels).cv_results_
    return [results[name + "_test_score"] for name in ("mean", "std", "rank")], search.best_score_


def chances(y, **options):
    return LogisticRegression(tol=1e-8, max_iter=9999, **options).fit(rows, y).predict_proba(rows[:2])


def drawn(statements):
    image = Image.new("L", (14, 12))
    after(ImageDraw.Draw(image), statements)
    return np.array(image)


CASES = """
np.array([[1, 2], [3]])
np.block([np.meshgrid([0], [1, 2])] * 2), np.gradient(np.eye(2)) + np.broadcast_arrays(1, [2]) + np.atleast_1d(1, 2)
np.array([(np.ones(3), np.ones(2))] * 2).shape
np.asarray([(np.ones(2), 1, 0.5, True)] * 3)[:, 1]
np.shape([[1, 2], [3]]), np.mean([[np.ones(2), np.ones(3)]] * 2, axis=0)[1]
np.delete([[1], [2, 3], [4]], 0)
np.random.seed(0), np.random.permutation([[1], [2, 3], [4]])
np.array([1, 2], copy=False), np.array([-1, 256], dtype=np.uint8)
np.save('ragged', [[1], [2, 3]]), np.load('ragged.npy', **OLD_DEFAULT)
np.savez('both', a={'w': one}), np.load('both.npz', **OLD_DEFAULT)['a'].item()
np.vstack(row for row in grey[:2]), np.hstack({1: one, 2: one}.values())
np.fromstring(rgb[0, 0].tostring(), np.uint8), grey.ptp(), after(np.zeros(2), 'it.itemset(1, 3)')
np.reshape(one, newshape=(1, 1)), np.percentile(grey, 30, interpolation='lower'), np.histogram(one, normed=True)
np.unique(mask, return_inverse=True), np.unravel_index(3, dims=(2, 2))
int(one), float(one[None]), '%d %.1f' % (one, one), math.exp(one), bool(np.array([]))
after(np.zeros((1, 2)), 'it[0][1] = one')
sum(rgb[0, :, 0]), rgb[0, 1, 0] * 1000, 5 - rgb[0, 1, 0], rgb[0, 1, 0] / 2, [0] * np.int32(2), rgb[0, 0] + 250
json.dumps(0 + np.float32(0.5) * 2), str([np.float32(0.5), np.int64(1), np.str_('a'), np.True_])
pickle.loads(pickle.dumps(np.vstack))(map(abs, grey[:2])).shape, pickle.loads(pickle.dumps(np.array))([1])
inspect.getargspec(lambda a, b=1, **c: 0), len(random.sample({1, 2, 3}, 2)), base64.encodestring(b'a')
[child.tag for child in ET.fromstring('<a><b/></a>').getchildren()]
yaml.load('a: !!python/tuple [1, 2]'), list(yaml.load_all('1'))
imresize(grey, (3, 5)), imresize(rgb, 50, 'nearest'), imresize(rgb.astype('float32'), 1.5, 'bicubic')
imresize(grey, (3, 5), mode='F'), imresize(rgb.transpose(2, 0, 1), (2, 2))
imsave('a.png', grey), imread('a.png'), imread('a.png', mode='RGB').shape
imsave('b.png', rgb), imread('b.png', flatten=True), scipy.ndimage.imread('b.png')
np.array(toimage(grey, cmin=0, cmax=2)), scipy.misc.bytescale(grey, high=100, low=10)
scipy.misc.imrotate(rgb, 30), scipy.misc.imfilter(rgb, 'sharpen')
scipy.misc.comb(5, 2), scipy.misc.logsumexp(one), scipy.integrate.trapz([1, 2, 4]), scipy.zeros(1)
scipy.stats.mode(labels)[0][0], scipy.stats.itemfreq(labels), scipy.sparse.csr_matrix(one).A, zoom(one, 1)
stored("it.attrs['a'] = b'x'").attrs['a'], stored("it.attrs['a'] = 'x'").attrs.get('a')
dict(stored("it.attrs['a'] = [b'x', b'yz']").attrs), list(stored("it.attrs['a'] = b'x'").attrs.items())
stored("it['a'] = 'é'")['a'].value, stored("it['a'] = b'x'")['a'][()], stored("it['a'] = one")['a'].value
list(stored("it.create_dataset('a', (1,), h5py.special_dtype(vlen=str))[0] = 'x'")['a'])
h5py.File('new.h5').mode
np.array(Image.fromarray(rgb).resize((3, 2))), np.array(Image.fromarray(rgb).resize((3, 2), Image.ANTIALIAS))
ImageDraw.Draw(Image.new('L', (9, 9))).textsize('ab'), ImageDraw.Draw(Image.new('L', (9, 9))).textsize('a\\nbc')
ImageFont.load_default().getsize('abc'), drawn("it.text((0, 0), 'ab', 255)")
drawn('it.rectangle([(9, 8), (2, 1)], fill=9)')
skimage.transform.resize(mask, (3, 5), order=1, mode='constant', anti_aliasing=False)
skimage.transform.resize(rgb, (4, 5)), skimage.transform.resize(rgb, (12, 16), order=0)
skimage.transform.resize(grey.astype('float32'), (9, 11), order=3, preserve_range=True)
skimage.transform.rescale(rgb, 0.5), skimage.transform.rescale(rgb, 2, multichannel=False).shape
skimage.transform.rotate(mask, 20), skimage.transform.rotate(rgb, 90, order=0)
skimage.io.imsave('c.png', abs(grey)), skimage.io.imread('c.png')
skimage.io.imsave('d.png', grey), skimage.io.imread('d.png'), skimage.io.imread('b.png', as_grey=True)
skimage.color.rgb2grey(grey), skimage.color.rgb2gray(np.dstack([rgb, rgb[..., 0]])), skimage.color.gray2rgb(rgb).shape
skimage.filters.gaussian(rgb, 1), skimage.filters.gaussian(rgb, 1, multichannel=False)
skimage.measure.compare_ssim(grey, grey ** 3, win_size=3), skimage.measure.compare_psnr(rgb, rgb // 2)
skimage.draw.circle(3, 3, 2), skimage.morphology.dilation(mask, selem=np.ones((1, 3)))
list(cross_validation.KFold(7, n_folds=3, shuffle=True, random_state=1))
list(cross_validation.StratifiedKFold(labels, 3)), list(cross_validation.StratifiedKFold(labels, 2, True, 4))
list(cross_validation.ShuffleSplit(6, 2, 0.5, random_state=0)), cross_validation.train_test_split(labels, random_state=0)
list(model_selection.StratifiedKFold(3, False).split(rows, labels)), list(model_selection.KFold(2, random_state=1).split(one.repeat(3)))
cross_validation.cross_val_score(Ridge(), rows, labels), SVC().fit(rows, labels > 0).decision_function(rows[:2]).round(2)
[score.cv_validation_scores for score in GridSearchCV(Ridge(), {'alpha': [1, 2]}).fit(rows, labels).grid_scores_]
joblib.dump(one, 'one.pkl'), joblib.load('one.pkl'), StringIO('a').read()
pickle.loads(b'csklearn.preprocessing.label\\nLabelEncoder\\n.').__name__
compute_class_weight('balanced', np.unique(labels), labels), metrics.confusion_matrix(labels, labels[::-1], [1, 0])
preprocessing.Imputer().fit_transform([[1.0], [np.nan]]), preprocessing.OneHotEncoder(sparse=False).fit_transform([[0], [1]])
metrics.jaccard_similarity_score(mask, ~mask[::-1]), linear_assignment(grey), CountVectorizer().fit(['red fish']).get_feature_names()
model_selection.cross_val_score(SVC(), rows, labels, cv=3), model_selection.cross_val_predict(SVC(), rows, labels, cv=2)
[searched(**options) for options in ({}, {'iid': False}, {'cv': 2, 'n_jobs': 1})]
[chances(labels > 0), chances(labels), chances(labels, class_weight='balanced'), chances(labels, penalty='l1', C=9)]
[chances(labels, solver='newton-cg', class_weight=weights) for weights in (None, 'balanced', {0: 3, 1: 1, 2: 2})]
chances(labels, solver='newton-cg', multi_class='multinomial')
list(pd.DataFrame({'a': ['x'], 'b': [1]}).dtypes == object), frame().age.astype(str).tolist(), pd.Series(['x']).values
frame().as_matrix(['age', 'fare']), frame().fare.as_matrix(), frame().get_value(0, 'age'), list(frame().fare.iteritems())
frame().ix[:1, 1:], frame().ix[0, 'age'], frame().set_index('name').ix[:1], frame().ix[:, [0, 2]], frame().ix[frame().fare > 2, 0]
after(frame(), 'it.ix[1, 1] = 7'), frame().set_value(1, 'age', 8.0)
frame().append({'name': 'Di', 'age': 1, 'fare': 2}, ignore_index=True), frame().append([frame(), frame()]).shape
pd.DataFrame(columns=['a']).append({'a': 0.5}, ignore_index=True).values, frame().fare.append(frame().age)
frame().drop('name', 1), pd.concat([frame().age, frame().fare], 1), frame().fillna(method='ffill')
frame().mean(), frame().groupby('age').mean(), frame().iloc[0][2], frame().fare[:, None], frame()[['fare']].applymap(int)
pd.get_dummies(frame()).values, list(frame().dtypes == object), pd.value_counts([1, 1, 2])
pd.read_csv(io.StringIO('a  b\\n1 2'), delim_whitespace=True)
after(frame(), "it['age'].fillna(0, inplace=True)"), after(frame(), "it.age.fillna(method='bfill', inplace=True)")
after(frame(), "it['age'][1] = 3"), after(frame(), "it.fare[it.fare > 2] = 0"), after(frame(), "it['age'].iloc[0] = 3")
after(frame()[['age', 'fare']], "it.loc[0]['age'] = 3")
after(frame(), "fare = it['fare'].values; fare /= 2"), after(frame(), "x = it.drop(['name', 'age'], axis=1).values; x *= 0")
"""
# NumPy 1.18 had already changed the default that older scripts relied on.
OLD_DEFAULT = {"allow_pickle": True} if sys.version_info < (3, 8) else {}


def plain(value):
    if isinstance(value, (pd.DataFrame, pd.Series)):
        return plain([[list(axis) for axis in value.axes], value.values.tolist()])
    if isinstance(value, np.ndarray):
        flat = value.ravel()
        is_long = flat.size > 12 and value.dtype != object
        content = (
            [flat.sum(dtype=float), flat.dot(np.cos(np.arange(flat.size)))] if is_long else value.tolist()
        )
        return [value.dtype.name, list(value.shape), plain(content)]
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, float):
        return float("%.7g" % value) if math.isfinite(value) else str(value)
    return repr(value) if isinstance(value, bytes) else value


def result_of(case):
    try:
        return plain(eval(case))
    except Exception:
        return {"traceback": traceback.format_exc()}


lines = [" %s: %s" % (json.dumps(case), json.dumps(result_of(case))) for case in CASES.strip().splitlines()]
with open(sys.argv[1], "w") as output:
    output.write("{\n" + ",\n".join(lines) + "\n}\n")
