"""Choosing a corpus's two languages, and finding them in each of its files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.formats.bilingual.language_tags import SAME_SCRIPT, distance, is_near, written_form
from jointdec.formats.bilingual.records import Document

_MOST_LISTED = 12


class Sides(NamedTuple):
    """The positions of a document's languages that serve for each side, the closest first."""

    sources: list[int]
    targets: list[int]
    distance: int | None  # of the closest translation from the wanted language, if it names one


def choose_languages(
    documents: Sequence[Document], source: str | None, target: str | None
) -> tuple[str | None, str | None]:
    """Complete what the user gave. It also settles the source language of PO files."""
    filled = [document for document in documents if document.entries]
    catalogs = [document for document in documents if document.assumes_source]
    translated = {each.languages[1] for each in catalogs if each.entries}
    # If a catalog translates into the wanted source language, it is to be read backwards.
    if source and not any(is_near(source, tag) for tag in translated if tag):
        for catalog in catalogs:
            catalog.languages[0] = source

    if not source:
        sources = Counter[str | None]()
        for document in filled:
            others = (tag for tag in document.languages if not (target and tag == target))
            ranked = sorted(others, key=lambda tag: bool(tag and target and is_near(tag, target)))
            sources[ranked[0] if ranked else None] += len(document.entries)
        source = next((tag for tag, _ in sources.most_common() if tag), None)
    if not target:
        target = _only_target(filled, source)
    if filled and bool(source) != bool(target) and any(any(d.languages) for d in filled):
        side = "target" if source else "source"
        raise Error(f"the corpus does not name its {side} language; give --{side}-lang")
    return source, target


def sides_of(document: Document, source: str | None, target: str | None) -> Sides | None:
    """None if the document is in other languages."""
    languages = document.languages
    ours, theirs = _distances(languages, source), _distances(languages, target)
    # Between two variants of one language, each belongs to the side that it is closer to.
    ours, theirs = (
        {at: far for at, far in one.items() if far <= other.get(at, far)}
        for one, other in ((ours, theirs), (theirs, ours))
    )
    sources, targets = (sorted(side, key=side.__getitem__) for side in (ours, theirs))
    rest = [at for at in range(len(languages)) if at not in ours and at not in theirs]
    if not sources:
        sources = [at for at in rest if not (languages[at] and source)][:1]
    if not targets:
        targets = [at for at in rest if not (languages[at] and target) and at not in sources][:1]
    if not (sources and targets):
        return None
    translations = [far for at, far in (ours | theirs).items() if at]
    return Sides(sources, targets, min(translations, default=None))


def holdings(documents: Iterable[Document]) -> str:
    return _listed(tag for document in documents for tag in document.languages if tag)


def _only_target(documents: Sequence[Document], source: str | None) -> str | None:
    counts = Counter(
        tag
        for document in documents
        if any(is_near(source, tag) for tag in document.languages)
        for entry in document.entries
        for at in entry.texts
        if (tag := document.languages[at]) and tag != source
    )
    tags = [tag for tag, _ in counts.most_common()]
    tags = [tag for tag in tags if not (source and is_near(source, tag))] or tags
    if len(set(map(written_form, tags))) > 1:
        raise Error(f"the corpus has translations into {_listed(tags)}; choose with --target-lang")
    return tags[0] if tags else None


def _distances(languages: Sequence[str | None], wanted: str | None) -> dict[int, int]:
    """Another script is used only if the document does not have the usual one."""
    found = {
        at: far
        for at, tag in enumerate(languages)
        if wanted and tag and (far := distance(wanted, tag)) is not None
    }
    most = max(min(found.values(), default=0), SAME_SCRIPT)
    return {at: far for at, far in found.items() if far <= most}


def _listed(tags: Iterable[str]) -> str:
    distinct = sorted(set(tags))
    more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
    return ", ".join(distinct[:_MOST_LISTED]) + more
