"""The actions of `jointdec imagine` that train a model: `train`, and `join` for a system."""

import logging
import shutil
import warnings
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

import torch

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.overwriting import check_outputs
from jointdec.formats.lines import split_words
from jointdec.neural import training
from jointdec.neural.corpus import read_described_images, read_parallel
from jointdec.neural.model import CHECKPOINT_FILE, MODEL_FILE, choose_device
from jointdec.neural.settings import Settings
from jointdec.neural.vocabulary import Sentence
from jointdec.store.config import find_folder
from jointdec.store.locking import locked
from jointdec.store.networks import add_to_system, check_addition, own_pairs
from jointdec.store.resources import Resources
from jointdec.text import TextPipeline
from jointdec.tuning.api import tune
from jointdec.tuning.development import read_development_set, source_text

logger = logging.getLogger("jointdec")


def train(options: Namespace) -> None:
    _train(options, options.out, Resources(find_folder(options.system)) if options.system else None)


def join(options: Namespace) -> None:
    """Train, add and tune. The work folder stays until the end, and so marks a stopped run."""
    if bool(options.source) != bool(options.target):
        raise Error("give both --source and --target, or neither for the system's own pairs")
    resources, name = Resources(find_folder(options.system)), options.name
    work = resources.folder / f".{name}.training"
    if not (name in resources.config.neural and work.is_dir()):
        check_addition(resources, name)
        _train(options, work, resources)
        add_to_system(resources, [str(work)], name)
    config = Resources(resources.folder).config
    usual = config.defaults.models or config.models
    grammars = [model for model in usual if model in config.models]
    tuned = tune(
        resources.folder,
        options.dev_source,
        options.dev_refs,
        trees=options.dev_trees,
        models=[*grammars, name],
        threads=options.threads,
    )
    shutil.rmtree(work)
    without = tuned.scores[0]  # In the first iteration, the grammars choose alone.
    logger.info(f"development score: {tuned.score:.2f} with {name}, and {without:.2f} without it")
    if grammars and tuned.score == without:
        advice = f"to leave it out, decode with --models {','.join(grammars)}"
        warnings.warn(f"{name} only costs time here; {advice}", JointdecWarning, stacklevel=2)


def device_of(options: Namespace) -> torch.device:
    if options.threads:
        torch.set_num_threads(options.threads)
    return choose_device(options.device)


def _train(options: Namespace, out: Path, system: Resources | None) -> None:
    texts = [options.source, options.target, options.dev_source, options.dev_refs]
    outputs = [out / MODEL_FILE, out / CHECKPOINT_FILE]
    check_outputs(outputs, [*texts, options.captions, options.features, options.image_rows])
    device = device_of(options)
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    changes = {name: value for name, value in given.items() if value is not None}
    settings = replace(training.starting_settings(out, options.preset), **changes)
    data = _read_data(options, system.text.settings.target_lang if system else None)
    if settings.task_weight == 1:
        data = replace(data, images=None)
    if system:
        data = _tokenized(data, system.text)
        if not options.source:
            data = replace(data, pairs=own_pairs(system))
    out.mkdir(parents=True, exist_ok=True)
    with locked(out, wait=False):
        training.train(data, settings, out, options.epochs, device)


def _read_data(options: Namespace, target_lang: str | None) -> training.TrainingData:
    images = None
    if options.captions and options.features:
        images = read_described_images(options.captions, options.features, options.image_rows)
    elif options.captions or options.features or options.image_rows:
        raise Error("the image task needs both --captions and --features")
    # Read as `tune` reads it, so that `join` finds a faulty file before its long work.
    trees = getattr(options, "dev_trees", None)
    dev = read_development_set(options.dev_source, options.dev_refs, trees, language=target_lang)
    if fault := next((item.fault for item in dev.items if item.fault), None):
        raise fault
    return training.TrainingData(
        read_parallel(options.source or [], options.target or []),
        [split_words(source_text(item)) for item in dev.items],
        dev.references.texts,
        images,
    )


def _tokenized(data: training.TrainingData, text: TextPipeline) -> training.TrainingData:
    def source(words: Sentence) -> list[str]:
        return text.source.tokenize(" ".join(words))

    return training.TrainingData(
        [(source(left), text.target.tokenize(" ".join(right))) for left, right in data.pairs],
        list(map(source, data.dev_source)),
        [[" ".join(text.target.tokenize(line)) for line in each] for each in data.dev_references],
        data.images and replace(data.images, captions=list(map(source, data.images.captions))),
    )
