"""jointdec info"""

import argparse

from jointdec.base.files import write_lines
from jointdec.base.overwriting import STDOUT, check_outputs
from jointdec.cli.decoding_flags import add_system_argument, named_system
from jointdec.store.description import describe
from jointdec.store.resources import Resources

EXAMPLE = "jointdec info en-de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_system_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    resources = Resources(named_system(arguments))
    check_outputs([STDOUT], [resources.files, resources.tuned_files])
    rows = list(describe(resources))
    width = max(len(heading) for heading, _ in rows)
    write_lines((f"{heading:{width}}  {text}" for heading, text in rows), STDOUT)
