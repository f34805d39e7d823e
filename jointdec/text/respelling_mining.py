"""Finding the words that a corpus respells, without being told any (Sajjad et al. 2012)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from jointdec.text.copying import ReadPair, wider_class
from jointdec.text.respelling import Respelling, key_of
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind, Token
from jointdec.text.trigrams import count_trigrams

# These bound the time and the memory.
_MOST_WORDS, _MOST_RUNS, _LONGEST_SENTENCE = 10_000, 2_000_000, 100
_OCCURRENCES, _PARTNERS = 5, 3  # that are looked at for each source word
_LEAST_LOG_ODDS = 2
_FEWEST_EXAMPLES, _FEWEST_IN_A_CLASS = 100, 20
_TRIALS = 150  # examples that are held out, to see how often a guess is right
# Guesses that are seldom right would only garble words that a reader could still use.
_LEAST_ACCURACY, _LEAST_RATE = 0.2, 0.1


class _Word(NamedTuple):
    key: str
    place: float  # in its sentence, from 0 to 1
    is_name: bool


class _Candidate(NamedTuple):
    affinity: float
    source: _Word
    target: _Word


def mine_respelling(pairs: Sequence[ReadPair], source: Side, target: Side) -> Respelling:
    """It offers guesses only for the classes of word where they beat a copy."""
    sentences, classes, counts = [], dict[str, str](), Counter[str]()
    # If only some pairs can be taken, this order draws them from all over the corpus.
    for at in sorted(range(len(pairs)), key=lambda at: at % 97):
        tokens, style, translation = pairs[at]
        if len(classes) > _MOST_WORDS or max(len(tokens), len(translation)) > _LONGEST_SENTENCE:
            continue
        sentences.append((_words(tokens, source), _words(translation, target, lower=True)))
        for token in tokens:
            if token.kind is Kind.WORD and (key := key_of(token.form, source)):
                counts[key] += 1
                classes.setdefault(key, wider_class(token, style, source))
    found = _mine(_candidates(sentences))
    if len(found) < _FEWEST_EXAMPLES:
        return Respelling()
    words = sorted({word.key for _, theirs in sentences for word in theirs})
    learnt = Respelling(
        {word: runs for word, (runs, _) in sorted(found.items())},
        {"".join(trigram): count for trigram, count in count_trigrams(words).items()},
        writes_names=2 * sum(is_name for _, is_name in found.values()) > len(found),
    )
    spellings = {word: runs.replace(" ", "") for word, runs in learnt.examples.items()}
    changed = {
        word: text
        for word, text in spellings.items()
        if text != source.casing.lower(word) and text != word
    }
    accuracy, rates = _accuracy(learnt, changed), {}
    # Words that the corpus has once stand in for unseen ones.
    once = sorted((word for word in counts if counts[word] == 1), key=classes.__getitem__)
    for name, group in groupby(once, key=classes.__getitem__):
        own = list(group)
        respelt = sum(word in changed for word in own)
        copied = sum(word in spellings for word in own) - respelt
        if len(own) >= _FEWEST_IN_A_CLASS and accuracy * respelt > max(
            copied, _LEAST_RATE * len(own)
        ):
            rates[name] = round(accuracy * respelt / len(own), 4)
    return replace(learnt, rates=rates) if rates and accuracy >= _LEAST_ACCURACY else Respelling()


def _words(tokens: Sequence[Token], side: Side, *, lower: bool = False) -> list[_Word]:
    """The different words. In a script without case, any of them may be a name."""
    casing, words = side.casing, {}
    for at, token in enumerate(tokens):
        form = side.plain(token.text)
        key = key_of(casing.lower(form) if lower and casing.cased else token.form, side)
        if key and token.kind is Kind.WORD:
            is_name = not casing.cased or casing.usual(form)[0].isupper()
            words[key] = _Word(key, (at + 0.5) / len(tokens), is_name)
    return list(words.values())


def _candidates(sentences: Sequence[tuple[list[_Word], list[_Word]]]) -> list[_Candidate]:
    """For each source word, the target words that go with it most nearly and most exclusively."""
    frequencies = Counter(word.key for _, theirs in sentences for word in theirs)
    occurrences = defaultdict[str, list[tuple[_Word, list[_Word]]]](list)
    for ours, theirs in sentences:
        for word in ours:
            occurrences[word.key].append((word, theirs))
    candidates = []
    for own in occurrences.values():
        nearness, partners = defaultdict[str, float](float), {}
        for word, theirs in own[:_OCCURRENCES]:
            for other in theirs:
                nearness[other.key] += 1 - abs(word.place - other.place)
                partners[other.key] = other
        scale = max(1, len(own) / _OCCURRENCES)
        ranked = sorted(
            (scale * near / (len(own) + frequencies[key] ** 0.7), key)
            for key, near in nearness.items()
        )
        candidates += [
            _Candidate(value, own[0][0], partners[key]) for value, key in ranked[-_PARTNERS:]
        ]
    return sorted(candidates, reverse=True)


def _mine(candidates: Sequence[_Candidate]) -> dict[str, tuple[str, bool]]:
    """Each respelt or copied word with its runs, and whether the target has it as a name."""
    from jointdec import _training  # Decoding never needs it.

    # Learning starts from names. If one target stood in many seeds, it would be learnt by heart.
    seeds, others, sources, targets = [], [], set(), set()
    for each in candidates:
        _, ours, theirs = each
        if (
            ours.is_name
            and theirs.is_name
            and ours.key not in sources
            and theirs.key not in targets
        ):
            seeds.append(each)
            sources.add(ours.key)
            targets.add(theirs.key)
        else:
            others.append(each)
    if len(seeds) < _FEWEST_EXAMPLES:
        return {}
    bitext = _training.Bitext()
    for _, ours, theirs in seeds + others:
        bitext.add(list(ours.key), list(theirs.key))
    log_odds, writers = _training.mine_monotone(bitext, len(seeds), _MOST_RUNS)
    found = {}
    for odds, places, (_, ours, theirs) in sorted(
        zip(log_odds, writers, seeds + others, strict=True)
    ):
        if odds > _LEAST_LOG_ODDS and places:
            runs = [""] * len(ours.key)
            for place, letter in zip(places, theirs.key, strict=True):
                runs[place] += letter
            found[ours.key] = " ".join(runs), theirs.is_name
    return found


def _accuracy(learnt: Respelling, changed: dict[str, str]) -> float:
    """How often a word's spelling is among the guesses of a model that has not seen it."""
    trials = list(changed)[:: max(5, len(changed) // _TRIALS)]
    unseen = {changed[word] for word in trials}
    rest = {word: runs for word, runs in learnt.examples.items() if changed.get(word) not in unseen}
    guess = replace(learnt, examples=rest).guess
    return sum(changed[word] in dict(guess(word)) for word in trials) / max(len(trials), 1)
