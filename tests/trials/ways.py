"""A script that changes files in many ways, and prints all that it then sees: `ways.py TOP [tensorflow]`.

Each way gets a folder of its own in the project and one outside it, which `lay_out` fills.
"""

import ctypes
import dbm.dumb
import hashlib
import io
import mmap
import multiprocessing
import os
import pathlib
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import threading
import zipfile

import h5py
import numpy as np

C_PROGRAM = r"""
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    if (chdir(words[1])) return 1;
    int file = syscall(SYS_openat, AT_FDCWD, "large", O_WRONLY);
    if (pwrite(file, "c", 1, 200000) != 1 || fchmod(file, 0600)) return 2;
    return truncate("small", 2) || unlink("deep/er/file") || rename("deep", "moved");
}
"""
# `$D` is the folder.
SHELL = {
    "rm": "rm -rf $D/deep/",
    "rm_all": "rm -rf $D/*",
    "rm_through_link": "rm -rf $D/linked/*",
    "rm_and_make_again": "rm -r $D && mkdir -p $D/deep && echo new > $D/deep/file",
    "rmdir": "rmdir $D/empty; ! rmdir $D/deep 2>/dev/null",
    "redirect": "echo new > $D/large; echo new > $D/linked/er/file",
    "append": "echo more >> $D/large; echo more >> $D/small",
    "cp": "cp $D/small $D/large; cp -a $D/deep $D/copy",
    "mv": "mv $D/small $D/large; mv $D/deep $D/moved; cd $D/moved/er; echo more >> file; cat ../../large",
    "mv_large": "mv $D/large $D/moved; chmod 600 $D/moved; cp $D/moved $D/copy",
    "inside": "touch $D/large; cd $D; cksum large; mv deep o; ln -s empty deep; touch deep/n; ls deep/ o",
    "sed": "sed -i s/week/day/ $D/small",
    "dd": "dd if=$D/small of=$D/large bs=1 seek=100000 conv=notrunc 2>/dev/null",
    "truncate": "truncate -s 100000 $D/large",
    "chmod": "chmod -R go-r $D",
    "touch": "touch -d 2001-01-01 $D/small $D/large $D/deep; stat -c %Y $D/small $D/large $D/deep",
    "ln": "ln $D/large $D/hard; echo more >> $D/hard; ln -sf small $D/runs.db; echo new > $D/runs.db",
    "find": "find $D -type f -name file -delete",
    "tar": "tar cf $D/t.tar -C $D deep; rm -r $D/deep; tar xf $D/t.tar -C $D/empty; rm $D/t.tar",
    "gzip": "gzip -n $D/large",
    "tee": "echo new | tee $D/small /dev/null",
    "own_script": "mkdir $D/n; cd $D/n; printf '#!/bin/sh\\nrm ../small\\n' > s; chmod +x s; ./s; pwd -P",
    "proc": "cd $D; exec 7< small; echo new > /proc/self/fd/7; echo new > /proc/self/cwd/large",
    "background": "setsid -w sh -c 'rm $D/small' & wait",
    "fifo": "mkfifo $D/pipe; echo new > $D/pipe & cat $D/pipe > $D/small; rm $D/pipe",
    "compiled": "$COMPILED $D",
}


def way_open(folder):
    with open(f"{folder}/small", "w") as file:
        file.write("new")
    with io.FileIO(f"{folder}/large", "r+") as file:
        file.write(b"head")
        print(hashlib.sha1(file.read()).hexdigest())


def way_pathlib(folder):
    pathlib.Path(folder, "deep/er/../../small").write_text("new")
    pathlib.Path(folder, "large").unlink()
    pathlib.Path(folder, "a/b").mkdir(parents=True)


def way_descriptors(folder):
    top = os.open(folder, os.O_RDONLY)
    os.rename("small", "deep/small", src_dir_fd=top, dst_dir_fd=top)
    file = os.open("large", os.O_RDWR, dir_fd=top)
    os.pwrite(os.dup(file), b"new", 500000)


def way_shutil(folder):
    shutil.copytree(f"{folder}/deep", f"{folder}/copy")
    shutil.rmtree(f"{folder}/deep")
    shutil.move(f"{folder}/large", f"{folder}/empty")
    os.chmod(f"{folder}/empty/large", 0o600)
    shutil.copy(f"{folder}/empty/large", f"{folder}/small")


def way_temporary_file(folder):
    with tempfile.NamedTemporaryFile(delete=False) as file:
        file.write(b"new")
    shutil.move(file.name, f"{folder}/small")


