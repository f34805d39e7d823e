"""Sentences of similar length, padded into tensors."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from jointdec.neural.vocabulary import PAD

Tokens = Sequence[int]


def padded(sentences: Sequence[Tokens], multiple: int = 1) -> Tensor:
    width = -(-max(map(len, sentences)) // multiple) * multiple
    rows = np.full((len(sentences), width), PAD, dtype=np.int64)
    for row, sentence in zip(rows, sentences, strict=True):
        row[: len(sentence)] = sentence
    return torch.from_numpy(rows)


def by_length(sentences: Sequence[Tokens], tokens: int) -> Iterator[list[int]]:
    """Indices, in batches of at most so many tokens with padding, or of one sentence."""
    batch: list[int] = []
    for index in sorted(range(len(sentences)), key=lambda index: len(sentences[index])):
        if batch and (len(batch) + 1) * len(sentences[index]) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def shuffled(
    examples: Sequence[Sequence[Tokens]], size: int, random: np.random.Generator
) -> list[list[int]]:
    """One pass over sentences or pairs, in batches of similar lengths, which need little padding.

    The longer side orders them, and then the difference of the sides. Noise on that difference
    gives a pair other neighbours in each pass.
    """
    lengths = np.array([list(map(len, example)) for example in examples])
    difference = lengths[:, 0] - lengths[:, -1] + random.normal(0, 2, len(lengths))
    order = np.lexsort((difference, lengths.max(1))).tolist()
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[index] for index in random.permutation(len(batches))]
