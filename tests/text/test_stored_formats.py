"""Files as the first release with `[text]` format 2 wrote them. They are never written again."""

from pathlib import Path

import jointdec

STORED = Path(__file__).parents[1] / "stored"


def test_a_system():
    best = jointdec.load(STORED / "text-2").translate("We see 45,000 <b>dogs</b>.")
    assert best.translation == "Wir sehen 45.000 <b>Hunde</b>."


def test_a_forest():
    best = jointdec.Forest.load(STORED / "text-2.forest").best()
    assert (best.source, best.translation) == (["We", "see", "dogs", "."], "Wir sehen Hunde.")
