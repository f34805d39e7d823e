"""How the grammars come to a sentence's translations: by a search, or as they are given."""

from collections.abc import Sequence

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.options import Options
from jointdec.decoding.searcher import Searcher
from jointdec.results.confidence import word_confidence
from jointdec.results.translation import Translation, from_core, target_words, unscored
from jointdec.text.sides import Side


def decide(
    searcher: Searcher,
    target: Side,
    source: _core.Source,
    nbest: int,
    derivations: bool,
    stop: _core.Stop | None,
) -> list[Translation]:
    """Search under the plan's mode, with the words' confidence if the plan asks for it."""
    found, support = searcher.search(source, nbest, derivations, stop)
    with_confidence = searcher.plan.confidence
    words = source.words if derivations or with_confidence else []  # the copy takes time
    entries = [from_core(each, searcher.names, target.detokenize, words) for each in found]
    for entry in entries if with_confidence else ():
        entry.confidence = word_confidence(entry, support)
    return entries


def check_forcing(options: Options) -> None:
    if options.mode == "mbr":
        raise Error("a forced translation has a score under mdd and mtd, but none under mbr")
    if options.rescore or options.confidence:
        raise Error("forced decoding has no search, so it takes neither rescore nor confidence")


def force(
    searcher: Searcher,
    target: Side,
    source: _core.Source,
    translations: Sequence[str | Sequence[str]],
    derivations: bool,
    stop: _core.Stop | None,
) -> list[Translation]:
    """Each of `translations` with its exact score, best first. One out of reach scores -inf."""
    tokenized = (tuple(target_words(given, target)) for given in translations)
    distinct = list(map(list, dict.fromkeys(tokenized)))
    entries = []
    for words, found in zip(
        distinct, searcher.force(source, distinct, derivations, stop), strict=True
    ):
        if found is None:
            entries.append(unscored(target.detokenize(words), source=source.words, words=words))
            continue
        best, score = found
        entries.append(from_core(best, searcher.names, target.detokenize, source.words))
        entries[-1].score = score
    return sorted(entries, key=lambda entry: -entry.score)
