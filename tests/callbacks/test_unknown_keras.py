import inspect

import pytest

from compat_callbacks import BackupAndRestore, TensorBoard
from compat_callbacks.internals.private import UnsupportedVersionError
from compat_callbacks.runtimes import runtime_for
from compat_callbacks.runtimes.training.fit_call import FitCall
from tests.models import chain, fit, rows

VERSIONS = r"Installed: tensorflow\S* 2\.\d+.*Supported: TensorFlow 2\.15"


@pytest.mark.parametrize("callback", [BackupAndRestore, TensorBoard])
def test_a_fit_under_another_name_is_refused(keras, callback, tmp_path, monkeypatch):
    model = chain(keras)
    function = inspect.unwrap(type(model).fit)
    monkeypatch.setattr(function, "__code__", function.__code__.replace(co_name="train"))
    with pytest.raises(UnsupportedVersionError, match=f"from fit, evaluate or predict.*{VERSIONS}"):
        fit(model, [callback(str(tmp_path))])


@pytest.mark.parametrize("through_list", [False, True])
def test_hand_called_hooks_still_work(keras, through_list, tmp_path):
    def hooks_for(model):
        callback = BackupAndRestore(str(tmp_path))
        hooks = keras.callbacks.CallbackList([callback]) if through_list else callback
        hooks.set_model(model)
        hooks.on_train_begin()
        return hooks

    trained, restored = chain(keras), chain(keras)
    hooks = hooks_for(trained)
    hooks.on_epoch_begin(0)
    trained.train_on_batch(*rows(4))
    hooks.on_epoch_end(0, {})
    hooks_for(restored)
    assert restored.get_weights()[0].tolist() == trained.get_weights()[0].tolist()


def test_a_hand_made_list_may_set_the_model(keras):
    class Asking(keras.callbacks.Callback):
        def set_model(self, model):
            loops.append(runtime_for(model).loop())

    loops = []
    keras.callbacks.CallbackList([Asking()], model=chain(keras))
    assert loops == [None]


def test_a_missing_fit_names_the_versions(keras):
    with pytest.raises(UnsupportedVersionError, match=f"running fit.*{VERSIONS}"):
        FitCall(runtime_for(chain(keras)))
