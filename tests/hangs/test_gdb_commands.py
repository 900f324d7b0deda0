"""The commands that .gdbinit adds."""
import re
import signal
from pathlib import Path

from harness import Console, marker

GUEST = Path(__file__).parent / "guest"
PLAIN = {"TERM": "dumb"}


def ask(gdb, command):
    gdb.send(command + "\n")
    return gdb.expect(r"^\(gdb\) ")


def test_it_stops_at_a_report_and_shows_tasks_and_locks():
    with Console("scenario", "abba", gdb=True, env=PLAIN) as gdb:
        gdb.expect(r"^\(gdb\) ")
        assert "has not started" in ask(gdb, "clew ps")
        assert "report_printed" in ask(gdb, "continue")
        assert re.search(r"1 +abba +sleeping \(WAIT_JOIN\).*\n +2 +payer +running on cpu",
                         ask(gdb, "clew ps"))
        locks = ask(gdb, "clew locks")
        assert re.search(r'"payer" on cpu . holds "checking" .* at course/.*abba.c:\d+', locks)
        assert re.search(r'"payer" on cpu . waits for "savings"', locks)

        before = ask(gdb, "info registers")
        assert " scenario_abba ()" in ask(gdb, "clew bt 1")
        assert "in payee" in ask(gdb, "clew bt 3")
        assert ask(gdb, "info registers") == before
        assert "Give the number of a task" in ask(gdb, "clew bt 77")


def test_the_report_comes_before_gdbs_prompt_though_the_runner_lags():
    with Console("scenario", "abba", gdb=True, env=PLAIN) as gdb:
        gdb.expect(r"^\(gdb\) ")
        gdb.process.send_signal(signal.SIGSTOP)
        gdb.send("continue\n")
        while gdb.read(2):
            pass
        gdb.process.send_signal(signal.SIGCONT)
        assert re.search(r"^END BUG$.*report_printed", gdb.expect(r"^\(gdb\) "), re.M | re.S)


def test_it_follows_user_programs():
    with Console("run", "fullpipe", folder=GUEST, gdb=True, env=PLAIN) as gdb:
        gdb.expect(r"^\(gdb\) ")
        ask(gdb, "clew break fullpipe")
        assert re.search(r"main \(\) at .*fullpipe.c", ask(gdb, "continue"))
        assert "report_printed" in ask(gdb, "continue")
        assert marker(GUEST / "user/fullpipe.c", "waits first") in ask(gdb, "clew bt 3")
        assert "user/init.c" in ask(gdb, "clew bt 1")
