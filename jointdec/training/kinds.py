"""What training knows about each kind of model. A new kind is an extractor and an entry here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from jointdec.base.errors import Error
from jointdec.store.config import KINDS

BINARIZE = "right"


@dataclass(frozen=True)
class TrainedKind:
    rules: str  # what they are, in a user's words
    weights: Mapping[str, float]  # to start from


# Between those that tuning finds on the development sets of Multi30K and the Bible.
SHARED_WEIGHTS = {"lm": 1.0, "lm_oov": -1.0, "words": 0.55, "glue": -0.1}
WITH_CLASSES = {"lm": 0.65, "class_lm": 0.55, "words": 0.65}
_RULE_WEIGHTS = {
    "pef": 0.4,
    "pfe": 0.2,
    "lexef": 0.05,
    "lexfe": 0.3,
    "rare": 0.0,
    "rare_source": 0.0,
    "deleted": -0.4,
    "inserted": 0.15,
    "swapped": -0.3,
    "rules": -0.35,
    "unknown": -10.0,
}

TRAINED_KINDS = {
    "phrase": TrainedKind(
        "phrase pairs, joined in order or swapped",
        _RULE_WEIGHTS | {"straight": 0.0, "inverted": 0.0, "reordering": 0.6},
    ),
    "hiero": TrainedKind("phrases with gaps", _RULE_WEIGHTS),
    "t2s": TrainedKind("rules over source trees", _RULE_WEIGHTS),
    "s2t": TrainedKind("rules that build target trees", _RULE_WEIGHTS),
    "t2t": TrainedKind("rules from tree to tree", _RULE_WEIGHTS),
}


def named_kinds(
    asked: Iterable[str] | str, *, has_source_trees: bool, has_target_trees: bool
) -> list[str]:
    names = [name.strip() for name in asked.split(",")] if isinstance(asked, str) else list(asked)
    for name in names or [""]:
        if name not in TRAINED_KINDS:
            raise Error(f"cannot train a model {name!r}; the kinds are {', '.join(TRAINED_KINDS)}")
        if KINDS[name].reads_tree and not has_source_trees:
            raise Error(f"{name} needs the source side's trees: give --source-trees or --parser")
        if KINDS[name].builds_tree and not has_target_trees:
            raise Error(f"{name} needs the target side's trees: give --target-trees")
    return [name for name in TRAINED_KINDS if name in names]
