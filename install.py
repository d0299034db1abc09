"""Installs compat_callbacks, and keeps the TensorFlow and the NumPy that this Python already has.

    python install.py [EXTRA ...] [-- PIP_OPTION ...]

Plain pip takes the newest tf-keras, which replaces an older TensorFlow, and puts `tensorflow` beside
`tensorflow-cpu`. With no TensorFlow installed, this does what plain pip does. It then fetches the default
old Keras into the cache.
"""

import argparse
import configparser
import importlib.metadata
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
# By its path, since the package's other parts need what is not installed yet.
INSTALLED = runpy.run_path(str(PROJECT / "compat_callbacks" / "internals" / "installed.py"))
# TensorFlow and TensorBoard were built against these.
KEPT = ("numpy", "protobuf", "tensorboard")
PRUNING = "tensorflow-model-optimization"
# With their dependencies, these would bring the package named `tensorflow`.
BRING_TENSORFLOW = ("tensorflow", "tf-keras", PRUNING)


def requirements_in(text: str) -> list[str]:
    return [line for line in text.splitlines() if line]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def without_tensorflow(requirements: list[str]) -> list[str]:
    return [line for line in requirements if name_of(line) not in BRING_TENSORFLOW]


def pip_install(*arguments: str) -> None:
    if code := subprocess.call([sys.executable, "-m", "pip", "install", *arguments]):
        sys.exit(code)


def fetch_keras(pip_options: list[str]) -> None:
    """From the index that the installation came from."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--index-url", "-i")
    parser.add_argument("--no-index", action="store_const", const="1")
    for name in ("--cert", "--client-cert", "--proxy", "--timeout", "--retries", "--keyring-provider"):
        parser.add_argument(name)
    for names in (["--find-links", "-f"], ["--extra-index-url"], ["--trusted-host"]):
        parser.add_argument(*names, action="append", type=without_spaces)
    given = vars(parser.parse_known_args(pip_options)[0])
    variables = {
        f"PIP_{name.upper()}": " ".join(value) if isinstance(value, list) else value
        for name, value in given.items()
        if value
    }
    command = [sys.executable, "-m", "compat_callbacks", "fetch", "--keras-only"]
    if subprocess.call(command, env={**os.environ, **variables}):
        print(
            "install.py: compat_callbacks is installed, but the old Keras is not in the cache. A script that "
            "imports it stops until `compat-callbacks fetch` has got it.",
            file=sys.stderr,
        )


def without_spaces(place: str) -> str:
    return Path(place).resolve().as_uri() if os.path.exists(place) else place


def main() -> None:
    setup = configparser.ConfigParser()
    setup.read(PROJECT / "setup.cfg", encoding="utf-8")
    known_extras = setup["options.extras_require"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help=", ".join(known_extras))
    parser.add_argument("--editable", action="store_true", help="use the clone's files in place")
    given = sys.argv[1:]
    end = given.index("--") if "--" in given else len(given)
    options, pip_options = parser.parse_args(given[:end]), given[end + 1 :]
    if unknown := [extra for extra in options.extras if extra not in known_extras]:
        parser.error(f"there is no extra {unknown[0]!r}. There are: {', '.join(known_extras)}")
    install(setup, options.extras, ["--editable"] * options.editable, pip_options)
    fetch_keras(pip_options)


def install(
    setup: configparser.ConfigParser, extras: list[str], editable: list[str], pip_options: list[str]
) -> None:
    tensorflows = INSTALLED["versions_of"](*INSTALLED["TENSORFLOW_PACKAGES"])
    if not tensorflows:
        chosen = f"[{','.join(extras)}]" if extras else ""
        return pip_install(*pip_options, *editable, f"{PROJECT}{chosen}")
    if problem := INSTALLED["tensorflow_problem"](tensorflows):
        sys.exit(f"install.py: {problem} Nothing was changed. Use a new virtual environment.")
    if "cuda" in extras and "tensorflow" not in tensorflows:
        sys.exit(
            f"install.py: {min(tensorflows)} cannot use a GPU. Nothing was changed. Use a new environment."
        )

    listed = [setup["options"]["install_requires"], *(setup["options.extras_require"][it] for it in extras)]
    wanted = requirements_in("\n".join(listed))
    versions = {**tensorflows, **INSTALLED["versions_of"](*KEPT)}
    if problem := INSTALLED["numpy_problem"]():
        print(f"{problem} Replacing it.")
        del versions["numpy"]
    kept = [f"{name}=={version}" for name, version in versions.items()]
    print(f"Keeping {', '.join(kept)}", flush=True)
    pip_install(*pip_options, *kept, *without_tensorflow(wanted))
    if "cuda" in extras:
        pip_install(*pip_options, *kept, f"tensorflow[and-cuda]=={tensorflows['tensorflow']}")
    release = INSTALLED["release_of"](next(iter(tensorflows.values())))
    pruning = [line for line in wanted if name_of(line) == PRUNING]
    tf_keras = "tf-keras=={}.{}.*".format(*release)
    pip_install(*pip_options, "--no-deps", tf_keras, *pruning, *editable, str(PROJECT))
    if pruning:
        pip_install(*pip_options, *kept, *without_tensorflow(importlib.metadata.requires(PRUNING) or []))


if __name__ == "__main__":
    main()
