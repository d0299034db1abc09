"""Records the programs on the original. One that raises there is recorded as null, and is not tested."""

import json
import subprocess
import sys
import tempfile

from compat_callbacks.originals.environment import original_python

from . import RECORDED, generated, recorded, results


def on_original(sources, python):
    def start(*arguments):
        return subprocess.run([python, *arguments], capture_output=True, text=True)

    with tempfile.TemporaryDirectory() as folder:
        return results(sources, folder, start, pin_order=True)


def main(*patterns):
    values = recorded() if patterns else {}
    for name, value in on_original(generated(*patterns), original_python()).items():
        has_raised = isinstance(value, dict) and "raised" in value
        if has_raised:
            print(name, value["traceback"].splitlines()[-1][:130])
        values[name] = None if has_raised else value
    lines = (f"{json.dumps(name)}: {json.dumps(values[name], separators=(',', ':'))}" for name in generated())
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
