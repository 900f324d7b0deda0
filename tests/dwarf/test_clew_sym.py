"""clew-sym as a command: its output is addr2line's, byte for byte."""
import subprocess

import pytest

from dwarftools import bare_program, clew_sym, instruction_addresses, output, symbols

ADDR2LINE = "i686-linux-gnu-addr2line"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return bare_program(tmp_path_factory.mktemp("a folder"), "gcc", "-O1")


@pytest.mark.parametrize("options", ["", "-f", "-a", "-i", "-p", "-fp", "-afi", "-afip", "-fis"])
def test_format(program, options):
    addresses = ["0", "ffffffff"] + instruction_addresses(program)
    words = ["-e", program, *options.split()]
    expected = output(ADDR2LINE, *words, *addresses)
    assert output(clew_sym(), *words, *addresses) == expected
    assert output(clew_sym(), *words, lines=addresses) == expected


@pytest.mark.parametrize("strip", ["--strip-debug", "--strip-all", "--only-keep-debug"])
def test_stripped(program, tmp_path, strip):
    output("i686-linux-gnu-objcopy", strip, "--keep-file-symbols", program, tmp_path / "stripped")
    words = ["-fpe", tmp_path / "stripped", *instruction_addresses(program)]
    assert output(clew_sym(), *words) == output(ADDR2LINE, *words)


def test_addresses_as_people_type_them(program):
    address = symbols(program)["enums"] + 2
    answer = output(clew_sym(), "-afe", program, hex(address))
    typed = [f"\ufeff{address:x}\r", f"\t0X{address:X}  ", "enums+2", "enums+0x2"]
    assert output(clew_sym(), "-afe", program, lines=typed) == answer * len(typed)
    unknown = ["", "nonsense", f"1{address:08x}"]
    assert output(clew_sym(), "-e", program, lines=unknown) == "??:0\n" * len(unknown)


def test_bad_files_are_named_with_the_cause(program, tmp_path):
    data = program.read_bytes()
    contents = {"empty": b"", "text": b"hello " * 20, "cut": data[:-100],
                "arm": data[:18] + b"\x28" + data[19:], "wide": data[:4] + b"\2" + data[5:]}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    output("i686-linux-gnu-objcopy", "--compress-debug-sections", program, tmp_path / "packed")
    causes = {"empty": "too short", "text": "not an ELF file", "cut": "cut short",
              "arm": "another machine", "wide": "not a 32-bit", "packed": "compressed",
              "absent": "No such file", ".": "not an ordinary file"}
    for name, cause in causes.items():
        done = subprocess.run([clew_sym(), "-e", name, "0"], capture_output=True, text=True,
                              cwd=tmp_path)
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.startswith(f"clew-sym: {name}: ") and cause in done.stderr
