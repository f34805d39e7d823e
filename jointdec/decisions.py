"""How a run's grammars come to a sentence's translations: by a search, or as they are given."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.consensus import word_confidence
from jointdec.errors import Error
from jointdec.translation import Translation, from_core, target_words, unscored

if TYPE_CHECKING:
    from jointdec.options import Options
    from jointdec.run import Run


def decide(
    run: "Run", source: _core.Source, nbest: int, derivations: bool, stop: _core.Stop | None
) -> list[Translation]:
    """Search under the plan's mode, with exact sums and the words' confidence if it asks."""
    found, support = search(run, source, nbest, derivations, stop)
    words = source.words if derivations or run.plan.confidence else []  # the copy takes time
    entries = [from_core(each, run.names, run.text.detokenize, words) for each in found]
    for entry in entries if run.plan.confidence else ():
        entry.confidence = word_confidence(entry, support)
    return entries


def search(
    run: "Run", source: _core.Source, nbest: int, derivations: bool, stop: _core.Stop | None
) -> tuple[list[_core.Translation], dict[str, _core.WordSupport]]:
    """The core's part of `decide`."""
    with_derivations = derivations or run.plan.confidence
    return run.decoder.decide(source, run.mode, nbest, with_derivations, *run.request, stop)


def check_forcing(options: "Options") -> None:
    if options.mode == "mbr":
        raise Error("a forced translation has a score under mdd and mtd, but none under mbr")
    if options.rescore or options.confidence:
        raise Error("forced decoding has no search, so it takes neither rescore nor confidence")


def force(
    run: "Run",
    source: _core.Source,
    translations: Sequence[str | Sequence[str]],
    derivations: bool,
    stop: _core.Stop | None,
) -> list[Translation]:
    """Each of `translations` with its exact score, best first. One out of reach scores -inf."""
    tokenized = (tuple(target_words(given, run.text.target)) for given in translations)
    distinct = list(map(list, dict.fromkeys(tokenized)))
    entries = []
    for words, found in zip(
        distinct, run.decoder.force(source, distinct, derivations, stop), strict=True
    ):
        if found is None:
            entries.append(unscored(run.text.detokenize(words), source=source.words, words=words))
            continue
        best, log_sum = found
        entries.append(from_core(best, run.names, run.text.detokenize, source.words))
        if run.plan.setting.mode == "mtd":
            entries[-1].score = log_sum
    return sorted(entries, key=lambda entry: -entry.score)
