"""The gallery's bugs from xv6's history that no other test covers."""
from pathlib import Path

import pytest
from harness import marker, scenario


@pytest.mark.parametrize("path, kind, comments", [
    ("interrupts/stale_cpu.c", "panic", ["finds the wrong count"]),
    ("interrupts/exit_raised.c", "lock-misuse", []),
    ("lock-order/iput_parent.c", "lock-order",
     ["parent first", "then child", "child first", "hidden in put"]),
    ("lock-order/two_exits.c", "lock-order", ["its own", "every other"]),
    ("lost-wakeup/unlocked_peek.c", "stuck", ["sleeps for ever"]),
])
def test_the_bug_is_reported_and_its_fix_is_not(path, kind, comments):
    source = Path("course/gallery", path)
    report = scenario(source.stem).report
    assert report.kind == kind
    assert {trace[0].place for trace in report.traces} >= {marker(source, c) for c in comments}
    scenario(source.stem + "_fixed", boot="lockcheck=strict").ok()
