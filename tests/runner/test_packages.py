"""`make install` and `make dist`, used from elsewhere as a student would use them."""
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from clewlib import ROOT, VERSION, build
from harness import clew

NAME = f"clew-{VERSION}"


def package(*arguments):
    subprocess.run([sys.executable, ROOT / "tools/package", *arguments], check=True)


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")
            if "__pycache__" not in path.parts and not path.is_dir()}


def test_an_installed_clew_works_and_stays_as_it_is(tmp_path):
    package("install", tmp_path / "first place")
    prefix = (tmp_path / "first place").rename(tmp_path / "a prefix, moved")
    before = snapshot(prefix)
    (tmp_path / "lab/kernel").mkdir(parents=True)
    (tmp_path / "lab/kernel/mine.c").write_text(
        '#include "kernel/scenario.h"\nSCENARIO(mine, "") { panic("mine"); }\n')
    installed = {"program": prefix / "bin/clew", "cwd": tmp_path,
                 "env": {"XDG_CACHE_HOME": str(tmp_path / "cache")}}

    assert clew("demo", **installed).ok().report.kind == "deadlock"
    assert clew("run", "echo hello", **installed).ok().lines[-1] == "hello"
    result = clew("scenario", "mine", folder="lab", **installed)
    assert result.report.frames[0].place == f"{tmp_path.resolve()}/lab/kernel/mine.c:2"
    assert result.stderr.count(" CC ") == 1
    assert snapshot(prefix) == before


def test_a_build_with_settings_follows_edits_to_the_tree(tmp_path):
    package("install", tmp_path)  # a tree that this test may edit
    options = {"program": tmp_path / "bin/clew", "env": {"XDG_CACHE_HOME": str(tmp_path)},
               "settings": {"WITHOUT_EFFECT": "1"}}
    clew("demo", **options).ok()
    [abba] = (tmp_path / "lib/clew/course/gallery").rglob("abba.c")
    abba.write_text('#include "kernel/scenario.h"\nSCENARIO(abba, "") { panic("edited"); }\n')
    os.utime(abba, (1, 1))
    result = clew("scenario", "abba", **options)
    assert "edited" in result.report.summary
    assert result.stderr.count(" CC ") == 1


def test_install_does_not_remove_a_strangers_folder(tmp_path):
    (tmp_path / "lib/clew").mkdir(parents=True)
    with pytest.raises(subprocess.CalledProcessError):
        package("install", tmp_path)
    assert (tmp_path / "lib/clew").is_dir()


def test_dist(tmp_path, monkeypatch):
    dist = tmp_path / "dist"
    package("dist", dist)

    with tarfile.open(dist / f"{NAME}.tar.gz") as archive:
        names = {entry.name.removeprefix(NAME + "/") for entry in archive if not entry.isdir()}
    assert "Makefile" in names
    assert not [name for name in names if name.startswith(("course/solutions", "build", ".git/"))]
    if (ROOT / ".git").exists():
        tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
        left_out = set(tracked.rstrip("\0").split("\0")) - names
        assert [name for name in left_out if not name.startswith("course/solutions/")] == []

    for setting in build.SETTINGS:  # each asks for a build of its own, and so for a compiler
        monkeypatch.delenv(setting, raising=False)
    bare = tmp_path / "only qemu and python"
    bare.mkdir()
    (bare / "python3").symlink_to(sys.executable)
    (bare / "qemu-system-i386").symlink_to(shutil.which("qemu-system-i386"))
    subprocess.run(["tar", "-xf", dist / f"{NAME}-bin.tar.gz", "-C", tmp_path], check=True)
    subprocess.run(["dpkg-deb", "-x", dist / f"clew_{VERSION}_all.deb", tmp_path], check=True)
    for prefix in (tmp_path / f"{NAME}-bin", tmp_path / "usr"):
        result = clew("demo", program=prefix / "bin/clew", cwd=tmp_path, env={"PATH": str(bare)})
        assert result.ok().report.kind == "deadlock"
        assert not os.path.exists(prefix / "lib/clew/course/solutions")


def test_doctor():
    assert "ok       a trial boot on 2 CPUs" in clew("doctor").ok().lines
    result = clew("doctor", env={"QEMU": "no-such-qemu"})
    assert result.status == 2
    assert "missing  booting: needs qemu" in result.lines
    assert "qemu" in result.text.split("\nmissing: qemu\n")[1]
