"""The flags that all commands which decode have in common."""

import argparse
from dataclasses import fields
from pathlib import Path

from jointdec.base.errors import Error
from jointdec.base.paths import STDIN
from jointdec.cli.text_files import add_encoding_flag
from jointdec.decoding.options import (
    DEFAULT_MODE,
    DEFAULT_POP_LIMIT,
    DEFAULT_SHARING,
    DEFAULT_TABLE_LIMIT,
    MODES,
    SHARINGS,
    Options,
)
from jointdec.formats.inputs import INPUT_FORMATS
from jointdec.store.config import FILE_NAME, find_folder
from jointdec.store.resources import DEMO_FOLDER


def add_input_argument(
    parser: argparse.ArgumentParser, kinds: str = "sentences, bracketed trees or a test set"
) -> None:
    parser.add_argument(
        "input",
        metavar="INPUT",
        nargs="?",
        default=STDIN,
        help=f"{kinds} (default: standard input)",
    )


def add_system_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--system",
        metavar="DIR",
        help=f"the system (default: this folder if it has a {FILE_NAME}, else the demo)",
    )


def add_decoding_flags(parser: argparse.ArgumentParser) -> None:
    add_system_flag(parser)
    add_encoding_flag(parser, "input", "source", "refs", "trees", "force", "glossary")
    add = parser.add_argument_group("input").add_argument
    add("--trees", metavar="FILE", help="a source tree for each sentence")
    add(
        "--input-format",
        choices=INPUT_FORMATS,
        default=INPUT_FORMATS[0],
        help="sentences, trees or an SGML/XML test set (default: judge by the first segments)",
    )
    add = parser.add_argument_group("models").add_argument
    add("--models", metavar="A,B", help="the models to use (default: all of the system's)")
    add(
        "--mode",
        choices=MODES,
        help="choose a translation by its best derivation (mdd), by the sum of all (mtd), or by"
        f" consensus (mbr) (default: the system's, or {DEFAULT_MODE})",
    )
    add(
        "--sharing",
        choices=SHARINGS,
        help="let one derivation mix the models' rules (edge), or keep them apart (node)"
        f" (default: the system's, or {DEFAULT_SHARING})",
    )
    add("--weights", metavar="FILE", help="a TOML file of weights, in place of the system's")
    add = parser.add_argument_group("search").add_argument
    add(
        "--pop-limit",
        metavar="N",
        type=int,
        help="the most hypotheses to try at a node; 0 is no limit"
        f" (default: the system's, or {DEFAULT_POP_LIMIT})",
    )
    add(
        "--table-limit",
        metavar="N",
        type=int,
        help="the most rules for a source side; 0 is no limit"
        f" (default: the system's, or {DEFAULT_TABLE_LIMIT})",
    )
    add("--threads", metavar="N", type=int, help="(default: all cores)")


def add_decision_flags(parser: argparse.ArgumentParser, *, force_help: str) -> None:
    add = parser.add_argument_group("decisions").add_argument
    add("--glossary", metavar="FILE", help="on each line, a term, a tab and its translation")
    add("--rescore", metavar="N", type=int, help="under mtd, give the N best their exact sums")
    add("--force", metavar="REFS", help=force_help)


def add_cluster_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("many machines").add_argument(
        "--cluster", metavar="ADDRESS", help="decode on the workers of this Dask scheduler"
    )


def cluster_address(arguments: argparse.Namespace) -> str | None:
    address: str | None = arguments.cluster
    if address is not None:
        from jointdec.decoding.cluster import hide_dask_log

        hide_dask_log()
    return address


def system_folder(arguments: argparse.Namespace) -> Path:
    if arguments.system is not None:
        return find_folder(arguments.system)
    return Path() if Path(FILE_NAME).exists() else DEMO_FOLDER


def add_system_argument(parser: argparse.ArgumentParser) -> None:
    """For a command whose subject is the system, so that `--system` may be left out."""
    parser.add_argument("folder", metavar="DIR", nargs="?", help="the same as --system DIR")
    add_system_flag(parser)


def named_system(arguments: argparse.Namespace) -> Path:
    if arguments.folder is None:
        return system_folder(arguments)
    if arguments.system is not None:
        raise Error(f"give one system, not both {arguments.folder} and {arguments.system}")
    return find_folder(arguments.folder)


def decoding_options(arguments: argparse.Namespace) -> Options:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    return Options(**{name: value for name, value in given.items() if value is not None})
