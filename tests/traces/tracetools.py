"""Comparing a trace, line for line, with what it should say."""
import os
import re
from pathlib import Path

import pytest
from clewlib import ROOT
from harness import FRAME

GUEST = Path(__file__).parent / "guest"
SOURCE_LINE = re.compile(r" +(\d+) \| (.*)")
SEARCHED = "; any frames below were found by a search)"
TRAP_PATH = {"trap", "interrupt", "timer_interrupt", "run_callbacks", "syscall"}

NO_FRAME_POINTERS = {"FRAME_POINTERS": 0}
CLANG = {"TOOLCHAIN": "clang"}


def is_clang(settings=None):
    return (settings or {}).get("TOOLCHAIN", os.environ.get("TOOLCHAIN")) == "clang"


needs_gcc = pytest.mark.skipif(is_clang(), reason="clang has no nested functions")
# Its locations are then offsets from %esp, which the decoder cannot trust.
LOSES_ARGUMENTS = is_clang() and os.environ.get("FRAME_POINTERS") == "0"


def source(frame_path, line):
    return (ROOT / frame_path).read_text().split("\n")[int(line) - 1]


def describe(line):
    """A frame becomes "function: the comment on its line". Other lines lose their addresses."""
    frame = FRAME.match(line)
    if frame and frame[4]:
        ours = frame[4].startswith(("course/", "tests/"))
        comment = ours and source(frame[4], frame[5]).partition("// ")[2]
        return f"{frame[2]}: {comment}" if comment else frame[2]
    if match := re.fullmatch(r" +#\d+ (trampoline to \w+) at (.*):(\d+)", line):
        return f"{match[1]}: {source(match[2], match[3]).partition('// ')[2]}"
    return re.sub(r"0x[89f]\w{7}", "ADDRESS", re.sub(r"^ +(#\d+ )?", "", line))


def stories(text):
    """Each trace of the text as a list of describe()d lines, less the kernel's way to a handler."""
    traces, number, previous = [], None, None
    for line in text.splitlines():
        frame = FRAME.match(line)
        if quoted := SOURCE_LINE.fullmatch(line):
            assert (quoted[1], quoted[2]) == (previous[5], source(previous[4], previous[5]))
        elif frame or line.startswith(("  (", "  --- ")):
            if number is None or frame and int(frame[1]) <= number:
                traces.append([])
            number = int(frame[1]) if frame else -1 if number is None else number
            if not (frame and frame[2] in TRAP_PATH):
                traces[-1].append(describe(line))
        if not (frame or quoted or line.startswith("  ")) or line.startswith("  (trace cut"):
            number = None
        previous = frame
    return traces
