"""Statistical machine translation with several translation models in one search.

The names in `__all__` are the public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from jointdec.derivation import Derivation
from jointdec.errors import Error, JointdecWarning
from jointdec.system import System, load
from jointdec.translation import Translation

if TYPE_CHECKING:
    from jointdec.combination.combiner import combine
    from jointdec.forest import Forest
    from jointdec.packing import pack
    from jointdec.scoring import Score, score
    from jointdec.training.pipeline import train
    from jointdec.tuning.api import TuningResult, tune

__all__ = [
    "Derivation",
    "Error",
    "Forest",
    "JointdecWarning",
    "Score",
    "System",
    "Translation",
    "TuningResult",
    "combine",
    "load",
    "pack",
    "score",
    "train",
    "tune",
]

# Loaded on first use, because decoding must not wait for NumPy or sacrebleu.
_LAZY_MODULES: dict[str, str] = {
    "combine": "jointdec.combination.combiner",
    "Forest": "jointdec.forest",
    "pack": "jointdec.packing",
    "Score": "jointdec.scoring",
    "score": "jointdec.scoring",
    "train": "jointdec.training.pipeline",
    "TuningResult": "jointdec.tuning.api",
    "tune": "jointdec.tuning.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'jointdec' has no attribute {name!r}")
        return getattr(import_module(_LAZY_MODULES[name]), name)
