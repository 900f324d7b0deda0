"""boot, run one shell command line, power off

Standard input goes to the guest.

examples:
  clew run 'ls / | wc'
  clew run --disk disk.img 'echo hello > /mnt/note'
  clew run --with mylab myprogram
  clew run --seed 7 'echo a & echo b; wait'
"""
import argparse

from clewlib import ClewError, schedules, session
from clewlib.options import Options, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    schedules.add_replay_options(parser)
    parser.add_argument("line", metavar="COMMAND", nargs="+",
                        help="a line for the guest's shell; several words are joined by spaces")


def main(args: argparse.Namespace) -> int:
    line = " ".join(args.line)
    if not line.strip():
        raise ClewError("the command is empty; `clew shell` gives a prompt")
    if args.seed is not None:
        return schedules.replay_command(args, {"run": line}).status
    return session.run(Options.from_args(args), {"run": line}, root=True).status
