"""The two objectives. Equation numbers are the paper's."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from jointdec.neural.vocabulary import PAD

_CPU_LOGITS = 1 << 19  # so many fit in a cache
_ROUNDING = 128


def table_rows(table: Tensor, tokens: Tensor) -> Tensor:
    """On a CPU the gradient is sparse, which saves clearing and adding whole tables."""
    return functional.embedding(tokens, table, sparse=table.device.type == "cpu")


def cosines(left: Tensor, right: Tensor) -> Tensor:
    return functional.normalize(left, dim=1) @ functional.normalize(right, dim=1).T


def margin_loss(predicted: Tensor, images: Tensor, image_ids: Tensor, margin: float) -> Tensor:
    """Equation 15, as a mean over sentences. Another caption of the same image is no contrast.

    The paper calls d a distance, but its signs are those of a similarity.
    """
    similarity = cosines(predicted, images)
    violations = torch.relu(margin - similarity.diagonal()[:, None] + similarity)
    return (violations * (image_ids[:, None] != image_ids)).sum() / len(predicted)


class OutputSampler:
    """Chooses the tokens that stand for the whole output layer in one update (Jean et al. 2015).

    The batch's own tokens are always there. Each other one is drawn with a chance that grows with
    its frequency, and then counts as 1 / chance tokens, so the softmax's sum is right on average.
    """

    def __init__(self, counts: Tensor, size: int) -> None:
        shares = (counts + 1.0).sqrt()
        self._chances = (shares * (size / shares.sum())).clamp(max=1)

    def draw(self, target: Tensor) -> tuple[Tensor, Tensor]:
        """The tokens in rising order, and how many each stands for."""
        own = target.flatten()
        # The matrix library plans anew for each shape, so the number of tokens is rounded up.
        count = math.ceil(self._chances.index_fill(0, own, 1).sum() / _ROUNDING) * _ROUNDING
        if count >= len(self._chances):
            return torch.arange(len(self._chances)), torch.ones_like(self._chances)
        # Priority sampling (Duffield, Lund and Thorup 2007) draws exactly that many.
        keys = (torch.rand_like(self._chances) / self._chances).index_fill_(0, own, -1)
        lowest, tokens = keys.topk(count + 1, largest=False)
        chances = (self._chances * lowest[-1]).clamp_(max=1).index_fill_(0, own, 1)
        tokens = tokens[:-1].sort().values
        return tokens, 1 / chances[tokens]


def output_loss(
    hidden: Tensor,
    weight: Tensor,
    bias: Tensor,
    tokens: Tensor,
    smoothing: float,
    sample: Tensor | None = None,
    stands_for: Tensor | None = None,
) -> Tensor:
    """Equation 13: the output layer and its cross-entropy, summed over tokens that are not PAD."""
    if hidden.device.type != "cpu":
        logits = functional.linear(hidden, weight, bias)
        return functional.cross_entropy(
            logits, tokens, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
        )
    real = tokens != PAD
    if sample is None or stands_for is None:
        stands_for = torch.ones_like(bias)
    else:
        weight, bias = table_rows(weight, sample), bias[sample] + stands_for.log()
        tokens = torch.searchsorted(sample, tokens)
    spread = stands_for * (smoothing / stands_for.sum())
    return _BlockwiseLoss.apply(hidden, weight, bias, tokens, real, spread)


class _BlockwiseLoss(torch.autograd.Function):
    """Loss and gradients together, in blocks: a batch's logits are far larger than a cache.

    Label smoothing gives each token its share of `spread`. Products have the type of `hidden`.
    """

    @staticmethod
    def forward(context: Any, *arguments: Tensor) -> Tensor:
        hidden, weight, bias, tokens, real, spread = arguments
        to_hidden, to_weight, to_bias = map(torch.zeros_like, (hidden, weight, bias))
        loss, rest = bias.new_zeros(()), 1 - spread.sum()
        weight = weight.to(hidden.dtype)
        rows = max(_CPU_LOGITS // len(weight) // _ROUNDING, 1) * _ROUNDING
        blocks = (whole.split(rows) for whole in (hidden, tokens, real, to_hidden))
        with torch.autocast("cpu", enabled=False):
            for block, wanted, counted, to_block in zip(*blocks, strict=True):
                at = torch.arange(len(block)), wanted
                logits = (block @ weight.T).to(bias.dtype).add_(bias)
                scores = logits.log_softmax(1)
                loss -= (rest * scores[at] + scores @ spread)[counted].sum()
                # The gradient at the logits: the probabilities, less the smoothed target.
                torch.softmax(logits, 1, out=scores).sub_(spread)[at] -= rest
                scores.index_fill_(0, (~counted).nonzero()[:, 0], 0)
                to_bias += scores.sum(0)
                scores = scores.to(hidden.dtype)
                torch.mm(scores, weight, out=to_block)
                to_weight += scores.T @ block
        context.save_for_backward(to_hidden, to_weight, to_bias)
        return loss

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * outer for gradient in context.saved_tensors), None, None, None
