"""show the scenarios, by kind

examples:
  clew list
  clew list --with mylab
"""
import argparse

from clewlib import Status, gallery, session, terminal
from clewlib.options import Options, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)


def main(args: argparse.Namespace) -> int:
    console = bytearray()
    outcome = session.run(Options.from_args(args), {"list": "1"}, root=False,
                          console=console.extend)
    if outcome.status == Status.OK:
        print(gallery.table(outcome.named("scenario")))
    else:
        terminal.write_console(bytes(console))
    return outcome.status
