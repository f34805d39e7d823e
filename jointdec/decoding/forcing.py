"""Forced decoding: the exact scores of translations that are given."""

import math
from collections.abc import Callable, Sequence

from jointdec import _core
from jointdec.decoding.composing import joined, source_map, write
from jointdec.decoding.searcher import Searcher
from jointdec.decoding.sources import Segment, constraints_of, make_source
from jointdec.results.over_words import WordMap
from jointdec.results.translation import Translation, from_core, unscored, with_words
from jointdec.results.wording import given_translation
from jointdec.text import TextPipeline
from jointdec.text.reading import Line, Sentence, read_line

# A reference may well spell a number out or translate a name, and is still within reach.
_BINDING_ORIGINS = ("glossary", "span")


def force(
    searcher: Searcher,
    text: TextPipeline,
    segment: Segment,
    read_whole: Callable[[], Segment],
    translations: Sequence[str | Sequence[str]],
    derivations: bool,
    stop: _core.Stop | None,
) -> list[Translation]:
    """Each of `translations` with its exact score, best first. One out of reach scores -inf.

    A translation is scored sentence by sentence, as decoding scores it, if it has as many sentences
    as the segment. Otherwise both are taken whole.
    """
    side, results = text.target, dict[tuple[str, ...], Translation]()
    for translation in translations:
        given, reference = given_translation(translation, side), None
        if isinstance(given, str):
            reference = read_line(side.clean(given), side, split=True)
            if len(reference.sentences) != len(segment.sources):
                reference = read_line(reference.clean, side, split=False)
        count = len(reference.sentences) if reference else 1
        line, sources = segment if count == len(segment.sources) else read_whole()
        for ours, theirs in zip(
            line.sentences, reference.sentences if reference else (), strict=False
        ):
            _spell_as_terms(ours, theirs, text)
        wanted = [each.units for each in reference.sentences] if reference else [list(given)]
        if (key := tuple(unit for units in wanted for unit in units)) in results:
            continue
        entries = [
            _force_one(searcher, *each, derivations, stop)
            for each in zip(line.sentences, sources, wanted, strict=True)
        ]
        if reference and text.target.splits_sentences:
            results[key] = _as_given(line, entries, str(given), reference, text)
        else:
            results[key] = write(line, entries, text, detail=True)
    return sorted(results.values(), key=lambda entry: -entry.score)


def _force_one(
    searcher: Searcher,
    sentence: Sentence,
    source: _core.Source,
    units: list[str],
    derivations: bool,
    stop: _core.Stop | None,
) -> Translation:
    (found,) = searcher.force(source, [units], derivations, stop)
    binding = constraints_of(sentence, _BINDING_ORIGINS)
    if found is None and len(binding.terms) < source.term_count:
        freer = make_source(sentence.units, source.tree or None, binding)
        (found,) = searcher.force(freer, [units], derivations, stop)
    if found is None:
        own = sentence.units
        return unscored(" ".join(units), source=own, words=units, units=units, _source_units=own)
    entry = from_core(found[0], searcher.names, sentence.units)
    entry.score = found[1]
    return entry


def _spell_as_terms(sentence: Sentence, reference: Sentence, text: TextPipeline) -> None:
    """A word that a term writes keeps its case, even at the start of the reference."""
    written = {tuple(units) for term in sentence.terms for units in term.translations}
    recased = [token for token in reference.tokens if token.form != token.text] if written else []
    for token in recased:
        if tuple(text.target.units_for(token.text)) in written:
            token.form = token.text
    if recased:
        reference.spell(text.target)


def _as_given(
    line: Line, entries: Sequence[Translation], given: str, reference: Line, text: TextPipeline
) -> Translation:
    target = WordMap([token.text for token in reference.tokens], reference.token_of_unit())
    whole = with_words(joined(entries), given, source_map(line, text), target)
    whole.source_offsets, whole.offsets = line.offsets(), reference.offsets()
    if whole.score == -math.inf:
        whole.features, whole._table_rules = {}, ()
    return whole
