"""The features of `[features]` in jointdec.toml, whose kinds cpp/features/kinds.h lists."""

from pathlib import Path
from typing import NamedTuple

from jointdec import _core
from jointdec.base.paths import name_of
from jointdec.store.streams import read_stream, write_stream

RERANK = "rerank"  # stands before the names of the values that every second pass has
_FORMAT = 1


class FeatureConfig(NamedTuple):
    kind: str
    file: str | None = None  # relative to the system's folder

    def to_table(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}


def feature_file_name(name: str) -> str:
    return f"{name}.feature"


def is_sparse(weight_name: str) -> bool:
    """Only a sparse feature has a space in its name."""
    return " " in weight_name


def write_feature(path: Path, kind: str, contents: bytes) -> None:
    write_stream(path, f"{kind} feature", _FORMAT, contents, level=9)


def read_feature(folder: Path, config: FeatureConfig) -> bytes:
    if config.file is None:
        return b""
    return read_stream(folder / config.file, f"{config.kind} feature", _FORMAT)


def load_feature(folder: Path, config: FeatureConfig) -> _core.Feature:
    name = name_of(folder / config.file) if config.file else ""
    return _core.Feature(config.kind, read_feature(folder, config), name)
