"""The NMI watchdog."""
import os
import signal
import time
from pathlib import Path

from harness import Console, marker, scenario

GUEST = Path(__file__).parent / "guest"


def test_the_looper_is_blamed_and_its_waiter_shown():
    source = "course/gallery/lockup/poll_under_lock.c"
    result = scenario("poll_under_lock")
    assert (result.status, result.report.kind) == (3, "lockup")
    assert [trace[0].place for trace in result.report.traces] == [
        marker(source, comment)
        for comment in ("polls", "takes the lock", "waits behind the poller")]
    assert 'waits for spinlock "mailbox"' in result.report.text
    scenario("poll_under_lock_fixed").ok()


def test_one_cpu_with_no_lock():
    report = scenario("bare_lockup", folder=GUEST, cpus=1).report
    assert report.kind == "lockup"
    assert report.frames[0].place == marker(GUEST / "kernel/hangs.c", "bare loop")


def descendants(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [each for child in children for each in [int(child), *descendants(child)]]


def test_a_paused_host_does_not_count():
    with Console("scenario", "slow_holder", folder=GUEST) as console:
        console.expect("holding")
        qemu, = [pid for pid in descendants(console.process.pid)
                 if Path(f"/proc/{pid}/comm").read_text().startswith("qemu")]
        os.kill(qemu, signal.SIGSTOP)
        time.sleep(8)
        os.kill(qemu, signal.SIGCONT)
        assert console.wait() == 0
