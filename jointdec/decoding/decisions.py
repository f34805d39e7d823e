"""How the grammars come to a sentence's translations by a search."""

from collections.abc import Mapping

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.options import Options
from jointdec.decoding.searcher import Searcher
from jointdec.decoding.sources import with_terms
from jointdec.decoding.unknowns import words_to_copy
from jointdec.results.confidence import word_confidence
from jointdec.results.translation import Translation, list_from_core
from jointdec.text import TextPipeline
from jointdec.text.protection import copies_of, has_its_numbers
from jointdec.text.reading import Sentence
from jointdec.text.tokens import Kind
from jointdec.text.writing import has_order, is_in_order

_SECOND_LOOK = 40  # how many translations are tried if the best one damages the text
_MOST_WIDENING = 16


def check_forcing(options: Options) -> None:
    if options.mode == "mbr":
        raise Error("a forced translation has a score under mdd and mtd, but none under mbr")
    if options.rescore or options.confidence:
        raise Error("forced decoding has no search, so it takes neither rescore nor confidence")


def decide(
    searcher: Searcher,
    text: TextPipeline,
    sentence: Sentence,
    source: _core.Source,
    ceilings: Mapping[int, float],
    nbest: int,
    derivations: bool,
    stop: _core.Stop | None,
) -> list[Translation]:
    """Search under the plan's mode, with the units' confidence if the plan asks for it.

    Translations that lose a number or all the words, or swap arguments that go by their order, are
    passed over while there are others. Of those that spell the same text, only the best is kept.
    If the best one loses a rare word, the sentence is searched again with that word copied.
    """
    derivations = derivations or bool(sentence.copies)

    def search(count: int) -> list[Translation]:
        found, support = searcher.search(source, count, derivations, stop)
        entries = list_from_core(found, searcher.names, sentence.units)
        for entry in entries if searcher.plan.confidence else ():
            entry.confidence = word_confidence(entry, support, ceilings)
        return entries

    entries = search(count := nbest)
    if text.is_tokenised:
        return entries
    most = min(max(_MOST_WIDENING * nbest, _SECOND_LOOK), _core.MAX_NBEST)
    while True:
        kept = usable(entries, sentence, text)
        if sentence.reserves and not has_its_numbers(sentence, entries[0].units, text):
            source = with_terms(sentence, source, sentence.reserves)
        elif lost := words_to_copy(sentence, (kept or entries)[0], text):
            source = with_terms(sentence, source, copies_of(lost, sentence, text))
        elif len(kept) < nbest and len(entries) == count < most:
            count = min(2 * count if kept else max(2 * count, _SECOND_LOOK), most)
        else:
            break
        entries = search(count)
    if not kept and not _has_word(entries[0]) and (words := _free_words(sentence)):
        source = with_terms(sentence, source, copies_of(words, sentence, text))
        return search(nbest)
    return kept or entries


def usable(entries: list[Translation], sentence: Sentence, text: TextPipeline) -> list[Translation]:
    if text.source.language and any(token.kind is Kind.WORD for token in sentence.tokens):
        entries = list(filter(_has_word, entries))
    entries = [entry for entry in entries if has_its_numbers(sentence, entry.units, text)]
    if has_order(sentence):
        entries = [entry for entry in entries if is_in_order(sentence, entry.alignment)]
    if len(entries) < 2:
        return entries
    best: dict[str, Translation] = {}
    for entry in entries:
        best.setdefault(text.detokenize(entry.units), entry)
    return list(best.values())


def _has_word(entry: Translation) -> bool:
    return any(map(str.isalnum, entry.translation))


def _free_words(sentence: Sentence) -> list[int]:
    taken = {at for term in sentence.terms for at in range(term.begin, term.end)}
    return [at for at, t in enumerate(sentence.tokens) if t.kind is Kind.WORD and at not in taken]
