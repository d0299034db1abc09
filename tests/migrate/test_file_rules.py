"""Saving and loading keep the names of a project's files."""

import pytest

from tests.migrate.support import assert_migrates, migrated

KERAS3 = {
    "weights of any name": """
        -def finish(net, folder):
        -    net.save_weights(os.path.join(folder, 'last.h5'))
        -    net.save_weights(folder, overwrite=True)
        +def finish(net, folder):
        +    kept.save_weights(net, os.path.join(folder, 'last.h5'))
        +    kept.save_weights(net, folder, overwrite=True)
             net.load_weights(os.path.join(folder, 'last.h5'))
        -    net.load_weights(folder)
        +    kept.load_weights(net, folder)
    """,
    "models": """
         net = keras.Sequential()
        -net.save('a.model', include_optimizer=False), keras.models.save_model(net, path)
        +kept.save_model(net, 'a.model', include_optimizer=False), kept.save_model(net, path)
         net.save('a.h5')
         keras.models.load_model('a.h5')
        -keras.models.load_model('earlier.h5', compile=False), keras.models.load_model('a.model')
        +kept.load_model('earlier.h5', compile=False), kept.load_model('a.model')
    """,
    "a file that an earlier run may have saved": """
         net = keras.Sequential()
         if trains:
             net.save('a.h5')
        -keras.models.load_model('a.h5')
        +kept.load_model('a.h5')
    """,
    "checkpoints": """
        -keras.callbacks.ModelCheckpoint('{epoch}.hdf5'), keras.callbacks.ModelCheckpoint(path)
        +kept.ModelCheckpoint('{epoch}.hdf5'), kept.ModelCheckpoint(path)
        -keras.callbacks.ModelCheckpoint('a.h5', 'loss', 0, False, False, 'auto', 5)
        +kept.ModelCheckpoint('a.h5', 'loss', 0, False, False, 'auto', period=5)
        -keras.callbacks.ModelCheckpoint('a.h5', save_weights_only=is_light)
        +kept.ModelCheckpoint('a.h5', save_weights_only=is_light)
         keras.callbacks.ModelCheckpoint('a.h5')
    """,
    "a wrapper's methods stay, and another library's are reported": """
         class Agent:
             def save_weights(self, name):
        -        self.net.save_weights(name)
        +        kept.save_weights(self.net, name)
         Agent().save_weights('a')
         DQNAgent().load_weights('a.h5f')  # left: file-suffixes
    """,
    "names that the script gives": """
         net = keras.Sequential([Dense(1, name='dense_7'), Dense(1), Dense(1, name='head')])
        -net.load_weights('a.h5', by_name=True)
        +kept.load_weights(net, 'a.h5', by_name=True, numbered_from_one=True, own_names=['dense_7'])
    """,
    "every layer has a name": """
         net = keras.Sequential([Dense(1, name='head'), keras.layers.Flatten()])
         net.load_weights('a.h5', by_name=True)
    """,
}


@pytest.mark.parametrize("diff", KERAS3.values(), ids=KERAS3)
def test_at_keras3(diff):
    assert_migrates(diff, "keras3")


def test_names_that_are_worked_out_are_left_to_the_user():
    diff = """
         net = keras.Sequential([Dense(1), *(Dense(1, name='dense_%d' % n) for n in (5, 6))])
         net.load_weights('a.h5', by_name=True)  # left: weights-by-name
    """
    assert_migrates(diff, "compat")


def test_a_checkpoint_that_tensorflow_has_to_find_is_left_to_the_user():
    text = "import tensorflow as tf\nnet.save_weights('a.ckpt')\ntf.keras, tf.train.latest_checkpoint('.')\n"
    assert [idiom for _, idiom in migrated(text, "keras3", assume_old=True)[1]] == ["file-suffixes"]


@pytest.mark.parametrize(
    ("step", "home"), [("compat", "compat_callbacks.kept"), ("keras3", "compat_callbacks")]
)
def test_a_script_that_only_loads_imports_the_parts(step, home):
    text, _ = migrated("import keras\nkeras.models.model_from_json(text)\n", step, assume_old=True)
    (line,) = (line for line in text.splitlines() if "kept" in line)
    assert line.startswith(f"from {home} import ") and line.endswith(
        "kept  # saved models may name its parts"
    )
