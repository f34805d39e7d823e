"""Giving back the stored translation of a segment that the system has seen whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jointdec.decoding.sources import Segment, constraints_of, make_source
from jointdec.formats.inputs import Input
from jointdec.learning.learner import Learnt
from jointdec.results.translation import Translation
from jointdec.store.learnt_file import source_key
from jointdec.store.memory import Memory, Stored
from jointdec.text import TextPipeline
from jointdec.text.clean_text import Element
from jointdec.text.reading import Line, Sentence, Term, read_line


class Recalled(NamedTuple):
    stored: Stored
    origin: str  # "learnt" or "corpus"

    def as_line(self) -> str:
        return " ".join(filter(None, map(str.strip, re.split("[\r\n]", self.stored.target))))

    def for_message(self, text: str) -> str:
        """With the white space that `text` has around it, unless it is the very source."""
        if text == self.stored.source and self.origin == "corpus":
            return self.stored.target
        return text.replace(text.strip(), self.stored.target.strip(), 1)


def recall(
    text: str,
    learnt: Learnt | None,
    memory: Memory,
    context: str = "",
    number: int | None = None,
    name: str = "",
) -> list[Recalled]:
    """The stored translations of a message, the best first. For the last three, see `Entry`.

    The same context counts most, then the same plural form, and then being a correction.
    """
    if not (learnt or memory):
        return []
    key = source_key(text)
    found = [
        Recalled(Stored(each.source, each.laid_out or each.target, *each.key[1:]), "learnt")
        for each in (learnt.pairs.get(key, ()) if learnt else ())
    ]
    found += [Recalled(each, "corpus") for each in memory.get(key, ())]
    # A plain correction holds everywhere, unless contexts or forms are known to differ.
    differ = len({each.target for each, _ in found if each.context or each.number is not None}) > 1

    def distance(recalled: Recalled) -> tuple[bool, ...]:
        stored, is_learnt = recalled.stored, recalled.origin == "learnt"
        holds = is_learnt and not (differ or stored.context or stored.number is not None)
        other_context = not holds and stored.context != context
        return (
            other_context,
            other_context and bool(stored.context),
            not holds and stored.number != number,
            not is_learnt,
            not is_learnt and bool(name) and stored.name != name,
            not is_learnt and stored.source != text,
        )

    return sorted(found, key=distance)


def text_to_recall(item: Input, segment: Segment) -> str:
    """The line as the user gave it, or else the text of its tree."""
    return segment.line.clean.text if item.text is None else item.text


def with_recalled(
    entries: Sequence[Translation], stored: str, origin: str, line: Line, text: TextPipeline
) -> list[Translation]:
    """The search's entries, after one for the `stored` translation of the line.

    If the search found that too, it keeps its score and derivation. A glossary comes first.
    """
    if not has_terms(stored, line, text):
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
            units=text.target.tokenize(stored),
        )
    confidence = None if entries[0].confidence is None else [1.0] * len(found.words)
    first = replace(found, recalled=origin, confidence=confidence)
    return [first, *(entry for entry in entries if entry is not found)]


def with_learnt_sentences(segment: Segment, learnt: Learnt, text: TextPipeline) -> Segment:
    """Fix the translation of each learnt sentence that is only a part of its line.

    One with a glossary's term, or with markup between its words, is left to the search.
    """
    line, clean, sources = segment.line, segment.line.clean, list(segment.sources)
    first = line.sentences[0]
    if len(sources) == 1 and not (clean.elements or first.before or line.after):
        return segment
    marks = [*_tag_places(clean.elements), *([clean.accelerator.at] if clean.accelerator else [])]
    for at, sentence in enumerate(line.sentences):
        if not sentence.tokens or any(term.origin == "glossary" for term in sentence.terms):
            continue
        begin, end = sentence.tokens[0].begin, sentence.tokens[-1].end
        found = recall(clean.text[begin:end], learnt, {})
        if found and not any(begin < mark < end for mark in marks):
            _fix_translation(sentence, text.target.units_for(found[0].as_line()))
            tree = sources[at].tree or None
            sources[at] = make_source(sentence.units, tree, constraints_of(sentence))
    return Segment(line, sources)


def _tag_places(elements: Sequence[Element]) -> Iterator[int]:
    for element in elements:
        yield from (element.opening.at, element.closing.at, *_tag_places(element.children))


def _fix_translation(sentence: Sentence, units: Sequence[str]) -> None:
    sentence.terms = [Term(0, len(sentence.tokens), [units], "recalled")]
    sentence.reserves, sentence.copies, sentence.shouted, sentence.unseen = [], [], (), ()


def has_terms(stored: str, line: Line, text: TextPipeline) -> bool:
    """Whether a stored translation has the glossary's terms that the line calls for."""
    terms = [term for each in line.sentences for term in each.terms if term.origin == "glossary"]
    if not terms:
        return True
    translation = text.detokenize(text.target.tokenize(stored)).casefold()
    return all(
        any(text.detokenize(units).casefold() in translation for units in term.translations)
        for term in terms
    )
