"""What looks wrong with a corpus. Each check takes lines of text, and gives messages for the user.

None of them raises an error or changes anything, and all take time in proportion to the text.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec.evaluation.slips import find_slips

_MOST_SLIPS = 3  # that are described one by one
_SAMPLE_LINES = 2000
_FEWEST_BYTES = 1000  # of text whose language is to be judged
_SENTENCE_BYTES = 25  # Shorter lines are words or names, which may well repeat or stay the same.
_SAME_LANGUAGE = 0.7  # the least `_likeness` of two texts in one language
_COMMON_WORDS = 200

_Profile = NDArray[np.float64]


class Text(NamedTuple):
    """The lines of a file, with the name that messages give it."""

    name: str
    lines: Sequence[str]


def check_corpus(source: Text, target: Text) -> list[str]:
    """Slips, and pairs that are identical or repeated. Both texts must have as many lines."""
    pairs = list(zip(source.lines, target.lines, strict=True))
    copies = _check_copies(source, target, pairs)
    return [*_check_slips(source, target), *copies, *_check_repeats(source, pairs)]


def check_development_set(
    source: Text, target: Text, dev_source: Text, dev_target: Text
) -> list[str]:
    """Whether a development set is swapped, out of step, or unlike the training text."""
    sides = _profile(source.lines), _profile(target.lines)
    if _leaning(dev_target, *sides) - _leaning(dev_source, *sides) < -0.3:
        return [
            f"source and target seem to be swapped: {dev_source.name} is in the language of"
            f" {target.name}, and {dev_target.name} in that of {source.name}"
        ]
    return [
        *_check_likeness(dev_source, source, target),
        *_check_likeness(dev_target, target, source),
        *_check_slips(dev_source, dev_target),
    ]


def check_lm_text(text: Text, source: Text, target: Text) -> list[str]:
    """Whether further text for the language model is unlike the target side of the corpus."""
    return _check_likeness(text, target, source)


def check_lm(
    name: str, knows: Callable[[str], bool], sentences: Iterable[Sequence[str]]
) -> list[str]:
    """Whether a finished language model `knows` the commonest tokens of the target `sentences`."""
    counts = Counter(token for tokens in sentences for token in tokens)
    common = dict(counts.most_common(_COMMON_WORDS))
    unknown = {token: count for token, count in common.items() if not knows(token)}
    words = [token for token in common if token.isalpha()]

    def share(tokens: Iterable[str]) -> float:
        return sum(common[token] for token in tokens) / max(sum(common.values()), 1)

    recased = [t for t in unknown if knows(t.lower()) or knows(t.capitalize())]
    stripped = [t for t in unknown if not t.isalnum() and knows(re.sub(r"^\W+|\W+$", "", t))]
    # A model of untokenised text has many words with a full stop or comma attached.
    joined = [
        w + mark for w in words for mark in ".," if w + mark not in counts and knows(w + mark)
    ]
    foreign = [token for token in unknown if token not in {*recased, *stripped}]
    if share(foreign) > 0.4:
        cause, examples = "is in another language or has other units than", foreign
    elif share(recased) > 0.03:
        cause, examples = "has its words in another case than", recased
    elif share(stripped) > 0.01:
        cause, examples = "is tokenised differently from", stripped
    elif "." in common and len(joined) > 0.2 * len(words) > 0:
        return [f"{name} is of untokenised text, unlike the target side: it has {_quoted(joined)}"]
    else:
        return []
    return [f"{name} {cause} the target side: it does not know {_quoted(examples)}"]


def _check_slips(source: Text, target: Text) -> list[str]:
    slips = find_slips(source.lines, target.lines)
    messages = [slip.describe(source.name, target.name, len(source.lines)) for slip in slips]
    if len(slips) > _MOST_SLIPS + 1:
        rest = f"they are out of step in {len(slips) - _MOST_SLIPS} more places"
        messages[_MOST_SLIPS:] = [f"{rest}, from about line {slips[_MOST_SLIPS].first:,} on"]
    return messages


def _check_copies(source: Text, target: Text, pairs: list[tuple[str, str]]) -> list[str]:
    """Where two sides differ only in spelling, many identical pairs are to be expected."""
    changed = [pair for pair in pairs if pair[0] != pair[1]]
    if pairs and not changed:
        return [f"{source.name} and {target.name} hold the same text"]
    copies = [
        number
        for number, (first, second) in enumerate(pairs, 1)
        if first == second and len(first.encode()) >= _SENTENCE_BYTES
    ]
    if len(copies) <= max(0.1 * len(pairs), 10):
        return []
    if _likeness(*zip(*changed, strict=True)) > _SAME_LANGUAGE:
        return []
    return [
        f"{len(copies):,} of {len(pairs):,} lines are the same in {source.name} and {target.name},"
        f" first line {copies[0]:,}; they seem to be untranslated, and teach the system to copy"
    ]


def _check_repeats(source: Text, pairs: list[tuple[str, str]]) -> list[str]:
    sentences = [pair for pair in pairs if len(pair[0].encode()) >= _SENTENCE_BYTES]
    repeats = len(sentences) - len(set(sentences))
    if repeats <= max(0.4 * len(pairs), 100):
        return []
    return [
        f"{repeats:,} of the {len(pairs):,} pairs of {source.name} repeat an earlier pair, which"
        " makes rare translations look reliable; remove the repeats"
    ]


def _check_likeness(text: Text, model: Text, other: Text) -> list[str]:
    """Whether `text` is written as `model` is. `other` is the other side of the corpus."""
    ours, theirs = (" ".join(_sample(each.lines)) for each in (text, model))
    if min(len(ours.encode()), len(theirs.encode())) < _FEWEST_BYTES:
        return []
    if _leaning(text, _profile(other.lines), _profile(model.lines)) < 0.25:
        return [f"{text.name} seems to be in the language of {other.name}, not of {model.name}"]
    # In Chinese or Korean three bytes are a whole syllable, and those depend much on the topic.
    has_syllables = len(re.findall("[\u3400-\ud7af]", theirs)) > len(theirs) / 4
    if _likeness(text.lines, model.lines) < _SAME_LANGUAGE / (2 if has_syllables else 1):
        return [f"{text.name} seems to be in another language than {model.name}"]
    spaced = _spaced_share(ours), _spaced_share(theirs)
    if spaced[0] is not None and spaced[1] is not None and abs(spaced[0] - spaced[1]) > 0.7:
        tokenised, raw = (text, model) if spaced[0] > spaced[1] else (model, text)
        return [
            f"{tokenised.name} is tokenised, with spaces before punctuation, but {raw.name} is not"
        ]
    if ours.islower() != theirs.islower():
        lower, cased = (text, model) if ours.islower() else (model, text)
        if (
            sum(line != line.lower() for line in _sample(cased.lines))
            > len(_sample(cased.lines)) / 2
        ):
            return [f"{lower.name} is in lower case, but {cased.name} is not"]
    return []


def _spaced_share(text: str) -> float | None:
    """The share of full stops and commas that follow a space. None if there are too few."""
    before = re.findall(r"(.)[.,。，](?!\d)", text)
    return before.count(" ") / len(before) if len(before) >= 10 else None


def _sample(lines: Sequence[str]) -> Sequence[str]:
    return lines[:: len(lines) // _SAMPLE_LINES + 1]


def _profile(lines: Sequence[str]) -> _Profile:
    """How often each sequence of three bytes occurs in the words, by its hash."""
    words = re.sub(r"[\s\d!-@]+", " ", " ".join(_sample(lines)).lower())
    words = re.sub("(?<=[\u3000-\u9fff]) ", "", words)  # Chinese may be segmented or not.
    codes = np.frombuffer(f" {words} ".encode(errors="replace"), np.uint8).astype(np.uint32)
    hashes = (codes[:-2] << 16 | codes[1:-1] << 8 | codes[2:]) * np.uint32(0x9E3779B1) >> 16
    return np.bincount(hashes, minlength=1 << 16) / max(len(hashes), 1)


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    """Bhattacharyya's coefficient of two texts' profiles: about 1 for one language and topic.

    A short text lacks many sequences by chance. So the coefficient is divided by the one that each
    text reaches between its own two halves.
    """
    a, b = ([np.sqrt(_profile(_sample(lines)[n::2])) for n in (0, 1)] for lines in (first, second))
    within = np.sqrt((a[0] @ a[1]) * (b[0] @ b[1]))
    return float((a[0] + a[1]) @ (b[0] + b[1]) / 4 / within) if within else 1.0


def _leaning(text: Text, first: _Profile, second: _Profile) -> float:
    """About 0 for text in the language of `first`, and 1 for text in that of `second`."""
    evidence = np.log((second + 1e-4) / (first + 1e-4))
    low, high = first @ evidence, second @ evidence
    is_telling = high - low > 0.01 and sum(map(len, _sample(text.lines))) >= 100
    return float((_profile(text.lines) @ evidence - low) / (high - low)) if is_telling else 0.5


def _quoted(tokens: Sequence[str]) -> str:
    return ", ".join(map(repr, tokens[:3]))
