"""Traces of user programs: their faults, backtrace(), pstack, and kernel traces that reach them."""
import re

import pytest
from harness import run
from tracetools import GUEST, LOSES_ARGUMENTS, SEARCHED, needs_gcc, stories

MAIN = "main: main"
FROM_CALL = '--- system call in user program "crash" ---'
NULL_WRITE = ["store: stores", "null: calls store", MAIN]
WAYS = ("null in_library overflow giant wild smash own_trace kernel_string kernel_stack "
        "kernel_jump system_call handler signal_steps nested_steps blocked spinning thread "
        "bad_buffers rewritten")


@pytest.fixture(scope="module")
def crash():
    """What `crash WAY` prints, for every way, from one boot."""
    result = run(f"for way in {WAYS}; do echo == $way; crash $way; done; true", folder=GUEST).ok()
    assert result.json == []
    return dict(re.findall(r"^== (\w+)\n(.*?)(?=^== |\Z)", result.text, re.M | re.S))


def test_a_fault_fails_the_command_and_is_no_report():
    result = run("crash null", folder=GUEST, mem=32)
    assert (result.status, result.reports) == (1, [])
    assert re.search(r"^crash \(pid \d+\): killed: write to NULL\+8$", result.text, re.M)
    assert stories(result.text) == [NULL_WRITE]
    assert LOSES_ARGUMENTS or re.fullmatch(r'to=0x0, label=0x\w+ "label", value=42',
                                           result.frames[0].arguments)
    assert "|   to[2] = value;  // stores" in result.text


@pytest.mark.parametrize("way, story", [
    ("in_library", ["strnlen", "strlen", "in_library: calls strlen", MAIN]),
    ("giant", ["giant", MAIN]),
    ("wild", ["?? (address 0x1234 is in no known code)", "wild: calls nothing", MAIN]),
    ("smash", ["?? (address 0x41414141 is in no known code)",
               "(no call led there, so a return address may be smashed" + SEARCHED,
               "overrun_caller in tests/traces/guest/user/crash.c (its line is lost)",
               "smash: calls overrun_caller", MAIN]),
    ("own_trace", ["own_trace: own trace", MAIN]),
    ("system_call", ["sys_kernel_trace: traces a system call", FROM_CALL, "kernel_trace",
                     "system_call: asks for a trace", MAIN]),
    ("handler", ["trace_and_go_on: handler", "trace_and_exit", "--- signal ---", *NULL_WRITE[:2],
                 "handler: faults with a handler", MAIN]),
    ("thread", ["spin_for_ever: spins"]),
])
def test_trace(crash, way, story):
    assert stories(crash[way]) == [story]


def test_a_timer_interrupt_in_a_program():
    """When time is counted in instructions, the loop outlasts a tick on any host."""
    result = run("crash tick", folder=GUEST, cpus=1, icount=True).ok()
    assert stories(result.text) == [
        ["trace_in_handler: in the handler", '--- timer interrupt in user program "crash" ---',
         "tick: is interrupted", MAIN]]


def test_stack_overflow(crash):
    assert "killed: stack overflow: " in crash["overflow"] and "stack overflow" in crash["giant"]
    *_, repeated, start, main = stories(crash["overflow"])[0]
    assert int(re.fullmatch(r"\(#1 repeated (\d+) times\)", repeated)[1]) > 1000
    assert [start, main] == ["overflow: starts to recurse", MAIN]


def test_each_instruction_of_the_signal_trampoline(crash):
    traces = stories(crash["signal_steps"])
    for trace in traces:
        assert trace[:2] == ["trace_and_go_on: handler", "--- signal ---"]
        assert trace[-5:] == ["--- signal ---", "kill", "raise", "signal_steps: raises", MAIN]
    inside = [trace[2:-5] for trace in traces if trace[2:-5] != ["step_out"]]
    assert inside == 2 * [["signal_trampoline"]]


@needs_gcc
def test_each_instruction_of_a_nested_functions_trampoline(crash):
    inside = [trace[2:] for trace in stories(crash["nested_steps"]) if "trampoline" in trace[2]]
    assert inside == 2 * [
        ["trampoline to count: nested function", "nested_steps: calls count", MAIN]]
    assert crash["nested_steps"].endswith("calls 1\n")


def test_pstack(crash):
    [blocked], [spinning] = stories(crash["blocked"]), stories(crash["spinning"])
    assert blocked[-6:] == ["sys_read", FROM_CALL, "read", "watch_child: blocks", "blocked", MAIN]
    assert "piperead" in blocked and "sched" not in blocked
    assert spinning[-3:] == ["watch_child: spins", "spinning", MAIN]


def test_pstack_refuses_bad_arguments():
    result = run("pstack; pstack x; pstack 9999", folder=GUEST)
    assert result.status == 1
    assert ["usage" in result.lines[-3], "not a process" in result.lines[-2],
            result.lines[-1]] == [True, True, "pstack: 9999: No such process"]


def test_a_trace_shows_no_kernel_memory(crash):
    assert re.search(r"label=(0x80100000 <error: Cannot access memory|<optimized out>)",
                     crash["kernel_string"])
    assert stories(crash["kernel_stack"]) == [
        ["kernel_stack", "(trace cut: the stack cannot be read)"]]
    assert stories(crash["kernel_jump"]) == [[
        "?? (address ADDRESS is in no known code)",
        "(trace cut: no call led there, so a return address may be smashed)"]]
    assert crash["bad_buffers"] == "-1 -1 -1 -1 -1 1 '  #0 ma'\n"


def test_a_file_that_has_changed_is_not_believed(crash):
    assert "#0" not in crash["rewritten"]
    assert "(trace cut: the program's file is not the code that it runs)" in crash["rewritten"]


def test_a_report_goes_on_into_the_program():
    result = run("crash panic", folder=GUEST, cpus=1)
    assert [frame.function for frame in result.report.frames] == [
        "sys_kernel_panic", "syscall", "trap", "kernel_panic", "panic", "main"]
    frames = result.json[0]["sections"][0]["frames"]
    assert frames[2]["crossing"] == 'system call in user program "crash"'
    assert [frame.get("user", False) for frame in frames] == 3 * [False] + 3 * [True]


def test_a_program_on_the_disk(tmp_path):
    result = run("cp crash /mnt; /mnt/crash null; /mnt/crash blocked; /mnt/crash system_call",
                 folder=GUEST, disk=tmp_path / "disk.img").ok()
    fault, pstack, kernel = stories(result.text)
    assert fault == NULL_WRITE
    assert pstack[-3:] == ["watch_child: blocks", "blocked", MAIN]
    assert kernel[1] == FROM_CALL and kernel[2].startswith("(at user address 0x")
    assert kernel[3:] == ["(trace cut: the program is on a disk, which cannot be read from here)"]


def test_large_programs():
    result = run("mangle 0 8000000; mangle 0 9000000", folder=GUEST).ok()
    fault, call, large_fault, large_call = stories(result.text)
    assert (fault, call[-2:]) == (NULL_WRITE, ["system_call: asks for a trace", MAIN])
    assert large_fault[-1] == large_call[-1] == (
        "(trace cut: the program's file is too large to read (8 MiB))")


@pytest.mark.parametrize("rounds", [60, pytest.param(3000, marks=pytest.mark.soak)])
def test_damaged_programs(rounds):
    result = run(f"mangle {rounds}", folder=GUEST, timeout=60 + rounds).ok()
    assert result.lines[-1] == "pages lost 0"
    assert result.text.count("killed: ") >= rounds // 2
    assert "(trace cut: " in result.text and "?? " in result.text
