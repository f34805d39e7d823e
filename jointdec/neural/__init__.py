"""Imagination (Elliott and Kádár 2017): neural translation with image prediction as a second task.

Nothing outside this package imports PyTorch.
"""

from importlib.util import find_spec

from jointdec.base.errors import Error


def require_extra(*also: str) -> None:
    """Call this before importing a module that needs the `neural` extra."""
    packages = "torch", "safetensors", "sentencepiece", "rapidfuzz", "tomlkit", "PIL", *also
    if missing := [name.replace("PIL", "pillow") for name in packages if find_spec(name) is None]:
        raise Error(
            "the Imagination model needs packages of the extra `neural`;"
            f" run `pip install {' '.join(missing)}`"
        )
