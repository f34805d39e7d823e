"""jointdec pack"""

import argparse
import logging

from jointdec.cli.decoding_flags import add_system_argument, named_system
from jointdec.store.packing import pack

EXAMPLE = "jointdec pack as-text --out packed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_system_argument(parser)
    parser.add_argument("--out", metavar="DIR", required=True, help="a new folder to write")


def run(arguments: argparse.Namespace) -> None:
    pack(named_system(arguments), arguments.out)
    logging.getLogger("jointdec").info("wrote %s", arguments.out)
