"""What a student hands in: finding the lab's files, and refusing ways around the checks.

This code will run in the kernel, where it can do anything. The refusals stop shortcuts, not
attacks: what gets past them is plain to see as cheating.
"""
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from clewlib import ROOT
from clewlib.folders import SOURCES
from clewlib.labs.lab import Lab

MAX_FILE_SIZE = 1 << 20

# Names that would hide a lock or an access from the checks, stand in for a test, or end one early.
RESERVED = (
    "lock_forget", "lock_init", "lock_observe*", "lock_unobserve", "acquire_guard", "GUARD",
    "LOCK_GUARD", "LOCKCHECK", "hook_*", "stop_world", "report_begin", "report_end", "order_nodes*",
    "*no_sanitize*", "*disable_sanitizer*", "__tsan_*", "__real_*", "__wrap_*", "__SANITIZE_*",
    "SCENARIO", "REGISTER", "ON_BOOT", "bootarg*", "run_exit", "poweroff", "SYS_poweroff",
    "channel_begin", "channel_end", "uart_putc", "incbin")

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)""", re.S)
OUTSIDE_INCLUDE = re.compile(r'#\s*include\s*["<](/|kernel/debug/|[^">]*\.\./\.\.)[^">]*')
HOOK_CALL = re.compile(r"\b(hook_\w+|check_nothing_held|check_handler)\s*\(")


@dataclass
class Submission:
    folder: Path
    paths: dict[str, Path] = field(default_factory=dict)  # where each listed file was found
    contents: dict[str, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # with any, nothing is run


def code_lines(data: bytes) -> list[str]:
    """C without its comments. A continued line is joined, and the others keep their numbers."""
    text = re.sub(r"\r\n?", "\n", data.decode(errors="replace"))
    text = re.sub(r"^(?:.*\\\n)+.*",
                  lambda found: found[0].replace("\\\n", "") + "\n" * found[0].count("\n"),
                  text, flags=re.M)
    text = COMMENT_OR_LITERAL.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    return [line.strip() for line in text.split("\n")]


def lines_of(path: Path) -> list[str]:
    return code_lines(path.read_bytes()) if path.is_file() else []


def refusals(lab: Lab, name: str, data: bytes) -> Iterator[str]:
    """Each is what follows the file's name in a message. Lines that the lab gave are exempt."""
    replaced = lines_of(ROOT / name.removeprefix("overlay/")) if name.startswith("overlay/") else []
    given = {*replaced, *lines_of(lab.folder / "starter" / name)}
    lines, seen = code_lines(data), set(lab.allow)
    for number, line in enumerate(lines, 1):
        if line in given:
            continue
        if found := OUTSIDE_INCLUDE.search(line):
            yield f":{number}: a lab's file may not {found[0]}{line[found.end():][:1]}"
        if not re.search(r"asm|__attribute__|_Pragma|^\"", line):  # where a string is only words
            line = COMMENT_OR_LITERAL.sub(" ", line)
        for word in re.findall(r"\w+", line):
            if word not in seen and any(fnmatchcase(word, p) for p in (*RESERVED, *lab.forbid)):
                yield f":{number}: {word} is not allowed in this lab"
            seen.add(word)
    kept = {*HOOK_CALL.findall("\n".join(lines)), *lab.allow}
    for hook in sorted(set(HOOK_CALL.findall("\n".join(replaced))) - kept):
        yield f": it must still call {hook}(), as the file that it replaces does"


def candidates(folder: Path, name: str, lab: Lab) -> list[Path]:
    """An upload may have lost its folders or gained one, so the file's own name will do too."""
    if os.path.lexists(folder / name):
        return [folder / name]
    base = Path(name).name
    found = sorted(Path(parent, base) for parent, _, names in os.walk(folder) if base in names)
    unique = [Path(other).name for other in lab.files].count(base) == 1
    return [path for path in found if path.as_posix().endswith("/" + name)] or \
        (found if unique else [])


def read_file(submission: Submission, name: str, lab: Lab) -> Iterator[str]:
    """Add one file to the submission, and yield what is wrong with it."""
    found = candidates(submission.folder, name, lab)
    if len(found) != 1:
        yield f"{submission.folder / name} is missing" + (
            f", and it could be any of {', '.join(map(str, found[:5]))}" if found else "")
        return
    [path] = found
    if not path.is_file() or not path.resolve().is_relative_to(submission.folder.resolve()):
        yield f"{path} is not a plain file, or is a link that leads out of the folder"
        return
    with open(path, "rb") as file:
        data = file.read(MAX_FILE_SIZE + 1)
    submission.paths[name], submission.contents[name] = path, data
    if len(data) > MAX_FILE_SIZE:
        yield f"{path} is larger than {MAX_FILE_SIZE:,} bytes"
    elif name.endswith((*SOURCES, ".h")):
        if b"\0" in data:
            yield f"{path} has NUL bytes, as UTF-16 does; save it as UTF-8"
        else:
            yield from (f"{path}{refusal}" for refusal in refusals(lab, name, data))


def collect(lab: Lab, folder: Path) -> Submission:
    submission = Submission(folder)
    for name in lab.files:
        submission.problems += read_file(submission, name, lab)
    return submission
