"""What a student waits for. These are host times, so they need an idle machine."""
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from clewlib import ROOT, build
from clewlib.folders import tree_layout
from harness import clew, scenario
from measure import Figure


def seconds(work, runs):
    def once():
        start = time.monotonic()
        work()
        return time.monotonic() - start
    return statistics.median(once() for _ in range(runs))


def clean_build():
    with tempfile.TemporaryDirectory() as tree:
        for place, path in tree_layout().items():
            Path(tree, place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, Path(tree, place))
        command = ["env", "-u", "MAKELEVEL", "-u", "MAKEFLAGS", "make", "--silent"]
        return seconds(lambda: subprocess.run(command, cwd=tree, check=True,
                                              stderr=subprocess.DEVNULL), 1)


def edit_and_run():
    folder = ROOT / "build/bench-edit"
    (folder / "kernel").mkdir(parents=True, exist_ok=True)
    (folder / "kernel/edit.c").write_text('#include "kernel/scenario.h"\nSCENARIO(edit, "") {}\n')
    scenario("edit", folder=folder).ok()


def measure():
    with build.built([build.KERNEL, build.ROOT_DISK]):
        pass
    yield Figure("launch to the demo's report", seconds(lambda: clew("demo").ok(), 9), "s", 1)
    yield Figure("launch, run echo, power off", seconds(lambda: clew("run", "echo").ok(), 9), "s")
    yield Figure("edit a --with file, build, run", seconds(edit_and_run, 5), "s")
    yield Figure("clean build of the kernel", clean_build(), "s", 15, peers={"xv6": 3.8})
