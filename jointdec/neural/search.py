"""Beam search, and the log probability of given translations, for one model or an ensemble."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath
from jointdec.neural.batches import Tokens, by_length, padded
from jointdec.neural.model import Model, choose_device, load_model
from jointdec.neural.settings import BEAM, MAX_TOKENS
from jointdec.neural.vocabulary import END, PAD, UNKNOWN, Sentence

# Source tokens times hypotheses in one batch. A CPU is fastest while they stay in its cache.
_BATCH_TOKENS = {"cpu": 4_000, "cuda": 100_000}
_BLOCK = 64  # tokens


class Hypothesis(NamedTuple):
    words: list[str]
    log_probability: float
    score: float  # for each token, the end included: what translations are ranked by


class _Rows:
    """The decoder states of some prefixes, in every model. At first, one row for each sentence."""

    def __init__(self, models: Sequence[Model], sentences: Sequence[Sentence]) -> None:
        self._networks = [model.network for model in models]
        self.device = self._networks[0].device
        sources = [padded([model.source.encode(words) for words in sentences]) for model in models]
        starts = [
            network.start(source.to(self.device))
            for network, source in zip(self._networks, sources, strict=True)
        ]
        self._states = [state for state, _ in starts]
        self._memories = [memory for _, memory in starts]
        self.sentence = torch.arange(len(sentences), device=self.device)

    def extend(self, parents: Tensor, tokens: Tensor) -> Tensor:
        """Replace the rows by these extensions of them. Give each next token's log probability."""
        self.sentence = self.sentence[parents]
        each = []
        for index, network in enumerate(self._networks):
            memory = self._memories[index].select(self.sentence)
            state = self._states[index][parents]
            scores, self._states[index] = network.step(tokens, state, memory)
            each.append(scores)
        if len(each) == 1:
            return each[0]
        return torch.logsumexp(torch.stack(each), 0) - math.log(len(each))


