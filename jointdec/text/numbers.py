"""Numbers keep their value, though the target corpus may write them in its own way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from jointdec.text.tokens import Kind, Token

_SHAPE = re.compile(r"(\d{1,3}(?:([^\d:/])\d{3})(?:\2\d{3})*|\d+)(?:([.,٫])(\d+))?")
_WRITTEN = re.compile(r"\d+(?:[.,:/'’٫٬]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d))*")
# Over two characters for each token: whether it touches the one before, and then its `_class_of`.
_COMPOUND = re.compile(r"(?: |(?<=\()&)[-+.]&N(?!&-&N)|.D(?:&[.,]&N)+|.N(?:&-&N){2,}")
_CLASSES = {"-": "-", "−": "+", "+": "+", "±": "+", ".": "."}
_CLASSES |= dict.fromkeys(",:٫٬", ",") | dict.fromkeys("([=", "(")
_LEAST_EXAMPLES = 3
_LEAST_SHARE = 0.7
_LEAST_LIFT = 4


def learn_separators(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> dict[str, str]:
    """From the numbers of each pair, what the target writes for a separator or zero of the source.

    A key is "group", "point" or "zero", and then the source's character.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for sources, targets in pairs:
        by_digits = {_digits(number): number for number in targets}
        for number in sources:
            ours, theirs = (
                _SHAPE.fullmatch(number),
                _SHAPE.fullmatch(by_digits.get(_digits(number), "")),
            )
            if ours and theirs and len(ours[4] or "") == len(theirs[4] or ""):
                votes[f"zero{_zero(number)}"][_zero(theirs[0])] += 1
                for role, group in ("group", 2), ("point", 3):
                    if ours[group]:
                        votes[role + ours[group]][theirs[group] or ""] += 1
    usual = {key: counts.most_common(1)[0] for key, counts in sorted(votes.items())}
    return {
        key: written
        for key, (written, count) in usual.items()
        if count >= max(_LEAST_EXAMPLES, _LEAST_SHARE * votes[key].total())
    }


def learn_number_words(pairs: Sequence[tuple[Sequence[str], str]]) -> dict[str, str]:
    """From each pair's source numbers and target text, the numbers that the rules know well.

    Each comes with the word that the target spells it out as, or else with an empty string.
    """
    targets = [set(re.findall(r"\w+", text.lower())) for _, text in pairs]
    overall = Counter(word for words in targets for word in words)
    counts, lacking = Counter[str](), defaultdict[str, list[set[str]]](list)
    for (numbers, text), words in zip(pairs, targets, strict=True):
        for number in set(numbers):
            counts[number] += 1
            if _digits(number) not in _digits(text):
                lacking[number].append(words)
    known = {number: "" for number in sorted(counts) if counts[number] > 1}
    for number, examples in lacking.items():
        together = Counter(word for words in examples for word in sorted(words))
        # The word must come with most of those pairs, and far more often than by chance.
        for word, count in together.most_common():
            if count < max(_LEAST_EXAMPLES, _LEAST_SHARE * len(examples)):
                break
            if count * len(pairs) > _LEAST_LIFT * overall[word] * len(examples):
                known[number] = word
                break
    return known


def keeps_numbers(numbers: Sequence[str], text: str, words: Mapping[str, str]) -> bool:
    """Whether a translation has these numbers, in digits or as the corpus's `words` for them."""
    spelled = set(re.findall(r"\w+", text.lower()))
    wanted = Counter(_value(number) for number in numbers if words.get(number) not in spelled)
    # A space may group the digits of one number, or stand between two.
    readings = text, text.replace(" ", "  ")
    return any(wanted <= Counter(map(_value, _WRITTEN.findall(each))) for each in readings)


def compound_numbers(tokens: Sequence[Token]) -> Iterator[range]:
    """The runs of tokens that have a value only together, as in -4, .5, v1.2 and 2020-05-12."""
    if not any(token.kind is Kind.NUMBER for token in tokens):
        return
    ends = [-1, *(token.end for token in tokens)]
    shape = "".join(
        ("&" if end == token.begin else " ") + _class_of(token)
        for end, token in zip(ends, tokens, strict=False)
    )
    for found in _COMPOUND.finditer(shape):
        yield range(found.start() // 2, found.end() // 2)


def _class_of(token: Token) -> str:
    """N is a number, D a word that ends in a digit, and x is anything that matters no further."""
    if token.kind is Kind.NUMBER:
        return "N"
    if token.kind is Kind.WORD and token.text[-1].isdecimal():
        return "D"
    return _CLASSES.get(token.text, "x")


def _value(number: str) -> str:
    """The same for two spellings of one number."""
    if shape := _SHAPE.fullmatch(number):
        return f"{_digits(shape[1])}.{_digits(shape[4] or '')}"
    return " ".join(map(_digits, re.findall(r"\d+", number)))


def spellings(number: str, separators: Mapping[str, str]) -> list[str]:
    """The ways to write the number in the target, the likelier first."""
    zero = separators.get(f"zero{_zero(number)}", "")
    if len(zero) == 1 and zero.isdecimal():
        number = "".join(chr(ord(zero) + int(c)) if c.isdecimal() else c for c in number)
    if not (shape := _SHAPE.fullmatch(number)):
        return [number]
    whole, group, point, fraction = (part or "" for part in shape.groups())
    new_group = separators.get(f"group{group}", group)
    new_point = separators.get(f"point{point}", point)
    if new_group == new_point:  # The corpus has shown only one of the two, or the number has none.
        return [number]
    converted = (whole.replace(group, new_group) if group else whole) + new_point + fraction
    # A number with only a point may be a version or a section, so the source's form comes first.
    return [converted] if group else list(dict.fromkeys([number, converted]))


def _digits(number: str) -> str:
    return "".join(str(int(character)) for character in number if character.isdecimal())


def _zero(number: str) -> str:
    return chr(ord(number[0]) - unicodedata.decimal(number[0], 0))
