"""A system's `jointdec.toml`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from jointdec import _core
from jointdec.base.checks import check_choice, check_count, check_format
from jointdec.base.errors import Error, placing
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath
from jointdec.formats.lines import read_lines
from jointdec.formats.toml import check_keys, read_toml
from jointdec.neural.settings import BEAM, MAX_BEAM
from jointdec.store.checksums import text_checksum
from jointdec.store.conventions import Conventions, convention_keys, take_conventions
from jointdec.store.features import RERANK, FeatureConfig
from jointdec.store.weights import (
    CONSENSUS_FEATURES,
    CONSENSUS_SCALE,
    SHARED_FEATURES,
    Weights,
    flatten_weights,
    format_weights,
)

FILE_NAME = "jointdec.toml"
FORMAT = 2
DEFAULT_MAX_SPAN = 10
NEURAL_KIND = "imagination"
_NEW_TABLES = ("defaults", "tuning", "checksums", "features")  # the tables that came with format 2
# The keys of a model that came with format 2.
_NEW_KEYS = ("context", "description", *convention_keys())


class Kind(NamedTuple):
    reads_tree: bool
    builds_tree: bool

    @property
    def dialect(self) -> str:
        """Of its text tables, unless the system names another."""
        return "travatar" if self.reads_tree else "cdec"


KINDS = {name: Kind(reads, builds) for name, reads, builds in _core.KINDS}


@dataclass(frozen=True)
class ModelConfig:
    kind: str
    rules: str  # relative to the system's folder
    dialect: str | None = None
    escape: str = "none"
    max_span: int = DEFAULT_MAX_SPAN  # of a model that reads no tree
    binarize: str = "none"  # of a model that does
    reordering: str | None = None  # of a phrase model: a second table, which scores its joins
    context: str | None = None  # a network that scores its rules by the source units around them
    description: str | None = field(default=None, compare=False)  # free text, for people
    conventions: Conventions = field(default_factory=Conventions)

    @property
    def reordering_table(self) -> "ModelConfig | None":
        """How to load that table."""
        return (
            ModelConfig("phrase", self.reordering, escape=self.escape) if self.reordering else None
        )

    @property
    def reads_tree(self) -> bool:
        return KINDS[self.kind].reads_tree

    @property
    def builds_tree(self) -> bool:
        return KINDS[self.kind].builds_tree

    def to_table(self) -> dict[str, Any]:
        unused = "max_span" if self.reads_tree else "binarize"
        own = {k: v for k, v in _given(self).items() if k not in (unused, "conventions")}
        return own | _given(self.conventions)


@dataclass(frozen=True)
class NeuralConfig:
    """A model of the kind `imagination`, which has no rules and judges whole translations."""

    networks: tuple[str, ...]  # files relative to the system's folder; several are an ensemble
    beam: int = BEAM
    candidates: int = 50  # how many of the grammars' translations it scores
    description: str | None = field(default=None, compare=False)

    def to_table(self) -> dict[str, Any]:
        return {"kind": NEURAL_KIND, **_given(self)}


class ClassLmConfig(NamedTuple):
    """The files of a language model over word classes, relative to the system's folder."""

    classes: str
    ngrams: str


@dataclass(frozen=True)
class Defaults:
    """The options that a system decodes with unless its caller gives others. None is not set."""

    models: tuple[str, ...] | None = None
    mode: str | None = None
    sharing: str | None = None
    pop_limit: int | None = None
    table_limit: int | None = None

    def to_table(self) -> dict[str, Any]:
        """The options that are set, under the names that decoding gives them."""
        return _given(self)

    def among(self, names: Collection[str]) -> "Defaults":
        """These defaults for a copy of the system that has only the models `names`."""
        kept = tuple(name for name in self.models or () if name in names)
        return replace(self, models=kept or None)


@dataclass(frozen=True)
class SystemConfig:
    models: Mapping[str, ModelConfig]  # those with rules
    lm: str | None = None  # relative to the system's folder
    weights: Weights = field(default_factory=dict)
    text: Mapping[str, Any] = field(default_factory=dict)  # for jointdec.text
    neural: Mapping[str, NeuralConfig] = field(default_factory=dict)
    class_lm: ClassLmConfig | None = None
    defaults: Defaults = Defaults()
    tuning_metric: str | None = None  # what `tune` maximises unless its caller says otherwise
    # By file name, for files whose own format cannot show damage. `write_config` computes them.
    checksums: Mapping[str, str] = field(default_factory=dict)
    features: Mapping[str, FeatureConfig] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """Of all its models."""
        return *self.models, *self.neural

    @property
    def files(self) -> list[str]:
        """Of its language models, its features and all its models."""
        tables = [file for m in self.models.values() for file in (m.rules, m.reordering, m.context)]
        tables += [feature.file for feature in self.features.values()]
        networks = [file for model in self.neural.values() for file in model.networks]
        return [*filter(None, [self.lm, *(self.class_lm or ()), *tables]), *networks]

    def defaults_for(self, models: Collection[str]) -> Defaults:
        """The mode and sharing were chosen for the default models, so others do not get them.

        A neural model makes no difference, since it only judges what the others find.
        """
        grammars = self.models.keys()
        if grammars & models == grammars & (self.defaults.models or grammars):
            return self.defaults
        return replace(self.defaults, mode=None, sharing=None)


