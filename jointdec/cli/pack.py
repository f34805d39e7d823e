"""jointdec pack"""

import argparse
import logging

from jointdec.cli.decoding_flags import add_system_argument, named_system
from jointdec.store.packing import pack

EXAMPLE = "jointdec pack as-text --out packed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_system_argument(parser)
    parser.add_argument("--out", metavar="DIR", required=True, help="a new folder to write")
    parser.add_argument(
        "--without-text",
        action="store_true",
        help="leave out the training sentences and learnt pairs, and write whole tables",
    )


def run(arguments: argparse.Namespace) -> None:
    pack(named_system(arguments), arguments.out, with_text=not arguments.without_text)
    logging.getLogger("jointdec").info("wrote %s", arguments.out)
