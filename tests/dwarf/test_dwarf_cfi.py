"""Hand-assembled call frame information: what the standard allows and compilers do not emit."""
import operator
import random

import pytest

from dwarftools import (TEXT, assert_rules_equal_readelf, counted, decode, sleb, uleb, word,
                        write_elf)

FRAMES, DATA = 0x4000, 0x3000
ESP, EBP, EIP = 4, 5, 8
AT_ENTRY = bytes([0x0c, ESP, 4, 0x80 | EIP, 1])
DAMAGED = "the unwind data is damaged"
ALL_KNOWN = 0x1ff


def cie(letters=b"", data=b"", version=1, code_align=1, column=EIP, code=AT_ENTRY):
    body = (word(0) + bytes([version]) + letters + b"\0" + word(0) * (letters == b"eh")
            + b"\4\0" * (version == 4) + uleb(code_align) + sleb(-4) + bytes([column])
            + (uleb(len(data)) + data) * letters.startswith(b"z") + code)
    return counted(body + bytes(-len(body) % 4))


def add_fde(frames, body, cie_at=0):
    return frames + counted(word(len(frames) + 4 - cie_at) + body + bytes(-len(body) % 4))


def program_of(folder, frames):
    return write_elf(folder / "cfi", {".eh_frame": frames, ".got.plt": bytes(4)},
                     {".eh_frame": FRAMES, ".got.plt": DATA})


def steps(folder, codes, esp=0x8100, ebp=0x8200, known=ALL_KNOWN, **cie_options):
    """Unwind through one function for each list of instructions."""
    frames = cie(**cie_options)
    no_data = b"\0" * ("letters" in cie_options)
    for n, code in enumerate(codes):
        frames = add_fde(frames, word(TEXT + n) + word(1) + no_data + bytes(code))
    return decode("step", program_of(folder, frames),
                  [f"{TEXT + n:x} {esp:x} {ebp:x} {known:x}" for n in range(len(codes))])


def memory(address, size=4):
    """What decode.c has at an address."""
    return int.from_bytes(bytes((address + n) & 0xff for n in range(size)), "little")


def random_instructions(rng, start, code_align):
    prologue = rng.choice([b"", bytes.fromhex("460e088502420d05")])  # which has a short cut
    code, address, remembered = prologue, start + 8 * code_align * bool(prologue), 0
    for _ in range(rng.randrange(40)):
        reg = rng.choice([0, 1, 2, 3, 5, 6, 7, 8, 11, 21])
        column, number, signed = uleb(reg), uleb(rng.randrange(300)), sleb(rng.randrange(-99, 99))
        distance = rng.randrange(1, 20)
        if rng.random() < 0.4:
            address += distance * code_align
            code += rng.choice([bytes([0x40 | distance]), b"\2" + word(distance, 1),
                                b"\3" + word(distance, 2), b"\4" + word(distance),
                                b"\1" + word(address)])
            continue
        instruction = rng.choice([
            b"\0", bytes([0x80 | reg]) + number, bytes([0xc0 | reg]), b"\5" + column + number,
            b"\6" + column, b"\7" + column, b"\x08" + column, b"\x09" + column + b"\3",
            b"\x0a" * (remembered < 8), b"\x0b" * (remembered > 0), b"\x0c\5" + number, b"\x0d\3",
            b"\x0e" + number, b"\x0f\2\x74\4", b"\x10" + column + b"\2\x75\0",
            b"\x11" + column + signed, b"\x12\4" + signed, b"\x13" + signed,
            b"\x14" + column + number, b"\x15" + column + signed, b"\x16" + column + b"\1\x30",
            b"\x2e" + number, b"\x2f" + column + uleb(rng.randrange(60))])
        remembered += (instruction == b"\x0a") - (instruction == b"\x0b")
        code += instruction
    return word(start) + word(address + 1 - start) + code


@pytest.mark.parametrize("version, code_align", [(1, 1), (3, 2), (4, 4)])
def test_every_instruction_against_readelf(tmp_path, version, code_align):
    rng = random.Random(version)
    frames = cie(version=version, code_align=code_align)
    for n in range(200):
        frames = add_fde(frames, random_instructions(rng, TEXT + n * 0x1000, code_align))
    assert len(assert_rules_equal_readelf(program_of(tmp_path, frames))) > 2000


def encode(number, form):
    if form in (1, 9):
        return uleb(number % 2**32) if form == 1 else sleb(number)
    return word(number, {0: 4, 2: 2, 3: 4, 4: 8}[form & 7])


