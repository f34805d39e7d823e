"""jointdec decode"""

import argparse
import logging
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from jointdec.base.errors import Error
from jointdec.base.files import write_lines
from jointdec.base.paths import STDIN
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
from jointdec.decoding.dispatch import optional_cluster, translate_all
from jointdec.decoding.options import search_thread_count
from jointdec.decoding.outputs import OUTPUT_FORMATS, Results, output_lines
from jointdec.decoding.run import Run
from jointdec.formats.inputs import can_reread
from jointdec.store.resources import Resources

EXAMPLE = "jointdec decode test.en --system en-de --models hiero,t2s --mode mtd"

_ENOUGH_WORDS = 3  # to tell the wrong language from a rare name

log = logging.getLogger("jointdec")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_argument(parser)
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
    task = None if arguments.force is None else "forced decoding"
    decoding = start_run(resources, options, inputs, task)
    with_trees = arguments.format == "tree"
    if with_trees and not decoding.names.tree_targeted:
        raise Error("--format tree needs a model that builds target trees, of kind s2t or t2t")

    with optional_cluster(cluster_address(arguments)) as cluster:
        summary = _Summary(decoding)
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
            )
            write_lines(lines, arguments.output)
    log.info("%s", summary)
    if summary.words >= _ENOUGH_WORDS and summary.unknown_words > summary.words / 2:
        log.warning("warning: most words are unknown; %s", _expected_input(resources))


def _expected_input(resources: Resources) -> str:
    if resources.is_demo:
        return "the demo reads Chinese with spaces between words; name another with --system"
    return "check the input's language and tokenisation against the system's training text"


class _Summary:
    def __init__(self, run: Run) -> None:
        self.rules = Counter(dict.fromkeys(run.names.models, 0))
        self.has_glossary = bool(run.plan.glossary)
        self.sentences = self.faults = self.failed_parses = self.unknown_words = 0
        self.words = self.forced = self.reached = self.terms = 0
        self.started = time.perf_counter()

    def count(self, results: Results, advance: Callable[[int], None]) -> Results:
        for item, result in results:
            self.sentences += 1
            if isinstance(result, Error):
                self.faults += 1
                log.error("error: %s", result)
            else:
                self.rules.update(dict(zip(result._names.models, result._table_rules, strict=True)))
                self.failed_parses += result._parse_failed
                self.unknown_words += result._unknown_words
                self.words += len(result.words)  # an unknown word is copied, so it is among them
                self.terms += result._terms
                self.forced += item.forced is not None
                self.reached += result.score > -math.inf
            advance(1)
            yield item, result

    def __str__(self) -> str:
        seconds = time.perf_counter() - self.started
        rules = ", ".join(f"{model} {count}" for model, count in self.rules.items())
        return (
            f"{self.sentences} sentence{'' if self.sentences == 1 else 's'} in {seconds:.2f} s"
            f" ({self.sentences / seconds:.1f} sentences a second); rules used: {rules or 0};"
            f" failed parses: {self.failed_parses}; unknown words: {self.unknown_words}"
            + (f"; glossary terms: {self.terms}" if self.has_glossary else "")
            + (f"; reached: {self.reached} of {self.forced}" if self.forced else "")
            + (f"; not translated: {self.faults}" if self.faults else "")
        )
