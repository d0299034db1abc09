"""Wheels, and the settings of users whose pip does not serve us as it is."""

import zipfile

from compat_callbacks.originals import cache


def offline(folder):
    """Variables for an empty cache, and no index."""
    return {
        cache.ENVIRONMENT_VARIABLE: str(folder / "cache"),
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": "",
        "CONDA_CHANNEL_ALIAS": (folder / "no channel").as_uri(),
    }


def write_wheel(folder, version="1.0", tag="py3-none-any", answer=42):
    folder.mkdir(exist_ok=True)
    wheel, info = folder / f"relic-{version}-{tag}.whl", f"relic-{version}.dist-info"
    files = {
        "relic/deep/code.py": f"answer = {answer}",
        "relic/kernel.so": "",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: relic\nVersion: {version}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.writestr(f"{info}/RECORD", "".join(f"{name},,\n" for name in (*files, f"{info}/RECORD")))
    return wheel


def use_awkward_settings(folder, monkeypatch):
    """Each would break an install, or send it into `folder`, which holds the user's own relic."""
    folder.mkdir()
    with zipfile.ZipFile(write_wheel(folder, "0.5")) as wheel:
        wheel.extractall(folder / "libs")
    (folder / "pins.txt").write_text("keras==3.16.0\nrelic==0.5")
    (folder / "pip.py").write_text("raise SystemExit('not pip')")
    for name in ("setup.cfg", ".pydistutils.cfg"):
        (folder / name).write_text(f"[install]\ninstall_lib = {folder / 'elsewhere'}")
    variables = {
        **dict.fromkeys(("PIP_USER", "PIP_NO_DEPS", "PIP_REQUIRE_VIRTUALENV", "PIP_DRY_RUN"), "1"),
        **dict.fromkeys(("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_LOG"), folder / "elsewhere"),
        **dict.fromkeys(("PIP_CONSTRAINT", "PIP_REQUIREMENT"), folder / "pins.txt"),
        **dict.fromkeys(("PYTHONHOME", "PYTHONUSERBASE", "PIP_CACHE_DIR"), folder),
        "PYTHONPATH": folder / "libs",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
