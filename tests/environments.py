"""Builds an environment for `make test-versions`: `python -m tests.environments FOLDER PYTHON [PACKAGE ...]`.

It installs the packages first, as a user has them, and fails if install.py then changes one.
"""

import json
import subprocess
import sys
from pathlib import Path

from compat_callbacks.originals.tools import install_python

INSTALL = Path(__file__).parents[1] / "install.py"
PIP_OPTIONS = ("--quiet", "--no-compile")
KEPT = ("tensorflow", "tensorflow-cpu", "tensorflow_cpu", "numpy", "tensorboard", "protobuf")


def kept_versions(python):
    listed = json.loads(subprocess.check_output([python, "-m", "pip", "list", "--format=json"]))
    return {package["name"]: package["version"] for package in listed if package["name"] in KEPT}


def build(folder, version, *packages):
    install_python(version, Path(folder).absolute())
    python = Path(folder, "bin", "python")
    if packages:
        subprocess.run([python, "-m", "pip", "install", *PIP_OPTIONS, *packages], check=True)
    before = kept_versions(python)
    subprocess.run([python, INSTALL, "--editable", "test", "--", *PIP_OPTIONS], check=True)
    after = kept_versions(python)
    assert not packages or after == before, f"install.py changed {before} to {after}"


if __name__ == "__main__":
    build(*sys.argv[1:])
