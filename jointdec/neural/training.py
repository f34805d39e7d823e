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
from jointdec.formats.lines import split_words
from jointdec.neural.batches import Tokens, padded, shuffled
from jointdec.neural.corpus import DescribedImages
from jointdec.neural.losses import OutputSampler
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
from jointdec.neural.processor import fast_products, keep_freed_memory
from jointdec.neural.schedule import Schedule
from jointdec.neural.search import Ensemble
from jointdec.neural.settings import MAX_TRAINING_TOKENS, PRESET, PRESETS, Settings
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


def starting_settings(out: Path, preset: str | None) -> Settings:
    """The preset's, or those of the run that `out` holds, since presets change between releases."""
    if (out / CHECKPOINT_FILE).exists():
        stored = _settings_in(json.loads(read_tensors(out / CHECKPOINT_FILE)[1]))
        # No flag changes this setting, so it tells which preset the run began with.
        if preset is None or PRESETS[preset].tied_embeddings == stored.tied_embeddings:
            return stored
    return PRESETS[preset or PRESET]


def _settings_in(header: Mapping[str, Any]) -> Settings:
    return Settings(**{key: value for key, value in header["identity"].items() if key != "data"})


def train(
    data: TrainingData, settings: Settings, out: Path, epochs: int, device: torch.device
) -> None:
    """Keep the model with the best development BLEU in `out`. Resume if `out` has a checkpoint."""
    checkpoint = out / CHECKPOINT_FILE
    if (out / MODEL_FILE).exists() and not checkpoint.exists():
        raise Error(f"{out} holds a model, but no checkpoint to resume from: choose another --out")
    keep_freed_memory()
    if checkpoint.exists():
        tensors, header = read_tensors(checkpoint)
        fields = json.loads(header)
        trainer = Trainer(data, settings, device, keeps_marks=fields.get("keeps_marks", False))
        with placing(str(checkpoint)):
            trainer.resume(tensors, fields)
        logger.info("resuming after epoch %d", trainer.schedule.epochs)
    else:
        trainer = Trainer(data, settings, device)
        trainer.save(checkpoint)  # so that no interruption leaves a model without one
    schedule = trainer.schedule
    while schedule.epochs < epochs and not schedule.has_converged:
        started = time.process_time()
        report = f"{trainer.run_epoch()}, {trainer.validate()}"
        if schedule.best_epoch == schedule.epochs:
            save_model(trainer.model, out)
        trainer.save(checkpoint)
        seconds = time.process_time() - started
        logger.info("epoch %d: %s, %.0f CPU seconds", schedule.epochs, report, seconds)
    ending = "training has converged" if schedule.has_converged else "more --epochs may improve it"
    best = schedule.best_epoch, max(schedule.bleu)
    logger.info("%s holds epoch %d, with BLEU %.2f; %s", out, *best, ending)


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

        source, target = _learn_vocabularies(data.pairs, settings.subwords, keeps_marks)
        self._pairs = _usable_pairs(data.pairs, source, target)
        self._captions = _usable_captions(data.images, source) if data.images else []
        self.schedule = Schedule(settings, math.ceil(len(self._pairs) / settings.batch_size))
        torch.manual_seed(settings.seed)
        image_size = data.images.vectors.shape[1] if data.images else 0
        network = Network(settings, len(source), len(target), image_size)
        tokens = torch.tensor([token for _, tokens in self._pairs for token in tokens])
        counts = torch.bincount(tokens, minlength=len(target))
        # The output starts halfway between even chances and the tokens' frequencies.
        network.output_bias.data.copy_((counts + 1).log() / 2)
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
        self._sampler = None
        if 0 < settings.sampled_tokens < len(target) and not on_gpu:
            self._sampler = OutputSampler(counts, settings.sampled_tokens)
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
        settings, epoch = self._settings, self.schedule.epochs
        # An epoch's randomness depends on its number alone, so a resumed run is the same run.
        random = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(int(random.integers(1 << 62)))
        batches = shuffled(self._pairs, settings.batch_size, random)
        captions = [[tokens] for tokens, _ in self._captions]
        caption_batches = itertools.chain.from_iterable(
            shuffled(captions, settings.batch_size, random) for _ in itertools.count()
        )
        has_images = bool(captions) and not 0 < settings.image_epochs <= epoch
        with progress_bar(f"epoch {epoch + 1}", len(batches)) as advance:
            for step, batch in enumerate(batches, epoch * len(batches)):
                self._optimizer.rate.fill_(self.schedule.rate(step))
                while has_images and random.random() >= settings.task_weight:
                    self._update_on_images(next(caption_batches))
                self._update_on_pairs(batch)
                self._average(step)
                advance(1)
        loss = self._translation.take_mean_loss()
        if not math.isfinite(loss):
            raise Error("training has diverged: start again with a lower --learning-rate")
        report = f"translation loss {loss:.2f}"
        if has_images:
            report += f", image loss {self._imagination.take_mean_loss():.2f}"
        return report

    def validate(self) -> str:
        """Score the running mean on the development set, for the schedule and in words."""
        ensemble, data = Ensemble([self.model]), self._data
        report = ""
        with fast_products(self._network.device):
            found = ensemble.translate(data.dev_source, _DEVELOPMENT_BEAM)
            if self._settings.halvings:
                first = [[split_words(texts[0])] for texts in data.dev_references]
                loss = -float(np.mean(ensemble.log_probabilities(data.dev_source, first)))
                self.schedule.losses.append(loss)
                report = f"development loss {loss:.2f}, "
        translations = [" ".join(hypotheses[0].words) for hypotheses in found]
        references = list(itertools.zip_longest(*data.dev_references))
        bleu = BLEU(tokenize="none", force=True).corpus_score(translations, references).score
        self.schedule.bleu.append(float(bleu))
        return f"{report}BLEU {bleu:.2f}"

    def save(self, path: Path) -> None:
        tensors = self._optimizer.tensors() | self._network.tensors()
        if self._settings.averaging:
            tensors |= {f"mean.{key}": value for key, value in self.model.network.tensors().items()}
        header = {"identity": self._identity, "keeps_marks": self._keeps_marks}
        scores = {"history": self.schedule.bleu, "losses": self.schedule.losses}
        write_tensors(path, tensors, header | scores)

    def resume(self, tensors: Mapping[str, torch.Tensor], fields: Mapping[str, Any]) -> None:
        stored = {"data": fields["identity"]["data"], **asdict(_settings_in(fields))}
        changed = [key for key, value in self._identity.items() if stored[key] != value]
        if changed:
            raise Error(
                f"it is from a run that differs in {', '.join(changed).replace('_', ' ')}: "
                "repeat that run's options to resume it, or choose another --out"
            )
        restore(self._network, tensors)
        restore(self.model.network, tensors, "mean." if self._settings.averaging else "")
        self._optimizer.restore(tensors)
        self.schedule.bleu, self.schedule.losses = fields["history"], fields.get("losses", [])

    def _update_on_pairs(self, batch: Sequence[int]) -> None:
        sides = zip(*(self._pairs[index] for index in batch), strict=True)
        source, target = (padded(side, self._padding) for side in sides)
        sample = self._sampler.draw(target) if self._sampler else ()
        self._translation.update(source, target, *sample)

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
