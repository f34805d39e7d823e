"""Statistical machine translation with several translation models in one search.

The names in `__all__` are the public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from jointdec.errors import Error, JointdecWarning

if TYPE_CHECKING:
    from jointdec.scoring import Score, score

__all__ = [
    "Error",
    "JointdecWarning",
    "Score",
    "score",
]

# Loaded on first use, because decoding must not wait for NumPy or sacrebleu.
_LAZY_MODULES: dict[str, str] = {
    "Score": "jointdec.scoring",
    "score": "jointdec.scoring",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'jointdec' has no attribute {name!r}")
        return getattr(import_module(_LAZY_MODULES[name]), name)
