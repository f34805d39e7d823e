"""Putting trained networks into a system."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import tomlkit
import torch

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import write_lines
from jointdec.formats.lines import read_lines, split_words
from jointdec.neural.model import model_file
from jointdec.neural.search import Ensemble
from jointdec.neural.settings import FEATURES
from jointdec.store.config import FILE_NAME, NeuralConfig, check_model_name, read_config
from jointdec.store.features import read_feature
from jointdec.store.locking import locked
from jointdec.store.packing import copy_networks
from jointdec.store.resources import Resources
from jointdec.store.weights import TUNED_FOLDER

# Of a corpus with over a million target units, `train` keeps a sample with at least half a million,
# less its repeated pairs. The system does not record whether it did.
_FEWEST_UNITS_IN_A_SAMPLE = 450_000


def add_to_system(resources: Resources, models: Sequence[str], name: str) -> None:
    """Copy the networks into the system's folder, as one model of the kind `imagination`."""
    check_addition(resources, name)
    with locked(resources.folder):
        check_addition(Resources(resources.folder), name)  # The last holder may have changed it.
        _add(resources.folder, models, name)


def check_addition(resources: Resources, name: str) -> None:
    if resources.is_demo:
        raise Error("the demo is never written to; name a system of your own with --system")
    check_model_name("--name", name)
    if name in resources.config.names:
        raise Error(
            f"{resources.folder} has a model {name} already: choose another --name, or remove its "
            f"table from jointdec.toml and its files from {TUNED_FOLDER}/"
        )


def own_pairs(resources: Resources) -> list[tuple[list[str], list[str]]]:
    """The training pairs that the system keeps for its feature `neighbours`, in its units."""
    for feature in resources.config.features.values():
        if feature.kind == "neighbours":
            text = read_feature(resources.folder, feature).decode(errors="replace")
            if text:
                lines = list(map(split_words, text.split("\n")))
                pairs = list(zip(lines[::2], lines[1::2], strict=False))
                _warn_of_sample(resources.folder, pairs)
                return pairs
    raise Error(
        f"{resources.folder} does not keep its training pairs; give them with --source and --target"
    )


def _warn_of_sample(folder: Path, pairs: Sequence[tuple[list[str], list[str]]]) -> None:
    if sum(len(target) for _, target in pairs) > _FEWEST_UNITS_IN_A_SAMPLE:
        message = (
            f"{folder} keeps {len(pairs):,} pairs, which may be only a sample of its corpus; "
            "if that has more, give it with --source and --target"
        )
        warnings.warn(message, JointdecWarning, stacklevel=2)


def _add(folder: Path, models: Sequence[str], name: str) -> None:
    config = read_config(folder)
    Ensemble.load(models, torch.device("cpu"))  # to refuse what would not run
    added = copy_networks(name, list(map(model_file, models)), folder, NeuralConfig(()))
    # Edited in place, since the file may have its user's comments.
    document = tomlkit.parse("\n".join(read_lines(folder / FILE_NAME)) + "\n")
    document.setdefault("models", {})[name] = {**added.to_table(), "networks": [*added.networks]}
    if not any(feature.startswith(f"{name}.") for feature in config.weights):
        document.setdefault("weights", {})[name] = FEATURES
    if config.defaults.models and config.neural.keys().isdisjoint(config.defaults.models):
        document["defaults"]["models"] = [*config.defaults.models, name]
    write_lines(tomlkit.dumps(document).removesuffix("\n").split("\n"), folder / FILE_NAME)
