"""Seeded random operations must give the same answers and the same tree as on the host."""
import errno
import os
import random
import stat

import pytest

from disks import (JOURNAL_MAGIC, REVISION_0, assert_clean, checksum, disk_tree, expect, make_disk,
                   pattern, read_tree)

NAMES = ["a", "b", "c", "with.a.longer.name", "n" * 255]
SIZES = [0, 1, 700, 1024, 4097, 13000, 60000, 300000]  # to the second tree of 1 KiB tables
WRITE_FLAGS = {"write": 0, "append": os.O_APPEND, "replace": os.O_TRUNC, "exclusive": os.O_EXCL}


def on_host(top, operation, name, *rest):
    path = top / name
    if operation in WRITE_FLAGS:
        offset, *data = rest
        with open(os.open(path, os.O_CREAT | os.O_WRONLY | WRITE_FLAGS[operation]), "wb") as file:
            os.pwrite(file.fileno(), pattern(*data), offset)
    elif operation == "unlink":
        (os.rmdir if path.is_dir() else os.unlink)(path)
    elif operation == "link" and path.is_dir():
        return -errno.EPERM  # whatever is wrong with the other path
    elif operation in ("link", "rename"):
        getattr(os, operation)(path, top / rest[0])
    elif operation in ("mkdir", "truncate"):
        getattr(os, operation)(path, *rest)
    elif operation == "sum":
        return None if path.is_dir() else checksum(path.read_bytes())
    elif operation == "count":
        return len(os.listdir(path)) + 2
    elif stat.S_ISDIR(path.stat().st_mode):
        return f"1 {1 + sum(child.is_dir() for child in path.iterdir())} 0"
    else:
        return f"2 {path.stat().st_nlink} {path.stat().st_size}"
    return 0


def random_steps(top, seed, count):
    rng = random.Random(seed)

    def any_path():
        known = sorted(str(path.relative_to(top)) for path in top.rglob("*"))
        base = rng.choice(known) if known and rng.random() < 0.8 else ""
        longer = not base or (len(base) < 400 and rng.random() < 0.45)
        return os.path.join(base, rng.choice(NAMES)) if longer else base

    for _ in range(count):
        operation = rng.choice([*WRITE_FLAGS, "sum", "stat", "count", "link", "truncate",
                                *["mkdir", "unlink", "rename"] * 3])
        words = [operation, any_path()]
        if operation in WRITE_FLAGS:
            data = (JOURNAL_MAGIC, 0) if rng.random() < 0.2 else (rng.getrandbits(30), 77)
            words += [rng.choice(SIZES), rng.choice(SIZES[:-1]), *data]
        elif operation in ("link", "rename"):
            words.append(any_path())
        elif operation == "truncate":
            words.append(rng.choice(SIZES))
        try:
            answer = on_host(top, *words)
        except OSError as error:
            answer = -error.errno
        if operation == "rename" and answer in (-errno.ENOTEMPTY, -errno.EEXIST):
            # A file cannot replace a directory that it is in, for either of two reasons.
            answer = -errno.ENOTEMPTY if (top / words[1]).is_dir() else -errno.EISDIR
        yield " ".join(map(str, words)), answer


@pytest.mark.parametrize("seed, options", enumerate([
    "-t ext2 -b 1024", "-t ext2 -b 2048", "-t ext2 -b 4096",
    "-t ext3 -b 1024", "-t ext3 -b 2048", "-t ext3 -b 4096",
    f"{REVISION_0} -b 1024",
    "-t ext3 -b 1024 -g 256 -N 2048 -O ^resize_inode,^filetype -I 512"]))
def test_same_as_the_host(tmp_path, seed, options):
    top = tmp_path / "host"
    top.mkdir()
    disk = make_disk(tmp_path / "disk", options, "32M")
    expect(disk, random_steps(top, seed, 500))
    assert_clean(disk)
    assert disk_tree(disk) == read_tree(top)


def test_same_as_the_host_on_the_ram_disk(tmp_path):
    top = tmp_path / "host"
    top.mkdir()
    steps = [("cd /tmp", 0), ("free .", None), *random_steps(top, 99, 500),
             ("wipe /tmp", 0), ("free /tmp", None)]
    found = expect(make_disk(tmp_path / "disk"), steps)
    assert found[1] == found[-1]
