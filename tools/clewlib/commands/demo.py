"""deadlock two CPUs and show the kernel's report

This is `clew scenario abba`, except that the report is what is expected: the status is then 0.
"""
import argparse

from clewlib import Status, note, session
from clewlib.options import Options, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)


def main(args: argparse.Namespace) -> int:
    outcome = session.run(Options.from_args(args), {"scenario": "abba"}, root=False)
    if any(report["kind"] == "deadlock" for report in outcome.reports):
        return Status.OK
    note("the demo's deadlock was not reported; it needs two CPUs and the lock checks")
    return outcome.status or Status.FAILED
