"""`jointdec combine`."""

import argparse
from dataclasses import fields

from jointdec.base.files import write_lines
from jointdec.base.overwriting import STDOUT
from jointdec.cli.text_files import add_encoding_flag
from jointdec.combination.combiner import combine_segments, open_system
from jointdec.combination.options import DEFAULT_NBEST, CombineOptions
from jointdec.evaluation.metrics import TOKENIZERS
from jointdec.formats.nbest import INPUT_FORMATS
from jointdec.formats.sgml import sgml_lines
from jointdec.tuning.options import METRIC_NAMES

EXAMPLE = """\
jointdec combine val.hiero val.phrase --system en-de --refs val.de --save-weights mix.toml
  jointdec combine test.hiero test.phrase --system en-de --weights mix.toml"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lists", nargs="+", metavar="LIST", help="each system's n-best lists or translations")
    add("--system", metavar="DIR", help="a system whose language model and tokeniser to use")
    add("--lm", metavar="FILE", help="a language model: ARPA, gzipped ARPA or a KenLM binary")
    add("--weights", metavar="FILE", help="tuned weights, for lists in the same order")
    add(
        "--nbest",
        type=int,
        metavar="N",
        help=f"translations taken from each list (default: as tuned, or {DEFAULT_NBEST})",
    )
    add("--beam", type=int, metavar="N", help="0 makes the search exact (default: %(default)s)")
    add("--input-format", choices=INPUT_FORMATS, help="(default: %(default)s)")
    add_encoding_flag(parser, "lists", "refs")
    add("--threads", type=int, metavar="N", help="(default: all cores)")
    add("--format", choices=["text", "sgml"], default="text", help="(default: %(default)s)")
    add("-o", "--output", metavar="FILE", help="(default: standard output)")

    add = parser.add_argument_group("tuning on the given lists").add_argument
    add("--refs", nargs="+", action="extend", metavar="FILE", help="their references")
    add("--save-weights", metavar="FILE", help="where the tuned weights go")
    add("--metric", choices=METRIC_NAMES, help="(default: %(default)s)")
    add("--lowercase", action="store_true", help="ignore case in the metric")
    add(
        "--tokenize",
        choices=TOKENIZERS,
        help="for BLEU (default: as suits the target language)",
    )
    add("--iterations", type=int, metavar="N", help="at most this many (default: %(default)s)")
    add("--seed", type=int, metavar="N", help="of its random draws (default: %(default)s)")
    parser.set_defaults(**vars(CombineOptions()))


def run(options: argparse.Namespace) -> None:
    chosen = CombineOptions(**{f.name: getattr(options, f.name) for f in fields(CombineOptions)})
    system = open_system(chosen)
    translated = combine_segments(options.lists, system, chosen, options.output or STDOUT)
    if options.format == "sgml":
        lines = sgml_lines(
            translated, target_lang=system.text.settings.target_lang if system else None
        )
    else:
        lines = (text for _, text in translated)
    write_lines(lines, options.output)
