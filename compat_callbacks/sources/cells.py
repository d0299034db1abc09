"""Runs a notebook's cells without IPython. Its text also runs alone on Python 3.7: see `as_script`."""

from __future__ import annotations
import __future__

import builtins
import linecache
import os
import re
import runpy
import shlex
import subprocess
import sys
from typing import Any

MAGIC = "__run_magic__"
# These change only what a notebook shows, or are dealt with before it starts.
_IGNORED = (
    *("tensorflow_version", "matplotlib", "config", "load_ext", "reload_ext", "autoreload", "aimport"),
    *("tensorboard", "autosave", "precision", "watermark", "who", "whos", "pdb", "xmode", "time"),
    *("%time", "%capture", "%prun", "%html", "%HTML", "%javascript", "%js", "%latex", "%markdown"),
)
_COMMANDS = ("ls", "pwd", "mkdir", "rm", "rmdir", "cp", "mv", "cat", "pip", "pip3", "conda")
_OTHERS = (
    "cd",
    "env",
    "set_env",
    "run",
    "timeit",
    "%timeit",
    "%bash",
    "%sh",
    "%shell",
    "%writefile",
    "%file",
)
_INSTALLATION = re.compile(
    r"\b(pip[\d.]*|conda|mamba|apt|apt-get|setup\.py)\s+(env\s+|-\S+\s+([^-\s]\S*\s+)?)*"
    r"(install|uninstall|remove|update|upgrade)\b"
)
# A comment, or else one command of a list or a pipeline: the keywords before it, and its words.
_SIMPLE_COMMAND = re.compile(
    r"""\s*#.*|(\s*(?:(?:if|elif|then|else|do|while|!|\{)\s+)*)"""
    r"""((?:\\[\s\S]|"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|[<>]&|&>|(?!\s#)[^;&|()\n])+)"""
)
_RUNS_PYTHON = re.compile(r"(^|[\s/;&|(])python[\d.]*\s")
_FUTURE_FLAGS = __future__.annotations.compiler_flag


def _split(magic: str) -> tuple[str, str, str]:
    """The name without its first `%`, the rest of the first line, and the lines below."""
    line, _, body = magic.partition("\n")
    line = line.strip()
    if line.startswith("!"):
        return "!", line.lstrip("!"), body
    if line.startswith("?") or re.fullmatch(r"[\w.]+\?\??", line):
        return "?", line, body
    name, _, rest = re.sub(r"^% *", "", line).partition(" ")
    return name, rest.strip(), body


def obstacle(magic: str) -> str | None:
    name = _split(magic)[0]
    if name in ("!", "?", *_IGNORED, *_COMMANDS, *_OTHERS):
        return None
    return f"`%{name}` needs IPython. Remove it, or call compat_callbacks.enable() in Jupyter's first cell"


def run(file: str, cells: list[tuple[int, str]], names: dict[str, Any]) -> None:
    os.environ.setdefault("MPLBACKEND", "Agg")  # `plt.show()` must not wait for a window to close
    vars(builtins).setdefault("display", lambda *shown, **options: print(*shown))
    names[MAGIC] = _run_magic
    flags, codes = 0, []
    for number, source in cells:
        place = f"{file}, cell {number}"
        linecache.cache[place] = (len(source), None, source.splitlines(True), place)
        codes.append(compile(source, place, "exec", flags, dont_inherit=True))
        flags |= codes[-1].co_flags & _FUTURE_FLAGS
    for code in codes:
        exec(code, names)


def _say(message: str) -> None:
    print(f"compat-callbacks: {message}", file=sys.stderr)


def _expanded(text: str, names: dict[str, Any]) -> str:
    """Fill in `{expression}` and `$name`. What Python does not know is the shell's, such as `$HOME`."""

    def value(found: re.Match[str]) -> str:
        try:
            return str(eval(found[1] or found[2], dict(names)))
        except (NameError, SyntaxError):
            return found[0]

    return re.sub(r"(?<![${])\{([^{}]+)\}|\$([A-Za-z_][\w]*)", value, text)


def _unless_installing(command: re.Match[str]) -> str:
    if not _INSTALLATION.search(command[2] or ""):
        return command[0]
    if "&&" in command[2]:  # inside quotes, as after `bash -c`
        raise RuntimeError(f"Take the installation out of this command: {command[2].strip()}")
    _say(f"skipped, since it would change your installation: {command[2].strip()}")
    return f"{command[1]}: "


def _shell(command: str, is_captured: bool, stops_at_failure: bool = False) -> list[str] | None:
    command = _SIMPLE_COMMAND.sub(_unless_installing, command)
    # Jupyter goes on after `!mkdir` fails. After `!python train.py` fails, the notebook has not run.
    stops_at_failure = stops_at_failure or bool(_RUNS_PYTHON.search(command))
    # `python` is the notebook's own, also if its environment was not activated.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    sys.stdout.flush()
    output = subprocess.PIPE if is_captured else None
    program = "/bin/bash" if os.path.exists("/bin/bash") else None
    done = subprocess.run(
        command,
        shell=True,
        executable=program,
        stdout=output,
        text=True,
        check=stops_at_failure,
        env={**os.environ, "PATH": path},
    )
    if done.returncode:
        _say(f"exit code {done.returncode} from: {command.strip()}")
    return done.stdout.splitlines() if is_captured else None


def _run_magic(magic: str, is_assigned: bool = False) -> Any:
    frame = sys._getframe(1)
    name, rest, body = _split(magic)
    if name in ("?", *_IGNORED):
        return eval(rest, frame.f_globals, frame.f_locals) if name == "time" else None
    if name in ("timeit", "%timeit"):
        _say("`%timeit` runs its code once")
        statement = re.sub(r"^(-[nrp] *\d+ +|-[qotc] +)*", "", rest + " ")
        return exec(statement, frame.f_globals, dict(frame.f_locals))
    rest = _expanded(rest, {**frame.f_globals, **frame.f_locals})
    if name == "pwd":
        return os.getcwd()
    if name == "!" or name in _COMMANDS:
        return _shell(rest if name == "!" else f"{name} {rest}", is_assigned)
    if name in ("%bash", "%sh", "%shell"):
        return _shell(body, False, True)
    if name in ("env", "set_env"):
        variable, *value = re.split(r" *= *| +", rest, maxsplit=1)
        os.environ.update(dict.fromkeys([variable] * len(value), "".join(value)))
        return os.environ.get(variable)
    words = shlex.split(rest)
    if name == "cd":
        os.chdir(os.path.expanduser(" ".join(word for word in words if word != "-q") or "~"))
        sys.path.insert(0, os.getcwd())
    elif name == "run":
        _run_file(words, frame.f_globals)
    else:
        with open(words[-1], "a" if {"-a", "--append"} & set(words) else "w", encoding="utf-8") as file:
            file.write(body if body.endswith("\n") else body + "\n")
    return None


def _run_file(words: list[str], names: dict[str, Any]) -> None:
    shares_names = words[0] == "-i"
    own_arguments, sys.argv = sys.argv, words[shares_names:]
    try:
        if not sys.argv[0].endswith(".py"):
            raise ValueError(
                f"Outside IPython, `%run` takes a .py file and its arguments, not {sys.argv[0]!r}."
            )
        left = runpy.run_path(sys.argv[0], names if shares_names else None, "__main__")
        names.update({name: value for name, value in left.items() if not name.startswith("__")})
    finally:
        sys.argv = own_arguments
