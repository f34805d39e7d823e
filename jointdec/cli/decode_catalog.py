"""jointdec decode, for an input in PO or XLIFF"""

import argparse
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing

from jointdec.base.errors import Error
from jointdec.base.files import write_bytes, write_lines
from jointdec.base.paths import name_of
from jointdec.base.progress import progress_bar
from jointdec.cli.decoding_flags import cluster_address, decoding_options
from jointdec.cli.starting import open_system, start_run
from jointdec.cli.summary import Summary
from jointdec.decoding.dispatch import Outcome, optional_cluster, translate_all
from jointdec.decoding.filling import fill
from jointdec.decoding.options import search_thread_count
from jointdec.formats.bilingual.catalogs import open_catalog
from jointdec.formats.bilingual.records import Filling, Message
from jointdec.formats.inputs import Input, Inputs
from jointdec.formats.json_lines import json_line

_FOR_SENTENCES = ("trees", "force", "nbest", "alignments", "confidence")

log = logging.getLogger("jointdec")


def run(arguments: argparse.Namespace) -> None:
    flags = [f"--{name}" for name in _FOR_SENTENCES if getattr(arguments, name)]
    flags += [f"--format {arguments.format}"] * (arguments.format not in ("text", "jsonl"))
    if flags:
        raise Error(f"{flags[0]} is for sentences, and {name_of(arguments.input)} is a catalog")
    options = decoding_options(arguments)
    threads = search_thread_count(arguments.threads, options)
    resources = open_system(arguments, options)
    settings, is_listing = resources.text.settings, arguments.format == "jsonl"
    out = None if is_listing else arguments.output
    catalog = open_catalog(arguments.input, out, settings.source_lang, settings.target_lang)
    decoding = start_run(resources, options, Inputs(iter(()), False, None), None)
    summary = Summary(decoding)

    with optional_cluster(cluster_address(arguments)) as cluster:

        def translate(items: list[Input]) -> Iterator[Outcome]:
            results = translate_all(
                decoding, items, threads, nbest=1, derivations=False, cluster=cluster, may_wait=True
            )
            show = sys.stderr.isatty() and bool(items)
            with closing(results), progress_bar("decoding", len(items), show=show) as advance:
                yield from summary.count(results, advance)

        fillings = fill(catalog.messages, decoding, translate)
    if is_listing:
        write_lines(_records(catalog.messages, fillings), arguments.output)
    else:
        write_bytes(catalog.filled(fillings), arguments.output)
    if not all(filling and filling.recalled for filling in fillings):
        summary.report()
    log.info("%s", _outcome(name_of(arguments.input), fillings))


def _records(messages: Sequence[Message], fillings: Sequence[Filling | None]) -> Iterator[str]:
    for index, (message, filling) in enumerate(zip(messages, fillings, strict=True)):
        record = {
            "id": index,
            "where": message.where,
            "source": message.text,
            "context": message.context,
            "translation": filling.text if filling else "",
        }
        if filling and filling.recalled:
            record["recalled"] = filling.recalled
        elif filling is None:
            record["error"] = "a part of this message could not be translated"
        yield json_line(record)


def _outcome(name: str, fillings: Sequence[Filling | None]) -> str:
    if not fillings:
        return f"{name} has no untranslated entries"
    done = list(filter(None, fillings))
    recalled = sum(bool(filling.recalled) for filling in done)
    return (
        f"filled {len(done):,} of {len(fillings):,} untranslated texts, {recalled:,} of them from"
        " memory; they need review"
    )