class Ensemble:
    """Models whose probabilities for the next token are averaged."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models
        self._target = models[0].target
        self._batch_tokens = _BATCH_TOKENS[models[0].network.device.type]

    @classmethod
    def load(cls, folders: Sequence[StrPath], device: torch.device) -> "Ensemble":
        models = [load_model(folder, device) for folder in folders]
        for folder, model in zip(folders, models, strict=True):
            if model.target != models[0].target:
                raise Error(
                    f"{folders[0]} and {folder} have different target vocabularies: train an "
                    "ensemble's models on the same parallel text, with the same --subwords"
                )
        return cls(models)

    @classmethod
    def load_for_threads(cls, files: Sequence[StrPath]) -> "Ensemble":
        """For callers that each bring one sentence. PyTorch's own threads would compete."""
        torch.set_num_threads(1)
        return cls.load(files, choose_device(None))

    def check(self, sentence: Sentence) -> None:
        length = max(len(model.source.encode(sentence)) for model in self._models) - 1
        if length > MAX_TOKENS:
            raise Error(
                f"the sentence has {length:,} tokens, over the limit of {MAX_TOKENS:,}; split it"
            )

    @torch.inference_mode()
    def translate(
        self,
        sentences: Sequence[Sentence],
        beam: int = BEAM,
        *,
        max_length: int | None = None,
        advance: Callable[[int], None] = lambda steps: None,
    ) -> list[list[Hypothesis]]:
        """For each sentence, the distinct translations that the beam finished, best first."""
        encoded = [self._models[0].source.encode(words) for words in sentences]
        results: list[list[Hypothesis]] = [[] for _ in sentences]
        for batch in by_length(encoded, self._batch_tokens // beam):
            rows = _Rows(self._models, [sentences[index] for index in batch])
            limits = [max_length or 2 * len(encoded[index]) + 10 for index in batch]
            limits = [limit * bool(sentences[i]) for limit, i in zip(limits, batch, strict=True)]
            for index, finished in zip(batch, _beam_search(rows, beam, limits), strict=True):
                results[index] = self._ranked(finished)
            advance(len(batch))
        return results

    @torch.inference_mode()
    def log_probabilities(
        self, sentences: Sequence[Sentence], translations: Sequence[Sequence[Sentence]]
    ) -> list[list[float]]:
        """ln p of each of each sentence's translations. Shared prefixes are computed once."""
        encoded = [self._models[0].source.encode(words) for words in sentences]
        results: list[list[float]] = [[] for _ in sentences]
        # About a quarter of an n-best list's prefixes of one length differ.
        width = max(map(len, translations), default=0) // 4 + 1
        for batch in by_length(encoded, self._batch_tokens // width):
            rows = _Rows(self._models, [sentences[index] for index in batch])
            targets = [
                (row, self._target.encode(words))
                for row, index in enumerate(batch)
                for words in translations[index]
            ]
            for (row, _), total in zip(targets, _score_prefix_tree(rows, targets), strict=True):
                results[batch[row]].append(total)
        return results

    def _ranked(self, finished: list[tuple[list[int], float]]) -> list[Hypothesis]:
        hypotheses = [
            Hypothesis(self._target.decode(tokens), total, total / (len(tokens) + 1))
            for tokens, total in finished
        ]
        distinct: dict[tuple[str, ...], Hypothesis] = {}  # subwords can spell a word in two ways
        for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
            distinct.setdefault(tuple(hypothesis.words), hypothesis)
        return list(distinct.values())


def _beam_search(rows: _Rows, beam: int, limits: list[int]) -> list[list[tuple[list[int], float]]]:
    """A finished hypothesis keeps its place, so a sentence's beam narrows until it is empty."""
    count, device = len(limits), rows.device
    finished: list[list[tuple[list[int], float]]] = [[] for _ in limits]
    limit = torch.tensor(limits, device=device)
    room = torch.full((count,), beam, device=device)
    places = torch.arange(beam, device=device)
    parents, place = rows.sentence, torch.zeros_like(rows.sentence)
    prefixes = torch.full((count, 1), END, device=device)
    totals = torch.zeros(count, device=device)
    while len(parents):
        scores = rows.extend(parents, prefixes[:, -1])
        scores[:, PAD] = scores[:, UNKNOWN] = -math.inf
        scores[limit[rows.sentence] < prefixes.shape[1], END + 1 :] = -math.inf
        width = min(beam, scores.shape[1])
        scores, tokens = _largest(scores, width)

        grid = scores.new_full((count, beam, width), -math.inf)
        grid[rows.sentence, place] = totals[:, None] + scores
        row_at = parents.new_zeros((count, beam))
        row_at[rows.sentence, place] = torch.arange(len(parents), device=device)
        best, cells = grid.flatten(1).topk(beam)
        sentence, place = ((places < room[:, None]) & (best > -math.inf)).nonzero().unbind(1)
        totals, cells = best[sentence, place], cells[sentence, place]
        parents = row_at[sentence, cells // width]
        prefixes = torch.cat([prefixes[parents], tokens[parents, cells % width, None]], 1)

        ended = prefixes[:, -1] == END
        done = (sentence[ended].tolist(), prefixes[ended, 1:-1].tolist(), totals[ended].tolist())
        for index, prefix, total in zip(*done, strict=True):
            finished[index].append((prefix, total))
        room -= torch.bincount(sentence[ended], minlength=count)
        live = (~ended).nonzero()[:, 0]
        parents, place, prefixes, totals = parents[live], place[live], prefixes[live], totals[live]
    return finished


def _largest(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each row's `topk`. That is slow on a CPU, so it sees only the blocks with the best maxima."""
    blocks = scores.shape[1] // _BLOCK
    if blocks <= count:
        values, places = scores.topk(count)
        return values, places
    best = scores.unfold(1, _BLOCK, _BLOCK).amax(2).topk(count).indices
    columns = (best[..., None] * _BLOCK + torch.arange(_BLOCK, device=best.device)).flatten(1)
    rest = torch.arange(blocks * _BLOCK, scores.shape[1], device=best.device)
    columns = torch.cat([columns, rest.expand(len(scores), -1)], 1)
    values, places = scores.gather(1, columns).topk(count)
    return values, columns.gather(1, places)


def _score_prefix_tree(rows: _Rows, targets: Sequence[tuple[int, Tokens]]) -> list[float]:
    """Walk the tree of the targets' prefixes level by level. Each target names its first row."""
    totals = [0.0] * len(targets)
    live = [(index, row, END) for index, (row, _) in enumerate(targets)]
    depth = 0
    while live:
        nodes: dict[tuple[int, int], int] = {}
        at = [nodes.setdefault((row, token), len(nodes)) for _, row, token in live]
        following = [targets[index][1][depth] for index, _, _ in live]
        parents, tokens = torch.tensor(list(nodes), device=rows.device).unbind(1)
        scores = rows.extend(parents, tokens)[at, following].tolist()
        steps = list(zip((index for index, _, _ in live), at, following, strict=True))
        for (index, _, _), score in zip(steps, scores, strict=True):
            totals[index] += score
        live = [step for step in steps if step[2] != END]
        depth += 1
    return totals
