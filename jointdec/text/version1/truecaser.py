"""Giving the first word of a sentence the case that it has inside sentences, and back.

sacremoses's truecaser reads `<` and `|` as markup, and capitalises even if the corpus does not.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from jointdec.base.checks import check_format
from jointdec.base.errors import Error
from jointdec.formats.lines import read_lines

FORMAT = 1

_SENTENCE_ENDS = {".", "?", "!"}
_CLOSING_MARKS = {*"\"'”’»)"}


class Truecaser:
    def __init__(self, forms: Sequence[str], capitalizes: bool) -> None:
        """`forms` are the words seen inside sentences, commonest first."""
        self._forms = dict.fromkeys(forms)
        self._usual = {form.lower(): form for form in reversed(forms)}
        self._capitalizes = capitalizes

    def truecase(self, words: Sequence[str]) -> list[str]:
        """First words, and forms never seen (such as SHOUTED ones), take their usual case."""
        cased = [w if w in self._forms else self._usual.get(w.lower(), w) for w in words]
        for i in _sentence_starts(words):
            cased[i] = self._usual.get(words[i].lower(), words[i])
        return cased

    def recase(self, words: Sequence[str]) -> list[str]:
        cased = list(words)
        for i in _sentence_starts(words) if self._capitalizes else ():
            if words[i].partition("-")[0].islower():  # "iPhone" stays as it is
                cased[i] = words[i][0].title() + words[i][1:]
        return cased

    def for_words(self, words: Iterable[str]) -> tuple[list[str], bool]:
        """The arguments of a smaller truecaser that treats these words as this one does."""
        lowered = {word.lower() for word in words}
        return [form for form in self._forms if form.lower() in lowered], self._capitalizes

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads("\n".join(read_lines(path)))
        except (ValueError, RecursionError):
            stored = None
        if isinstance(stored, dict) and "format" in stored:
            check_format(str(path), stored["format"], FORMAT)
        match stored:
            case {"format": _, "capitalizes": bool(capitalizes), "forms": list(forms)}:
                if all(isinstance(form, str) for form in forms):
                    return cls(forms, capitalizes)
        raise Error(f"{path} is damaged or is no truecasing model; copy it again")


def _sentence_starts(words: Sequence[str]) -> Iterator[int]:
    """Where a capital letter is due whatever the word."""
    end = "."
    for index, word in enumerate(words):
        if word in _SENTENCE_ENDS:
            end = word
        elif end and word[0].isalnum():
            end = ""
            yield index
        elif end != "." and word in _CLOSING_MARKS:
            end = ""  # as in: "Why?" she asked.
