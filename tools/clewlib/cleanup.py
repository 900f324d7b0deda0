"""Cleaning up that happens even if the runner is killed outright.

A guard is a shell that waits for the end of a pipe which only the runner holds. However the
runner ends, the pipe closes and the guard does its one job.
"""
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def guard(script: str, *args: str) -> Iterator[int]:
    """Run a shell script when the block ends. Yields the guard's own process group."""
    waiting = f"trap '' HUP INT TERM TTOU; read -r _; {script}"
    with subprocess.Popen(["/bin/sh", "-c", waiting, "clew-guard", *args], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/",
                          env={"PATH": os.environ.get("PATH", "") + ":" + os.defpath},
                          preexec_fn=os.setpgrp) as shell:
        yield shell.pid


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that only this user can enter, and that goes when the block ends."""
    folder = tempfile.mkdtemp(prefix="clew-")
    with guard('rm -rf "$1"', folder):
        yield Path(folder)


@contextmanager
def child(command: list[str], **popen_args: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A process that cannot outlive the block, and that the terminal's Ctrl-C does not reach."""
    with guard("kill -s KILL 0") as group:
        process = subprocess.Popen(command, preexec_fn=lambda: os.setpgid(0, group), **popen_args)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
