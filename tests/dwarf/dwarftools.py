"""What the decoders' tests share: small i386 programs, hand-made ELF files and the oracles."""
import functools
import itertools
import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, host_program, make

HERE = Path(__file__).parent
GCC = "i686-linux-gnu-gcc"
COMPILERS = {
    "gcc": [GCC, "-fno-dse", "-fno-schedule-insns2"],
    "clang": ["clang", "--target=i386-unknown-none-elf"],
}
LINKERS = {"gcc": "i686-linux-gnu-ld", "clang": "ld.lld"}

# CI takes four kernels that have each setting at least once. The soak takes the rest.
QUICK_BUILDS = [("gcc", "-O2", 5, 1), ("gcc", "-O0", 4, 1), ("clang", "-O2", 5, 1),
                ("gcc", "-Og", 5, 0)]
DEFAULTS = {"TOOLCHAIN": "gcc", "OPT": "-O2", "DWARF": 5, "FRAME_POINTERS": 1}
BUILDS = [
    pytest.param({name: value for name, value in zip(DEFAULTS, build) if value != DEFAULTS[name]},
                 id="_".join(map(str, build)),
                 marks=[] if build in QUICK_BUILDS else [pytest.mark.soak])
    for build in itertools.product(COMPILERS, ["-O0", "-Og", "-O2"], [4, 5], [0, 1])]


def output(*command, lines=None, cwd=ROOT):
    text = None if lines is None else "".join(f"{line}\n" for line in lines)
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True,
                          cwd=cwd, timeout=900)
    assert done.returncode == 0, f"{command}: {done.stderr[-4000:]}"
    return done.stdout


@functools.cache
def clew_sym():
    return make("build/host/clew-sym")


@functools.cache
def sanitized(source):
    return host_program(source)


def decode(question, program, lines):
    return output(sanitized(HERE / "decode.c"), question, program, lines=lines).splitlines()


def compile_object(folder, compiler, *flags, source="tests/dwarf/subject.c"):
    target = folder / (Path(source).stem + ".o")
    output(*COMPILERS[compiler], "-g", "-I.", "-fno-pie", "-ffreestanding",
           "-fasynchronous-unwind-tables", "-fno-optimize-sibling-calls",
           f"-ffile-prefix-map={ROOT}=.", *flags, "-c", source, "-o", target)
    return target


def bare_program(folder, compiler, *flags, sources=("tests/dwarf/subject.c",), link=()):
    """A program with no C library, for reading rather than running."""
    objects = [compile_object(folder, compiler, *flags, source=source) for source in sources]
    output(LINKERS[compiler], "-m", "elf_i386", "-N", "-e", "subject", "--eh-frame-hdr",
           "--unresolved-symbols=ignore-all", *link, *objects, "-o", folder / "bare")
    return folder / "bare"


def linux_program(target, *inputs):
    """A static program with Debian's glibc."""
    output(GCC, "-static", "-g", "-O2", "-fno-pie", "-fno-omit-frame-pointer", "-iquote", ".",
           "-Wl,--eh-frame-hdr", *inputs, "-o", target)
    return target


needs_i386_host = pytest.mark.skipif(os.uname().machine not in ("x86_64", "i686"),
                                     reason="runs an i386 Linux program")


