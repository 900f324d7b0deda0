"""Whole traces of a running program at every instruction, and the types in subject.c."""
import re
import subprocess

import pytest

from dwarftools import (COMPILERS, bare_program, compile_object, decode, linux_program,
                        needs_i386_host, output, symbols)
from harness import make

VALUES = {
    "negative": "-5", "large": "4000000000", "small": "-300", "wide": "-81985529216486895",
    "huge": "18446744073709551615", "letter": "97 'a'", "high": r"200 '\310'",
    "newline": r"10 '\n'", "quote": r"39 '\''", "yes": "true", "no": "false", "blue": "BLUE",
    "dark": "DARK", "odd": "5", "both": "(READ | RUN)", "strange": "(WRITE | unknown: 0x40)",
    "text": r'ADDRESS "say \"hi\"\t\\\033"', "null": "0x0",
    "wild": "0x10 <error: Cannot access memory at address 0x10>",
    "endless": 'ADDRESS "' + ("0123456789" * 5)[:48] + '"...',
    "second": "ADDRESS <accounts+40> {account}", "callback": "ADDRESS <use>", "pair": "...",
    "first": "11", "other": "22", "constant": "33", "after": "44",
}
MISSING = "<optimized out>"
FRAME = re.compile(r"(\w+) ?\((.*)\) at (\S+):(\d+)")


def parse_frame(text):
    """The function, its arguments by name, and the line."""
    function, arguments, path, line = FRAME.fullmatch(text).groups()
    assert path == "tests/dwarf/subject.c"
    pairs = [argument.split("=", 1) for argument in arguments.split(", ") if argument]
    return function, dict(pairs), int(line)


@pytest.fixture(scope="module")
def tracer(tmp_path_factory):
    target = tmp_path_factory.mktemp("tracer") / "stepped.o"
    return linux_program(target, "-c", "tests/dwarf/stepped.c"), make("build/obj/lib.a")


def step_through(program):
    """The frames at each instruction as (pc, frames), and the most stack that a trace took."""
    done = subprocess.run([program], capture_output=True, text=True, check=True, timeout=300)
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    return ([(int(pc, 16), list(map(parse_frame, frames))) for pc, *frames in rows if frames],
            int(done.stderr.split()[1]))


