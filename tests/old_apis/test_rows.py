"""Every row of the catalogue's tables resolves under `run`, and is rewritten or reported by `migrate`."""

import json
import pkgutil

import pytest

from compat_callbacks.old_apis import aliases, contrib, defaults, keywords, renames
from compat_callbacks.old_apis.keras_names import PRIVATE_ROOTS
from compat_callbacks.old_apis.module_paths import MOVED_MODULES
from compat_callbacks.old_apis.recorded import KERAS_2_2, TF_KERAS, TF_KERAS_1_15
from compat_callbacks.old_apis.source_names import MOVED_SOURCE_NAMES
from tests.legacy.scripts import output_of, run_source
from tests.migrate.support import OLD_IMPORTS, findings, migrated

IMPORTS = OLD_IMPORTS + "import collections\nimport time\n"
CONTRIB = [f"{module}.{name}" for module, names in contrib.CONTRIB_NAMES.items() for name in names]
LAYER_ALIASES = [
    *(f"Convolution{rank}D" for rank in (1, 2, 3)),
    *(f"SeparableConvolution{rank}D" for rank in (1, 2)),
    "Convolution2DTranspose",
    *(f"{name}{rank}D" for name in ("Deconvolution", "Deconv") for rank in (2, 3)),
    *(f"{kind}Pool{rank}D" for kind in ("Max", "Avg", "GlobalMax", "GlobalAvg") for rank in (1, 2, 3)),
]
NAMES = [
    *(f"np.{name}" for name in (*aliases.NUMPY_ALIASES, *aliases.NUMPY_REMOVALS)),
    *(f"collections.{name}" for name in aliases.COLLECTIONS_ALIASES),
    *(f"time.{name}" for name in aliases.TIME_ALIASES),
    *(f"tf.contrib.{path}" for path in CONTRIB),
    *(f"keras.layers.{name}" for name in LAYER_ALIASES),
    *(
        f"tf{root.removeprefix('tensorflow')}.layers.Dense"
        for root in PRIVATE_ROOTS
        if root.endswith("keras")
    ),
    *MOVED_MODULES,
]
SOURCE_NAMES = [(module, name) for module, names in MOVED_SOURCE_NAMES.items() for name in names]
# They are back in NumPy 2, with their old meaning.
STILL_VALID = ("np.bool", "np.long")


def in_old_keras(path):
    path = next(
        name for name in (path, *TF_KERAS.all_names(path)) if name in TF_KERAS_1_15 or name in KERAS_2_2
    )
    return f"tf.keras.{path}" if path in TF_KERAS_1_15 else f"keras.{path}"


@pytest.mark.versions
def test_every_name_resolves_under_run(tmp_path):
    lines = [*NAMES, *(f"from {module} import {name}" for module, name in SOURCE_NAMES)]
    source = f"""{IMPORTS}
for line in {lines!r}:
    try:
        exec(line)
    except (AttributeError, ImportError) as error:
        print(line, error)
"""
    assert output_of(run_source(tmp_path, source)) == ""


def test_every_signature_is_the_old_one_under_run(tmp_path):
    paths = {path: in_old_keras(path) for path in defaults.CHANGED_SIGNATURES}
    source = f"""{IMPORTS}
import inspect, json
print(json.dumps({{
    path: {{
        name: [each.kind.name, repr(each.default)]
        for name, each in inspect.signature(eval(spelled)).parameters.items()
    }}
    for path, spelled in {paths!r}.items()
}}))
"""
    found = json.loads(output_of(run_source(tmp_path, source)))
    for path, names in defaults.INSERTED_PARAMETERS.items():
        assert {found[path][name][0] for name in names} == {"KEYWORD_ONLY"}, path
    for path, values in defaults.CHANGED_DEFAULTS.items():
        assert {name: found[path][name][1] for name in values} == {k: repr(v) for k, v in values.items()}
    for path, renamed in renames.RENAMED_PARAMETERS.items():
        assert set(renamed.values()) <= set(found[path]), path


@pytest.mark.parametrize("name", [name for name in NAMES if name not in STILL_VALID])
def test_migrate_moves_or_reports_each_name(name):
    text, left = migrated(f"{IMPORTS}found = {name}\n", "compat")
    if name.startswith("keras.") and name not in MOVED_MODULES and not left:
        import tf_keras

        assert eval(text.splitlines()[-1].removeprefix("found = "), {"keras": tf_keras})
    else:
        assert left or text.splitlines()[-1] != f"found = {name}"


@pytest.mark.parametrize("path", CONTRIB)
def test_migrate_gives_each_part_of_contrib_the_successor_that_run_has(path):
    text, left = migrated(f"import tensorflow as tf\nfound = tf.contrib.{path}\n", "compat")
    assert text.splitlines()[-1] == "found = " + contrib.successor(path).replace("tensorflow", "tf", 1)
    assert "slim" not in text and "tf-contrib" not in dict(left).values()
    if ".rnn_cell." not in text:  # those need TF_USE_LEGACY_KERAS, and tests of whole scripts cover them
        assert pkgutil.resolve_name(contrib.successor(path).replace(".", ":", 1))


@pytest.mark.parametrize("name", ["batch_norm", "optimize_loss"])
def test_what_fails_in_tf_slim_is_not_moved_there(name):
    text, left = migrated(f"import tensorflow as tf\nfound = tf.contrib.layers.{name}\n", "compat")
    assert "slim" not in text and "tf-contrib" in dict(left).values()


@pytest.mark.parametrize(
    ("step", "path", "old", "new"),
    [
        (step, path, old, new)
        for step, table in (
            ("compat", renames.RENAMED_PARAMETERS),
            ("compat", renames.TOLERATED_PARAMETERS),
            (
                "compat",
                {f"layers.{k}": v for k, v in keywords.KERAS1_KEYWORDS.items() if f"layers.{k}" in KERAS_2_2},
            ),
            ("keras3", renames.PARAMETERS_RENAMED_IN_KERAS_3),
        )
        for path, renamed in table.items()
        for old, new in renamed.items()
    ],
)
def test_migrate_renames_or_reports_each_keyword(step, path, old, new):
    text, left = migrated(f"{IMPORTS}{in_old_keras(path)}({old}=value)\n", step)
    assert f"{new}=value" in text or "keras1-keywords" in dict(left).values()


@pytest.mark.parametrize(
    ("step", "path", "values"),
    [
        (step, path, values)
        for step, table in (
            ("compat", defaults.CHANGED_DEFAULTS),
            ("compat", defaults.RECURRENT_DEFAULTS),
            ("compat", {f"optimizers.{name}": old for name, old in defaults.OPTIMIZER_DEFAULTS.items()}),
            ("keras3", defaults.KERAS_2_DEFAULTS),
        )
        for path, values in table.items()
    ],
)
def test_migrate_spells_out_each_default(step, path, values):
    spelled = f"keras.{path}" if path in KERAS_2_2 else f"tf.keras.{path}"
    text, _ = migrated(f"{IMPORTS}{spelled}()\n", step)
    assert [name for name, value in values.items() if f"{name}={value!r}" not in text.replace('"', "'")] == []


@pytest.mark.parametrize("path", defaults.INSERTED_PARAMETERS)
def test_check_finds_each_argument_that_an_inserted_one_displaces(path):
    old = TF_KERAS_1_15.signature(path) or KERAS_2_2.signature(path)
    call = f"{in_old_keras(path)}({', '.join(old.positional)})\n"
    assert "argument-order" in {found.idiom.name for found in findings(IMPORTS + call, "compat")}
