"""Makes seeded random calls on the files in TOP, and prints each result: `TOP SEEDS [SCRATCH]`."""

import os
import random
import stat
import sys
import zlib

NAMES = ("a", "b", "c", "large", "link")


def lay_out(top, seeds):
    for seed in range(seeds):
        # Deep enough that no `..` or link leads out.
        folder = os.path.join(top, str(seed), *"1234")
        os.makedirs(f"{folder}/a/a")
        os.mkdir(f"{folder}/b")
        os.symlink("a/a", f"{folder}/link")
        for name, size in {"c": 9, "a/b": 9, "a/a/c": 9, "large": 1_100_000}.items():
            with open(f"{folder}/{name}", "wb") as file:
                file.write(random.Random(size).randbytes(size))


def write(path, mode, offset):
    with open(path, mode) as file:
        file.seek(offset)
        file.write(b"new")


def read(path):
    with open(path, "rb") as file:
        return zlib.crc32(file.read())


def status(path, follows):
    found = os.stat(path, follow_symlinks=follows)
    return found.st_mode, stat.S_ISREG(found.st_mode) and (found.st_size, found.st_nlink)


def run(top, seed):
    chance, folder = random.Random(seed), os.path.join(top, str(seed), *"1234")
    os.chdir(folder)

    def path():
        names = chance.choices(NAMES, k=chance.choice([1, 1, 1, 2, 2, 3]))
        start = chance.choice(["", "", f"{folder}/", "./", "../4/", "a/../"])
        return start + "/".join(names) + chance.choice([""] * 9 + ["/", "/."])

    calls = {
        "mkdir": lambda: os.mkdir(path()),
        "rmdir": lambda: os.rmdir(path()),
        "unlink": lambda: os.unlink(path()),
        "rename": lambda: os.rename(path(), path()),
        "link": lambda: os.link(path(), path(), follow_symlinks=False),
        "symlink": lambda: os.symlink(chance.choice([*NAMES, f"{folder}/a"]), path()),
        "write": lambda: write(path(), chance.choice(["wb", "ab", "xb", "r+b"]), chance.choice([0, 99_999])),
        "truncate": lambda: os.truncate(path(), chance.choice([3, 200_000])),
        "chmod": lambda: os.chmod(path(), chance.choice([0o700, 0o755])),
        "chdir": lambda: (os.chdir(path()), os.getcwd()),
        "home": lambda: os.chdir(folder),
        "list": lambda: sorted((each.name, each.is_dir(), each.is_symlink()) for each in os.scandir(path())),
        "read": lambda: read(path()),
        "status": lambda: status(path(), chance.random() < 0.5),
        "readlink": lambda: os.readlink(path()),
    }
    for _ in range(150):
        name = chance.choice(list(calls))
        try:
            print(seed, name, calls[name]())
        except OSError as error:
            print(seed, name, error)


if __name__ == "__main__":
    if sys.argv[3:]:
        from compat_callbacks.trials import guarding, scratch

        guarding.enter(scratch.Scratch(sys.argv[3]))
    for seed in range(int(sys.argv[2])):
        run(sys.argv[1], seed)
