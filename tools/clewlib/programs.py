"""The host's programs: finding them, and saying what to do when one is missing."""
import os
import shutil
import subprocess
from pathlib import Path
from typing import Union

from clewlib import ClewError


def find(*names: str) -> str:
    """The path of the first of these programs that is installed."""
    # e2fsprogs lives in sbin, which Debian leaves off an ordinary user's PATH.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"])
    for name in names:
        found = shutil.which(name, path=path)
        if found:
            return os.path.abspath(found)
    raise ClewError(f"{names[0]} is not installed; `clew doctor` says how to get it")


def run_quietly(*command: Union[str, Path]) -> None:
    """Run a program whose output matters only if it fails."""
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != 0:
        raise ClewError(f"{Path(command[0]).name} failed:\n{result.stdout.rstrip()}")
