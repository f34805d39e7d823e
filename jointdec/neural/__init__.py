"""Imagination (Elliott and Kádár 2017): neural translation with image prediction as a second task.

Nothing outside this package imports PyTorch.
"""

from importlib.util import find_spec

from jointdec.errors import Error


def require_extra(*also: str) -> None:
    """Call this before importing a module that needs the `neural` extra."""
    for package in ("torch", "safetensors", "sentencepiece", "rapidfuzz", *also):
        if find_spec(package) is None:
            raise Error(
                f"the Imagination model needs {package}: "
                'run `pip install ".[neural]"` in jointdec\'s source folder'
            )
