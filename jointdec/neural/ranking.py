"""Ranking images by their cosine with the vector imagined for a sentence (section 6.1)."""

import statistics
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from jointdec.base.errors import Error
from jointdec.neural.batches import by_length, padded
from jointdec.neural.corpus import DescribedImages
from jointdec.neural.losses import cosines
from jointdec.neural.model import Model
from jointdec.neural.settings import MAX_TOKENS
from jointdec.neural.vocabulary import Sentence

RECALL_AT = (1, 5, 10)


def true_ranks(model: Model, images: DescribedImages) -> list[int | None]:
    """The rank of each caption's image, from 1. Ties count against it. A blank line has none."""
    ranks: list[int | None] = [None] * len(images.captions)
    for batch, similarity in _similarities(model, images.captions, images):
        own = similarity.gather(1, torch.from_numpy(images.image_of[batch])[:, None])
        for index, rank in zip(batch, (similarity >= own).sum(1).tolist(), strict=True):
            ranks[index] = rank if images.captions[index] else None
    return ranks


def summarize(ranks: Sequence[int | None], images: DescribedImages) -> dict[str, float]:
    known = [rank for rank in ranks if rank is not None]
    if not known:
        raise Error("there are no captions to rank images for")
    recalls = {f"recall_at_{k}": sum(rank <= k for rank in known) / len(known) for k in RECALL_AT}
    counts = {"captions": len(known), "images": len(images.vectors)}
    return {"median_rank": float(statistics.median(known)), **recalls, **counts}


def nearest_images(
    model: Model, sentences: Sequence[Sentence], images: DescribedImages, count: int
) -> list[list[tuple[int, float]]]:
    """For each sentence, images and their cosines, nearest first."""
    nearest: list[list[tuple[int, float]]] = [[] for _ in sentences]
    for batch, similarity in _similarities(model, sentences, images):
        values, found = similarity.topk(min(count, len(images.vectors)))
        for row, index in enumerate(batch):
            nearest[index] = list(zip(found[row].tolist(), values[row].tolist(), strict=True))
    return nearest


@torch.inference_mode()
def _similarities(
    model: Model, sentences: Sequence[Sentence], images: DescribedImages
) -> Iterator[tuple[list[int], Tensor]]:
    network = model.network
    if network.imaginet is None:
        raise Error(
            "this model cannot rank images: it was trained without --captions; train with them"
        )
    if images.vectors.shape[1] != len(network.image_mean):
        raise Error(
            f"the images have {images.vectors.shape[1]} features each, "
            f"but the model was trained on {len(network.image_mean)}; use the same image network"
        )
    encoded = [model.source.encode(words) for words in sentences]
    for number, tokens in enumerate(encoded, 1):
        if len(tokens) - 1 > MAX_TOKENS:
            raise Error(f"caption {number} is over the limit of {MAX_TOKENS:,} tokens")
    vectors = torch.from_numpy(images.vectors).to(network.device) - network.image_mean
    for batch in by_length(encoded, 4000):
        source = padded([encoded[index] for index in batch]).to(network.device)
        yield batch, cosines(network.imagine(source), vectors).cpu()
