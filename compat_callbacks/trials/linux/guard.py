"""Puts the parts together: the process forks, the child is confined, and the parent becomes its tracer."""

import functools
import os
import platform
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable

from ..processes import end_with
from ..scratch import Scratch
from . import kernel, landlock, quick_imports, seccomp, tracer
from .file_calls import PATHS, STATUS_BY_DESCRIPTOR, FileCalls, Use
from .hollow_calls import on_watched
from .large_files import LargeFiles
from .socket_calls import SocketCalls
from .stop import RefusalError, Steps, Stop
from .view import View

# These would change what paths mean, or reach a file without one.
_REFUSED = "mount umount2 move_mount mount_setattr chroot pivot_root swapon acct open_by_handle_at"


@functools.cache
def tracing_obstacle() -> str | None:
    if platform.machine() not in kernel.PROCESSORS or sys.maxsize < 2**32:
        return f"the guard does not know this processor, {platform.machine()}"
    done = subprocess.run([sys.executable, "-m", __name__], capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return None
    cause = (done.stderr.strip().splitlines() or [f"exit code {done.returncode}"])[-1]
    return f"a process may not trace its child here ({cause})"


def _probe() -> None:
    """Exits with 0 if a system call's argument can be changed. A debugger or a container may forbid that."""

    def to_top_folder(stop: Stop) -> Steps:
        stop.change(0, b"/")
        yield from stop.run()

    if child := _fork_seized(lambda: seccomp.stop_at(["chdir"])):
        os._exit(tracer.Tracer(to_top_folder).follow(child))
    os.chdir("")


def enter(scratch: Scratch) -> None:
    """Returns in the confined child. The parent ends when the child does, and in the same way."""
    large_files = LargeFiles(str(scratch.hollow_notes))
    view = View(str(scratch.root), scratch.shared_folders, large_files)
    for path, content in scratch.replaced.items():
        view.replace(path, content)
    handlers = _handlers(scratch, view, large_files)
    names = {number: name for name, number in kernel.numbers().items()}

    def confine() -> None:
        if landlock.obstacle() is None or not scratch.unguarded:
            landlock.allow_writes_only_in(scratch.shared_folders)
        seccomp.stop_at(handlers)
        quick_imports.install(view.root)

    def handle(stop: Stop) -> Steps:
        name = names.get(stop.number, "")
        if name == "ioctl" and stop.integer(1) in seccomp.SET_FILE_FLAGS:
            name = "fchmod"
        return handlers[name](stop) if name in handlers else on_watched(name, stop, large_files)

    child = _fork_seized(confine)
    if not child:
        return
    code = 2
    try:
        kernel.call("prctl", kernel.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        code = tracer.Tracer(handle).follow(child)
    except RefusalError as error:
        scratch.refuse(str(error))
    except BaseException:  # the tracer must not return, and run the script itself
        traceback.print_exc()
    end_with(code)


def _handlers(scratch: Scratch, view: View, large_files: LargeFiles) -> dict[str, Callable[[Stop], Steps]]:
    files = FileCalls(view, large_files)
    sockets = SocketCalls(view, files, os.path.join(scratch.folder, "s"), scratch.allows_network)
    return {
        **{name: functools.partial(files.with_paths, arguments) for name, arguments in PATHS.items()},
        **dict.fromkeys(STATUS_BY_DESCRIPTOR, files.status_by_descriptor),
        **{name: functools.partial(_refuse, name) for name in _REFUSED.split()},
        "getcwd": files.working_folder,
        "bind": functools.partial(sockets.with_address, Use.CREATE),
        "connect": functools.partial(sockets.with_address, Use.READ),
        "listen": sockets.listen,
    }


def _refuse(name: str, stop: Stop) -> Steps:
    raise RefusalError(f"call `{name}`")


def _fork_seized(confine: Callable[[], None]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    waiting, go = os.pipe()
    child = os.fork()
    os.close(waiting if child else go)
    if child:
        tracer.seize(child)
        os.write(go, b".")
    elif not os.read(waiting, 1):
        os._exit(1)
    os.close(go if child else waiting)
    if not child:
        kernel.call("prctl", kernel.SET_NO_NEW_PRIVILEGES, 1)
        confine()
    return child


if __name__ == "__main__":
    _probe()