@needs_i386_host
@pytest.mark.parametrize("frame_pointer", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
@pytest.mark.parametrize("opt, version", [("-O0", 5), ("-Og", 4), ("-O2", 2), ("-O2", 5)])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_never_a_wrong_value(tmp_path, tracer, compiler, opt, version, frame_pointer):
    subject = compile_object(tmp_path, compiler, opt, f"-gdwarf-{version}", frame_pointer)
    traces, _ = step_through(linux_program(tmp_path / "stepped", subject, *tracer))
    assert len(traces) > 300
    shown, missing = [], 0
    for pc, frames in traces:
        assert frames[-1][0] == "subject", hex(pc)
        for _, arguments, _ in frames:
            for name, value in arguments.items():
                if value == MISSING:
                    missing += 1
                elif name != "any":
                    assert re.sub(r"0x\w{7}", "ADDRESS", value) == VALUES[name], (hex(pc), frames)
                    shown.append(name)
    if opt == "-O0" or compiler == "gcc":
        # clang puts 64-bit values in a realigned frame, at offsets from %esp that we distrust.
        assert set(VALUES) - set(shown) == ({"wide", "huge"} if compiler == "clang" else set())
        assert len(shown) > (1 if compiler == "clang" else 2) * missing
    assert len(shown) > 300


@needs_i386_host
@pytest.mark.parametrize("compiler, opt", [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0")])
def test_same_as_gdb(tmp_path, tracer, compiler, opt):
    subject = compile_object(tmp_path, compiler, opt, "-fno-omit-frame-pointer")
    program = linux_program(tmp_path / "stepped", subject, *tracer)
    script = tmp_path / "script"
    script.write_text("set print elements 48\nset print entry-values no\nset width 0\n"
                      "set print frame-info location\nbreak *use\n"
                      "commands\nbt\ncontinue\nend\nrun only\n")
    log = output("gdb", "-nx", "-batch", "-x", script, program)
    theirs = [[parse_frame(text) for text in re.findall(r"^#\d+ +(?:0x\w+ in )?(.*subject.c:\d+)$",
                                                        stop.replace(" ./", " "), re.M)]
              for stop in log.split("\nBreakpoint 1, ")[1:]]
    use = symbols(program)["use"]
    ours = [frames for pc, frames in step_through(program)[0] if pc == use]
    assert len(ours) == len(theirs) > 15
    compared = set()
    for our_frames, their_frames in zip(ours, theirs):
        assert len(our_frames) == len(their_frames)
        # In use() itself, gdb believes a frame pointer that has not been set yet.
        for mine, gdbs in zip(our_frames[1:], their_frames[1:]):
            assert (mine[0], set(mine[1]), mine[2]) == (gdbs[0], set(gdbs[1]), gdbs[2])
            for name, value in mine[1].items():
                if value != MISSING:
                    assert value.removesuffix(" {account}") == gdbs[1][name]
                    compared.add(name)
    assert len(compared) > 20


@needs_i386_host
def test_a_trace_takes_little_stack_even_unoptimised(tmp_path, tracer):
    library = make("build/obj/lib.a", settings={"OPT": "-O0", "DWARF": 4})
    subject = compile_object(tmp_path, "clang", "-O2", "-fomit-frame-pointer")
    _, stack = step_through(linux_program(tmp_path / "stepped", subject, tracer[0], library))
    print(f"a trace took {stack} bytes of stack")
    assert 500 < stack <= 2560


@pytest.mark.parametrize("compiler, version", [("gcc", 2), ("gcc", 4), ("gcc", 5), ("clang", 5)])
def test_fields_and_variables(tmp_path, compiler, version):
    program = bare_program(tmp_path, compiler, "-O1", f"-gdwarf-{version}")
    fields = {
        "account owner": "char* at 0 bits 0+0", "account balance": "int at 4 bits 0+0",
        "account opened": "struct {...}[2][3] at 8 bits 0+0",
        "account bytes": "uint8_t[4] at 32 bits 0+0",
        "account frozen": "unsigned int at 36 bits 0+1",
        "account level": "unsigned int at 36 bits 1+11", "account day": "", "nothing owner": "",
    }
    assert decode("field", program, fields) == list(fields.values())
    parts = {
        "total 0 4": "total", "total 2 1": "total+2", "accounts 2c 4": "accounts[1].balance",
        "accounts 6a 2": "accounts[2].opened[1][1].month", "accounts 20 4": "accounts[0].word",
        "accounts 8 c": "accounts[0].opened[0]", "accounts 28 28": "accounts[1]",
        "accounts 24 1": "accounts[0]+36", "accounts 24 8": "accounts+36", "nothing 0 1": "",
    }
    assert decode("variable", program, parts) == list(parts.values())


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags", ["-O0", "-O2 -fomit-frame-pointer",
                                   "-O2 -fno-omit-frame-pointer"])
def test_parameters_at_entry(tmp_path, compiler, flags):
    program = bare_program(tmp_path, compiler, *flags.split())
    at = {name.split(".")[0]: hex(address) for name, address in symbols(program).items()}
    functions = ["integers", "aggregates", "realigned", "in_registers"]
    assert decode("entry", program, [at[name] for name in functions]) == [
        "negative=esp+4 large=esp+8 small=esp+12 wide=esp+16 huge=esp+24 ",
        "pair=esp+4 after=esp+12 ", "first=esp+4 letter=esp+8 ",
        "first=esp+4 other=esp+8 constant=esp+12 " if flags == "-O0" else
        "first=eax other=edx constant=33 " if compiler == "gcc" else
        "first=ecx other=edx constant=33 "]


def test_a_register_argument_is_not_taken_for_a_stack_one(tmp_path):
    program = bare_program(tmp_path, "gcc", "-O0", "-mregparm=1")
    assert decode("entry", program, [hex(symbols(program)["early_exit"])]) == [
        "first=? other=esp+4 "]
