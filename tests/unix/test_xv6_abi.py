"""Programs that were built or written for xv6."""
import struct
import subprocess

import pytest

from clewlib import ROOT, programs
from harness import make, marker
from unix import GUEST, assert_cases_passed, guest, output

SOURCES = sorted((GUEST / "user/conform").glob("*.c"))

# As xv6's Makefile has it: one writable segment at address 0, and main is the entry.
XV6_LAYOUT = """SECTIONS {
  . = 0;
  .text : { *(.text.main .text.startup.main) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) } .eh_frame : { *(.eh_frame) }
  .data : { *(.data .data.*) } .bss : { *(.bss .bss.* COMMON) }
  /DISCARD/ : { *(.note.* .comment) }
}"""


def link_as_xv6(binary):
    objects = make("build/user/conform", folder=GUEST).parents[1] / "obj"
    script = binary.with_suffix(".ld")
    script.write_text(XV6_LAYOUT)
    prefix = subprocess.check_output([ROOT / "tools/find-cross"], text=True).strip()
    subprocess.run([prefix + "ld", "-m", "elf_i386", "-N", "-e", "main", "-T", script, "-z",
                    "execstack", "--allow-multiple-definition", "-o", binary,
                    *objects.glob("with/user/conform/*.o"), *objects.glob("user/xv6/*.o"),
                    objects / "user/libc.a", objects / "lib.a"], check=True)
    script.unlink()


@pytest.fixture
def disk(tmp_path):
    """A disk that holds conform, laid out as xv6's own binaries are."""
    binary = tmp_path / "files/oldconform"
    binary.parent.mkdir()
    link_as_xv6(binary)
    data = binary.read_bytes()
    entry, table = struct.unpack_from("<II", data, 24)
    kind, offset, address, _, in_file, in_memory, flags = struct.unpack_from("<7I", data, table)
    assert (entry, kind, address, flags) == (0, 1, 0, 7)
    assert offset % 4096 != 0 and in_file < in_memory
    subprocess.run([programs.find("mke2fs"), "-q", "-t", "ext2", "-d", binary.parent,
                    tmp_path / "disk.img", "2M"], check=True)
    return tmp_path / "disk.img"


@pytest.mark.parametrize("cpus", [1, 2, 4])
def test_a_binary_laid_out_as_in_xv6_conforms(disk, cpus):
    result = guest("cp /mnt/oldconform / && /oldconform", ["names=14"], cpus=cpus, disk=disk,
                   mem=160)
    assert_cases_passed(result, *SOURCES)


def test_the_same_source_conforms_as_a_course_program():
    assert_cases_passed(guest("/conform", ["names=14"], cpus=1, mem=160), *SOURCES)


def test_xv6_style_source_has_xv6s_library_and_a_labs_calls():
    assert output(guest("old_style word", input="one\nlonger line\nend").ok()) == (
        "-12 FF 80000000 word (null) z % %q|\n-5 5 42 0\n1 65\n"
        "<one\n><longer ><line\n><end>32 140 77\n")


def test_ordinary_c_works_too_and_may_replace_our_programs():
    result = guest("new_style word && df && new_style null write")
    assert result.lines[1:3] == ["   42|word", "the folder's own df"]
    assert result.status == 1 and "write to NULL" in result.text
    assert result.frames[0].place == marker(GUEST / "user/new_style.c", "null write")
