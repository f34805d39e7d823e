"""Multitask training (section 2), with early stopping and a checkpoint after each epoch."""

import copy
import hashlib
import itertools
import json
import logging
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sacrebleu.metrics.bleu import BLEU
from torch.optim.swa_utils import get_ema_multi_avg_fn

from jointdec.base.errors import Error, placing
from jointdec.base.progress import progress_bar
from jointdec.neural.batches import Tokens, padded, shuffled
from jointdec.neural.corpus import DescribedImages
from jointdec.neural.model import (
    CHECKPOINT_FILE,
    MODEL_FILE,
    Model,
    read_tensors,
    restore,
    save_model,
    write_tensors,
)
from jointdec.neural.network import Network
from jointdec.neural.search import Ensemble
from jointdec.neural.settings import MAX_TRAINING_TOKENS, Settings
from jointdec.neural.updates import GraphedTask, Optimizer, Task
from jointdec.neural.vocabulary import UNKNOWN, Sentence, Subwords, Vocabulary, Words

logger = logging.getLogger("jointdec")

_MAX_UNKNOWN_SHARE = 0.1  # of a caption's tokens: the paper's footnote 3
_DEVELOPMENT_BEAM = 1


@dataclass(frozen=True)
class TrainingData:
    pairs: Sequence[tuple[Sentence, Sentence]]
    dev_source: Sequence[Sentence]
    dev_references: Sequence[Sequence[str]]  # for each segment
    images: DescribedImages | None = None

    def digest(self) -> str:
        texts: list[object] = [self.pairs, self.dev_source, self.dev_references]
        digest = hashlib.sha256()
        if self.images is not None:
            texts += [self.images.captions, self.images.image_of.tolist()]
            digest.update(self.images.vectors.tobytes())
        digest.update(json.dumps(texts).encode())
        return digest.hexdigest()


def train(
    data: TrainingData, settings: Settings, out: Path, epochs: int, device: torch.device
) -> None:
    """Keep the model with the best development BLEU in `out`. Resume if `out` has a checkpoint."""
    checkpoint = out / CHECKPOINT_FILE
    if (out / MODEL_FILE).exists() and not checkpoint.exists():
        raise Error(f"{out} holds a model, but no checkpoint to resume from: choose another --out")
    if checkpoint.exists():
        tensors, header = read_tensors(checkpoint)
        fields = json.loads(header)
        trainer = Trainer(data, settings, device, keeps_marks=fields.get("keeps_marks", False))
        with placing(str(checkpoint)):
            trainer.resume(tensors, fields)
        logger.info("resuming after epoch %d", len(trainer.history))
    else:
        trainer = Trainer(data, settings, device)
        trainer.save(checkpoint)  # so that no interruption leaves a model without one
    history = trainer.history
    while len(history) < epochs and not _has_converged(history, settings.patience):
        started = time.monotonic()
        losses = trainer.run_epoch()
        history.append(trainer.development_bleu())
        if _best_epoch(history) == len(history):
            save_model(trainer.model, out)
        trainer.save(checkpoint)
        seconds = time.monotonic() - started
        logger.info("epoch %d: %s, BLEU %.2f, %.0f s", len(history), losses, history[-1], seconds)
    logger.info("%s holds epoch %d, with BLEU %.2f", out, _best_epoch(history), max(history))


def _best_epoch(history: Sequence[float]) -> int:
    """A tie goes to the later epoch, since the losses still fall while BLEU stays at 0 or 100."""
    return max(range(len(history)), key=lambda index: (history[index], index)) + 1


def _has_converged(history: Sequence[float], patience: int) -> bool:
    best = max(history, default=0)
    return best > 0 and best in history[:-patience]


