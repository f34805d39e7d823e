"""jointdec forest"""

import argparse
import logging
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from jointdec.base.errors import Error, placing
from jointdec.base.files import write_lines
from jointdec.base.paths import STDIN, name_of
from jointdec.base.progress import progress_bar
from jointdec.cli.decoding_flags import (
    add_decision_flags,
    add_decoding_flags,
    add_input_argument,
    decoding_options,
)
from jointdec.cli.starting import open_inputs, open_system, start_run, title
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.options import search_thread_count
from jointdec.decoding.run import Run
from jointdec.formats.inputs import Input, Inputs
from jointdec.results.picture_options import (
    FORMATS,
    MAX_SENTENCES,
    SUBJECTS,
    PictureOptions,
    check_length,
)
from jointdec.results.translation import Translation
from jointdec.store.consensus import default_scale
from jointdec.store.weights import CONSENSUS_SCALE
from jointdec.view.pictures import picture_lines
from jointdec.view.survey import Survey, survey

EXAMPLE = "jointdec forest test.en --system en-de --ids 0-4,7 -o why.html"

_OTHER_IMAGES = ("png", "jpg", "jpeg", "gif", "pdf", "eps")

log = logging.getLogger("jointdec")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_argument(parser)
    add_decoding_flags(parser)
    add_decision_flags(parser, force_help="also show these translations, and why they lost")
    add = parser.add_argument_group("output").add_argument
    add("--ids", metavar="0,3-5", type=_id_ranges, help="the sentences, from 0 (default: all)")
    add("--format", choices=FORMATS, help="(default: as the output's name ends, else html)")
    add(
        "--show",
        choices=SUBJECTS,
        default=PictureOptions.show,
        help="what an SVG shows (default: %(default)s)",
    )
    add(
        "--nbest",
        metavar="N",
        type=int,
        default=PictureOptions.nbest,
        help="distinct translations to list (default: %(default)s)",
    )
    add(
        "--edges",
        metavar="N",
        type=int,
        default=PictureOptions.edges,
        help="hyperedges to draw beside the chosen derivation's (default: %(default)s)",
    )
    add("-o", "--output", metavar="FILE", help="(default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    options = decoding_options(arguments)
    threads = search_thread_count(arguments.threads, options)
    ending = (arguments.output or "").rpartition(".")[2].lower()
    if arguments.format is None and ending in _OTHER_IMAGES:
        raise Error(
            f"jointdec writes no {ending.upper()}; name an .svg or .html file, or write a .dot"
            f" file and run Graphviz's `dot -T{ending}` on it"
        )
    picture = PictureOptions(
        format=arguments.format or (ending if ending in FORMATS else PictureOptions.format),
        show=arguments.show,
        nbest=arguments.nbest,
        edges=arguments.edges,
    )
    if arguments.force is not None and picture.format not in ("html", "json"):
        raise Error(
            "only the formats html and json show the translations given to --force; choose one"
        )
    to_terminal = arguments.output is None and sys.stdout.isatty()
    if to_terminal and picture.format == "html":
        raise Error("the page is for a browser, so name a file for it, as with -o why.html")
    resources = open_system(arguments, options)
    inputs = open_inputs(arguments, count=True)
    chosen = _chosen(inputs, arguments.ids, name_of(arguments.input))
    if picture.format in ("html", "svg"):
        chosen = iter(_few_enough(chosen, picture.format))
    decoding = start_run(resources, options, inputs, "a forest")
    decoding.splits_sentences = False

    failed_parses = []
    waiting = deque[tuple[int, Input]]()  # read, and not yet drawn

    def to_search() -> Iterator[Input]:
        for id, item in chosen:
            waiting.append((id, item))
            yield replace(item, forced=None)

    results = translate_all(decoding, to_search(), threads, nbest=picture.nbest, derivations=True)
    show_bar = sys.stderr.isatty() and not to_terminal

    def surveys() -> Iterator[tuple[int, Survey | Error]]:
        for _, result in results:
            id, item = waiting.popleft()
            try:
                if isinstance(result, Error):
                    raise result
                if result._parse_failed:
                    failed_parses.append(id)
                yield id, _survey_of_result(decoding, item, result, picture.edges)
            except Error as fault:
                log.error("error: %s", fault)
                yield id, fault
            advance(1)

    total = inputs.count if arguments.ids is None else None
    with closing(results), progress_bar("drawing", total, show=show_bar) as advance:
        lines = picture_lines(
            surveys(), picture, decoding.plan.setting.models, title(resources, decoding.plan)
        )
        write_lines(lines, arguments.output)
    if failed_parses:
        log.info("failed parses: %d", len(failed_parses))
    if arguments.output not in (None, STDIN):
        log.info("wrote %s", arguments.output)


def _survey_of_result(run: Run, item: Input, best: Translation, edges: int) -> Survey:
    """Of the search behind `best`, beside the item's forced translations."""
    with placing(item.where):
        check_length(len(best.source))
    forest, forced = run.forest(item, lm=True), None
    if item.forced:
        forced = run.translate(item, nbest=len(item.forced), derivations=True)
    # Only mtd tunes the size of the weights themselves.
    weights = run.names.weights
    scale = (
        1.0
        if run.plan.setting.mode == "mtd"
        else weights.get(CONSENSUS_SCALE, default_scale(weights))
    )
    with placing(item.where):
        return survey(forest, best.nbest, forced.nbest if forced else (), edges=edges, scale=scale)


def _id_ranges(text: str) -> list[range]:
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r" *([0-9]+)(?:-([0-9]+))? *", part)
        if not (match and (ids := range(int(match[1]), int(match[2] or match[1]) + 1))):
            raise argparse.ArgumentTypeError(f"{part!r} is neither an id nor a range such as 3-5")
        ranges.append(ids)
    return ranges


def _chosen(inputs: Inputs, ranges: list[range] | None, name: str) -> Iterator[tuple[int, Input]]:
    """The items with their ids, read as they are needed, and no further than the last."""
    if ranges is None:
        return enumerate(inputs.items)
    last = max(ids[-1] for ids in ranges)

    def refusal(count: int) -> Error:
        return Error(f"{name} has {count} segments, numbered from 0, so none has the id {last}")

    def items() -> Iterator[tuple[int, Input]]:
        id = -1
        for id, item in enumerate(inputs.items):
            if any(id in ids for ids in ranges):
                yield id, item
            if id == last:
                return
        raise refusal(id + 1)

    if inputs.count is not None and last >= inputs.count:
        raise refusal(inputs.count)
    return items()


def _few_enough(chosen: Iterator[tuple[int, Input]], format: str) -> list[tuple[int, Input]]:
    first = list(islice(chosen, MAX_SENTENCES + 1))
    if len(first) > MAX_SENTENCES:
        limit = f"one {format} file shows at most {MAX_SENTENCES} sentences"
        raise Error(f"{limit}, and there are more; choose some, as with --ids 0-9")
    return first
