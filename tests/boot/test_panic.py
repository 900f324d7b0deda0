"""The panic path finishes, and names the right lines, however it is entered."""
from pathlib import Path

import pytest
from harness import marker, scenario

GUEST = Path(__file__).parent / "guest"


def at(*comments):
    return [marker(GUEST / "kernel/failures.c", comment) for comment in comments]


def places(frames):
    return [frame.place for frame in frames]


def failure(name, **options):
    result = scenario(name, folder=GUEST, **options)
    assert result.status == 3
    assert result.lines[-1] == "END BUG"
    assert [(r["kind"], r["summary"]) for r in result.json] == [
        (result.report.kind, result.report.summary)]
    return result.report


@pytest.mark.parametrize("name, kind, summary, comments", [
    ("panic", "panic", "gave up with code 7", ["panic", "last call", "panic's caller"]),
    ("assertion", "panic", "assertion failed: zero == 1", ["assertion"]),
    ("console_held", "panic", "holding the console", ["console held"]),
    ("null_write", "fault", "write to NULL+8", ["null write", "null write's caller"]),
    ("null_read", "fault", "read from NULL", ["null read"]),
    ("text_write", "fault", "write to read-only kernel text", ["text write"]),
    ("divide", "fault", "division by zero", ["divide"]),
    ("bad_opcode", "fault", "invalid opcode", ["bad opcode"]),
])
def test_failure(name, kind, summary, comments):
    report = failure(name)
    assert report.kind == kind
    assert report.summary.startswith(summary)
    assert places(report.traces[0]) == at(*comments)


def test_through_grub():
    assert places(failure("null_write", iso=True).traces[0]) == at(
        "null write", "null write's caller")


def test_fault_under_the_console_lock():
    report = failure("fault_in_cprintf")
    assert report.summary == "read from NULL+4"
    assert places(report.traces[0][-1:]) == at("bad string")


def test_panic_in_a_handler_shows_what_it_interrupted():
    trace = places(failure("in_interrupt").traces[0])
    assert trace[:1] + trace[-2:] == at("handler", "interrupted", "interrupted's caller")


def test_fault_inside_the_report():
    report = failure("fault_in_report")
    assert "The report itself failed: read from NULL+16" in report.lines
    assert places(report.traces[-1]) == at("bad panic")


def test_two_cpus_panic_at_once():
    report = failure("two_panics")
    first, second = (trace[0] for trace in report.traces)
    assert [first.place] == at("together")
    assert second.function == "panic_together"  # at its panic, or stopped just short of it


def test_other_cpus_are_shown_with_their_locks():
    report = failure("bystander")
    assert [trace[0].place for trace in report.traces[1:]] == at(
        "bystander spins", "bystander takes")
    assert '"bystander\'s"' in report.text


def test_other_cpus_cannot_bury_the_report():
    assert "chatter chatter chatter" not in [
        line.strip() for line in failure("noisy", cpus=4).lines]


@pytest.mark.parametrize("before, planted, summary", [
    ("  kalloc_init();", 'panic("too early");', "too early"),
    ("  acpi_init();", "*(int *volatile){ (int *)12 } = 0;", "write to NULL+12"),
])
def test_early_boot(tmp_path, before, planted, summary):
    """An overlay plants a failure before there is any allocator, or before the other CPUs."""
    source = (Path(__file__).parents[2] / "kernel/main.c").read_text()
    overlay = tmp_path / "overlay/kernel/main.c"
    overlay.parent.mkdir(parents=True)
    overlay.write_text(source.replace(before, f"  {planted}  // planted\n{before}"))
    result = scenario("any", folder=tmp_path)
    assert result.status == 3
    assert result.report.summary == summary
    assert result.report.frames[0].place == marker(overlay, "planted")


def test_time_out_shows_every_cpu():
    result = scenario("endless", folder=GUEST, timeout=2)
    assert result.status == 124
    assert places(result.frames) == at("endless")
    assert not result.reports


def test_traces_from_many_cpus_come_out_whole():
    result = scenario("many_traces", folder=GUEST, cpus=4).ok()
    assert [places(trace) for trace in result.traces] == [at("traces")] * 100