class Trainer:
    def __init__(
        self,
        data: TrainingData,
        settings: Settings,
        device: torch.device,
        *,
        keeps_marks: bool = True,
    ) -> None:
        self._data, self._settings, self._keeps_marks = data, settings, keeps_marks
        self._identity = {"data": data.digest(), **asdict(settings)}
        self.history: list[float] = []  # development BLEU after each epoch

        source, target = _learn_vocabularies(data.pairs, settings.subwords, keeps_marks)
        self._pairs = _usable_pairs(data.pairs, source, target)
        self._captions = _usable_captions(data.images, source) if data.images else []
        torch.manual_seed(settings.seed)
        image_size = data.images.vectors.shape[1] if data.images else 0
        network = Network(settings, len(source), len(target), image_size)
        if data.images and settings.center_images:
            network.image_mean.copy_(torch.from_numpy(data.images.vectors.mean(0)))
        self._network = network.to(device)
        self.model = Model(copy.deepcopy(network).eval(), source, target)  # the running mean
        for number, sentence in enumerate(data.dev_source, 1):
            with placing(f"--dev-source, segment {number}"):
                Ensemble([self.model]).check(sentence)

        on_gpu = device.type == "cuda"
        if on_gpu:
            torch.set_float32_matmul_precision("high")
        self._padding = 4 if on_gpu else 1  # fewer shapes, so fewer graphs to record
        self._optimizer = Optimizer(network)
        task = GraphedTask if on_gpu else Task
        self._translation = task(network.translation_loss, self._optimizer, device)
        self._imagination = task(network.image_loss, self._optimizer, device)
        size = sum(parameter.numel() for parameter in network.parameters())
        logger.info(
            f"training {size:,} parameters on {len(self._pairs):,} sentence pairs "
            f"and {len(self._captions):,} captions ({device.type})"
        )

    def run_epoch(self) -> str:
        """One pass over the parallel text. Give the mean losses, in words."""
        settings, epoch = self._settings, len(self.history)
        # An epoch's randomness depends on its number alone, so a resumed run is the same run.
        random = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(int(random.integers(1 << 62)))
        lengths = [len(source) + 2 * len(target) for source, target in self._pairs]
        batches = shuffled(lengths, settings.batch_size, random)
        caption_lengths = [len(tokens) for tokens, _ in self._captions]
        caption_batches = itertools.chain.from_iterable(
            shuffled(caption_lengths, settings.batch_size, random) for _ in itertools.count()
        )
        with progress_bar(f"epoch {epoch + 1}", len(batches)) as advance:
            for step, batch in enumerate(batches, epoch * len(batches)):
                while self._captions and random.random() >= settings.task_weight:
                    self._update_on_images(next(caption_batches))
                sides = zip(*(self._pairs[index] for index in batch), strict=True)
                self._translation.update(*(padded(side, self._padding) for side in sides))
                self._average(step)
                advance(1)
        loss = self._translation.take_mean_loss()
        if not math.isfinite(loss):
            raise Error("training has diverged: start again with a lower --learning-rate")
        report = f"translation loss {loss:.2f}"
        if self._captions:
            report += f", image loss {self._imagination.take_mean_loss():.2f}"
        return report

    def development_bleu(self) -> float:
        found = Ensemble([self.model]).translate(self._data.dev_source, _DEVELOPMENT_BEAM)
        translations = [" ".join(hypotheses[0].words) for hypotheses in found]
        references = list(itertools.zip_longest(*self._data.dev_references))
        return float(BLEU(tokenize="none", force=True).corpus_score(translations, references).score)

    def save(self, path: Path) -> None:
        tensors = self._optimizer.tensors() | self._network.tensors()
        if self._settings.averaging:
            tensors |= {f"mean.{key}": value for key, value in self.model.network.tensors().items()}
        header = {"identity": self._identity, "history": self.history}
        write_tensors(path, tensors, {**header, "keeps_marks": self._keeps_marks})

    def resume(self, tensors: Mapping[str, torch.Tensor], fields: Mapping[str, Any]) -> None:
        changed = [key for key, value in self._identity.items() if fields["identity"][key] != value]
        if changed:
            raise Error(
                f"it is from a run that differs in {', '.join(changed).replace('_', ' ')}: "
                "repeat that run's options to resume it, or choose another --out"
            )
        restore(self._network, tensors)
        restore(self.model.network, tensors, "mean." if self._settings.averaging else "")
        self._optimizer.restore(tensors)
        self.history = fields["history"]

    def _update_on_images(self, batch: Sequence[int]) -> None:
        assert self._data.images is not None
        captions, images = zip(*(self._captions[index] for index in batch), strict=True)
        vectors = torch.from_numpy(self._data.images.vectors[list(images)])
        self._imagination.update(padded(captions, self._padding), vectors, torch.tensor(images))

    def _average(self, step: int) -> None:
        # The mean forgets faster at first, or it would hold on to the random start.
        update = get_ema_multi_avg_fn(min(self._settings.averaging, step / (step + 10)))
        update(list(self.model.network.parameters()), list(self._network.parameters()), step)


def _learn_vocabularies(
    pairs: Sequence[tuple[Sentence, Sentence]], subwords: int, keeps_marks: bool
) -> tuple[Vocabulary, Vocabulary]:
    whole = [pair for pair in pairs if all(pair)]
    if not whole:
        raise Error("the parallel text has no pair with words on both sides")
    if subwords:
        shared = Subwords.learn(itertools.chain.from_iterable(whole), subwords, keeps_marks)
        return shared, shared
    return Words.learn(pair[0] for pair in whole), Words.learn(pair[1] for pair in whole)


def _is_trainable(tokens: Tokens) -> bool:
    return 0 < len(tokens) - 1 <= MAX_TRAINING_TOKENS


def _usable_pairs(
    pairs: Sequence[tuple[Sentence, Sentence]], source: Vocabulary, target: Vocabulary
) -> list[tuple[Tokens, Tokens]]:
    encoded = ((source.encode(left), target.encode(right)) for left, right in pairs)
    usable: list[tuple[Tokens, Tokens]] = [p for p in encoded if all(map(_is_trainable, p))]
    reason = f"a side is empty or has over {MAX_TRAINING_TOKENS} tokens"
    _report_skipped(len(usable), len(pairs), "sentence pairs", reason)
    return usable


def _usable_captions(images: DescribedImages, source: Vocabulary) -> list[tuple[Tokens, int]]:
    encoded = zip(map(source.encode, images.captions), images.image_of.tolist(), strict=True)
    usable: list[tuple[Tokens, int]] = [
        (tokens, image)
        for tokens, image in encoded
        if _is_trainable(tokens) and tokens.count(UNKNOWN) <= _MAX_UNKNOWN_SHARE * (len(tokens) - 1)
    ]
    reason = (
        f"empty, over {MAX_TRAINING_TOKENS} tokens, "
        f"or over {_MAX_UNKNOWN_SHARE:.0%} unknown to the source side of the parallel text"
    )
    _report_skipped(len(usable), len(images.captions), "captions", reason)
    return usable


def _report_skipped(kept: int, total: int, what: str, reason: str) -> None:
    if not kept:
        raise Error(f"none of the {total:,} {what} can be used ({reason})")
    if kept < total:
        logger.info(f"skipped {total - kept:,} of {total:,} {what} ({reason})")
