"""Weights: their files, and which of a system's belong to a run."""

import json
import math
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jointdec.base.checks import check_format
from jointdec.base.errors import Error, JointdecWarning, placing
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath, name_of
from jointdec.formats.lines import read_lines
from jointdec.formats.toml import parse_toml
from jointdec.store.features import is_sparse

Weights = Mapping[str, float]

SHARED_FEATURES = ("lm", "lm_oov", "class_lm", "words", "glue")
CONSENSUS_FEATURES = ("mbr_words", "mbr_1", "mbr_2", "mbr_3", "mbr_4")
RESPELLING_FEATURES = ("respellings", "respelling_rate")
CONSENSUS_SCALE = "mbr_scale"
TUNED_FOLDER = "weights"
# The version is a comment, so that the keys are exactly those of [weights].
_HEADER = "# jointdec weights, format "
_FORMAT = 1
_MAX_SIZE = 1e20  # so that no score overflows
_NAMES_IN_WARNING = 20


@dataclass(frozen=True)
class Setting:
    """What tuned weights belong to."""

    models: tuple[str, ...]
    sharing: str
    mode: str

    @property
    def name(self) -> str:
        """Such as `hiero+t2s.edge.mdd`, or `hiero.mdd`."""
        sharing = [self.sharing] if len(self.models) > 1 else []
        return ".".join(["+".join(sorted(self.models)), *sharing, self.mode])

    def weights_path(self, folder: Path) -> Path:
        return folder / TUNED_FOLDER / f"{self.name}.toml"

    def find_tuned(self, folder: Path) -> Path | None:
        """The file of this setting's tuned weights, or else of its `mdd` weights."""
        paths = (self.weights_path(folder), replace(self, mode="mdd").weights_path(folder))
        return next((path for path in paths if path.exists()), None)


def read_weights(path: StrPath) -> dict[str, float]:
    lines = list(read_lines(path))
    if lines and (header := re.match(f"{_HEADER}([0-9]{{1,9}})", lines[0])):
        check_format(name_of(path), int(header[1]), _FORMAT)
    document = parse_toml(lines, path)
    if isinstance(document.get("models"), dict) and "format" in document:
        advice = "give a file with the keys of its [weights] alone, as `jointdec tune` writes"
        raise Error(f"{name_of(path)} describes a whole system; {advice}")
    with placing(name_of(path)):
        return flatten_weights(document["weights"] if list(document) == ["weights"] else document)


def write_weights(path: StrPath, weights: Weights, comments: Iterable[str] = ()) -> None:
    head = "".join([f"{_HEADER}{_FORMAT}\n", *(f"# {comment}\n" for comment in comments)])
    with replacing(path) as partial:
        partial.write_bytes((head + format_weights(weights)).encode())


def format_weights(weights: Weights) -> str:
    """TOML, with dotted keys as people write them."""

    def key(part: str) -> str:
        bare = re.fullmatch("[A-Za-z0-9_-]+", part)
        return part if bare else json.dumps(part, ensure_ascii=False).replace("\x7f", "\\u007f")

    return "".join(
        f"{'.'.join(map(key, name.split('.', 1)))} = {float(value)!r}\n"
        for name, value in weights.items()
    )


def flatten_weights(table: object, prefix: str = "") -> dict[str, float]:
    """From TOML's nested tables to names such as `hiero.rules`."""
    if not isinstance(table, Mapping):
        raise Error("weights must be a table of names and numbers")
    weights: dict[str, float] = {}
    for key, value in table.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            entries = flatten_weights(value, f"{name}.")
        elif _is_weight(value):
            entries = {name: float(value)}
        else:
            raise Error(f"the weight {name} must be a number within ±{_MAX_SIZE}, not {value!r}")
        if twice := weights.keys() & entries.keys():
            raise Error(f"the weight {min(twice)} is given twice; remove one")
        weights |= entries
    return weights


def warn_of_mismatch(weights: Weights, features: Collection[str], idle: Collection[str]) -> None:
    """Name features without weights, and the reverse. `idle` models are not in the run."""
    known = set(features)
    unweighted = [name for name in features if name not in weights and not name.endswith(".bias")]
    unused = [
        name
        for name in weights
        if name not in known
        and not is_sparse(name)
        and not name.endswith(".bias")
        and name.partition(".")[0] not in idle
        and not (name == "glue" and idle)
    ]
    parts = [
        f"{label}: {_some(names)}"
        for label, names in (
            ("features without a weight count 0", unweighted),
            ("weights without a feature are ignored", unused),
        )
        if names
    ]
    if parts:
        warnings.warn("; ".join(parts), JointdecWarning, stacklevel=2)


def _is_weight(value: object) -> bool:
    if isinstance(value, bool) or not hasattr(value, "__float__"):
        return False
    try:
        return math.fabs(value) <= _MAX_SIZE
    except (OverflowError, TypeError):
        return False


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_IN_WARNING
    return ", ".join(names[:_NAMES_IN_WARNING]) + (f" and {more:,} more" if more > 0 else "")
