"""However the runner ends, it leaves no process, no file and a sane terminal."""
import os
import signal
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness import CLEW, Console

GUEST = Path(__file__).parent / "guest"


def processes_in(folder):
    """QEMU works in the runner's scratch folder, which is under TMPDIR."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_nothing_left(folder):
    eventually(lambda: not processes_in(folder) and not list(folder.iterdir()))


@pytest.fixture
def chatter(tmp_path):
    """A runner whose guest has begun to print for ever."""
    with subprocess.Popen([CLEW, "scenario", "--with", GUEST, "runner_chatter"],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                          env={**os.environ, "TMPDIR": str(tmp_path)}) as runner:
        assert b"chatter\n" in runner.stdout
        assert len(processes_in(tmp_path)) == 1
        yield runner
        runner.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal(chatter, tmp_path, number):
    os.killpg(chatter.pid, number)
    assert chatter.wait() == -number
    assert b"Traceback" not in chatter.stderr.read()
    assert_nothing_left(tmp_path)


def test_a_closed_pipe(chatter, tmp_path):
    chatter.stdout.close()
    assert chatter.wait() == -signal.SIGPIPE
    assert b"Traceback" not in chatter.stderr.read()
    assert_nothing_left(tmp_path)


def test_qemu_dying_is_an_error(chatter, tmp_path):
    os.kill(int(processes_in(tmp_path)[0].name), signal.SIGKILL)
    assert b"QEMU was killed by signal 9" in chatter.communicate()[1]
    assert chatter.returncode == 2


def test_qemu_has_only_unix_sockets(chatter, tmp_path):
    [qemu] = processes_in(tmp_path)
    links = [os.readlink(link) for link in (qemu / "fd").iterdir()]
    sockets = {link[len("socket:["):-1] for link in links if link.startswith("socket:")}
    unix = {line.split()[6] for line in (qemu / "net/unix").read_text().splitlines()}
    assert sockets and sockets <= unix


@pytest.mark.parametrize("end", ["keys", "poweroff", "kill"])
def test_the_terminal_is_put_back(tmp_path, end):
    with Console("shell", env={"TMPDIR": str(tmp_path)}) as console:
        def modes():
            wanted = termios.ECHO | termios.ICANON | termios.ISIG
            return {0: "raw", wanted: "sane"}.get(termios.tcgetattr(console.device)[3] & wanted)

        console.expect("to quit, press Ctrl-A and then x")
        console.expect(r"\$ ")
        assert modes() == "raw"
        if end == "kill":
            console.process.kill()
        else:
            console.send("\x01x" if end == "keys" else "poweroff\r")
            assert console.wait() == 0
        eventually(lambda: modes() == "sane")
        assert_nothing_left(tmp_path)