def find_folder(given: StrPath) -> Path:
    """A system's folder, from its path or that of its jointdec.toml."""
    path = Path(given)
    folder = path.parent if path.name == FILE_NAME else path
    if not (folder / FILE_NAME).is_file():
        lack = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
        advice = "name a folder that `jointdec train` or `jointdec import` wrote"
        raise Error(f"{given} is not a system: {lack}; {advice}")
    return folder


def read_config(folder: Path) -> SystemConfig:
    document = read_toml(folder / FILE_NAME)
    with placing(str(folder / FILE_NAME)):
        return _to_config(document)


def write_config(folder: Path, config: SystemConfig) -> None:
    import tomli_w

    models: dict[str, ModelConfig | NeuralConfig] = {**config.models, **config.neural}
    document: dict[str, Any] = {
        "lm": config.lm,
        "class_lm": config.class_lm and config.class_lm._asdict(),
        "text": config.text,
        "defaults": config.defaults.among(config.names).to_table(),
        "tuning": config.tuning_metric and {"metric": config.tuning_metric},
        "checksums": _checksums(folder, config),
        "models": {name: model.to_table() for name, model in models.items()},
        "features": {name: feature.to_table() for name, feature in config.features.items()},
    }
    document = {"format": _lowest_format(document), **document}
    head = tomli_w.dumps({key: value for key, value in document.items() if value})
    with replacing(folder / FILE_NAME) as path:
        path.write_bytes(f"{head}\n[weights]\n{format_weights(config.weights)}".encode())


def _given(record: object) -> dict[str, Any]:
    return {key: value for key, value in vars(record).items() if value is not None}


def _checksums(folder: Path, config: SystemConfig) -> dict[str, str]:
    names = [config.class_lm.classes] if config.class_lm else []
    return {name: text_checksum(read_lines(folder / name)) for name in names}


def _lowest_format(document: dict[str, Any]) -> int:
    """A system that needs nothing of format 2 stays readable by releases that lack it."""
    has_new_keys = any(key in model for model in document["models"].values() for key in _NEW_KEYS)
    return 2 if has_new_keys or any(map(document.get, _NEW_TABLES)) else 1


def _to_config(document: dict[str, Any]) -> SystemConfig:
    if "format" not in document:
        raise Error("it must start with the line: format = 1")
    check_format("it", document["format"], FORMAT)
    keys = ["format", "lm", "class_lm", "models", "text", *_NEW_TABLES, "weights"]
    check_keys("the file", document, keys)
    models, text = document.get("models"), document.get("text", {})
    if not models or not isinstance(models, dict):
        raise Error("it needs a model, in a table such as [models.hiero]")
    if not isinstance(text, dict):
        raise Error("[text] must be a table")
    parsed = {name: _to_model(name, table) for name, table in models.items()}
    return SystemConfig(
        models={name: model for name, model in parsed.items() if isinstance(model, ModelConfig)},
        neural={name: model for name, model in parsed.items() if isinstance(model, NeuralConfig)},
        lm=_to_path("lm", document["lm"]) if "lm" in document else None,
        weights=flatten_weights(document.get("weights", {})),
        text=text,
        class_lm=_to_class_lm(document) if "class_lm" in document else None,
        defaults=_to_defaults(document.get("defaults", {}), parsed),
        tuning_metric=_to_tuning_metric(document.get("tuning", {})),
        checksums=_to_checksums(document.get("checksums", {})),
        features=_to_features(document.get("features", {}), parsed),
    )


def _to_features(tables: Any, models: Collection[str]) -> dict[str, FeatureConfig]:
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise Error("each feature must be a table, such as [features.sparse]")
    features = {}
    for name, table in tables.items():
        where = f"[features.{name}]"
        check_model_name(where, name)
        if name in (RERANK, *models) or RERANK in models:
            raise Error(f"{where}: models and features need different names, and none is {RERANK}")
        check_choice(f"kind in {where}", table.get("kind"), _core.FEATURE_KINDS)
        has_file = _core.FEATURE_KINDS[table["kind"]]
        check_keys(where, table, ["kind", "file"] if has_file else ["kind"])
        file = _to_path(f"file in {where}", table.get("file")) if has_file else None
        features[name] = FeatureConfig(table["kind"], file)
    return features


