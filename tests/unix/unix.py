"""What the tests of processes and user space share."""
import re
from pathlib import Path

from harness import Console, run_strictly

GUEST = Path(__file__).parent / "guest"
OPTIONS = {"folder": GUEST, "timeout": 400}


def guest(command, boot=(), **options):
    """Run a command line with this folder's programs, under the strictest lock checks."""
    return run_strictly(command, boot, **OPTIONS, **options)


def output(result):
    """The console's text after the kernel's first line."""
    return result.text.split("\n", 1)[1]


def assert_cases_passed(result, *sources):
    """Every CASE that the C files list has printed its ok, and nothing has failed."""
    text = "".join(source.read_text() for source in sources)
    assert [line for line in result.ok().lines if "FAIL" in line] == []
    passed = re.findall(r"^ok (\w+)$", result.text, re.M)
    assert sorted(passed) == sorted(re.findall(r"CASE\((\w+)\)", text)) != []


class Shell(Console):
    """The interactive shell, at its first prompt."""

    def __init__(self, **options):
        super().__init__("shell", boot="lockcheck=strict", **OPTIONS, **options)

    def __enter__(self):
        self.prompt()
        return self

    def prompt(self):
        """Wait for the prompt. Returns the lines before it."""
        return self.expect(r"^\$ ").split("\n")[:-1]

    def enter(self, keys):
        """Type a line. Returns what it prints."""
        self.send(keys + "\r")
        self.expect("\n")
        return self.prompt()
