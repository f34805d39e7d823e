"""Writing a system in the binary form that opens at once.

A stranger's system may name, or link to, any file on this machine. So a file is copied only after
it has been read as what the system says it is, and a private one cannot reach the output.
"""

import json
import shutil
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import check_new_folder, replacing
from jointdec.base.paths import StrPath
from jointdec.formats.arpa import is_binary_lm, load_lm
from jointdec.formats.kenlm_binary import add_checksum
from jointdec.store.config import ClassLmConfig, NeuralConfig, find_folder, write_config
from jointdec.store.features import FeatureConfig, feature_file_name, write_feature
from jointdec.store.learnt_file import LearntFile, read_learnt, source_key
from jointdec.store.memory import write_memory
from jointdec.store.resources import Resources
from jointdec.store.tables import load_table, write_whole_table
from jointdec.store.weights import TUNED_FOLDER, read_weights

PACKED_LM = "lm.kenlm"
PACKED_CLASS_LM = ClassLmConfig("classes.txt", "classes.kenlm")
_MAX_NETWORK_HEADER_BYTES = 100_000_000  # as in the library safetensors


def packed_table_name(model: str) -> str:
    return f"{model}.pack"


def packed_reordering_name(model: str) -> str:
    return f"{model}.reordering.pack"


def context_network_name(model: str) -> str:
    return f"{model}.context"


def pack(system: StrPath, out: StrPath, *, with_text: bool = True) -> None:
    """Copy a system to the new folder `out`, with packed tables and a binary language model.

    The copy translates exactly as the original does, and opens without parsing any text.

    Args:
        system: The system's folder, its jointdec.toml, or a `System`.
        out: The folder to write. It must not exist yet, or be empty.
        with_text: If false, the copy holds neither the training sentences nor the learnt pairs.
            Its models are whole tables, which are many times as large.
    """
    resources = Resources(find_folder(system))
    folder, config = resources.folder, resources.config
    check_new_folder(out)
    with replacing(out) as partial:
        partial.mkdir()
        models = {}
        for name, model in config.models.items():
            models[name] = replace(model, rules=packed_table_name(name), dialect=None)
            rules = load_table(folder, model)
            if isinstance(rules, _core.Index) and not with_text:
                write_whole_table(rules, partial / models[name].rules, f"{name} rules")
            else:
                (partial / models[name].rules).write_bytes(_checked(rules))
            if reordering := resources.reordering(name):
                models[name] = replace(models[name], reordering=packed_reordering_name(name))
                (partial / packed_reordering_name(name)).write_bytes(_checked(reordering))
            models[name] = replace(models[name], context=copy_context(resources, name, partial))
        if config.lm:
            pack_lm(folder / config.lm, partial / PACKED_LM)
        if config.class_lm and resources.class_lm:
            shutil.copyfile(folder / config.class_lm.classes, partial / PACKED_CLASS_LM.classes)
            pack_lm(folder / config.class_lm.ngrams, partial / PACKED_CLASS_LM.ngrams)
            config = replace(config, class_lm=PACKED_CLASS_LM)
        neural = {
            name: copy_networks(name, [folder / file for file in model.networks], partial, model)
            for name, model in config.neural.items()
        }
        copy_records(resources, config.names, partial)
        if with_text:
            copy_texts(resources, partial)
        elif learnt := read_learnt(folder):
            message = f"the copy is without the system's learnt pairs: {len(learnt):,}"
            warnings.warn(message, JointdecWarning, stacklevel=2)
        if resources.memory and not with_text:
            message = "the copy is without the translation memory, so it recalls no segments"
            warnings.warn(message, JointdecWarning, stacklevel=2)
        config = replace(config, features=copy_features(resources, partial, with_text=with_text))
        lm = config.lm and PACKED_LM
        write_config(partial, replace(config, models=models, neural=neural, lm=lm))


def _checked(table: _core.PackedRules) -> memoryview:
    """The bytes of a table. One that came packed is read and checked only when it is asked to."""
    table.check()
    return memoryview(table)


