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

from jointdec.errors import Error, JointdecWarning

if TYPE_CHECKING:
    from jointdec.combination.combiner import combine
    from jointdec.derivation import Derivation
    from jointdec.forest import Forest
    from jointdec.packing import pack
    from jointdec.scoring import Score, score
    from jointdec.system import System, load
    from jointdec.training.pipeline import train
    from jointdec.translation import Translation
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
    "Derivation": "jointdec.derivation",
    "Forest": "jointdec.forest",
    "load": "jointdec.system",
    "pack": "jointdec.packing",
    "Score": "jointdec.scoring",
    "score": "jointdec.scoring",
    "System": "jointdec.system",
    "train": "jointdec.training.pipeline",
    "Translation": "jointdec.translation",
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
