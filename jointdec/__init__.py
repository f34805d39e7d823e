"""Statistical machine translation with several translation models in one search.

The names in `__all__` are the public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from jointdec.errors import Error, JointdecWarning

__all__ = [
    "Error",
    "JointdecWarning",
]

# Loaded on first use, because decoding must not wait for NumPy or sacrebleu.
_LAZY_MODULES: dict[str, str] = {}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'jointdec' has no attribute {name!r}")
        return getattr(import_module(_LAZY_MODULES[name]), name)
