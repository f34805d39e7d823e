"""jointdec pack"""

import argparse
import logging

from jointdec.packing import pack

EXAMPLE = "jointdec pack my-system --out my-packed-system"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="DIR", help="the system's folder")
    parser.add_argument("--out", metavar="DIR", required=True, help="a new folder to write")


def run(arguments: argparse.Namespace) -> None:
    pack(arguments.system, arguments.out)
    logging.getLogger("jointdec").info("wrote %s", arguments.out)
