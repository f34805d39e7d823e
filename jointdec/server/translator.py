"""One system as the server uses it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from jointdec import _core
from jointdec.decoding.options import Options
from jointdec.decoding.run import Run
from jointdec.decoding.system import System
from jointdec.formats.inputs import Input
from jointdec.formats.lines import checked_line
from jointdec.learning.learner import Learner
from jointdec.learning.pairs import NewPair
from jointdec.results.translation import Translation
from jointdec.server.languages import UNDETERMINED, letter_pattern

Terms: TypeAlias = Mapping[str, str | Sequence[str]]
Search: TypeAlias = Callable[[str, _core.Stop], list[Translation]]  # the best first

_CHARACTERS_TO_JUDGE = 1000
_WORTH_OF_A_SCRIPT = 0.25  # An unknown word in the right script counts this much of a known one.


class Translator:
    """It loads the whole system when it is made, so a fault shows before the first request."""

    def __init__(
        self, system: System, languages: Sequence[str] | None = None, glossary: Terms | None = None
    ) -> None:
        self.system, self._glossary = system, glossary or {}
        resources = system._resources
        self._text = resources.text
        recorded = self._text.settings.source_lang, self._text.settings.target_lang
        codes = languages or (("zh", "en") if resources.is_demo else recorded)
        self.source, self.target = ((code or UNDETERMINED).replace("_", "-") for code in codes)
        self.moves_tags = self._text.source.protects and "tag" not in self._text.source.prose
        self._plain = self._run(glossary)
        self._tables = [resources.table(name) for name in self._plain.names.models]
        self.search({})("a. B", _core.Stop())  # Some parts are only loaded by a first sentence.

    def search(self, terms: Terms, alternatives: int = 0, *, explained: bool = False) -> Search:
        """For one request's lines. Its terms replace the same terms of the server's glossary."""

        @cache  # A worker makes it, since a large glossary would hold up the event loop.
        def run() -> Run:
            if not (terms or explained):
                return self._plain
            confidence = explained and not self._plain.voter
            return self._run({**self._glossary, **terms}, confidence=confidence)

        def search(line: str, stop: _core.Stop) -> list[Translation]:
            item = Input(checked_line(line))
            return run().translate(item, stop, nbest=alternatives + 1, derivations=explained).nbest

        return search

    def learn(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Learn all of them, or none. Even without pairs, a system that cannot learn says so."""
        self.system._resources.shared(Learner).learn([NewPair(*pair) for pair in pairs])

    def familiarity(self, text: str, *, as_source: bool) -> float:
        """From 0 to 1, how much the text's first words look like one side of the corpus."""
        side = self._text.source if as_source else self._text.target
        letter = letter_pattern(self.source if as_source else self.target)

        def worth(word: str) -> float:
            is_known = side.casing.knows(word) or (as_source and self._reads(word))
            return 1 if is_known else _WORTH_OF_A_SCRIPT * bool(letter.search(word))

        tokens = side.split(" ".join(text[:_CHARACTERS_TO_JUDGE].split()))
        words = (token.text for token in tokens if any(map(str.isalpha, token.text)))
        worths = list(map(worth, words))
        return sum(worths) / len(worths) if worths else 0.0

    def _reads(self, word: str) -> bool:
        forms = word, word.lower()
        is_counted = word.lower() in self._text.habits.copying.counts  # by systems of subwords
        return is_counted or any(table.has_word(form) for table in self._tables for form in forms)

    def _run(self, glossary: Terms | None, *, confidence: bool = False) -> Run:
        """Unlike `System.translate`, a run can be stopped by another thread."""
        options = Options(glossary=glossary or None, confidence=confidence)
        return self.system._run(options, has_trees=False)
