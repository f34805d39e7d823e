"""From the translations of a line's sentences, which are units, to translations of the line."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING

from jointdec.results.derivation import sum_by_name
from jointdec.results.over_words import WordMap
from jointdec.results.translation import Translation, with_words
from jointdec.results.wording import word_map
from jointdec.text import TextPipeline
from jointdec.text.assembling import assemble, needs_assembling
from jointdec.text.reading import Line, Sentence
from jointdec.text.writing import (
    apart_from_terms,
    capital_for,
    needs_links,
    needs_words,
    write_sentence,
)

if TYPE_CHECKING:
    from jointdec._core import _Step

_TRIES_PER_ENTRY = 20  # Two choices of units may come to the same text, as in capitals.


def needs_derivations(line: Line, text: TextPipeline) -> bool:
    """Whether the line's markup, spans or marks may have to be placed by the words' links."""
    return any(map(needs_links, line.sentences)) or needs_assembling(line, "", text)


def compose(
    line: Line, lists: Sequence[Sequence[Translation]], text: TextPipeline, count: int, detail: bool
) -> list[Translation]:
    """The line's best distinct translations, from each sentence's list.

    Without `detail`, an entry's words and offsets are not worked out unless its text needs them.
    """
    found: dict[str, Translation] = {}
    for entries in islice(_best_combinations(lists), _TRIES_PER_ENTRY * count):
        written = write(line, entries, text, detail)
        found.setdefault(written.translation, written)
        if len(found) == count:
            break
    return list(found.values())


def write(
    line: Line, entries: Sequence[Translation], text: TextPipeline, detail: bool
) -> Translation:
    """The translation that has these entries for the line's sentences."""
    if text.is_tokenised:
        return _with_offsets(entries[0], line) if detail else entries[0]
    pairs = list(zip(line.sentences, entries, strict=True))
    spelled = [apart_from_terms(sentence, entry.units) for sentence, entry in pairs]
    sentence, units = line.sentences[0], spelled[0]
    if not (detail or len(entries) > 1 or needs_words(sentence, units, text)):
        capital = capital_for(text.habits.style_for(sentence.style))
        plain = text.target.detokenize(units, capital=capital)
        if not needs_assembling(line, plain, text):
            entries[0].translation = plain
            return entries[0]
    linked = needs_derivations(line, text)
    sentences = [
        write_sentence(each, own, _links(each, entry) if linked else (), text)
        for (each, entry), own in zip(pairs, spelled, strict=True)
    ]
    for words, start in zip(
        sentences, accumulate((len(e.units) for e in entries), initial=0), strict=False
    ):
        for word in words if start else ():
            word.units = range(word.units.start + start, word.units.stop + start)
    written, whole = assemble(line, sentences, text), joined(entries)
    target = word_map(written.words, len(whole.units))
    if text.settings.format == 1 and text.target.language:
        # Such a system has always shown its tokens, in the case that the models know.
        target = target._replace(
            words=[text.target.spelling([whole.units[w.units[0]]]) for w in written.words]
        )
    whole = with_words(whole, written.text, source_map(line, text), target)
    whole.source_offsets, whole.offsets = line.offsets(), written.offsets
    return whole


def source_map(line: Line, text: TextPipeline) -> WordMap:
    as_written = text.settings.format > 1
    return WordMap([t.text if as_written else t.form for t in line.tokens], line.token_of_unit())


def joined(entries: Sequence[Translation]) -> Translation:
    """One entry for several sentences. Scores add up, and one goal spans all the derivations."""
    if len(entries) == 1:
        return entries[0]
    source = [unit for entry in entries for unit in entry._source_units]
    units = [unit for entry in entries for unit in entry.units]
    steps: list[_Step] = []
    if all(entry._steps for entry in entries):
        kind, model, _, label, rule, *_ = entries[0]._steps[0]
        order = tuple(range(len(entries)))
        steps.append((kind, model, (0, len(source)), label, rule, (), (), order, (), 0.0))
        start = 0
        for entry in entries:
            steps += [(*s[:2], (s[2][0] + start, s[2][1] + start), *s[3:]) for s in entry._steps]
            start += len(entry._source_units)
    confidence = [value for entry in entries for value in entry.confidence or ()]
    counted = [entry._words_by_origin for entry in entries if entry._words_by_origin]
    return Translation(
        translation=" ".join(units),
        score=sum(entry.score for entry in entries),
        features=sum_by_name(pair for entry in entries for pair in entry.features.items()),
        units=units,
        confidence=None if entries[0].confidence is None else confidence,
        _names=entries[0]._names,
        _steps=steps,
        _source_units=source,
        _table_rules=list(map(sum, zip(*(entry._table_rules for entry in entries), strict=False))),
        _words_by_origin=list(map(sum, zip(*counted, strict=True))),
    )


def _best_combinations(lists: Sequence[Sequence[Translation]]) -> Iterator[list[Translation]]:
    """One entry from each list, in the order of their summed scores."""
    # A choice names the lists in which it departs from the first entry, with the rank there. Each
    # is reached only from the choice that is one step better in the last of those lists.
    agenda: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    while agenda:
        loss, choice = heapq.heappop(agenda)
        ranks = dict(choice)
        yield [entries[ranks.get(at, 0)] for at, entries in enumerate(lists)]
        for at in range(choice[-1][0] if choice else 0, len(lists)):
            if (rank := ranks.get(at, 0) + 1) < len(lists[at]):
                step = lists[at][rank - 1].score - lists[at][rank].score
                heapq.heappush(agenda, (loss + step, tuple((ranks | {at: rank}).items())))


def _links(sentence: Sentence, entry: Translation) -> list[tuple[int, int]]:
    """A neural model's own proposal has no derivation, so its links run down the diagonal."""
    if entry._steps or not sentence.units:
        return entry.alignment
    return [(at * len(sentence.units) // len(entry.units), at) for at in range(len(entry.units))]


def _with_offsets(entry: Translation, line: Line) -> Translation:
    starts = accumulate((len(word) + 1 for word in entry.words), initial=0)
    offsets = [(begin, end - 1) for begin, end in pairwise(starts)]
    return replace(entry, source_offsets=line.offsets(), offsets=offsets)
