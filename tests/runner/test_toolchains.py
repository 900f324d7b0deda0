"""A smoke test of the other toolchains and the other emulator. `make test-matrix` does the rest."""
import json
import os
import subprocess
import time

import pytest

from clewlib import ROOT, build, media
from clewlib.cleanup import child
from clewlib.options import Options
from harness import Result, clew

BOCHSRC = """\
megs: 64
cpu: count=2, ips=50000000, reset_on_triple_fault=0
romimage: file=$BXSHARE/BIOS-bochs-latest, options=fastboot
vgaromimage: file=$BXSHARE/VGABIOS-lgpl-latest
display_library: term
sound: driver=dummy
ata0-master: type=cdrom, path=clew.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
log: log
panic: action=fatal
"""


def demo_places(result):
    return {frame.place for frame in result.report.frames if "abba.c" in frame.place}


@pytest.mark.parametrize("settings", [{"TOOLCHAIN": "clang"}, {"OPT": "-O0"},
                                      {"FRAME_POINTERS": "0"}], ids=str)
def test_the_demo_names_the_same_lines(settings):
    assert demo_places(clew("demo", settings=settings).ok()) == demo_places(clew("demo")) != set()


def test_the_iso_boots_in_bochs(tmp_path):
    with build.images(Options(), root=False) as images:
        media.make_iso(images, "scenario=abba", tmp_path / "clew.iso")
    (tmp_path / "bochsrc").write_text(BOCHSRC)
    (tmp_path / "commands").write_text("continue\nquit\n")  # Debian's Bochs starts in its debugger
    console = tmp_path / "console"
    console.touch()
    with child(["bochs", "-q", "-f", "bochsrc", "-rc", "commands"], cwd=tmp_path,
               stdin=subprocess.DEVNULL, env={**os.environ, "TERM": "vt100"}) as bochs:
        deadline = time.monotonic() + 300
        while bochs.poll() is None and b"END BUG" not in console.read_bytes():
            assert time.monotonic() < deadline, console.read_text()
            time.sleep(0.1)
    result = Result(0, console.read_text(), "", [])
    assert result.report.kind == "deadlock"
    assert demo_places(result) == demo_places(clew("demo"))


def test_compile_commands_compile():
    entries = json.loads(subprocess.check_output(["tools/compile-commands"], cwd=ROOT))
    [entry] = [entry for entry in entries if entry["file"].endswith("/abba.c")]
    command = entry["arguments"][:entry["arguments"].index("-o")]
    subprocess.run([*command, "-fsyntax-only"], cwd=entry["directory"], check=True)
