"""jointdec import"""

import argparse
from pathlib import Path

from jointdec.importing.importer import import_system

EXAMPLE = "jointdec import model/moses.ini --out from-moses"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "config",
        metavar="CONFIG",
        type=Path,
        help="a moses.ini, cdec.ini, joshua.config or travatar.ini",
    )
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder to write")
    add("--weights", metavar="FILE", type=Path, help="that toolkit's weights, to override CONFIG's")
    add(
        "--look-in",
        metavar="DIR",
        type=Path,
        nargs="+",
        default=[],
        help="folders that hold files which are not where CONFIG says",
    )


def run(arguments: argparse.Namespace) -> None:
    import_system(
        arguments.config, arguments.out, weights=arguments.weights, look_in=arguments.look_in
    )
