"""boot to a shell prompt

There is no time limit unless --timeout gives one. To quit, press Ctrl-A and then x.

examples:
  clew shell
  clew shell --cpus 4 --disk disk.img
"""
import argparse

from clewlib import session
from clewlib.options import Options, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    parser.set_defaults(interactive=True)


def main(args: argparse.Namespace) -> int:
    return session.run(Options.from_args(args), {}, root=True).status