def test_every_pointer_encoding(tmp_path):
    frames, starts = b"", []
    for form in [0, 1, 2, 3, 4, 8, 9, 10, 11, 12]:
        for relative in [0x00, 0x10, 0x20, 0x30] + [0x50] * (form == 0):
            cie_at = len(frames)
            frames += cie(b"zR", bytes([relative | form]))
            base = {0x10: FRAMES + len(frames) + 8, 0x20: TEXT, 0x30: DATA}.get(relative, 0)
            # A signed format is given a negative distance wherever there can be one.
            starts.append((0x2000 if form & 8 else 0x8000) + 16 * len(starts))
            frames = add_fde(frames, encode(starts[-1] - base, form) + encode(8, form)
                             + b"\0\x44\x0e" + uleb(4 * len(starts)), cie_at)
    answers = decode("rules", program_of(tmp_path, frames),
                     [hex(start + offset) for start in starts for offset in (3, 4, 8)])
    assert answers == [answer for n in range(len(starts)) for answer in (
        "esp+4 ra=c-4", f"esp+{4 * n + 4} ra=c-4", "this address has no unwind data")]


@pytest.mark.parametrize("letters, data", [
    (b"", b""), (b"eh", b""), (b"z", b""), (b"zS", b""), (b"zL", b"\x1b"), (b"zP", b"\xff"),
    (b"zPR", b"\x01\x80\x01\x03"), (b"zPLR", b"\x9b" + word(-9) + b"\x1b\x03"),
    (b"zLPRS", b"\x00\x04" + word(1, 8) + b"\x03"), (b"zSR", b"\x03"), (b"zRX", b"\x03abc"),
    (b"zPR", b"\x50\0\0\0" + word(7) + b"\x03")])
def test_augmentations(tmp_path, letters, data):
    lsda = (b"\4" + word(-1) if b"L" in letters else b"\0") * letters.startswith(b"z")
    frames = add_fde(cie(letters, data), word(TEXT) + word(8) + lsda + b"\x0e\x10")
    [answer] = decode("step", program_of(tmp_path, frames), [f"{TEXT:x} 8100 0 110"])
    assert answer == (f"cfa=8110{' interrupted' * (b'S' in letters)} esp=8110 "
                      f"ra={memory(0x810c):x}")


@pytest.mark.parametrize("options", [
    {"letters": b"zXR", "data": b"a\x03"}, {"letters": b"zR", "data": b"\x83"},
    {"letters": b"zR", "data": b"\x07"}, {"letters": b"zR"}, {"letters": b"what"},
    {"version": 2}, {"column": 40}, {"code": AT_ENTRY + bytes(2000)}])
def test_unreadable_cie(tmp_path, options):
    assert steps(tmp_path, [b""], **options) == [DAMAGED]


def test_extended_length_and_terminator(tmp_path):
    frames = word(0) + cie()
    body = word(len(frames) + 12 - 4) + word(TEXT) + word(8) + b"\x0e\x20"
    frames += word(-1) + word(len(body), 8) + body + word(0)
    assert decode("rules", program_of(tmp_path, frames), [hex(TEXT)]) == ["esp+32 ra=c-4"]


def test_each_way_to_recover_a_register(tmp_path):
    code = [0x0e, 0x20, 0x08, 0, 0x09, 1, 6, 0x14, 2, 2, 0x83, 3, 0x07, 6,
            0x10, 5, 2, 0x38, 0x1c, 0x16, 7, 2, 0x31, 0x22]
    assert steps(tmp_path, [code]) == [
        f"cfa=8120 eax=a0 ecx=a6 edx=8118 ebx={memory(0x8114):x} esp=8120 "
        f"ebp={memory(0x8118):x} edi=8121 ra={memory(0x811c):x}"]


def test_scratch_registers_are_lost_and_popped_ones_kept(tmp_path):
    assert steps(tmp_path, [[0x85, 2]]) == [
        f"cfa=8104 ebx=a3 esp=8104 ebp=8200 esi=a6 edi=a7 ra={memory(0x8100):x}"]


def test_return_address_in_another_column(tmp_path):
    [answer] = steps(tmp_path, [[]], column=1, code=b"\x0c\4\0")
    assert answer.endswith("ra=a1")


def test_why_a_step_fails(tmp_path):
    cases = {
        b"\x07\x08": "this is the outermost frame",
        b"\x0e\x80\x40": "the stack cannot be read",
        b"\x0f\2\x30\x06": "the stack cannot be read",
        b"\x0d\x03": "a register that leads to the caller is lost",
        b"\x0f\2\x73\0": "a register that leads to the caller is lost",
        b"\x12\4\1": "the next frame is not above this one (is the stack smashed?)",
        b"\x0b": DAMAGED, b"\x0a" * 9: DAMAGED, b"\x3f\0": DAMAGED, b"\x0f\x7f": DAMAGED,
    }
    assert steps(tmp_path, cases, known=ALL_KNOWN & ~8) == list(cases.values())


