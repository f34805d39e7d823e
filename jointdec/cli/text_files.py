"""What every command does about the text files that its user names."""

import argparse

from jointdec.base.overwriting import STDOUT, check_outputs
from jointdec.formats.encodings import encoded


def add_encoding_flag(parser: argparse.ArgumentParser, *files: str) -> None:
    """Add `--encoding`, for the arguments named in `files`. The command need do nothing more."""
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="of the text files that are read, such as cp1252 or utf-16 (default: UTF-8)",
    )
    parser.set_defaults(text_files=files)


def prepare_text_files(arguments: argparse.Namespace) -> None:
    """Give each text file its encoding, and refuse standard output that is redirected to one."""
    values = vars(arguments)
    names = [name for name in values.pop("text_files", ()) if name in values]
    values.update({name: encoded(values[name], arguments.encoding) for name in names})
    check_outputs([STDOUT], [values[name] for name in names])
