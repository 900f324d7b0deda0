"""Random line programs, with the opcodes and headers that compilers do not emit."""
import random

import pytest

from dwarftools import TEXT, assert_frames_equal_llvm, counted, sleb, uleb, word, write_elf

UNIT_SIZE = 0x400
OPERAND_COUNTS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 2, 0])  # 13 and 14 are made up
# A unit with stmt_list, low_pc, high_pc and comp_dir. Version 4 changed the first one's form.
ABBREVS = b"".join(bytes([code, 0x11, 0, 0x10, form, 0x11, 1, 0x12, 1, 0x1b, 8, 0, 0])
                   for code, form in [(1, 0x06), (2, 0x17)]) + b"\0"


def extended(body):
    return b"\0" + uleb(len(body)) + body


def file_tables(version):
    if version < 5:
        return b"sub\0/abs\0\0" + b"a.c\0\0\0\0" + b"b.h\0\1\x81\1\5" + b"c.h\0\2\0\0" + b"\0"
    files = [(b"a.c", 0), (b"a.c", 0), (b"b.h", 1), (b"c.h", 2), (b"/d.h", 1)]
    return (b"\1\1\x08" + b"\3/top\0sub\0/abs\0" + b"\3\2\x05\5\x1e\1\x08" + bytes([len(files)])
            + b"".join(word(folder, 2) + bytes(16) + name + b"\0" for name, folder in files))


def random_sequence(rng, start, size, opcode_base, line_range, step):
    code, address = extended(b"\2" + word(start)) + b"\3" + sleb(5000) + b"\1", start
    while True:
        special, n = rng.randrange(opcode_base, 256), rng.randrange(5)
        instruction, advance = rng.choice([
            (bytes([special]), (special - opcode_base) // line_range * step), (b"\1", 0),
            (b"\2" + uleb(n), n * step), (b"\3" + sleb(rng.randrange(-70, 70)), 0),
            (b"\4" + uleb(rng.randrange(1, 5)), 0), (b"\5" + uleb(300), 0), (b"\6", 0), (b"\7", 0),
            (b"\x08", (255 - opcode_base) // line_range * step), (b"\x09" + word(n, 2), n),
            (b"\x0a\x0b\x0c\1" * (opcode_base > 12), 0), (extended(b"\x90junk"), 0),
            (b"\x0d\x81\1\2\x0e" * (opcode_base > 14), 0), (extended(b"\4\7"), 0),
            (extended(b"\2" + word(address + n)), n)])
        if address + advance >= start + size:
            return code + b"\x09" + word(start + size - address, 2) + extended(b"\1")
        code, address = code + instruction, address + advance


def random_table(rng, version, start):
    opcode_base, line_range = rng.choice([10, 13, 15]), rng.randrange(4, 30)
    step = rng.choice([1, 2])
    header = (bytes([step]) + b"\1" * (version >= 4) + b"\1" + word(-rng.randrange(6), 1)
              + bytes([line_range, opcode_base]) + OPERAND_COUNTS[:opcode_base - 1]
              + file_tables(version))
    program = extended(b"\3defined.h\0\1\0\0") * (version < 5)
    for quarter in rng.sample(range(4), 3):  # out of order, and with a gap
        program += random_sequence(rng, start + quarter * UNIT_SIZE // 4, UNIT_SIZE // 4,
                                   opcode_base, line_range, step)
    return counted(word(version, 2) + b"\4\0" * (version >= 5) + counted(header) + program)


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_random_programs_against_llvm(tmp_path, version):
    rng = random.Random(version)
    info = line = b""
    starts = [TEXT + n * UNIT_SIZE for n in range(20)]
    for start in rng.sample(starts, len(starts)):  # unsorted units defeat the binary search
        header = b"\1\4" + word(0) if version >= 5 else word(0) + b"\4"
        info += counted(word(version, 2) + header + bytes([1 + (version >= 4)]) + word(len(line))
                        + word(start) + word(start + UNIT_SIZE) + b"/top\0")
        line += random_table(rng, version, start)
    program = write_elf(tmp_path / "lines",
                        {".debug_info": info, ".debug_abbrev": ABBREVS, ".debug_line": line})
    found = assert_frames_equal_llvm(program, list(map(hex, range(TEXT, starts[-1] + UNIT_SIZE))))
    assert len(found) == len(starts) * UNIT_SIZE * 3 // 4
    assert {chain[0][1] for chain in found} == {
        "/top/a.c", "/top/sub/b.h", "/abs/c.h", "/d.h" if version == 5 else "/top/sub/defined.h"}