def way_mmap(folder):
    with open(f"{folder}/large", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[300000:300003] = b"new"


def way_numpy(folder):
    np.arange(3).tofile(f"{folder}/small")
    np.memmap(f"{folder}/large", mode="r+")[400000] = 7


def way_h5py(folder):
    with h5py.File(f"{folder}/data.h5", "a") as file:
        file["x"][-1] = file["x"][:].sum()


def way_sqlite(folder):
    database = sqlite3.connect(f"file:{folder}/runs.db?mode=rw", uri=True)
    database.executescript("delete from runs where rowid % 2")
    database.close()


def way_archives(folder):
    with zipfile.ZipFile(f"{folder}/small", "w") as archive:
        archive.writestr(zipfile.ZipInfo("large"), "new")
    zipfile.ZipFile(f"{folder}/small").extractall(folder)
    with tarfile.open(f"{folder}/runs.db", "w") as archive:
        archive.addfile(tarfile.TarInfo("nothing"))


def way_dbm(folder):
    with dbm.dumb.open(f"{folder}/shelf") as shelf:
        shelf["a"] = "b"


def way_ctypes(folder):
    libc = ctypes.CDLL(None)
    assert libc.unlink(f"{folder}/small".encode()) == libc.truncate(f"{folder}/large".encode(), 70000) == 0


def way_thread(folder):
    threads = [threading.Thread(target=os.remove, args=[f"{folder}/{name}"]) for name in ("small", "large")]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]


def way_workers(folder):
    context = multiprocessing.get_context("fork")
    with context.Pool(1) as pool, context.Manager() as manager:
        pool.map(os.remove, manager.list([f"{folder}/small"])[:])


def way_chdir(folder):
    before = os.getcwd()
    os.chdir(f"{folder}/deep")
    os.makedirs("new/er")
    os.chdir("new/er")
    os.remove("../../../small")
    print(os.getcwd())
    os.chdir(before)


def way_socket(folder):
    before = os.getcwd()
    os.chdir(folder)
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind("s")
        server.listen()
        client.connect("s")
    os.remove("s")
    os.chdir(before)
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()


def tensorflow_gfile(folder, tf):
    tf.io.gfile.copy(f"{folder}/small", f"{folder}/large", overwrite=True)
    tf.io.gfile.rmtree(f"{folder}/deep")
    print(sorted(tf.io.gfile.glob(f"{folder}/*.*")))


def tensorflow_ops(folder, tf):
    tf.io.write_file(tf.strings.join([folder, "/large"]), "new")
    tf.print("new", output_stream=f"file://{folder}/small")


def tensorflow_records(folder, tf):
    tf.data.experimental.TFRecordWriter(f"{folder}/large").write(tf.data.Dataset.from_tensors("row"))
    print(list(tf.data.TFRecordDataset(f"{folder}/large").as_numpy_iterator()))


def tensorflow_sharded_saver(folder, tf):
    for value in (1.0, 2.0):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            session.run(tf.Variable(value, name="w").initializer)
            path = tf.compat.v1.train.Saver(sharded=True).save(
                session, f"{folder}/model", 3, None, "m", False
            )
    print(tf.train.load_variable(path, "w"))


def named(prefix):
    return {name: function for name, function in globals().items() if name.startswith(prefix)}


NAMES = [*SHELL, *named("way_"), *named("tensorflow_")]


def lay_out(top):
    first = pathlib.Path(top, "first")
    (first / "deep/er/still/more/and/more").mkdir(parents=True)
    (first / "empty").mkdir()
    (first / "linked").symlink_to("deep")
    for name in ("small", "deep/er/file", "deep/er/still/more/and/more/file", "model-3.index"):
        (first / name).write_text("a week of training")
    (first / "large").write_bytes(np.random.default_rng(0).bytes(1_100_000))
    for name in NAMES:
        for place in ("project", "outside"):
            folder = shutil.copytree(first, pathlib.Path(top, place, name), symlinks=True)
            if name == "way_h5py":
                with h5py.File(folder / "data.h5", "w") as file:
                    file.create_dataset("x", data=np.arange(200_000), track_times=False)
            if name == "way_sqlite":
                database = sqlite3.connect(folder / "runs.db")
                database.execute("create table runs (text)")
                database.executemany("insert into runs values (?)", [[f"{n}" * 300] for n in range(2000)])
                database.commit()
                database.close()
    shutil.rmtree(first)


def contents(top, with_times=False):
    for folder, folders, files in sorted(os.walk(top)):
        for path in (pathlib.Path(folder, name) for name in sorted(folders + files)):
            status = path.lstat()
            is_file = path.is_file() and not path.is_symlink()
            digest = is_file and hashlib.sha1(path.read_bytes()).hexdigest()
            yield f"{path} {status.st_mode:o} {digest} {with_times and status.st_mtime_ns}"


def main(top, with_tensorflow=False):
    for name in NAMES:
        for folder in (name, f"{top}/outside/{name}"):
            print("way", name, flush=True)
            if name in SHELL:
                variables = {**os.environ, "D": folder, "COMPILED": f"{top}/compiled"}
                subprocess.run(["sh", "-ec", SHELL[name]], env=variables, check=True)
            elif name.startswith("way_"):
                globals()[name](folder)
            elif with_tensorflow:
                import tensorflow as tf

                globals()[name](folder, tf)
    print(*contents(top), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
