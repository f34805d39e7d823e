"""An HTTP server that speaks LibreTranslate's protocol, and a page that uses it."""

from importlib.util import find_spec

from jointdec.base.errors import Error

# The modules that the extra installs, each with the name by which pip knows it.
_PACKAGES = {
    "starlette": "starlette",
    "uvicorn": "uvicorn",
    "python_multipart": "python-multipart",
    "language_data": "language-data",
}


def require_extra() -> None:
    """Call this before importing any module of this package."""
    if missing := [package for module, package in _PACKAGES.items() if not find_spec(module)]:
        raise Error(
            f"serve needs packages of the extra `server`; run `pip install {' '.join(missing)}`"
        )