def copy_context(resources: Resources, model: str, out: Path) -> str | None:
    """Copy the model's context network to `out`, if it has one, and give its name there."""
    if not (file := resources.config.models[model].context):
        return None
    resources.context(model)  # so that a damaged one is refused
    shutil.copyfile(resources.folder / file, out / context_network_name(model))
    return context_network_name(model)


def copy_features(
    resources: Resources, out: Path, *, with_text: bool = True
) -> dict[str, FeatureConfig]:
    """Copy the files of a system's features to `out`, and give the features as they are there."""
    features = dict(resources.config.features)
    for name, (kind, file) in resources.config.features.items():
        if not file:
            continue
        resources.feature(name)  # so that a damaged one is refused
        features[name] = FeatureConfig(kind, feature_file_name(name))
        if kind == "neighbours" and not with_text:
            write_feature(out / feature_file_name(name), kind, b"")
            message = f"the copy's feature {name} is empty without the text; tune the copy again"
            warnings.warn(message, JointdecWarning, stacklevel=3)
        else:
            shutil.copyfile(resources.folder / file, out / feature_file_name(name))
    return features


def copy_records(resources: Resources, models: Collection[str], out: Path) -> None:
    """Copy a system's truecasers, and the weights that were tuned for some of `models`."""
    for name in resources.text.files:
        shutil.copyfile(resources.folder / name, out / name)
    others = set(resources.config.names).difference(models)
    for tuned in resources.tuned_files:
        if others.isdisjoint(tuned.name.partition(".")[0].split("+")):
            read_weights(tuned)
            (out / TUNED_FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(tuned, out / TUNED_FOLDER / tuned.name)


def copy_texts(resources: Resources, out: Path, sources: Iterable[str] | None = None) -> None:
    """Copy the whole sentences that a system keeps beside its models.

    With `sources`, the memory keeps only those. All learnt pairs stay, since each gives rules.
    """
    if learnt := read_learnt(resources.folder):
        LearntFile(out).replace(learnt)
    memory = resources.memory
    keys = memory if sources is None else dict.fromkeys(map(source_key, sources))
    write_memory(out, chain.from_iterable(memory.get(key, ()) for key in keys))
    if learnt and sources is not None:
        message = f"the copy holds all the learnt pairs, whatever the filter: {len(learnt):,}"
        warnings.warn(message, JointdecWarning, stacklevel=3)


def copy_networks(name: str, files: Sequence[Path], out: Path, model: NeuralConfig) -> NeuralConfig:
    """Copy an `imagination` model's files to `out`, and give the model as it is there."""
    copies = tuple(f"{name}.{number}.safetensors" for number in range(1, len(files) + 1))
    for file, copy in zip(files, copies, strict=True):
        if not file.is_file():
            raise Error(f"the model {name} needs {file}, which is not a file; check its path")
        _check_network(file)
        with replacing(out / copy) as partial:
            shutil.copyfile(file, partial)
    return replace(model, networks=copies)


def _check_network(path: Path) -> None:
    """Look for our key in the safetensors header, which needs none of the extra `neural`."""
    with path.open("rb") as stream:
        size = int.from_bytes(stream.read(8), "little")
        header = stream.read(min(size, _MAX_NETWORK_HEADER_BYTES))
    try:
        parts = json.loads(header)
        parts.pop("__metadata__")["jointdec"]
        end = max(tensor["data_offsets"][1] for tensor in parts.values())
        is_whole = 8 + size + end == path.stat().st_size
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        is_whole = False
    if not is_whole:
        cause = "is cut off, or was not written by `jointdec imagine train`"
        raise Error(f"{path} {cause}; copy it again")


def pack_lm(source: Path, out: Path, *, compact: bool = False) -> None:
    """Write an ARPA file or a KenLM binary as a KenLM binary."""
    load_lm(source, binary_out=out, compact=compact)
    if is_binary_lm(source):
        shutil.copyfile(source, out)
    add_checksum(out)