def symbols(program):
    """Each name's address."""
    rows = map(str.split, output("llvm-nm", "--defined-only", program).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def instruction_addresses(program):
    listing = output("llvm-objdump", "-d", "--no-show-raw-insn", program)
    return ["0x" + address for address in re.findall(r"^ *([0-9a-f]+): ", listing, re.M)]


def chains(text):
    """Parse the output of `addr2line -afi` into a list of (function, path, line) by address."""
    tidy = functools.cache(os.path.normpath)
    result = {}
    for block in re.split(r"^0x", text, flags=re.M)[1:]:
        address, *rest = block.splitlines()
        chain = result[int(address, 16)] = []
        for function, place in zip(rest[::2], rest[1::2]):
            path, line = place.split(" (discriminator")[0].rsplit(":", 1)
            chain.append((function, tidy(path), int(line.replace("?", "0"))))
    return result


def assert_frames_equal_llvm(program, addresses=None):
    """Returns the chains that have a line."""
    addresses = addresses or instruction_addresses(program)
    ours = chains(output(clew_sym(), "-afie", program, lines=addresses))
    theirs = chains(output("llvm-symbolizer", "--output-style=GNU", "--functions=short",
                           "--inlines", "-a", "-e", program, lines=addresses))
    assert len(ours) == len(theirs) == len(addresses)
    for address, chain in theirs.items():
        # Where DWARF says nothing, we go on to the symbol table, and llvm-symbolizer does not.
        function, path, line = chain[-1]
        our_function, our_path, _ = ours[address][-1]
        chain[-1] = (our_function if function == "??" else function,
                     our_path if path == "??" else path, line)
        assert ours[address] == chain, hex(address)
    return [chain for chain in theirs.values() if chain[0][2]]


def readelf_rules(program):
    """The rule at the first and the last byte of each row of each FDE."""
    rules, initial = {}, {}
    listing = output("readelf", "--debug-dump=frames-interp", "--debug-dump=no-follow-links",
                     program)
    eh_frame = listing.split("Contents of the .eh_frame section")[1].split("Contents of the")[0]
    for block in eh_frame.split("\n\n"):
        head, *lines = re.sub(r" \(\w+\)", "", block).strip().split("\n")
        rows = []
        for line in lines[1:]:
            address, cfa, *cells = line.split()
            saved = [f"{name}={cell}" for name, cell in zip(lines[0].split()[2:], cells)
                     if cell != "u" and re.fullmatch("e..|ra", name)]
            rows.append((int(address, 16), " ".join([cfa, *saved])))
        if " CIE" in head:
            initial[head.split()[0]] = rows[-1][1] if rows else None
        elif fde := re.search(r"FDE cie=(\w+) pc=(\w+)\.\.(\w+)", head):
            rows = rows or [(int(fde[2], 16), initial[fde[1]])]
            limit = int(fde[3], 16)
            for (start, rule), (end, _) in zip(rows, rows[1:] + [(limit, None)]):
                if start < min(end, limit):
                    rules[start] = rules[min(end, limit) - 1] = rule
    return rules


def assert_rules_equal_readelf(program):
    """Returns the rules."""
    theirs = readelf_rules(program)
    ours = decode("rules", program, map(hex, theirs))
    assert len(ours) == len(theirs) > 0
    for (address, rule), our_rule in zip(theirs.items(), ours):
        assert our_rule == rule, hex(address)
    return ours


def uleb(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + uleb(number >> 7)


def sleb(number):
    low = number & 0x7f
    return bytes([low]) if -0x40 <= number < 0x40 else bytes([low | 0x80]) + sleb(number >> 7)


def word(number, size=4):
    return (number % (1 << 8 * size)).to_bytes(size, "little")


def counted(data):
    return word(len(data)) + data


TEXT, TEXT_SIZE = 0x1000, 0x100000


def write_elf(path, sections, addresses=None):
    """An i386 ELF file with the named sections, and a .text that has no contents."""
    addresses = {".text": TEXT, **(addresses or {})}
    sections = {".text": b"", **sections, ".shstrtab": b""}
    names = sections[".shstrtab"] = b"\0" + b"".join(name.encode() + b"\0" for name in sections)
    body, table = b"", bytes(40)
    for name, data in sections.items():
        kind, flags, size = {".text": (8, 6, TEXT_SIZE), ".shstrtab": (3, 0, len(data))}.get(
            name, (1, 2 * (name in addresses), len(data)))
        table += struct.pack("<10I", names.index(name.encode() + b"\0"), kind, flags,
                             addresses.get(name, 0), 52 + len(body), size, 0, 0, 1, 0)
        body += data + bytes(-len(data) % 4)
    header = struct.pack("<16s2H5I6H", b"\177ELF\1\1\1", 2, 3, 1, 0, 0, 52 + len(body), 0,
                         52, 0, 0, 40, len(sections) + 1, len(sections))
    path.write_bytes(header + body + table)
    return path
