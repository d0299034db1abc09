"""Small projects on disk, and what they are taken for."""

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_script
from tests.legacy.scripts import write


def dated(folder, code="import keras", pins="", others=None, **asked):
    for name, text in {"main.py": code, "requirements.txt": pins, **(others or {})}.items():
        write(folder / name, text)
    return date_script(folder / "main.py", Asked(**asked))


def versions(release):
    """As in `1.15.5/2.2.4`. There is no second part where `keras` is TensorFlow's own."""
    return "/".join(filter(None, [release.settled().tensorflow, release.keras]))
