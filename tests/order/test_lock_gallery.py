"""The gallery's locking bugs: each names the right lines, and its fixed twin is quiet."""
import pytest

from harness import ROOT, clew, marker, run, scenario

# scenario: folder, kind, summary, and for each trace the marked lines that its frames start with.
BUGS = {
    "buckets": ("lock-order", "lock-order",
                '"bucket" (buckets[1].lock) -> "bucket" (buckets[3].lock) -> '
                '"bucket" (buckets[1].lock)',
                [["one bucket", "there"], ["the other bucket", "there"],
                 ["one bucket", "and back"], ["the other bucket", "and back"]]),
    "hidden_helper": ("lock-order", "lock-order",
                      '"process table" -> "inode cache" -> "process table"',
                      [["fork locks the table"], ["deep in one helper", "fork calls its helper"],
                       ["iunlock locks the cache"],
                       ["deep in the other", "iunlock calls its helper"]]),
    "transaction": ("lock-order", "lock-order", '"transaction" -> "inode" -> "transaction"',
                    [["tells the checker", "open starts"], ["open locks"], ["write locks"],
                     ["tells the checker", "write starts"]]),
    "philosophers": ("lock-order", "lock-order",
                     " -> ".join(f'"fork" (forks[{i % 5}])' for i in range(6)),
                     [["first fork"], ["second fork"]] * 5),
    "join_under_lock": ("deadlock", "deadlock", '"device" -> task 2 "worker" -> "device"',
                        [["waits for the worker"], ["locks the device"],
                         ["the worker's last job"]]),
    "full_ring": ("sleeping", "sleep-in-atomic",
                  'task 1 "full_ring" may sleep under spinlock "output"',
                  [["says so each time", "calls the driver"], ["keeps the line whole"]]),
    "lookup_under_lock": ("sleeping", "sleep-in-atomic",
                          'takes sleep lock "buffer" under spinlock "cache"',
                          [["locks the buffer"], ["locks the cache"]]),
    "handler_waits": ("sleeping", "sleep-in-atomic",
                      'an interrupt handler takes sleep lock "disk"', [["wants the disk"]]),
    "early_sti": ("interrupts", "lock-misuse", 'interrupts are turned on under spinlock "queue"',
                  [["turns them on"], ["locks the queue"]]),
    "extra_popcli": ("interrupts", "lock-misuse", "popcli with no pushcli", [["one too many"]]),
    "debug_print": ("re-entry", "deadlock", '"pool" -> "pool"',
                    [["again", "the debug print"], ["first"]]),
    "handler_reenters": ("re-entry", "deadlock", '"clock" -> "clock"',
                         [["the handler's turn"], ["the task's turn"]]),
    "double_release": ("bad-release", "lock-misuse", 'spinlock "process table" is released twice',
                       [["released again"], ["taken"], ["released"]]),
    "missing_release": ("bad-release", "lock-misuse", 'exits with sleep lock "directory"',
                        [["taken and kept"]]),
    "tree_walk": ("false-report", "lock-order", '"node" (nodes[1].lock)',
                  [["takes the child"]] * 4),
    "gate": ("false-report", "lock-order", '"directory" (directories[1])',
             [[], ["the second directory"], [], ["the second directory"]]),
    "back_off": ("false-report", "lock-order", '"list" -> "item" -> "list"',
                 [[], [], [], ["waits against the order"]]),
}
ABBA = "course/gallery/deadlock/abba.c"


@pytest.mark.parametrize("name", BUGS)
def test_bug(name):
    folder, kind, summary, traces = BUGS[name]
    path = f"course/gallery/{folder}/{name}.c"
    result = scenario(name)
    assert result.status == 3
    assert result.report.kind == kind and summary in result.report.summary
    assert len(result.report.traces) >= len(traces)
    for trace, marks in zip(result.report.traces, traces):
        assert [frame.place for frame in trace[:len(marks)]] == [marker(path, m) for m in marks]
    if name == "handler_reenters":
        assert marker(path, "lets the tick in") in [f.place for f in result.report.traces[0]]


def test_fixed_twins_are_quiet():
    twins = "; ".join(f"scenario {name}_fixed && echo ran" for name in ["abba", *BUGS])
    result = run(twins, boot="lockcheck=strict").ok()
    assert result.lines.count("ran") == 1 + len(BUGS) and "hint:" not in result.text


def line_of(text):
    lines = (ROOT / ABBA).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.strip() == text)


def check_demo(result):
    holds, waits = line_of("acquire(&from->lock);"), line_of("acquire(&to->lock);")
    assert result.report.kind == "deadlock"
    assert result.report.summary == '"checking" -> "savings" -> "checking"'
    assert [(t[0].function, t[0].line, t[1].function) for t in result.report.traces[:4]] == [
        ("transfer", waits, "payer"), ("transfer", holds, "payer"),
        ("transfer", waits, "payee"), ("transfer", holds, "payee")]


def test_demo():
    result = scenario("abba")
    check_demo(result)
    assert result.status == 3 and len(result.report.lines) <= 40
    cycle = result.json[0]["cycle"]
    assert [node["name"] for node in cycle["nodes"]] == ["checking", "savings"]
    assert [(e["from"], e["to"], e["file"], e["line"]) for e in cycle["edges"]] == [
        (i, 1 - i, ABBA, line_of("acquire(&to->lock);")) for i in (0, 1)]


def test_demo_on_one_cpu_is_an_order_report():
    result = scenario("abba", cpus=1)
    assert result.status == 3 and result.report.kind == "lock-order"
    assert {trace[1].function for trace in result.report.traces} == {"payer", "payee"}


@pytest.mark.soak
def test_demo_200_times():
    for _ in range(200):
        check_demo(clew("demo").ok())
