"""The two objectives. Equation numbers are the paper's."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from jointdec.neural.vocabulary import PAD

_CPU_LOGITS = 1 << 20  # so many fit in a cache


def cosines(left: Tensor, right: Tensor) -> Tensor:
    return functional.normalize(left, dim=1) @ functional.normalize(right, dim=1).T


def margin_loss(predicted: Tensor, images: Tensor, image_ids: Tensor, margin: float) -> Tensor:
    """Equation 15, as a mean over sentences. Another caption of the same image is no contrast.

    The paper calls d a distance, but its signs are those of a similarity.
    """
    similarity = cosines(predicted, images)
    violations = torch.relu(margin - similarity.diagonal()[:, None] + similarity)
    return (violations * (image_ids[:, None] != image_ids)).sum() / len(predicted)


def output_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, smoothing: float
) -> Tensor:
    """Equation 13: the output layer and its cross-entropy, summed over tokens that are not PAD."""
    if hidden.device.type == "cpu":
        real = tokens != PAD
        return _BlockwiseLoss.apply(hidden[real], weight, bias, tokens[real], smoothing)
    logits = functional.linear(hidden, weight, bias)
    return functional.cross_entropy(
        logits, tokens, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )


class _BlockwiseLoss(torch.autograd.Function):
    """Loss and gradients together, in blocks: a batch's logits are far larger than a cache."""

    @staticmethod
    def forward(
        context: Any, hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, smoothing: float
    ) -> Tensor:
        to_hidden, to_weight, to_bias = map(torch.zeros_like, (hidden, weight, bias))
        loss = hidden.new_zeros(())
        rows = max(_CPU_LOGITS // len(weight), 64)
        room = hidden.new_empty(2, rows, len(weight))
        blocks = (whole.split(rows) for whole in (hidden, tokens, to_hidden))
        for block, wanted, to_block in zip(*blocks, strict=True):
            at = torch.arange(len(block)), wanted
            logits, scores = room[:, : len(block)]
            torch.log_softmax(torch.addmm(bias, block, weight.T, out=logits), 1, out=scores)
            loss -= (1 - smoothing) * scores[at].sum() + smoothing * scores.sum() / len(weight)
            # The gradient at the logits: the probabilities, less the smoothed target.
            scores.exp_().sub_(smoothing / len(weight))[at] -= 1 - smoothing
            to_block.addmm_(scores, weight)
            to_weight.addmm_(scores.T, block)
            to_bias += scores.sum(0)
        context.save_for_backward(to_hidden, to_weight, to_bias)
        return loss

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * outer for gradient in context.saved_tensors), None, None
