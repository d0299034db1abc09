"""Every part is copied here, so a new one that a copy cannot hold fails in this file."""

import ast
import importlib.util
import json
import re
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

from compat_callbacks import kept, python2
from compat_callbacks.migrate.native.copies import HELPERS, PARTS
from compat_callbacks.migrate.native.copying import sources
from compat_callbacks.migrate.native.copying.folding import for_keras_3
from compat_callbacks.old_apis.recorded import join
from tests.migrate.support import sides
from tests.native import using_parts

OFFERED = [(kind, place) for kind in (PARTS, HELPERS) for place in sources.offered_by(kind.package).values()]
# SciPy and scikit-learn are imported only by the functions that are of no use without them.
LIBRARIES = {*sys.stdlib_module_names, "h5py", "keras", "numpy", "tensorflow", "scipy", "sklearn"}


def text_of(*names, kind=PARTS, present=""):
    offered = sources.offered_by(kind.package)
    return kind.text([offered[name] for name in names or offered], present)


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """A module for each part, and one for all of each kind."""
    folder = tmp_path_factory.mktemp("copies")
    for number, (kind, place) in enumerate(OFFERED):
        (folder / f"only_{number}_{place.name}.py").write_text(kind.text([place]), encoding="utf-8")
    for kind in (PARTS, HELPERS):
        (folder / f"{kind.name}.py").write_text(text_of(kind=kind), encoding="utf-8")
    return folder


def test_the_source_shows_every_part_and_no_two_share_a_name():
    assert sorted(sources.parts()) == kept.__all__
    assert sorted(sources.offered_by(HELPERS.package)) == sorted(python2.__all__)
    modules = (sources.module(join(PARTS.package, name)) for name in sources.WHOLE_MODULES)
    names = [*kept.__all__, *(name for found in modules for name in found.statements if name[0] != "_")]
    assert len(names) == len(set(names))


def test_no_copy_has_an_undefined_name_or_anything_of_ours(copies):
    ruff = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--no-cache", "--select", "F"]
    done = subprocess.run([*ruff, copies], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    for kind, libraries in ((PARTS, LIBRARIES), (HELPERS, {*sys.stdlib_module_names, "numpy"})):
        text = (copies / f"{kind.name}.py").read_text(encoding="utf-8")
        imports = [
            node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        assert {re.split(r"[ .]", ast.unparse(node))[1] for node in imports} <= libraries
        assert not re.findall(r"tf\.compat\.v1\.|self\._keras\b|_is_keras_3|registry\.|type: ignore", text)


@pytest.mark.skipif(not hasattr(keras, "ops"), reason="this TensorFlow comes with Keras 2")
def test_the_copies_run_without_us_as_the_parts_do_and_share_their_saved_models(copies, monkeypatch):
    monkeypatch.chdir(copies)
    examples = using_parts.examples_of(kept)
    (copies / "examples.json").write_text(json.dumps(examples))
    model = using_parts.model_of(kept)
    first = using_parts.losses_of(model)
    model.save(copies / "before.keras")
    later = using_parts.losses_of(using_parts.loaded(copies / "before.keras"))

    done = subprocess.run([sys.executable, using_parts.__file__, copies], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = json.loads((copies / "results.json").read_text())
    assert results["examples"] == using_parts.outcomes(kept, examples)
    assert list(results["examples"].values()).count("runs") > 20
    assert results["steps"] == {name: using_parts.steps_of(kept, name) for name in using_parts.OPTIMIZERS}
    np.testing.assert_allclose([results["made"], results["loaded"]], [first, later], rtol=1e-5)
    assert (results["modules"], results["python2"]) == ([2.0, 10000, 2], [[3], [3.0]])

    assert using_parts.losses_of(using_parts.loaded(copies / "after.keras")) == pytest.approx(later)
    with keras.saving.custom_object_scope({}):
        registered = keras.saving.get_custom_objects()
        for name, part in list(registered.items()):  # importing the copy replaces them
            monkeypatch.setitem(registered, name, part)
        spec = importlib.util.spec_from_file_location("a_copy", copies / "kept.py")
        monkeypatch.setitem(sys.modules, "a_copy", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["a_copy"])
        model.save(copies / "both.keras")
        assert using_parts.losses_of(using_parts.loaded(copies / "both.keras")) == pytest.approx(later)


@pytest.mark.skipif(not hasattr(keras, "ops"), reason="this TensorFlow comes with Keras 2")
def test_keras_3_has_each_function_of_the_back_end_that_a_formula_may_name():
    from compat_callbacks.lambdas.vocabulary import NAMES

    backend = kept.Lambda("lambda x: x")._backend(False)
    assert [name for name in NAMES if name.startswith("K.") and not hasattr(backend, name[2:])] == []


def test_a_copy_has_a_plain_class_and_only_what_that_needs():
    text = text_of("SGD")
    defined = [getattr(node, "name", None) for node in ast.parse(text).body]
    assert list(filter(None, defined)) == ["_limited", "SGD"]
    assert 'register_keras_serializable("compat_callbacks", "SGD")\nclass SGD(keras.optimizers.SGD):' in text
    assert "_transform_gradients" not in text and "numpy" not in text


def test_more_parts_are_added_around_an_edit():
    edited = text_of("SGD").replace("decay=0.0", "decay=0.5").replace("if joint_norm:", "if joint_norm > 0:")
    assert text_of("SGD", present=edited) == edited
    text = text_of("SGD", "Adam", "endless", present=edited)
    lines = iter(text.splitlines())
    assert all(line in lines for line in edited.splitlines())
    assert text.count("class SGD(") == 1
    assert "_optimizers_limited(" in text.partition("class Adam(")[2]
    assert text_of("Adam", present=text_of("SGD")).count("def _limited(") == 1


def test_a_helper_that_is_added_later_does_not_hide_a_built_in_function_from_the_earlier():
    names = {}
    exec(text_of("map", "open", kind=HELPERS, present=text_of("to_bytes", "divide", kind=HELPERS)), names)
    assert "builtins.map(" in text_of("divide", kind=HELPERS)
    assert names["divide"]([7], np.array([2])).tolist() == [3]


@pytest.mark.parametrize(
    "diff",
    [
        """
 def f(self, x):
-    # Of Keras 2.
-    if not self._is_keras_3:
-        return 1
-    elif x:
+    if x:
         return 2
-    elif self._is_keras_3:
+    else:
         # Of Keras 3.
-        return self._keras.ops
+        return keras.ops
-    else:
-        return 3
""",
        """
 def f(self, x):
-    if self._is_keras_3:
-        return {**x, **({"a": 1} if self._is_keras_3 else {})}
-    return x
+    return {**x, "a": 1}
""",
        """
 def f(self, x):
-    if x or not self._is_keras_3:
-        return x and self._is_keras_3, self._is_keras_3 and (x or 1)
+    if x:
+        return x and True, (x or 1)
""",
        """
 for x in y:
-    if x and not tf.compat.v1.executing_eagerly_outside_functions():
-        f(x)
+    pass
""",
    ],
)
def test_what_cannot_happen_on_keras_3_is_left_out(diff):
    before, after, _ = sides(diff, "")
    assert for_keras_3(before) == after
