"""Giving back the stored translation of a segment that the system has seen whole."""

from collections.abc import Sequence
from dataclasses import replace

from jointdec.results.translation import Translation
from jointdec.text import TextPipeline
from jointdec.text.reading import Line, read_line


def with_recalled(
    entries: Sequence[Translation], stored: str, origin: str, line: Line, text: TextPipeline
) -> list[Translation]:
    """The search's entries, after one for the `stored` translation of the line.

    If the search found that too, it keeps its score and derivation. A glossary comes first.
    """
    units = text.target.tokenize(stored)
    if not _has_terms(text.detokenize(units), line, text):
        return list(entries)
    found = next((entry for entry in entries if entry.translation == stored), None)
    if found is None:
        target = read_line(text.target.clean(stored), text.target, split=False)
        found = Translation(
            translation=stored,
            score=0.0,
            features={},
            source=[token.text for token in line.tokens],
            source_offsets=line.offsets(),
            words=[token.text for token in target.tokens],
            offsets=target.offsets(),
            units=units,
        )
    confidence = None if entries[0].confidence is None else [1.0] * len(found.words)
    first = replace(found, recalled=origin, confidence=confidence)
    return [first, *(entry for entry in entries if entry is not found)]


def _has_terms(translation: str, line: Line, text: TextPipeline) -> bool:
    return all(
        any(
            text.detokenize(units).casefold() in translation.casefold()
            for units in term.translations
        )
        for sentence in line.sentences
        for term in sentence.terms
        if term.origin == "glossary"
    )
