"""The prompt of a stopped kernel."""
import re
from pathlib import Path

import pytest
from harness import Console, marker, run

GUEST = Path(__file__).parent / "guest"
CTRL_T, BREAK = "\x14", "\x01b"


def ask(console, command):
    console.send(command + "\n")
    return console.expect("^clew> ")


@pytest.fixture(scope="module")
def stopped():
    """At the monitor, after the demo's deadlock."""
    with Console("scenario", "--interactive", "abba") as console:
        console.expect("END BUG")
        console.expect("^clew> ")
        yield console


def test_help_lists_the_commands(stopped):
    listed = re.findall(r"^(\w+) ", ask(stopped, "help"), re.M)
    assert {"bt", "ps", "locks", "graph", "regs", "x", "sym", "dmesg", "continue"} <= set(listed)


def test_a_task_from_ps_has_a_trace(stopped):
    pid = re.search(r"(\d+) +\d+ +payee +running", ask(stopped, "ps"))[1]
    assert re.search(r"#0 transfer\(.*\n.*acquire.*\n.*#1 payee", ask(stopped, f"bt {pid}"))
    assert " scenario_abba() at " in ask(stopped, "bt task 1")
    assert "on cpu 1" in ask(stopped, "bt cpu 1")
    assert ask(stopped, "bt").count("#0 transfer(") == 2


def test_locks_and_graph(stopped):
    locks = ask(stopped, "locks")
    for name in "checking", "savings":
        assert re.search(rf'spinlock "{name}".*\n +held by .*abba.c:\d+\n +wanted by task', locks)
    assert '"ptable" -> "sched"' in ask(stopped, "graph")


def test_registers_memory_and_symbols(stopped):
    eip = re.search(r"eip (0x\w+)", ask(stopped, "regs 1"))[1]
    assert re.search(r"is in sched at kernel/proc/sched.c:\d+", ask(stopped, f"sym {eip}"))
    assert ": 0x00000002\n" in ask(stopped, "x ncpu 1")
    assert "is ncpu" in ask(stopped, "sym ncpu")


@pytest.mark.parametrize("command, answer", [
    ("x 0", "cannot read 0"),
    ("x 0xfee00000", "cannot read 0xfee00000"),
    ("x", "needs an address"),
    ("x nothing", "neither a number nor a symbol"),
    ("x ncpu 99999", "at most 1024"),
    ("bt 999", "there is no task 999"),
    ("bt cpu 7", "there is no cpu 7"),
    ("bt cpu", "name a task"),
    ("frobnicate", "try help"),
    ("continue", "cannot go on"),
])
def test_mistakes(stopped, command, answer):
    assert answer in ask(stopped, command)


def test_dmesg_has_the_report_and_no_answers(stopped):
    ask(stopped, "help")
    text = ask(stopped, "dmesg")
    assert "cpus started" in text and "BUG: deadlock" in text and "this list" not in text


@pytest.mark.parametrize("key", [CTRL_T, BREAK])
def test_stop_a_shell_and_go_on(key):
    with Console("shell") as console:
        console.expect(r"\$ ")
        console.send(key)
        console.expect("^clew> ")
        assert re.search(r"sh +waits for input", ask(console, "ps"))
        console.send("continue\necho on $?\n")
        console.expect("^on 0")


@pytest.mark.parametrize("key", [CTRL_T, BREAK])
def test_stop_with_interrupts_off_everywhere(key):
    with Console("scenario", "--interactive", "bare_lockup", folder=GUEST, cpus=1) as console:
        console.expect("looping")
        console.send(key)
        assert "BUG" not in console.expect("^clew> ")
        assert marker(GUEST / "kernel/hangs.c", "bare loop") in ask(console, "bt")
        console.send("quit\n")
        assert console.wait() == 0


def test_a_scripted_run_takes_the_key_as_data():
    assert run("wc -c", input=f"a{CTRL_T}b").ok().lines[-1].split() == ["3"]
