"""One system as the server uses it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from jointdec import _core
from jointdec.decoding.options import Options
from jointdec.decoding.run import Run
from jointdec.decoding.system import System
from jointdec.formats.bilingual.records import Message, one_line
from jointdec.formats.inputs import Input
from jointdec.formats.lines import checked_line
from jointdec.learning.learner import Learner
from jointdec.learning.pairs import NewPair
from jointdec.results.translation import Translation
from jointdec.server.languages import UNDETERMINED, letter_pattern
from jointdec.server.passages import passages_of, split_text

Terms: TypeAlias = Mapping[str, str | Sequence[str]]

_CHARACTERS_TO_JUDGE = 1000
_WORTH_OF_A_SCRIPT = 0.25  # An unknown word in the right script counts this much of a known one.


@dataclass(frozen=True)
class Search:
    run: Callable[[], Run]  # A worker makes it, since a large glossary would hold up the server.
    nbest: int
    derivations: bool

    def translate(self, line: str, stop: _core.Stop) -> list[Translation]:
        """The best translations, in order."""
        item = Input(checked_line(line))
        return (
            self.run().translate(item, stop, nbest=self.nbest, derivations=self.derivations).nbest
        )

    def recall(self, text: str) -> str | None:
        """The stored translation of a whole message, with its own line breaks."""
        found = self.run().recall(Message(text, where="", fits=lambda _: True))
        return found[0].for_message(text) if found else None


class Translator:
    """It loads the whole system when it is made, so a fault shows before the first request."""

    def __init__(
        self, system: System, languages: Sequence[str] | None = None, glossary: Terms | None = None
    ) -> None:
        self.system, self._glossary = system, glossary or {}
        resources = system._resources
        self._text, self._learner = resources.text, resources.shared(Learner)
        recorded = self._text.settings.source_lang, self._text.settings.target_lang
        codes = languages or (("zh", "en") if resources.is_demo else recorded)
        self.source, self.target = ((code or UNDETERMINED).replace("_", "-") for code in codes)
        self.moves_tags = self._text.source.protects and "tag" not in self._text.source.prose
        self._plain = self._run(glossary)
        self._tables = [resources.table(name) for name in self._plain.names.models]
        self.search({}).translate(
            "a. B", _core.Stop()
        )  # Some parts are only loaded by a first sentence.

    def search(self, terms: Terms, alternatives: int = 0, *, explained: bool = False) -> Search:
        """For one request. Its terms replace the same terms of the server's glossary."""

        @cache
        def run() -> Run:
            if not (terms or explained):
                return self._plain
            confidence = explained and not self._plain.voter
            return self._run({**self._glossary, **terms}, confidence=confidence)

        return Search(run, alternatives + 1, explained)

    def check_learning(self) -> None:
        """Raise an Error if the system cannot learn, as in a read-only folder."""
        self._learner.learn([])

    def learn(self, source: str, target: str) -> None:
        """Learn a text line by line, as it is translated. After an Error, nothing was learnt."""
        ours, theirs = ([p.line for p in passages_of(split_text(t))] for t in (source, target))
        pairs = list(map(NewPair, ours, theirs)) if len(ours) == len(theirs) else []
        # An earlier translation of the whole text would hide those of its lines.
        if not pairs or (len(pairs) > 1 and self.search({}).recall(source) is not None):
            pairs.append(NewPair(one_line(source), one_line(target), laid_out=target))
        self._learner.learn(pairs)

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
