"""jointdec decode"""

import argparse
import logging
import sys
from contextlib import closing
from dataclasses import replace

from jointdec.base.errors import Error
from jointdec.base.files import write_lines
from jointdec.base.paths import STDIN, name_of
from jointdec.base.progress import progress_bar
from jointdec.cli.decoding_flags import (
    add_cluster_flag,
    add_decision_flags,
    add_decoding_flags,
    add_input_argument,
    cluster_address,
    decoding_options,
)
from jointdec.cli.starting import open_inputs, open_system, start_run
from jointdec.cli.summary import Summary
from jointdec.decoding.dispatch import optional_cluster, translate_all
from jointdec.decoding.options import search_thread_count
from jointdec.decoding.outputs import OUTPUT_FORMATS, output_lines
from jointdec.decoding.plan import FORCING
from jointdec.formats.bilingual.kinds import CATALOGS, TMX, kind_of
from jointdec.formats.inputs import can_reread

EXAMPLE = "jointdec decode test.en --system en-de -o test.out"

log = logging.getLogger("jointdec")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_argument(parser, "sentences, bracketed trees, a test set, or a PO or XLIFF file")
    add_decoding_flags(parser)
    add_cluster_flag(parser)
    add_decision_flags(parser, force_help="score these translations, in place of a search")
    add = parser.add_argument_group("output").add_argument
    add("--alignments", action="store_true", help="add word alignments, in jsonl or moses")
    add("--confidence", action="store_true", help="add each word's confidence, in jsonl")
    add("--nbest", metavar="N", type=int, help="list N distinct translations, in jsonl or moses")
    add("--format", choices=OUTPUT_FORMATS, default="text", help="(default: %(default)s)")
    add("-o", "--output", metavar="FILE", help="(default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    kind = kind_of(arguments.input) if arguments.input_format == "auto" else None
    if kind in CATALOGS:
        from jointdec.cli import decode_catalog  # Its libraries take time to load.

        return decode_catalog.run(arguments)
    if kind == TMX:
        advice = "give it to `train --corpus`, or read it as lines with --input-format text"
        raise Error(f"{name_of(arguments.input)} is a translation memory; {advice}")
    if kind:
        log.warning("warning: each row of a table is translated as one line, with all its cells")
    options = decoding_options(arguments)
    threads = search_thread_count(arguments.threads, options)
    nbest = options.nbest
    if nbest > 1 and arguments.format in ("text", "sgml", "tree"):
        log.warning("warning: only --format jsonl and --format moses show the --nbest list")
        nbest = 1
    with_alignments = arguments.alignments and arguments.format in ("jsonl", "moses")
    if arguments.alignments and not with_alignments:
        log.warning("warning: only --format jsonl and --format moses show --alignments")
    if options.confidence and arguments.format != "jsonl":
        log.warning("warning: only --format jsonl shows --confidence")
        options = replace(options, confidence=False)
    resources = open_system(arguments, options)
    is_typed = arguments.input == STDIN and sys.stdin.isatty()
    if is_typed:
        log.info("type a sentence or a tree on each line, and Ctrl-D at the end")
    # A bar would garble what the user types, or the translations on the same terminal.
    is_shown = arguments.output is None and sys.stdout.isatty()
    show_bar = sys.stderr.isatty() and not is_typed and not is_shown
    inputs = open_inputs(arguments, count=show_bar)
    task = None if arguments.force is None else FORCING
    decoding = start_run(resources, options, inputs, task)
    with_trees = arguments.format == "tree"
    if with_trees and not decoding.names.tree_targeted:
        raise Error("--format tree needs a model that builds target trees, of kind s2t or t2t")

    with optional_cluster(cluster_address(arguments)) as cluster:
        summary = Summary(decoding)
        results = translate_all(
            decoding,
            inputs.items,
            threads,
            nbest=nbest,
            derivations=with_alignments or with_trees,
            cluster=cluster,
            may_wait=all(map(can_reread, filter(None, [arguments.input, arguments.trees]))),
        )
        with closing(results), progress_bar("decoding", inputs.count, show=show_bar) as advance:
            lines = output_lines(
                summary.count(results, advance),
                arguments.format,
                with_nbest=arguments.nbest is not None,
                with_alignments=with_alignments,
                source_lang=resources.text.settings.source_lang,
                target_lang=resources.text.settings.target_lang,
            )
            write_lines(lines, arguments.output)
    summary.report()
