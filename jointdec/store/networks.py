"""Putting trained networks into a system."""

import logging
from collections.abc import Sequence
from pathlib import Path

import tomlkit
import torch

from jointdec.base.errors import Error
from jointdec.base.files import write_lines
from jointdec.formats.lines import read_lines
from jointdec.neural.model import model_file
from jointdec.neural.search import Ensemble
from jointdec.neural.settings import FEATURES
from jointdec.store.config import FILE_NAME, NeuralConfig, check_model_name, read_config
from jointdec.store.locking import locked
from jointdec.store.packing import copy_networks
from jointdec.store.resources import Resources
from jointdec.store.weights import TUNED_FOLDER

logger = logging.getLogger("jointdec")


def add_to_system(resources: Resources, models: Sequence[str], name: str) -> None:
    """Copy the networks into the system's folder, as one model of the kind `imagination`."""
    if resources.is_demo:
        raise Error("the demo is never written to; name a system of your own with --system")
    check_model_name("--name", name)
    with locked(resources.folder):
        _add(resources.folder, models, name)


def _add(folder: Path, models: Sequence[str], name: str) -> None:
    config = read_config(folder)  # the lock's last holder may have changed it
    if name in config.names:
        raise Error(
            f"{folder} has a model {name} already: choose another --name, or remove its table "
            f"from jointdec.toml and its files from {TUNED_FOLDER}/"
        )
    Ensemble.load(models, torch.device("cpu"))  # to refuse what would not run
    added = copy_networks(name, list(map(model_file, models)), folder, NeuralConfig(()))
    # Edited in place, since the file may have its user's comments.
    document = tomlkit.parse("\n".join(read_lines(folder / FILE_NAME)) + "\n")
    document.setdefault("models", {})[name] = {**added.to_table(), "networks": [*added.networks]}
    if not any(feature.startswith(f"{name}.") for feature in config.weights):
        document.setdefault("weights", {})[name] = FEATURES
    write_lines(tomlkit.dumps(document).removesuffix("\n").split("\n"), folder / FILE_NAME)
    logger.info(f"added {name} to {folder}; now run `jointdec tune` for the models that join it")
