"""Finding the terms that must be translated as given."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

from jointdec.text.casing import UPPER
from jointdec.text.glossary_file import Entries, GlossaryLike, is_language_header, read_glossary
from jointdec.text.pipeline import TextPipeline
from jointdec.text.reading import Sentence, Term
from jointdec.text.tokens import Kind, Token

__all__ = ["Entries", "Glossary", "GlossaryLike", "read_glossary"]

_TYPOGRAPHY = str.maketrans({"’": "'", "\xad": None})


class Glossary:
    """Only terms that may match are tokenised, so a large glossary opens quickly."""

    def __init__(self, entries: Entries, text: TextPipeline) -> None:
        self._by_letters: dict[str, dict[str, _Entry]] = {}
        has_header = is_language_header(entries[0], text.source.language, text.target.language)
        for spelling, translation in entries[has_header:]:
            alike = self._by_letters.setdefault(_letters(spelling), {})
            alike.setdefault(spelling, _Entry(spelling, text)).given.append(translation)
        self._lengths = sorted(set(map(len, self._by_letters)))

    def edges_in(self, text: str) -> set[int]:
        """Where terms begin and end in a text without spaces, whose subwords must stop there."""
        return {
            edge
            for begin in range(len(text))
            for length in self._lengths
            if text[begin : begin + length] in self._by_letters
            for edge in (begin, begin + length)
        }

    def find(self, sentence: Sentence) -> list[Term]:
        """From the left, each time the longest term that starts there."""
        letters = ["" if t.is_space else _letters(t.text) for t in sentence.tokens]
        terms, begin = [], 0
        while begin < len(letters):
            matches = list(self._matches(sentence, letters, begin))
            end, entry = matches[-1] if matches else (begin + 1, None)
            if entry:
                terms.append(Term(begin, end, entry.translations, "glossary"))
            begin = end
        return terms

    def _matches(
        self, sentence: Sentence, letters: Sequence[str], begin: int
    ) -> Iterator[tuple[int, "_Entry"]]:
        """The better ones come later."""
        key, tokens = "", sentence.tokens
        for end in range(begin + 1, len(tokens) + 1):
            key += letters[end - 1]
            if not self._lengths or len(key) > self._lengths[-1]:
                return
            alike = self._by_letters.get(key, {}).values()
            for entry in sorted(alike, key=lambda entry: not entry.spelling.islower()):
                is_first = all(token.kind is Kind.PUNCTUATION for token in tokens[:begin])
                if entry.matches(tokens[begin:end], is_first, sentence.style == UPPER):
                    yield end, entry


class _Entry:
    def __init__(self, spelling: str, text: TextPipeline) -> None:
        self.spelling, self._text = spelling, text
        self.given: list[str] = []

    def matches(self, tokens: Sequence[Token], is_first: bool, in_capitals: bool) -> bool:
        """A term in lower case matches any case. Another matches as the system would case it."""
        side = self._text.source
        clean = side.clean(self.spelling, keep_markup=True)
        own = side.split(clean.text, clean.spans)
        # A segmenter may cut a term differently inside a sentence.
        between = "" if side.unspaced else " "
        ours, theirs = (
            between.join(token.text for token in each).translate(_TYPOGRAPHY)
            for each in (own, tokens)
        )
        if self.spelling.islower() or in_capitals:
            return side.casing.lower(ours) == side.casing.lower(theirs)
        side.normalize(own if is_first else [Token("x", -2, -1, Kind.WORD, "x"), *own])
        return ours == theirs or [t.form for t in own] == [t.form for t in tokens]

    @cached_property
    def translations(self) -> list[list[str]]:
        return [self._text.target.units_for(text) for text in dict.fromkeys(self.given)]


def _letters(text: str) -> str:
    """What all spellings of a term have in common, in Turkish too."""
    folded = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).casefold()
    return "".join(folded.replace("i\u0307", "i").replace("ı", "i").split())
