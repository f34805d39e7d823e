"""Between sentences and token ids: whole words, or SentencePiece subwords."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import sentencepiece

from jointdec.base.errors import Error
from jointdec.formats.lines import split_words

PAD, UNKNOWN, END = range(3)  # END also starts the decoder
RESERVED = 3
MAX_WORD_TYPES = 50_000

# SentencePiece writes a space as this mark, and so would read a mark in a word as a space. It gets
# a line feed in the mark's place, which no word can hold.
_SPACE_MARK, _STAND_IN = "▁", "\n"

Sentence = Sequence[str]


@dataclass(frozen=True)
class Words:
    words: tuple[str, ...]

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "Words":
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls(tuple(word for word, _ in counts.most_common(MAX_WORD_TYPES)))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, RESERVED)}

    def __len__(self) -> int:
        return RESERVED + len(self.words)

    def encode(self, sentence: Sentence) -> list[int]:
        return [*(self._ids.get(word, UNKNOWN) for word in sentence), END]

    def decode(self, tokens: Sequence[int]) -> list[str]:
        return [self.words[token - RESERVED] for token in tokens]


@dataclass(frozen=True)
class Subwords:
    model: bytes
    # Models of format 1 were trained to read ▁ as a space. That is no part of the comparison, so
    # that they can join later models with the same subwords in an ensemble.
    keeps_marks: bool = field(default=True, compare=False)

    @classmethod
    def learn(
        cls, sentences: Iterable[Sentence], size: int, keeps_marks: bool = True
    ) -> "Subwords":
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(_text(sentence, keeps_marks) for sentence in sentences),
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                character_coverage=1.0,
                normalization_rule_name="identity",
                split_by_unicode_script=False,
                pad_id=PAD,
                unk_id=UNKNOWN,
                eos_id=END,
                bos_id=-1,
                # No word holds a space, so `<unk>` and `</s>` in a corpus stay ordinary words.
                pad_piece="<padding token>",
                unk_piece="<unknown token>",
                eos_piece="<end token>",
                num_threads=1,
                minloglevel=2,
            )
        except (RuntimeError, ValueError):
            raise Error(
                f"cannot learn {size} subwords from this text, which may have more different "
                "characters than that: raise --subwords, or use words with --subwords 0"
            ) from None
        return cls(model.getvalue(), keeps_marks)

    @cached_property
    def _processor(self) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(model_proto=self.model)

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, sentence: Sentence) -> list[int]:
        return [*self._processor.encode(_text(sentence, self.keeps_marks)), END]

    def decode(self, tokens: Sequence[int]) -> list[str]:
        text = self._processor.decode(list(tokens)) if tokens else ""
        return split_words(text.replace(_STAND_IN, _SPACE_MARK))


def _text(sentence: Sentence, keeps_marks: bool) -> str:
    text = " ".join(sentence)
    return text.replace(_SPACE_MARK, _STAND_IN) if keeps_marks else text


Vocabulary = Words | Subwords
