import contextlib
import subprocess
import sys
import time
from pathlib import Path

# The kernel then answers as one that lacks the call, to this process and all that it starts.
_WITHOUT = """
import errno, os, sys
from compat_callbacks.trials.linux import kernel, seccomp
fail = seccomp._return(seccomp._FAIL | errno.ENOSYS)
missing = seccomp._if(seccomp._IF_EQUAL, kernel.numbers()[sys.argv[1]], fail)
seccomp._filter = lambda names: [*seccomp._load(0), *missing, *seccomp._return(seccomp._ALLOW)]
kernel.call("prctl", kernel.SET_NO_NEW_PRIVILEGES, 1)
seccomp.stop_at([])
os.execv(sys.executable, [sys.executable, "-m", "compat_callbacks", *sys.argv[2:]])
"""


def run_without(system_call, *arguments, cwd):
    """`compat-callbacks ARGUMENTS`, on a system that lacks this call."""
    command = [sys.executable, "-c", _WITHOUT, system_call, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def processes_with(variable):
    """The running processes that were started with this `NAME=VALUE`."""
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            if variable.encode() in file.read_bytes().split(b"\0"):
                found.append(int(file.parent.name))
    return found


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")
