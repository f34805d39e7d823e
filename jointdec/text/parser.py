"""Parsing our tokens with a spaCy model."""

import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from jointdec._core import MAX_SENTENCE_WORDS
from jointdec.base.errors import Error, JointdecWarning
from jointdec.text.projection import Token, project

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH_SENTENCES = 128
_SENTENCE_ENDS = {*".?!。？！"}


class Parser:
    """Loads its model on first use, so that a run without tree models needs no spaCy."""

    def __init__(self, model: str, trained_version: str | None = None) -> None:
        self._model = model
        self._trained_version = trained_version
        self._lock = threading.Lock()  # spaCy makes no promise about threads
        self._pipeline: Language | None = None

    def load(self) -> "Language":
        with self._lock:
            if self._pipeline is None:
                self._pipeline = _load(self._model, self._trained_version)
            return self._pipeline

    def library_versions(self) -> dict[str, str]:
        """The versions on which its trees depend. It loads the model."""
        model_version = self.load().meta["version"]
        return {"spacy": sys.modules["spacy"].__version__, self._model: model_version}

    def parse(self, sentences: Iterable[Sequence[str]]) -> Iterator[str]:
        """A tree for each sentence: a failed parse for an empty one or one past the limit."""
        pipeline = self.load()
        remaining = (words if len(words) <= MAX_SENTENCE_WORDS else () for words in sentences)
        while batch := list(islice(remaining, _BATCH_SENTENCES)):
            with self._lock:
                documents = list(pipeline.pipe([_document(pipeline, words) for words in batch]))
                if list(map(len, documents)) != list(map(len, batch)):
                    advice = "remove that component from it"
                    raise Error(f"the spaCy model {self._model} merges or splits words; {advice}")
                parses = [
                    [
                        Token(word, token.head.i, token.dep_, token.pos_, token.tag_)
                        for word, token in zip(words, document, strict=True)
                    ]
                    for words, document in zip(batch, documents, strict=True)
                ]
            yield from map(project, parses)


def _load(model: str, trained_version: str | None) -> "Language":
    from jointdec.text.spacy_models import load_pipeline  # its imports would slow every start

    pipeline = load_pipeline(model)
    if "parser" not in pipeline.pipe_names:
        raise Error(f"the spaCy model {model} has no dependency parser; choose one that has")
    if trained_version not in (None, pipeline.meta["version"]):
        warnings.warn(
            f"the system was trained with {model} {trained_version}, but "
            f"{pipeline.meta['version']} is installed; its trees may match fewer rules",
            JointdecWarning,
            stacklevel=2,
        )
    return pipeline


def _document(pipeline: "Language", words: Sequence[str]) -> "Doc":
    """A document of the words, spelt as in the text on which spaCy's models are trained."""
    from html import unescape  # its table of entities would slow every start

    from spacy.tokens import Doc

    shown = [unescape(word) or word for word in words]  # corpora tokenised by Moses
    starts: list[bool | int | None] = [True] * len(words)
    for index in range(1, len(shown)):
        if shown[index] == "'t" and len(shown[index - 1]) > 1 and shown[index - 1].endswith("n"):
            shown[index - 1 : index + 1] = shown[index - 1][:-1], "n't"
        # Left to itself, the parser cuts truecased text into fragments.
        starts[index] = None if shown[index - 1] in _SENTENCE_ENDS else False
    return Doc(pipeline.vocab, words=shown, sent_starts=starts)
