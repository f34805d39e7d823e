"""Fuzz the reading and writing of raw text: spans, markup, sentences, case and subwords."""

import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["jointdec.text", "jointdec.results"]):
    import jointdec
    from jointdec.text import markup, raw_side, sentences  # noqa: F401

SYSTEM = jointdec.load(Path(__file__).parents[1] / "tests" / "stored" / "text-2")


def translate(data: bytes) -> None:
    line = data.decode(errors="replace").replace("\n", " ")
    try:
        best = SYSTEM.translate(line, confidence=True)
    except jointdec.LimitError:
        return
    assert len(best.words) == len(best.offsets) == len(best.confidence)
    assert best.derivation.tree("source").leaves() == best.source
    assert all(0 <= begin < end <= len(line) for begin, end in best.source_offsets)
    assert best.translation.count("<b>") == line.count("<b>")


warnings.simplefilter("ignore")
atheris.Setup(sys.argv, translate)
atheris.Fuzz()
