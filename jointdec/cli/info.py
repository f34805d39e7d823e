"""jointdec info"""

import argparse
from pathlib import Path

from jointdec.cli.decoding_flags import add_system_flag, system_folder
from jointdec.config import find_folder
from jointdec.errors import Error
from jointdec.resources import Resources
from jointdec.training.description import describe

EXAMPLE = "jointdec info my-system"


def add_system_argument(parser: argparse.ArgumentParser) -> None:
    """The system can be named as for `pack`, or as for `decode`."""
    parser.add_argument("folder", metavar="DIR", nargs="?", help="the same as --system DIR")
    add_system_flag(parser)


def named_system(arguments: argparse.Namespace) -> Path:
    if arguments.folder is None:
        return system_folder(arguments)
    if arguments.system is not None:
        raise Error(f"give one system, not both {arguments.folder} and {arguments.system}")
    return find_folder(arguments.folder)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_system_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    rows = list(describe(Resources(named_system(arguments))))
    width = max(len(heading) for heading, _ in rows)
    for heading, text in rows:
        print(f"{heading:{width}}  {text}")
