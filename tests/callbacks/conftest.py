import warnings

import numpy as np
import pytest

from compat_callbacks import LoggingWarning, TensorBoard, TensorBoardV2
from tests.logs import Logged


@pytest.fixture(autouse=True)
def no_unexpected_warnings():
    """The callbacks turn their own failures into warnings, which must not hide a bug from a test."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LoggingWarning)
        yield
    assert not [str(warning.message) for warning in caught if warning.category is LoggingWarning]


@pytest.fixture
def validation_in_order(monkeypatch):
    """Graph mode shuffles validation arrays even under shuffle=False."""
    monkeypatch.setattr(np.random, "shuffle", lambda array: None)


@pytest.fixture(params=[TensorBoard, TensorBoardV2], ids=["v1", "v2"])
def board_class(request):
    return request.param


class Boards(list):
    """Both classes for one fit, each with its folder. Histograms of everything are on by default."""

    def __init__(self, folder, v1=(), v2=(), **options):
        options = {
            "histogram_freq": 1,
            "write_grads": True,
            "write_graph": False,
            "profile_batch": 0,
            **options,
        }
        super().__init__(
            [
                TensorBoard(f"{folder}/v1", **{**options, **dict(v1)}),
                TensorBoardV2(f"{folder}/v2", write_activations=True, **{**options, **dict(v2)}),
            ]
        )

    def logged(self):
        return [Logged(board.log_dir) for board in self]


@pytest.fixture
def boards(tmp_path):
    return lambda folder=tmp_path, **options: Boards(folder, **options)
