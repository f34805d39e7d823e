"""Noticing that translations and references spell their accents in different Unicode forms."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain
from unicodedata import is_normalized

from jointdec.base.errors import JointdecWarning


def warn_of_normal_forms(
    translations: Iterable[str], references: Iterable[Sequence[str]], name: str
) -> None:
    """The two forms look the same, but no metric matches them. `name` is the translations'."""
    ours, theirs = _usual_form(translations), _usual_form(chain.from_iterable(references))
    if ours and theirs and ours != theirs:
        message = (
            f"the references are in Unicode's form {theirs} and {name} in {ours}, so letters with"
            f" accents never match and the scores are too low; convert the references to {ours}"
        )
        warnings.warn(message, JointdecWarning, stacklevel=4)


def _usual_form(texts: Iterable[str]) -> str | None:
    """NFC or NFD, whichever more lines are in. It is None for text that is the same in both."""
    lead = sum(is_normalized("NFC", text) - is_normalized("NFD", text) for text in texts)
    return None if lead == 0 else "NFC" if lead > 0 else "NFD"
