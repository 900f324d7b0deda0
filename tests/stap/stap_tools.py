"""Running the host's stap, and Debian's translator as its oracle."""
import functools
import os
import re
import subprocess
from pathlib import Path

from harness import host_program, make

HERE = Path(__file__).parent
GUEST = HERE / "guest"
RUNTIME = Path("/usr/share/systemtap/runtime")


@functools.cache
def stap_program(sanitized=True):
    return host_program("tools/host/stap.c") if sanitized else make("build/host/stap")


def stap(*arguments, sanitized=True, **options):
    done = subprocess.run([stap_program(sanitized), *map(str, arguments)], capture_output=True,
                          encoding="latin-1", timeout=120, **options)
    assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr, done.stderr
    assert "runtime error" not in done.stderr, done.stderr
    return done


def output(script, *arguments):
    done = stap("-e", script, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


class Oracle:
    """SystemTap up to pass 3, which only translates: it never touches the host's kernel.

    Reading its whole library takes half a second a run, so it gets one with just the signatures,
    as it lists them itself, of the functions that the given scripts call.
    """

    def __init__(self, folder, scripts):
        self.folder = folder
        (folder / "kernel/include/config").mkdir(parents=True)
        (folder / "kernel/include/config/kernel.release").write_text("6.1.0\n")
        (folder / "kernel/.config").touch()
        (folder / "kernel/Module.symvers").touch()
        self.environment = {**os.environ, "SYSTEMTAP_DIR": str(folder / "home")}
        called = set(re.findall(r"(\w+) ?\(", " ".join(scripts))) | {"exit"}
        self.signatures = [line.split(" /*")[0]
                           for line in self.run("--dump-functions").stdout.splitlines()]
        stubs = {f"function {line.replace(':unknown', '')} {{ }}\n" for line in self.signatures
                 if line.split(":")[0] in called}
        (folder / "tapset").mkdir()
        (folder / "tapset/stubs.stp").write_text(
            "".join(sorted(stubs)) + "probe oneshot = begin { exit() }\n")
        self.environment["SYSTEMTAP_TAPSET"] = str(folder / "tapset")

    def run(self, *arguments):
        return subprocess.run(["stap", "-u", "-a", "i386", "-r", self.folder / "kernel", *arguments],
                              capture_output=True, text=True, env=self.environment, timeout=120)

    def translate(self, script, last_pass=3):
        assert last_pass <= 3
        return self.run(f"-p{last_pass}", "-e", script)
