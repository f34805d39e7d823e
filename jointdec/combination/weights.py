"""The combination's features, their weights before tuning, and the file of tuned ones."""

from dataclasses import dataclass

import tomli_w

from jointdec._combination import SHARED_FEATURES, SYSTEM_FEATURES
from jointdec.base.checks import check_count, check_format
from jointdec.base.errors import Error, placing
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath, name_of
from jointdec.combination.options import MAX_NBEST
from jointdec.formats.toml import read_toml
from jointdec.store.weights import flatten_weights, format_weights, warn_of_mismatch

_FORMAT = 1

# A vote on words and word pairs. `kept` breaks ties in favour of the skeleton, and the negative
# weight of `words` offsets the votes that n-grams bring to every word.
_UNTUNED_SHARED = {"lm": 0.1, "words": -0.3, "kept": 0.05, "edits": -0.5, "novel_bigrams": -0.5}
_UNTUNED_OF_SYSTEMS = {"votes": 1.0, "best": 0.3, "bigrams": 0.3, "trigrams": 0.3}  # shared out


@dataclass(frozen=True)
class Weights:
    values: list[float]  # in the order of feature_names
    lists: list[str]  # the names of those they were tuned on, one for each system
    nbest: int
    has_lm: bool


def feature_names(systems: int) -> list[str]:
    own = [f"system{n}.{name}" for n in range(1, systems + 1) for name in SYSTEM_FEATURES]
    return [*SHARED_FEATURES, *own]


def untuned_weights(systems: int) -> list[float]:
    shared = [_UNTUNED_SHARED.get(name, 0.0) for name in SHARED_FEATURES]
    return shared + [_UNTUNED_OF_SYSTEMS.get(n, 0.0) / systems for n in SYSTEM_FEATURES] * systems


def weights_that_copy(system: int, systems: int) -> list[float]:
    """With these the output is that system's best translation. Systems count from 0."""
    # Each slot where a path leaves that translation costs 1. In other systems' networks its words
    # may have been shifted, so its own gets a bonus.
    own = f"system{system + 1}"
    chosen = {"words": -1.0, "nulls": -1.0, f"{own}.best": 1.0, f"{own}.skeleton": 1.0}
    return [chosen.get(name, 0.0) for name in feature_names(systems)]


def write_weights(path: StrPath, weights: Weights) -> None:
    head = {"format": _FORMAT, "lists": weights.lists, "nbest": weights.nbest, "lm": weights.has_lm}
    named = dict(zip(feature_names(len(weights.lists)), weights.values, strict=True))
    text = f"{tomli_w.dumps(head)}\n[weights]\n{format_weights(named)}"
    with replacing(path) as partial:
        partial.write_bytes(text.encode(errors="replace"))  # a file's name need not be UTF-8


def read_weights(path: StrPath) -> Weights:
    document = read_toml(path)
    with placing(name_of(path)):
        return _to_weights(document)


def _to_weights(document: dict[str, object]) -> Weights:
    check_format("it", document.get("format", _FORMAT), _FORMAT)
    match document:
        case {"format": _, "lists": list(lists), "nbest": int(nbest), "lm": bool(has_lm)}:
            check_count("nbest", nbest, least=1, most=MAX_NBEST)
            given, names = flatten_weights(document.get("weights")), feature_names(len(lists))
            warn_of_mismatch(given, names, idle=())
            values = [given.get(name, 0.0) for name in names]
            return Weights(values, [str(name) for name in lists], nbest, has_lm)
    raise Error("it needs format, lists, nbest, lm and [weights], as combine --save-weights writes")
