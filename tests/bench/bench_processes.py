"""System calls, pipes and processes, and what an idle shell costs the host."""
import os
import time
from pathlib import Path

from clewlib import ROOT
from harness import Console, run
from measure import COUNTED, Figure, guest_counts

GUEST = ROOT / "tests/unix/guest"

# The name that the guest prints, the work, its target and xv6's count.
WORK = [("getpid", "getpid", 140, 1_397),
        ("pipe", "one byte through a pipe and back", 4_500, 27_274),
        ("fork", "fork, exit, wait", 100_000, 1_994_254),
        ("exec", "fork, exec, exit, wait", 200_000, 4_021_595)]


def counts(sleepers):
    return guest_counts(run(f"bench {sleepers}", folder=GUEST, timeout=300, **COUNTED))


def cpu_seconds(pid):
    """Of a process and all that descend from it."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children))


def idle_percent(seconds=10):
    with Console("shell", cpus=2) as console:
        console.expect(r"^\$ ")
        before = cpu_seconds(console.process.pid)
        time.sleep(seconds)
        return 100 * (cpu_seconds(console.process.pid) - before) / seconds


def measure():
    alone, few, many = counts(0), counts(45), counts(450)
    for name, work, target, xv6 in WORK:
        yield Figure(work, alone[name], target=target, peers={"xv6": xv6})
    yield Figure("send, catch and return from a signal", alone["signal"])
    for name, work, _, _ in WORK[1:]:
        yield Figure(f"{work}: 450 sleepers over 45", many[name] / few[name], "times", target=1.2)
    yield Figure("an idle shell on 2 cpus, with the runner", idle_percent(), "% of a core",
                 target=5, peers={"xv6": 196})