def test_a_signal_frame_may_go_down_to_another_stack(tmp_path):
    [answer] = steps(tmp_path, [b"\x12\4\4"], letters=b"zS")
    assert answer.startswith("cfa=80f0 interrupted")


def values_of(folder, expressions):
    """Evaluate each as the rule for the return address. The CFA starts on the stack."""
    answers = steps(folder, [b"\x16\x08" + uleb(len(code)) + bytes(code) for code in expressions])
    return [int(answer.split("ra=")[1], 16) if "ra=" in answer else answer for answer in answers]


def signed(number):
    return (number ^ 2**31) - 2**31


def comparison(compare):
    return lambda a, b: int(compare(signed(a), signed(b)))


BINARY = {
    0x1a: operator.and_, 0x1b: lambda a, b: int(signed(a) / signed(b)), 0x1c: operator.sub,
    0x1d: operator.mod, 0x1e: operator.mul, 0x21: operator.or_, 0x22: operator.add,
    0x24: lambda a, b: a << min(b, 32), 0x25: operator.rshift, 0x26: lambda a, b: signed(a) >> b,
    0x27: operator.xor, 0x29: comparison(operator.eq), 0x2a: comparison(operator.ge),
    0x2b: comparison(operator.gt), 0x2c: comparison(operator.le), 0x2d: comparison(operator.lt),
    0x2e: comparison(operator.ne),
}


def test_arithmetic(tmp_path):
    numbers = [0, 1, 7, 31, 32, 2**31 - 1, 2**31, 2**32 - 7, 2**32 - 1]
    cases = {b"\x0c" + word(a) + b"\x0c" + word(b) + bytes([op]):
             DAMAGED if b == 0 and op in (0x1b, 0x1d) else compute(a, b) % 2**32
             for op, compute in BINARY.items() for a in numbers for b in numbers}
    assert values_of(tmp_path, cases) == list(cases.values())


def test_other_operations(tmp_path):
    three = b"\x31\x32\x33"
    as_digits = b"\x16\x3a\x1e\x22\x16\x08\x64\x1e\x22"  # a b c -> 100a + 10b + c
    sum_to_100 = b"\x30\x08\x64" + b"\x12\x17\x22\x16\x31\x1c\x12\x28" + word(-10, 2) + b"\x13"
    cases = {
        b"\x96": 0x8104, b"\x4f": 31, b"\x03" + word(77): 77, b"\x08\xfe": 254, b"\x09\xfe": -2,
        b"\x0a\xfe\xff": 65534, b"\x0b\xfe\xff": -2, b"\x0d" + word(-3): -3,
        b"\x0e" + word(9, 8): 9, b"\x0f" + word(-9, 8): -9, b"\x10" + uleb(2**32 - 2): -2,
        b"\x11" + sleb(-300): -300, b"\x11" + sleb(-2**31): 2**31,
        b"\x11\x7b\x19": 5, b"\x35\x19": 5, b"\x35\x1f": -5, b"\x35\x20": -6,
        b"\x23" + uleb(200): 0x8104 + 200, b"\x75\x7c": 0x81fc, b"\x92\x06\x01": 0xa7,
        b"\x06": memory(0x8104), b"\x94\1": memory(0x8104, 1), b"\x94\2": memory(0x8104, 2),
        three + as_digits: 123, three + b"\x12" + as_digits: 233, three + b"\x13": 2,
        three + b"\x14" + as_digits: 232, three + b"\x15\2" + as_digits: 231,
        three + b"\x16" + as_digits: 132, three + b"\x17" + as_digits: 312,
        b"\x31\x2f\1\0\x32": 1, b"\x31\x30\x28\1\0\x32": 2, sum_to_100: 5050,
    }
    assert values_of(tmp_path, cases) == [value % 2**32 for value in cases.values()]


def test_bad_expressions(tmp_path):
    endless = b"\x2f" + word(-3, 2)
    cases = [endless, b"\x13", b"\x22", b"\x17", b"\x15\1", b"\x30" * 40, b"\x2f\x10\0",
             b"\x2f" + word(-4, 2), b"\x94\5", b"\x0c\1", b"\xff", b"\x50"]
    assert values_of(tmp_path, cases) == [DAMAGED] * len(cases)
