"""Arguments, source text, folding, trampolines and damaged stacks, in the kernel."""
import codecs
import re

import pytest
from harness import scenario
from tracetools import (CLANG, GUEST, LOSES_ARGUMENTS, NO_FRAME_POINTERS, SEARCHED, needs_gcc,
                        stories)


def traced(name, status, **options):
    result = scenario(name, folder=GUEST, cpus=1, **options)
    assert result.status == status
    return result


@pytest.mark.skipif(LOSES_ARGUMENTS, reason="clang with no frame pointers")
def test_arguments_and_their_json():
    result = traced("arguments", 3)
    top, caller = result.report.frames
    assert re.sub(r"0x\w{8}( <[^>]*>)?", "P", top.arguments) == (
        r'count=-3, text=P "two\nlines", a=P "quick", b=P "slow", c=P, wild=0x8, '
        'task=P "arguments"')
    assert re.findall(r"=(0x\w+)", top.arguments) == result.report.summary.split()[1:]
    assert stories(result.text) == [
        ["show_arguments: shows arguments", "scenario_arguments: passes"]]

    frames = result.json[0]["sections"][0]["frames"]
    assert [(f["number"], f["function"], f["arguments"], f["file"], f["line"]) for f in frames] == [
        (f.number, f.function, f.arguments, f.path, f.line) for f in (top, caller)]
    assert frames[0]["source"].endswith("// shows arguments") and "source" not in frames[1]


def test_source_text_as_users_save_it(tmp_path):
    folder = tmp_path / "my kernel work"
    (folder / "kernel").mkdir(parents=True)
    (folder / "kernel/a helper.h").write_bytes(
        b'\r\nstatic inline void\r\nhelper(void)\r\n{\r\n\tbacktrace(); /* caf\xe9 */ \r\n}\r\n')
    (folder / "kernel/lab one.c").write_bytes(codecs.BOM_UTF8 + (
        '#include "kernel/scenario.h"\r\n#include "a helper.h"\r\n\f\r\nSCENARIO(saved, "")\r\n'
        '{\r\n\thelper();\r\n\tpanic("naïve \\"%s\\"", "x");\r\n}').encode())
    result = scenario("saved", folder=folder)
    assert [frame.place for frame in result.frames[:3]] == [
        f"{folder}/kernel/a helper.h:5", f"{folder}/kernel/lab one.c:6",
        f"{folder}/kernel/lab one.c:7"]
    assert [line for line in result.lines if " | " in line][:2] == [
        "        5 |     backtrace(); /* caf\ufffd */",
        '        7 |     panic("naïve \\"%s\\"", "x");']
    assert result.json[0]["sections"][0]["frames"][0]["source"].endswith('"naïve \\"%s\\"", "x");')


def test_only_deep_recursion_is_folded():
    result = traced("recursion", 0)
    assert stories(result.text) == [
        ["descend: bottom", *["descend: descends"] * 4, "scenario_recursion: shallow"],
        ["descend: bottom", "descend: descends", "(#1 repeated 199 times)",
         "scenario_recursion: deep"]]
    assert result.frames[-1].number == 201


def test_recursion_with_no_pattern_keeps_both_ends():
    result = traced("irregular", 0)
    assert len(result.lines) < 70 and re.search(r"^  \(\d+ calls left out\)$", result.text, re.M)
    assert (result.frames[-1].number, result.frames[-1].function) == (201, "scenario_irregular")
    for frame in result.frames[:-1]:
        assert frame.arguments in (f"depth={frame.number}", "depth=<optimized out>")


@needs_gcc
def test_each_instruction_of_a_nested_functions_trampoline():
    result = traced("nested", 0)
    assert stories(result.text) == 2 * [["trampoline to count: nested function",
                                         "step_through: steps through",
                                         "scenario_nested: passes count"]]
    assert result.lines[-1] == "calls 1"


def test_each_instruction_of_generated_code():
    thunk = "thunk (generated code at ADDRESS)"
    assert stories(traced("generated", 0).text) == [
        *5 * [[thunk, "step_through: steps through", "scenario_generated: passes thunk"]],
        ["trace_in_handler: in the handler", thunk, "scenario_generated: calls thunk"],
        ["trace_in_handler: in the handler", "?? (address ADDRESS is in no known code)",
         "(this address has no unwind data" + SEARCHED,
         "scenario_generated: calls it unregistered"]]


@pytest.mark.parametrize("name, address", [
    ("spoil_return", "0xdeadbeef"), ("spoil_both", "0xdeadbeef"), ("return_into_code", "ADDRESS")])
def test_a_search_passes_over_dead_return_addresses(name, address):
    assert stories(traced(name, 3).text) == [[
        "spoil: spoils", f"(its return address is {address}, which follows no call)",
        "(the stack is smashed" + SEARCHED,
        "littered in tests/traces/guest/kernel/stacks.c (its line is lost)",
        "above_litter: calls littered", f"scenario_{name}"]]


def test_a_smashed_frame_pointer():
    result = traced("spoil_ebp", 3)
    assert [line for line in stories(result.text)[0] if not line.startswith("(")] == [
        "spoil: spoils", "littered: calls spoil", "above_litter: calls littered",
        "scenario_spoil_ebp"]
    assert result.frames[1].arguments in ("how=2", "how=<optimized out>")


def test_a_call_into_data():
    assert stories(traced("call_into_data", 3).text) == [
        ["?? (address ADDRESS is in no known code)", "scenario_call_into_data: calls data"]]


@pytest.mark.parametrize("name, kind, story", [
    ("under_the_stack", "stack-overflow", "scenario_under_the_stack: negative index"),
    ("huge_array", "stack-overflow", "scenario_huge_array: huge array"),
    ("over_the_stack", "fault", "scenario_over_the_stack")])
def test_the_ends_of_the_stack(name, kind, story):
    report = traced(name, 3).report
    assert (report.kind, stories(report.text)) == (kind, [[story]])


@pytest.mark.parametrize("settings", [None, {**CLANG, **NO_FRAME_POINTERS},
                                      pytest.param(NO_FRAME_POINTERS, marks=pytest.mark.soak)])
def test_lock_sites(settings):
    *shallow, deep = stories(traced("lock_sites", 0, settings=settings).text)
    assert shallow == 2 * [
        ["take_at: takes", "take_at: goes deeper", "scenario_lock_sites: calls take_at"]]
    assert deep == ["take_at: takes", *["take_at: goes deeper"] * 9,
                    "(trace cut: only 10 callers are recorded)"]


def test_a_trace_needs_no_heap_and_little_stack():
    counts = dict(re.findall(r"^bench (.+) (\d+)$", traced("bench_traces", 0).text, re.M))
    assert counts["whole heap"] == "0"
    assert 1000 < int(counts["whole stack"]) <= 4096


def test_the_debugger_starts_a_line_wherever_it_breaks_into_output():
    lines = scenario("interrupted_output", folder=GUEST, cpus=1).ok().lines[1:]
    assert set(lines) == {"a", "b", "", "hint: here"}
