"""Lines, inline chains and unwind rules of real programs, against llvm-symbolizer and readelf."""
import pytest

from dwarftools import (BUILDS, COMPILERS, assert_frames_equal_llvm, assert_rules_equal_readelf,
                        bare_program, chains, clew_sym, compile_object, decode, linux_program,
                        output, symbols)
from harness import make

SOURCES = ["tests/dwarf/subject.c", "lib/dwarf/cfi.c"]


def check(program):
    assert_rules_equal_readelf(program)
    found = assert_frames_equal_llvm(program)
    assert any(len(chain) > 1 for chain in found), "nothing was inlined"
    return found


@pytest.mark.parametrize("settings", BUILDS)
def test_kernel(settings):
    assert len(check(make("build/obj/first-link.elf", settings=settings))) > 5000


@pytest.mark.parametrize("settings", BUILDS)
@pytest.mark.parametrize("name", ["sh", "ls"])
def test_user_programs(name, settings):
    program = make(f"build/user/{name}", settings=settings)
    assert_rules_equal_readelf(program)
    assert len(assert_frames_equal_llvm(program)) > 500


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("version, opt", [(2, "-O0"), (2, "-O2"), (3, "-Og"), (4, "-Os"),
                                          (4, "-O2"), (5, "-O0"), (5, "-Og"), (5, "-O3")])
def test_each_version(tmp_path, compiler, version, opt):
    # GNU as writes nothing older than a version 3 line table, but gcc itself can.
    own_table = ["-gno-as-loc-support"] if (compiler, version) == ("gcc", 2) else []
    program = bare_program(tmp_path, compiler, opt, f"-gdwarf-{version}", *own_table,
                           sources=SOURCES)
    assert f"version: {version}" in output("llvm-dwarfdump", "--debug-line", program)
    check(program)


def test_static_glibc_program(tmp_path):
    program = linux_program(tmp_path / "static", "tools/host/clew-sym.c", make("build/obj/lib.a"))
    rules = assert_rules_equal_readelf(program)
    assert any("exp" in rule for rule in rules)
    assert len(assert_frames_equal_llvm(program)) > 5000


def test_link_time_optimisation(tmp_path):
    """Its entries take their names from entries in other units."""
    main = tmp_path / "main.c"
    main.write_text("int subject(void);\nint main(void) { return subject(); }\n")
    program = linux_program(tmp_path / "lto", "-flto", SOURCES[0], main)
    assert "DW_FORM_ref_addr" in output("llvm-dwarfdump", "--debug-abbrev", program)
    check(program)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_linked_at_zero_like_xv6(tmp_path, compiler):
    program = bare_program(tmp_path, compiler, "-O1", link=["-Ttext=0"])
    assert output(clew_sym(), "-fe", program, "0").startswith("use\n")
    check(program)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("version", [4, 5])
def test_dropped_functions_hide_nothing(tmp_path, compiler, version):
    """The linker leaves them at address 0, from where they seem to reach over real code."""
    program = bare_program(tmp_path, compiler, "-O0", "-ffunction-sections", f"-gdwarf-{version}",
                           sources=SOURCES[::-1], link=["--gc-sections", "-Ttext=0x10"])
    assert "cfi_run" not in symbols(program)
    for name in ["use", "integers", "enums"]:
        [chain] = chains(output(clew_sym(), "-afie", program, hex(symbols(program)[name]))).values()
        assert chain[0][:2] == (name, "tests/dwarf/subject.c")


def test_nested_cold_and_deeply_inlined(tmp_path):
    source = tmp_path / "odd.c"
    source.write_text(
        "volatile int v;\n__attribute__((cold, noinline)) void rare(void) { v++; }\n"
        "static inline void f0(void) { v++; }\n"
        + "".join(f"static inline __attribute__((always_inline)) void f{n + 1}(void) "
                  f"{{ f{n}(); v++; }}\n" for n in range(40))
        + "int subject(int n) {\n  __attribute__((noinline)) void nested(void) { v += n; }\n"
          "  if(v) { rare(); v = 7; rare(); }\n  nested();\n  f40();\n  return v;\n}\n")
    program = bare_program(tmp_path, "gcc", "-O2", sources=[source, SOURCES[1]])
    assert "subject.cold" in symbols(program)
    found = check(program)
    assert max(map(len, found)) == 42
    assert any(chain[0][0] == "nested" for chain in found)


def test_object_file(tmp_path):
    assert len(assert_frames_equal_llvm(compile_object(tmp_path, "gcc", "-O1"))) > 100


def test_without_eh_frame_hdr(tmp_path):
    program = bare_program(tmp_path, "gcc", "-O2", sources=SOURCES, link=["--no-eh-frame-hdr"])
    assert ".eh_frame_hdr" not in output("readelf", "-S", program)
    assert_rules_equal_readelf(program)
    assert decode("rules", program, ["1"]) == ["this address has no unwind data"]
