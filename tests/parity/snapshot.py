"""Print every file below a folder as lines that each start with its path, for sed and diff.

    snapshot.py FOLDER [SKIPPED-PATH...]
"""
import hashlib
import os
import stat
import sys


def describe(path):
    mode = os.lstat(path).st_mode
    yield stat.filemode(mode) + (f" -> {os.readlink(path)}" if stat.S_ISLNK(mode) else "")
    if not stat.S_ISREG(mode):
        return
    with open(path, "rb") as file:
        data = file.read()
    if b"\0" in data:
        yield f"sha256 {hashlib.sha256(data).hexdigest()}"
    else:
        yield from (f"| {line}" for line in data.decode("latin-1").split("\n"))


def walk(folder, skipped):
    for name in sorted(os.listdir(folder or ".")):
        path = os.path.join(folder, name)
        if path in skipped:
            continue
        sys.stdout.buffer.writelines(
            os.fsencode(path) + f": {line}\n".encode("latin-1") for line in describe(path))
        if stat.S_ISDIR(os.lstat(path).st_mode):
            walk(path, skipped)


os.chdir(sys.argv[1])
walk("", sys.argv[2:])
