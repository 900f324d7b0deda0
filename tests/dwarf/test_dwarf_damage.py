"""Damaged and hostile files give missing answers, never a crash or a hang."""
import resource
import subprocess

import pytest

from dwarftools import (HERE, TEXT, bare_program, clew_sym, counted, output, sanitized, uleb, word,
                        write_elf)
from harness import ROOT

SAMPLES = [("gcc", "-O2", "-gdwarf-5"), ("gcc", "-O0", "-gdwarf-3"), ("gcc", "-O2", "-gdwarf-4"),
           ("clang", "-O2", "-gdwarf-5")]


@pytest.mark.parametrize("count", [1000, pytest.param(50000, marks=pytest.mark.soak)])
@pytest.mark.parametrize("sample", SAMPLES, ids="".join)
def test_seeded_damage(tmp_path, sample, count):
    program, fuzz = bare_program(tmp_path, *sample), sanitized(HERE / "fuzz.c")
    lines, rules, refused = map(int, output(fuzz, program, 0, 1).split())
    assert lines > 30 and rules > 30 and refused == 0
    damaged_lines, damaged_rules, refused = map(int, output(fuzz, program, 1, count).split())
    # The damage must bite, yet leave enough for the decoders to get far.
    assert count * lines / 2 < damaged_lines < count * lines
    assert count * rules / 2 < damaged_rules < count * rules
    assert 0 < refused < count / 2


def unit(entries):
    return counted(word(4, 2) + word(0) + b"\4" + entries)


def hostile_files(n):
    """Files that would take a naive reader n * n steps."""
    root_abbrev = b"\1\x11\1\x11\1\x12\6\0\0"
    root = b"\1" + word(TEXT) + word(0x100)
    filler = b"".join(uleb(code) + b"\x34\0\0\0" for code in range(2, 9000))
    return {
        "entries share a long range list": {
            ".debug_abbrev": root_abbrev + b"\2\x2e\0\x55\x17\0\0\0",
            ".debug_info": unit(root + (b"\2" + word(0)) * n),
            ".debug_ranges": (word(0x200) + word(0x201)) * n},
        "entries have a huge abbreviation": {
            ".debug_abbrev": root_abbrev + b"\2\x2e\0\x03\x08" + b"\x3f\x19" * n + b"\0\0\0",
            ".debug_info": unit(root + b"\2\0" * n)},
        "entries use the last abbreviation": {
            ".debug_abbrev": root_abbrev + filler + b"\0",
            ".debug_info": unit(root + uleb(8999) * n)},
        "units use the last abbreviation": {
            ".debug_abbrev": root_abbrev + filler + b"\0", ".debug_info": unit(uleb(8999)) * n},
        "inlining without end": {
            ".debug_abbrev": root_abbrev + b"\2\x2e\1\x11\1\x12\6\0\0\3\x1d\1\x11\1\x12\6\0\0\0",
            ".debug_info": unit(root + b"\2" + root[1:] + (b"\3" + root[1:]) * n)},
        "a sibling and an origin that lead back": {
            ".debug_abbrev": root_abbrev + b"\2\x2e\1\x31\x13\x01\x13\0\0\0",
            ".debug_info": unit(root + (b"\2" + word(20) + word(20)) * n)},
    }


@pytest.mark.parametrize("name", hostile_files(1))
def test_hostile_files_run_out_of_fuel(tmp_path, name):
    program = write_elf(tmp_path / "hostile", hostile_files(300000)[name])
    done = subprocess.run(  # without the fuel, each takes minutes
        [clew_sym(), "-fie", program, hex(TEXT + 1)], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (10, 10)))
    assert done.returncode == 0 and done.stdout.startswith("??\n")


@pytest.mark.soak
def test_libfuzzer(tmp_path):
    corpus, fuzzer = tmp_path / "corpus", tmp_path / "fuzzer"
    corpus.mkdir()
    for sample in SAMPLES:
        bare_program(tmp_path, *sample).rename(corpus / "".join(sample))
    output("clang", "-O1", "-g", "-iquote", ".", "-DLIBFUZZER", "-fno-sanitize-recover=all",
           "-fsanitize=fuzzer,address,undefined", HERE / "fuzz.c", "lib/elf.c", "lib/format.c",
           *ROOT.glob("lib/dwarf/*.c"), "-o", fuzzer)
    output(fuzzer, "-seed=1", "-max_total_time=300", "-timeout=20", corpus, cwd=tmp_path)