def _to_checksums(table: Any) -> dict[str, str]:
    if not isinstance(table, dict) or not all(isinstance(each, str) for each in table.values()):
        raise Error("[checksums] must be a table of file names and their checksums, in quotes")
    return table


def _to_defaults(table: Any, names: Collection[str]) -> Defaults:
    check_keys("[defaults]", table, [each.name for each in fields(Defaults)])
    defaults = Defaults(**table)
    for key, choices in (("mode", _core.Mode), ("sharing", _core.Sharing)):
        if key in table:
            check_choice(f"{key} in [defaults]", table[key], choices.__members__)
    for key in ("pop_limit", "table_limit"):
        if key in table:
            check_count(f"{key} in [defaults]", table[key], least=0)
    if "models" not in table:
        return defaults
    if not table["models"] or not isinstance(table["models"], list):
        raise Error('models in [defaults] must be a list of names, such as ["hiero"]')
    for name in table["models"]:
        check_choice("each of models in [defaults]", name, names)
    return replace(defaults, models=tuple(table["models"]))


def _to_tuning_metric(table: Any) -> str | None:
    """Only `tune` knows the metrics' names, so it checks the name when it needs it."""
    check_keys("[tuning]", table, ["metric"])
    return _to_text("metric in [tuning]", table.get("metric"))


def _to_class_lm(document: dict[str, Any]) -> ClassLmConfig:
    table, keys = document["class_lm"], ClassLmConfig._fields
    if not isinstance(table, dict):
        raise Error(f"[class_lm] must be a table, with the keys {' and '.join(keys)}")
    if "lm" not in document:
        raise Error("[class_lm] works only beside a language model of words; name one with lm")
    check_keys("[class_lm]", table, keys)
    return ClassLmConfig(*(_to_path(f"{key} in [class_lm]", table.get(key)) for key in keys))


def check_model_name(where: str, name: str) -> None:
    taken = (*SHARED_FEATURES, *CONSENSUS_FEATURES, CONSENSUS_SCALE)
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_-]*", name) or name in taken:
        raise Error(
            f"{where}: a model's name is a letter and then letters, digits, _ or -,"
            f" and none of {', '.join(taken)}"
        )


def _to_model(name: str, table: Any) -> ModelConfig | NeuralConfig:
    where = f"[models.{name}]"
    check_model_name(where, name)
    if not isinstance(table, dict):
        raise Error(f"{where} must be a table")
    check_choice(f"kind in {where}", table.get("kind"), [*KINDS, NEURAL_KIND])
    _to_text(f"description in {where}", table.get("description"))
    if table["kind"] == NEURAL_KIND:
        return _to_neural(where, table)
    own_key = "binarize" if KINDS[table["kind"]].reads_tree else "max_span"
    own_keys = [own_key, "reordering"] if table["kind"] == "phrase" else [own_key]
    own_keys += ["context", *convention_keys(table["kind"])]
    check_keys(where, table, ["kind", "rules", "dialect", "escape", "description", *own_keys])
    table["conventions"] = take_conventions(where, table)
    for key in table.keys() & {"reordering", "context"}:
        table[key] = _to_path(f"{key} in {where}", table[key])
    model = ModelConfig(**{**table, "rules": _to_path(f"rules in {where}", table.get("rules"))})
    if model.dialect is not None:
        check_choice(f"dialect in {where}", model.dialect, _core.Dialect.__members__)
    check_choice(f"escape in {where}", model.escape, _core.Escape.__members__)
    check_choice(f"binarize in {where}", model.binarize, _core.Binarize.__members__)
    check_count(f"max_span in {where}", model.max_span, least=1)
    return model


def _to_neural(where: str, table: dict[str, Any]) -> NeuralConfig:
    check_keys(where, table, ["kind", "networks", "beam", "candidates", "description"])
    files = table.get("networks")
    if not files or not isinstance(files, list):
        raise Error(f'networks in {where} must be a list of files, such as ["model.safetensors"]')
    networks = tuple(_to_path(f"each of networks in {where}", file) for file in files)
    options = {key: value for key, value in table.items() if key not in ("kind", "networks")}
    model = NeuralConfig(networks, **options)
    check_count(f"beam in {where}", model.beam, least=1, most=MAX_BEAM)
    check_count(f"candidates in {where}", model.candidates, least=1, most=MAX_BEAM)
    return model


def _to_text(what: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise Error(f"{what} must be text, in quotes")
    return value


def _to_path(what: str, value: object) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise Error(f"{what} must be the name of a file, in quotes")
    if re.search("[\b\t\n\f\r]", value):
        raise Error(f"{what} is {value!r}, since a backslash begins an escape; write / in paths")
    return value.replace("\\", "/")  # as on Windows
