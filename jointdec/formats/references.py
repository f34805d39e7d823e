"""The references of each segment, from any number of plain or marked-up files."""

import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.languages import language_code
from jointdec.formats.markup import ENTITIES
from jointdec.formats.pairing import describe, have_ids, pair_up, without_blank_end
from jointdec.formats.sgml import Passage, Segment
from jointdec.formats.test_sets import choose_language, in_language, read_all_passages, with_role

logger = logging.getLogger("jointdec")


@dataclass(frozen=True)
class References:
    """`texts` has a list for each segment. It is empty if the test set gives the segment none."""

    texts: list[list[str]]
    language: str | None = None
    entities: tuple[str, ...] = ()  # the names of those that the reading of markup has decoded

    def without_gaps(self) -> Self:
        """The references of those segments that have any. The log counts the others."""
        texts, total = list(filter(None, self.texts)), len(self.texts)
        if skipped := total - len(texts):
            logger.info(f"skipped {skipped:,} of {total:,} segments for lack of a reference")
        return replace(self, texts=texts)

    def unescape(self, translation: str) -> str:
        """The translation with those entities decoded that the references have lost.

        A system that was trained on Moses's tokens writes `&apos;s`. Its references have the same
        spelling in a plain file, but in a marked-up one they are read as `'s`.
        """
        if not self.entities or "&" not in translation:
            return translation
        return re.sub(f"&({'|'.join(self.entities)});", lambda m: ENTITIES[m[1]], translation)


def read_references(
    paths: Sequence[StrPath],
    segments: Sequence[Segment],
    segments_path: StrPath,
    language: str | None = None,
) -> References:
    """The references in all the files for each of `segments`, which came from `segments_path`.

    `language` is the target language, if it is known. References in other languages are left out.
    Blank lines at the end of `segments` that pair with nothing get no list.
    """
    if not paths:
        raise Error("no reference file was given")
    files = [read_all_passages(path) for path in paths]
    offered = [with_role(each, "reference", path) for each, path in zip(files, paths, strict=True)]
    what = f"the references in {', '.join(map(name_of, paths))}"
    chosen = choose_language(list(chain(*offered)), language, what)
    _warn_of_other_language(chosen, language, what)

    versions, listed = [], list[list[Segment]]()
    for path, everything, references in zip(paths, files, offered, strict=True):
        if passages := in_language(references, chosen):
            distinct, texts = _merge_versions(passages, path)
            if not have_ids(segments) and have_ids(distinct) and not any(map(have_ids, listed)):
                _warn_of_two_orders(passages, distinct, path, segments_path)
            whole = _with_unreferenced(distinct, everything)
            versions.append((path, texts))
            listed.append(whole if len(segments) >= len(whole) else distinct)

    segments = without_blank_end(segments, listed)
    found: list[list[str]] = [[] for _ in segments]
    for (path, texts), distinct in zip(versions, listed, strict=True):
        paired = pair_up(distinct, path, segments, segments_path)
        for own, segment in zip(found, paired, strict=True):
            own += texts.get(segment.key, [])
        if not have_ids(segments) and have_ids(distinct):
            segments, segments_path = paired, path  # Later files pair with this one by id.
    # A blank among several references is no reference. As one, it would lift the brevity penalty.
    found = [[text for text in own if text.strip()] or own for own in found]
    return References(
        found, language or chosen, _lost_entities(found) if all(map(have_ids, listed)) else ()
    )


def _lost_entities(references: list[list[str]]) -> tuple[str, ...]:
    """Where the references still hold an entity after decoding, it is part of their text."""
    text = "\n".join(chain(*references))
    return tuple(name for name in ENTITIES if f"&{name};" not in text)


def _with_unreferenced(referenced: list[Segment], passages: list[Passage]) -> list[Segment]:
    """With the source segments of the same file's documents that have no reference.

    WMT's sets hold such documents, as test suites. The order is then that of the source.
    """
    sources = [
        each for passage in passages if passage.role == "source" for each in passage.segments
    ]
    documents = {segment.key[0] for segment in referenced}
    by_key = {segment.key: segment for segment in referenced}
    in_order = {
        source.key: by_key.get(source.key, source)
        for source in sources
        if source.key in by_key or source.key[0] not in documents
    }
    return list((in_order | by_key).values())


def _warn_of_other_language(found: str | None, wanted: str | None, what: str) -> None:
    codes = {language_code(name) for name in (found, wanted) if name}
    # A longer name that we do not know may be another spelling of the same language.
    if len(codes) == 2 and all(len(code) == 2 for code in codes):
        message = f"{what} are marked as {found}, but the target language is {wanted}"
        warnings.warn(message, JointdecWarning, stacklevel=3)


def _merge_versions(
    passages: list[Passage], path: StrPath
) -> tuple[list[Segment], dict[tuple[str, str], list[str]]]:
    """The distinct segments in order of first mention, and the texts of each.

    A translator may leave out a document, as in WMT's sets, but not a part of one.
    """
    first: dict[tuple[str, str], Segment] = {}
    texts: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for segment in chain.from_iterable(passage.segments for passage in passages):
        first.setdefault(segment.key, segment)
        texts[segment.key].append(segment.text)
    openers: dict[str, Segment] = {}
    for key, segment in first.items():
        opener = openers.setdefault(key[0], segment)
        if len(texts[key]) != len(texts[opener.key]):
            raise Error(
                f"{place(path, segment.line)}: {describe(segment)} has {len(texts[key])} "
                f"reference(s), but segment {opener.id!r} has {len(texts[opener.key])}"
            )
    return list(first.values()), texts


def _warn_of_two_orders(
    passages: list[Passage], distinct: list[Segment], path: StrPath, plain_path: StrPath
) -> None:
    positions = {segment.key: position for position, segment in enumerate(distinct)}
    by_author: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for passage in passages:
        by_author[passage.author].update({positions[s.key]: None for s in passage.segments})
    if any(list(order) != sorted(order) for order in by_author.values()):
        warnings.warn(
            f"the references in {name_of(path)} differ in order, and {name_of(plain_path)} has "
            "no ids, so its lines pair with the first; the source test set would settle the order",
            JointdecWarning,
            stacklevel=2,
        )
