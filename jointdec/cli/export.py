"""jointdec export"""

import argparse
import logging

from jointdec.base.errors import Error
from jointdec.cli.decoding_flags import add_system_argument, named_system
from jointdec.cli.text_files import add_encoding_flag
from jointdec.formats.inputs import INPUT_FORMATS, read_inputs
from jointdec.training.exporting import export

EXAMPLE = "jointdec export en-de --out as-text --models hiero --filter test.en"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_system_argument(parser)
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="a new folder to write")
    add("--models", metavar="A,B", help="the models to write (default: all of the system's)")
    add("--gzip", action="store_true", help="compress the tables and the language model")
    add_encoding_flag(parser, "filter", "trees")
    add = parser.add_argument_group("filtering").add_argument
    add("--filter", metavar="INPUT", help="keep only the rules that match this input of decode")
    add("--trees", metavar="FILE", help="a source tree for each sentence of INPUT")
    add(
        "--input-format",
        choices=INPUT_FORMATS,
        default=INPUT_FORMATS[0],
        help="of INPUT (default: judge by the first segments)",
    )


def run(arguments: argparse.Namespace) -> None:
    folder, inputs = named_system(arguments), None
    if arguments.filter is not None:
        inputs = read_inputs(arguments.filter, arguments.trees, arguments.input_format)
    elif arguments.trees is not None:
        raise Error("--trees are those of the sentences in --filter, which is missing")
    export(folder, arguments.out, models=arguments.models, inputs=inputs, compress=arguments.gzip)
    logging.getLogger("jointdec").info("wrote %s", arguments.out)
