"""How a forest's units become words. It is what a saved forest keeps of its system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from jointdec.base.errors import Error
from jointdec.results.over_words import WordMap
from jointdec.results.translation import Translation, with_words
from jointdec.text.casing import LOWER, UPPER
from jointdec.text.marks import CONTINUATION, JOINER, LITERAL
from jointdec.text.reading import read_line
from jointdec.text.sides import MarkedSide, Side
from jointdec.text.writing import Word, capital_for, words_of


@dataclass(frozen=True)
class Wording:
    target: Side
    source: WordMap | None = None  # It is None if the units of both sides are their words.
    style: str = ""  # of the translation's case

    def finish(self, entry: Translation, is_whole: bool) -> Translation:
        """A translation of a part of the sentence is its words, with spaces between them."""
        if self.source is None:
            return (
                replace(entry, translation=self.target.detokenize(entry.units))
                if is_whole
                else entry
            )
        words = words_of(entry.units, self.target, self.style if is_whole else LOWER)
        target = word_map(words, len(entry.units))
        if not is_whole:
            return replace(entry, translation=" ".join(target.words), words=list(target.words))
        text = self.target.detokenize(entry.units, capital=capital_for(self.style))
        if self.style == UPPER:
            text = "".join(" " * word.spaced + word.text for word in words)
        return with_words(entry, text, self.source, target)

    def source_words(self, units: list[str]) -> list[str]:
        return list(self.source.words) if self.source else units

    def words(self, units: Sequence[str], *, is_whole: bool = False) -> list[str]:
        if self.source is None:
            return list(units)
        return [w.text for w in words_of(units, self.target, self.style if is_whole else LOWER)]

    def units_of(self, translation: str | Sequence[str]) -> list[str]:
        given = given_translation(translation, self.target)
        if not isinstance(given, str):
            return given
        return read_line(self.target.clean(given), self.target, split=False).sentences[0].units


def word_map(words: Sequence[Word], unit_count: int) -> WordMap:
    owners = [-1] * unit_count
    for number, word in enumerate(words):
        owners[word.units.start : word.units.stop] = [number] * len(word.units)
    return WordMap([word.text for word in words], owners)


def given_translation(translation: str | Sequence[str], side: Side) -> str | list[str]:
    """A user's translation as one line of text, or as the models' units if it is a list of them."""
    try:
        words = list(translation)
        joined = "".join(words)
        joined.encode()
    except (TypeError, UnicodeEncodeError):
        raise Error(f"a translation must be text or a list of words, not {translation!r}") from None
    if isinstance(translation, str):
        return translation.removesuffix("\n").removesuffix("\r")
    if not isinstance(side, MarkedSide):
        return words
    has_marks = any(mark in joined for mark in (JOINER, CONTINUATION, LITERAL))
    return words if has_marks else side.text_of(words)
