"""Statistical machine translation with several translation models in one search.

The names in `__all__` are the public API. Every submodule is private: see docs/stability.md.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if find_spec("jointdec._core") is None:
    raise ImportError(
        f"{__path__[0]} is jointdec's source, without its compiled core. Run `pip install -e .`"
        " in the clone, or start Python in another folder to use an installed copy."
    )

from jointdec.base.errors import Error, JointdecWarning, LimitError

if TYPE_CHECKING:
    from jointdec.combination.combiner import combine
    from jointdec.decoding.system import System, load
    from jointdec.evaluation.scoring import Score, score
    from jointdec.results.derivation import Derivation
    from jointdec.results.forest import Forest
    from jointdec.results.translation import Translation
    from jointdec.store.packing import pack
    from jointdec.training.pipeline import train
    from jointdec.tuning.api import TuningResult, tune

__all__ = [
    "Derivation",
    "Error",
    "Forest",
    "JointdecWarning",
    "LimitError",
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
    "Derivation": "jointdec.results.derivation",
    "Forest": "jointdec.results.forest",
    "load": "jointdec.decoding.system",
    "pack": "jointdec.store.packing",
    "Score": "jointdec.evaluation.scoring",
    "score": "jointdec.evaluation.scoring",
    "System": "jointdec.decoding.system",
    "train": "jointdec.training.pipeline",
    "Translation": "jointdec.results.translation",
    "TuningResult": "jointdec.tuning.api",
    "tune": "jointdec.tuning.api",
}

if not TYPE_CHECKING:

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'jointdec' has no attribute {name!r}")
        return getattr(import_module(_LAZY_MODULES[name]), name)
