"""The compiler, the verifier and the runtime on damaged input, under ASan and UBSan."""
import subprocess

import pytest

from harness import ROOT, host_program
from scripts import program
from stap_tools import HERE

SEEDS = (HERE / "corpus.stp").read_text().splitlines() + \
    [program(seed)[0].replace("\n", " ") for seed in range(40)]


def test_damaged_scripts_and_images():
    done = subprocess.run([host_program(HERE / "fuzz.c"), "8"], input="\n".join(SEEDS) + "\n",
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    _, loaded, refused = map(int, done.stdout.split())
    assert loaded > 200 and refused > 200


@pytest.mark.soak
def test_libfuzzer(tmp_path):
    corpus, fuzzer = tmp_path / "corpus", tmp_path / "fuzzer"
    corpus.mkdir()
    for n, script in enumerate(SEEDS):
        (corpus / f"script{n}").write_text(script)
        (corpus / f"image{n}").write_text(script + "\0" * 7)
    sources = [*ROOT.glob("lib/stap/**/*.c"), *ROOT.glob("lib/dwarf/*.c"), "lib/elf.c",
               "lib/format.c", "lib/string.c"]
    subprocess.run(["clang", "-O1", "-g", "-iquote", ".", "-DLIBFUZZER",
                    "-fno-sanitize-recover=all",
                    "-fsanitize=fuzzer,address,undefined", HERE / "fuzz.c", *sources, "-o", fuzzer],
                   cwd=ROOT, check=True)
    subprocess.run([fuzzer, "-seed=1", "-max_total_time=300", "-timeout=20", corpus], cwd=tmp_path,
                   check=True)
