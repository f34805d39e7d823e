"""What `decode` writes."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from jointdec.base.errors import Error
from jointdec.formats.inputs import Input
from jointdec.formats.json_lines import json_line
from jointdec.formats.sgml import Segment, sgml_lines
from jointdec.results.target_tree import flat_tree
from jointdec.results.translation import Translation

OUTPUT_FORMATS = ("text", "jsonl", "moses", "sgml", "tree")

Results = Iterable[tuple[Input, Translation | Error]]


def output_lines(
    results: Results,
    form: str,
    *,
    with_nbest: bool,
    with_alignments: bool = False,
    source_lang: str | None = None,
    target_lang: str | None = None,
) -> Iterator[str]:
    """Lines without their ends, each as soon as its result has come."""
    if form == "sgml":
        segments = (
            (item.segment or Segment("", str(number), number), _text(result))
            for number, (item, result) in enumerate(results, 1)
        )
        yield from sgml_lines(segments, source_lang=source_lang, target_lang=target_lang)
        return
    for index, (_, result) in enumerate(results):
        if form == "text":
            yield _text(result)
        elif form == "tree":
            yield "" if isinstance(result, Error) or not _text(result) else _tree(result)
        elif form == "jsonl":
            yield json_line({"id": index, **_record(result, with_nbest, with_alignments)})
        elif isinstance(result, Error):
            yield f"{index} |||  |||  ||| 0"
        else:
            yield from (_moses_line(index, entry, with_alignments) for entry in result.nbest)


def _text(result: Translation | Error) -> str:
    return "" if isinstance(result, Error) or result.score == -math.inf else result.translation


def _tree(result: Translation) -> str:
    return result.target_tree or flat_tree(result.words)


def _record(result: Translation | Error, with_nbest: bool, with_alignments: bool) -> dict[str, Any]:
    record: dict[str, Any]
    if isinstance(result, Error):
        record = {"translation": "", "score": None, "features": {}, "error": str(result)}
    else:
        record = {key: getattr(result, key) for key in ("translation", "score", "features")}
        if result.score == -math.inf:  # a forced translation that is out of reach
            record["score"] = None
        if result.recalled:
            record["recalled"] = result.recalled
        if with_alignments:
            record |= {
                "source": result.source,
                "words": result.words,
                "alignment": result.alignment,
                "source_offsets": result.source_offsets,
                "offsets": result.offsets,
            }
        if result.confidence is not None:
            record |= {
                "words": result.words,
                "confidence": [round(c, 4) for c in result.confidence],
            }
    if with_nbest:
        entries = [] if isinstance(result, Error) else result.nbest
        record["nbest"] = [partial(_record, entry, False, with_alignments) for entry in entries]
    return record


def _moses_line(index: int, entry: Translation, with_alignments: bool) -> str:
    features = " ".join(f"{name}= {value:.9g}" for name, value in entry.features.items())
    # Moses's spelling, since readers split the line at this mark.
    text = entry.translation.replace("|||", "&#124;" * 3)
    line = f"{index} ||| {text} ||| {features} ||| {entry.score:.9g}"
    if with_alignments:
        line += f" ||| {' '.join(f'{source}-{target}' for source, target in entry.alignment)}"
    return line
