"""Signals, the C library, and programs that misbehave."""
import re
import subprocess

import pytest

from clewlib import programs
from harness import run
from unix import GUEST, assert_cases_passed, guest

POSIX = GUEST / "user/posix"


@pytest.mark.parametrize("cpus", [1, 4])
def test_signals_and_the_library(cpus):
    result = guest("posix signals; posix library", cpus=cpus)
    assert_cases_passed(result, POSIX / "signals.c", POSIX / "library.c")


@pytest.mark.parametrize("cpus", [1, 2])
def test_abuse_is_refused_and_leaks_nothing(cpus):
    result = guest("posix abuse", cpus=cpus, mem=48)
    assert_cases_passed(result, POSIX / "abuse.c")
    assert "killed: out of memory" in result.text


def fuzz(disk, seed, rounds, seconds, cpus):
    result = run(f"fuzz {seed} {rounds} {seconds}", folder=GUEST, boot="lockcheck=strict",
                 disk=disk, cpus=cpus, timeout=seconds + 200).ok()
    subprocess.run([programs.find("e2fsck"), "-fn", disk], check=True)
    calls, unlucky = re.search(r"made (\d+) calls\nnever succeeded:(.*)", result.text).groups()
    return int(calls), set(map(int, unlucky.split()))


def test_random_calls_do_no_harm(tmp_path):
    calls, never_succeeded = fuzz(tmp_path / "disk.img", seed=1, rounds=30, seconds=200, cpus=2)
    assert calls > 10_000
    assert len(never_succeeded) < 10  # it gets past the argument checks


@pytest.mark.soak
def test_ten_minutes_of_random_calls_do_no_harm(tmp_path):
    calls, _ = fuzz(tmp_path / "disk.img", seed=2, rounds=999_999, seconds=600, cpus=4)
    assert calls > 100_000
