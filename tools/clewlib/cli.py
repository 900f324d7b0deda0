"""The command line: find the subcommand, run it, and turn errors and signals into a status."""
import argparse
import importlib
import os
import signal
import sys
from pathlib import Path
from types import ModuleType
from typing import Optional

from clewlib import VERSION, ClewError, Status, note

DESCRIPTION = "Build Clew, boot it in QEMU and say what happened."
EPILOG = """\
examples:
  clew demo                          watch a deadlock explain itself
  clew list                          see the gallery of bugs
  clew scenario --cpus 4 abba        run one of them
  clew run 'ls / | wc'               run a shell command line
  clew scenario --with mylab mine    run a scenario from mylab/kernel/*.c
  clew COMMAND --help                see a command's options

exit status:
  0 finished with no report      1 the guest command failed    2 usage, build or set-up error
  3 the kernel printed a report  124 time-out
"""


class Signalled(BaseException):
    """Unwinds the runner, so that QEMU and the terminal are put right on the way out."""

    def __init__(self, number: int) -> None:
        self.number = number


def load_commands(wanted: Optional[str]) -> dict[str, ModuleType]:
    """Importing takes time, so a known command is loaded alone."""
    names = sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))
    return {
        name: importlib.import_module(f"clewlib.commands.{name}")
        for name in ([wanted] if wanted in names else names)
    }


def parse(argv: list[str]) -> argparse.Namespace:
    plain = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="clew", description=DESCRIPTION, epilog=EPILOG, formatter_class=plain)
    parser.add_argument("--version", action="version", version=f"clew {VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in load_commands(argv[0] if argv else None).items():
        summary, _, details = (module.__doc__ or "").partition("\n")
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, epilog=details, formatter_class=plain)
        module.add_arguments(subparser)
        subparser.set_defaults(command_main=module.main)
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(Status.ERROR)
    return parser.parse_args(argv)


def raise_signalled(number: int, _frame: object) -> None:
    raise Signalled(number)


def die_of(number: int) -> int:
    """End by the signal itself, which tells a shell's loop to stop too."""
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    return 128 + number


def fill_standard_descriptors() -> None:
    """If standard input is closed, the next file opened would take its place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def main(argv: list[str]) -> int:
    fill_standard_descriptors()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, raise_signalled)
    try:
        args = parse(argv)
        status = int(args.command_main(args))
        sys.stdout.flush()
        return status
    except Signalled as signalled:
        return die_of(signalled.number)
    except BrokenPipeError:
        return die_of(signal.SIGPIPE)
    except ClewError as error:
        note(str(error))
    except OSError as error:
        note(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return Status.ERROR
