"""Files and pipes, and how their costs grow with the size of a directory or a file."""
from pathlib import Path

from harness import run
from measure import COUNTED, Figure, guest_counts

GUEST = Path(__file__).parent.parent / "fs/guest"


def measure():
    counts = guest_counts(run("fsbench", folder=GUEST, timeout=600, **COUNTED))
    yield Figure("create, write 1 KiB, close, unlink", counts["file 1024"], target=120_000,
                 peers={"xv6": 1_221_831})
    yield Figure("one byte through a pipe and back", counts["pipe 1"], target=4_500,
                 peers={"xv6": 27_274})
    for work in ("create", "open", "unlink"):
        for files in (500, 5000):
            yield Figure(f"{work} one of {files:,} files in a directory", counts[f"{work} {files}"])
    for work in ("write", "read", "free"):
        for size in (640, 6400):
            yield Figure(f"{work} 4 KiB of a {size:,} KiB file", counts[f"{work} {size}"])
