"""gdb, attached to a stopped machine through a Unix socket in the machine's private folder."""
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from clewlib import ROOT, programs
from clewlib.build import Images
from clewlib.qemu import Machine


@contextmanager
def attached(machine: Machine, images: Images) -> Iterator["subprocess.Popen[bytes]"]:
    """gdb has the keyboard, Ctrl-C included. The block's end waits for it to quit."""
    program = programs.find(os.environ.get("GDB") or "gdb-multiarch", "i386-elf-gdb", "gdb")
    socket = machine.folder / "gdb"
    while not socket.exists() and machine.process.poll() is None:
        time.sleep(0.01)
    command = [program, "-q", "-iex", "set auto-load local-gdbinit off",
               str(images.folder / "kernel.elf"), "-x", str(ROOT / ".gdbinit"),
               "-ex", f"target remote {socket}"]
    previous = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with subprocess.Popen(command, cwd=images.tree) as gdb:
            try:
                yield gdb
            except BaseException:
                gdb.terminate()
                raise
    finally:
        signal.signal(signal.SIGINT, previous)
