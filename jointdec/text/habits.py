"""What the pairs of a corpus show about how its translators carry text across."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from jointdec.text.casing import CAPITAL, LOWER, STYLES, TITLE, UPPER
from jointdec.text.copying import Copying
from jointdec.text.numbers import learn_number_words, learn_separators
from jointdec.text.respelling import Respelling
from jointdec.text.respelling_mining import mine_respelling
from jointdec.text.sides import Side
from jointdec.text.stored import restore
from jointdec.text.tokens import Kind, Token

_LEAST_EXAMPLES = 10  # to overrule a default
_LEAST_FOLLOWED = {LOWER: 0.1, CAPITAL: 0.1, TITLE: 0.3, UPPER: 0.1}
_LEAST_KEPT_SPANS = 0.3
# Nobody means these as prose, however careless the corpus is with them.
_ALWAYS_SPANS = "url email emoji slot choice tag block entity comment program"


@dataclass(frozen=True)
class Habits:
    unfollowed: list[str] = field(default_factory=list)  # styles of case that the target drops
    keeps_typography: bool = True  # A word that is copied keeps its own kind of apostrophe.
    separators: dict[str, str] = field(default_factory=dict)  # See numbers.py.
    number_words: dict[str, str] = field(default_factory=dict)  # likewise
    copying: Copying = field(default_factory=Copying)
    respelling: Respelling = field(default_factory=Respelling)

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]], source: Side, target: Side) -> Self:
        if not (source.language or source.pieces):
            return cls()
        styles, followed, apostrophes = Counter[str](), Counter[str](), Counter[bool]()
        read, numbers = [], []
        for raw_source, raw_target in pairs:
            ours, theirs = _tokens(raw_source, source), _tokens(raw_target, target)
            style = source.normalize(ours)
            if target_style := target.casing.style(theirs):
                styles[style] += 1
                followed[style] += target_style == style
            kinds = [{sign for sign in "'’" if sign in raw} for raw in (raw_source, raw_target)]
            if all(kinds):
                apostrophes[kinds[0] == kinds[1]] += 1
            numbers.append(
                tuple([t.text for t in s if t.kind is Kind.NUMBER] for s in (ours, theirs))
            )
            read.append((ours, style, theirs))
        unfollowed = [
            style
            for style in STYLES
            if styles[style] >= _LEAST_EXAMPLES
            and followed[style] < _LEAST_FOLLOWED[style] * styles[style]
        ]
        return cls(
            unfollowed,
            apostrophes[False] <= 0.05 * apostrophes.total(),
            learn_separators((ours, theirs) for ours, theirs in numbers),
            learn_number_words([(n[0], pair[1]) for n, pair in zip(numbers, pairs, strict=True)]),
            Copying.learn(read, source) if source.pieces else Copying(),
            mine_respelling(read, source, target) if source.pieces else Respelling(),
        )

    def record(self) -> dict[str, Any]:
        """Most corpora respell nothing, and their record says nothing of it."""
        record = asdict(self)
        if not self.respelling.rates:
            del record["respelling"]
        return record

    @classmethod
    def restore(cls, record: dict[str, Any]) -> Self:
        values = {key: value for key, value in record.items() if key != "format"}
        values["copying"] = restore(Copying, record["copying"])
        values["respelling"] = restore(Respelling, record.get("respelling", asdict(Respelling())))
        return restore(cls, values)

    def style_for(self, style: str) -> str:
        """The style of the translation of a sentence in this style."""
        if style in (UPPER, TITLE) and style in self.unfollowed:
            style = CAPITAL
        return "" if style in self.unfollowed else style


def prose_kinds(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """The kinds of span that this corpus translates, as when $ or _ is a letter of its script."""
    from jointdec.text.spans import find_spans

    found, kept = Counter[str](), Counter[str]()
    for pair in pairs:
        for text, other in pair, pair[::-1]:
            for begin, end, kind in find_spans(text):
                # A word with an accelerator mark looks like an identifier, and is translated.
                if not (kind == "identifier" and text.count("_") == other.count("_") == 1):
                    found[kind] += 1
                    kept[kind] += text[begin:end] in other
            for mark in "_&":
                if text.count(mark) == 1 and text.partition(mark)[2][:1].isalpha():
                    found["accelerator"] += 1
                    kept["accelerator"] += mark in other
    return sorted(
        kind
        for kind, count in found.items()
        if count >= _LEAST_EXAMPLES and kept[kind] < _LEAST_KEPT_SPANS * count
        if kind not in _ALWAYS_SPANS.split()
    )


def _tokens(raw: str, side: Side) -> list[Token]:
    clean = side.clean(raw)
    return side.split(clean.text, clean.spans)
