"""A system's `jointdec.toml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from jointdec import _core
from jointdec.errors import Error
from jointdec.files import replacing
from jointdec.formats.lines import StrPath
from jointdec.formats.toml import check_choice, check_count, check_keys, read_toml
from jointdec.weights import SHARED_FEATURES, Weights, flatten_weights, format_weights

FILE_NAME = "jointdec.toml"
FORMAT = 1
DEFAULT_MAX_SPAN = 10


class Kind(NamedTuple):
    reads_tree: bool
    dialect: str  # of its text tables, unless the system names another


KINDS = {
    "phrase": Kind(reads_tree=False, dialect="cdec"),
    "hiero": Kind(reads_tree=False, dialect="cdec"),
    "t2s": Kind(reads_tree=True, dialect="travatar"),
    "s2t": Kind(reads_tree=False, dialect="cdec"),
    "t2t": Kind(reads_tree=True, dialect="travatar"),
}


@dataclass(frozen=True)
class ModelConfig:
    kind: str
    rules: str  # relative to the system's folder
    dialect: str | None = None
    escape: str = "none"
    max_span: int = DEFAULT_MAX_SPAN  # of a model that reads no tree
    binarize: str = "none"  # of a model that does

    @property
    def reads_tree(self) -> bool:
        return KINDS[self.kind].reads_tree

    def to_table(self) -> dict[str, Any]:
        unused = "max_span" if self.reads_tree else "binarize"
        return {k: v for k, v in vars(self).items() if k != unused and v is not None}


@dataclass(frozen=True)
class SystemConfig:
    models: Mapping[str, ModelConfig]
    lm: str | None = None  # relative to the system's folder
    weights: Weights = field(default_factory=dict)
    text: Mapping[str, Any] = field(default_factory=dict)  # for jointdec.text


def find_folder(given: StrPath) -> Path:
    """A system's folder, from its path or that of its jointdec.toml."""
    path = Path(given)
    folder = path.parent if path.name == FILE_NAME else path
    if not (folder / FILE_NAME).is_file():
        lack = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
        raise Error(f"{given} is not a system: {lack}")
    return folder


def read_config(folder: Path) -> SystemConfig:
    document = read_toml(folder / FILE_NAME)
    try:
        return _to_config(document)
    except Error as error:
        raise Error(f"{folder / FILE_NAME}: {error}") from None


def write_config(folder: Path, config: SystemConfig) -> None:
    import tomli_w

    document = {
        "format": FORMAT,
        "lm": config.lm,
        "text": config.text,
        "models": {name: model.to_table() for name, model in config.models.items()},
    }
    head = tomli_w.dumps({key: value for key, value in document.items() if value})
    with replacing(folder / FILE_NAME) as path:
        path.write_bytes(f"{head}\n[weights]\n{format_weights(config.weights)}".encode())


def _to_config(document: dict[str, Any]) -> SystemConfig:
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise Error(f"it has format {version}, and this jointdec reads {FORMAT}; upgrade jointdec")
    if version != FORMAT or version is True:
        raise Error(f"it must start with the line: format = {FORMAT}")
    check_keys("the file", document, ["format", "lm", "models", "text", "weights"])
    models, text = document.get("models"), document.get("text", {})
    if not models or not isinstance(models, dict):
        raise Error("it needs a model, in a table such as [models.hiero]")
    if not isinstance(text, dict):
        raise Error("[text] must be a table")
    return SystemConfig(
        models={name: _to_model(name, table) for name, table in models.items()},
        lm=_to_path("lm", document["lm"]) if "lm" in document else None,
        weights=flatten_weights(document.get("weights", {})),
        text=text,
    )


def _to_model(name: str, table: Any) -> ModelConfig:
    where = f"[models.{name}]"
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_-]*", name) or name in SHARED_FEATURES:
        raise Error(
            f"{where}: a model's name is a letter and then letters, digits, _ or -,"
            f" and none of {', '.join(SHARED_FEATURES)}"
        )
    if not isinstance(table, dict):
        raise Error(f"{where} must be a table")
    check_choice(f"kind in {where}", table.get("kind"), KINDS)
    own_key = "binarize" if KINDS[table["kind"]].reads_tree else "max_span"
    check_keys(where, table, ["kind", "rules", "dialect", "escape", own_key])
    model = ModelConfig(**{**table, "rules": _to_path(f"rules in {where}", table.get("rules"))})
    if model.dialect is not None:
        check_choice(f"dialect in {where}", model.dialect, _core.Dialect.__members__)
    check_choice(f"escape in {where}", model.escape, _core.Escape.__members__)
    check_choice(f"binarize in {where}", model.binarize, _core.Binarize.__members__)
    check_count(f"max_span in {where}", model.max_span, least=1)
    return model


def _to_path(what: str, value: object) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise Error(f"{what} must be the name of a file, in quotes")
    return value
