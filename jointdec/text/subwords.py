"""Cutting words into subwords by byte-pair encoding (Sennrich, Haddow and Birch 2016).

SentencePiece learns the pieces. They are stored as a plain list and applied here, so that a word
is cut in the same way whatever version of the library is installed.
"""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

_START = "▁"
_LONGEST_RUN = 64  # Cutting takes time in the square of the length, so longer words go in parts.
_CACHED_WORDS = 1 << 18
_LEAST_USES = 2  # A piece that training sees less often would get no reliable rule.


@dataclass(frozen=True)
class Subwords:
    pieces: list[str]  # in the order in which they merge; one that starts a word starts with ▁
    rare: list[str] = field(default_factory=list)  # These are only steps towards longer pieces.

    @classmethod
    def learn(cls, counts: Mapping[str, int], size: int) -> Self:
        """At most `size` pieces of two or more characters, from words and their frequencies."""
        runs = Counter[str]()
        for word, count in counts.items():
            for run in _runs(word):
                runs[run] += count
        pieces, rare = _learn_pieces(runs, size), set[str]()
        cuts, stale = dict[str, list[str]](), list(runs)
        # Undoing a rare piece gives its uses to its parts, which may then be common enough.
        while True:
            subwords = cls(pieces, sorted(rare))
            cuts |= {run: subwords._cut_run(run) for run in stale}
            uses = Counter[str]()
            for run, count in runs.items():
                for piece in cuts[run]:
                    uses[piece] += count
            if not (undone := {piece for piece in pieces if 0 < uses[piece] < _LEAST_USES} - rare):
                return cls(pieces, [piece for piece in pieces if uses[piece] < _LEAST_USES])
            rare |= undone
            stale = [run for run in runs if not undone.isdisjoint(cuts[run])]

    def cut(self, word: str) -> Sequence[str]:
        """Pieces that spell the word, which must not contain ▁."""
        if (pieces := self._cache.get(word)) is None:
            pieces = [piece for run in _runs(word) for piece in self._cut_run(run)]
            pieces[0] = pieces[0].removeprefix(_START)
            if len(self._cache) < _CACHED_WORDS:
                self._cache[word] = pieces
        return pieces

    def _cut_run(self, run: str) -> list[str]:
        ranks, never = self._ranks, len(self.pieces)
        pieces = list(run)
        # Beside each piece stands what it comes to once its rare merges are undone.
        kept = [[piece] for piece in pieces]
        while len(pieces) > 1:
            pairs = map(str.__add__, pieces, pieces[1:])
            rank, at = min((ranks.get(pair, never), at) for at, pair in enumerate(pairs))
            if rank == never:
                break
            piece = self.pieces[rank]
            pieces[at : at + 2] = [piece]
            kept[at : at + 2] = [kept[at] + kept[at + 1] if piece in self._rare else [piece]]
        pieces = [piece for parts in kept for piece in parts]
        return [_START + pieces[1], *pieces[2:]] if pieces[0] == _START else pieces

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {piece: rank for rank, piece in enumerate(self.pieces)}

    @cached_property
    def _rare(self) -> set[str]:
        return set(self.rare)

    @cached_property
    def _cache(self) -> dict[str, list[str]]:
        return {}


def _runs(word: str) -> Iterator[str]:
    marked = _START + word
    return (marked[at : at + _LONGEST_RUN] for at in range(0, len(marked), _LONGEST_RUN))


def _learn_pieces(runs: Mapping[str, int], size: int) -> list[str]:
    import sentencepiece

    rows = [f"{run}\t{count}" for run, count in sorted(runs.items()) if run.isprintable()]
    if not rows:
        return []
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(rows),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size + len(set().union(*runs)) + 1,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        split_by_unicode_script=False,
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = map(learnt.id_to_piece, range(1, learnt.get_piece_size()))
    return [piece for piece in pieces if len(piece) > 1][:size]
