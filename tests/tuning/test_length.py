"""The correction of the weight `words` after a step."""

import pytest

from jointdec.decoding.options import Options
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.store.resources import Resources
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.development import read_development_set
from jointdec.tuning.length import secant_step, with_expected_length


@pytest.mark.parametrize(
    ("excess", "step"),
    [
        (lambda change: 0.1 + 0.5 * change, -0.2),
        (lambda change: -0.1 + 2 * change, 0.05),
        (lambda change: 0.005 + change, 0),  # near enough
        (lambda change: 0.5 + 0.01 * change, -1),  # too far to trust the slope
        (lambda change: 0.5, 0),  # The weight does nothing.
    ],
)
def test_the_secant_step(excess, step):
    assert secant_step(excess, 0.01, 0.1, 1) == pytest.approx(step)


@pytest.mark.parametrize("wanted", [-0.15, 0.0, 0.15])
def test_the_weight_for_a_length_is_found(tmp_path, wanted):
    """Word n is written twice if the weight `words` is above n / 200 - 0.5."""
    rules = [f"[X] ||| w{n} ||| a ||| p=0" for n in range(200)]
    rules += [f"[X] ||| w{n} ||| a a ||| p={0.4975 - n / 200}" for n in range(200)]
    (tmp_path / "rules").write_text("\n".join(rules))
    (tmp_path / "jointdec.toml").write_text(
        'format = 1\n[models.m]\nkind = "hiero"\nrules = "rules"\n'
        "[weights]\nwords = 0\nglue = 0\nm = { p = 1, rules = 0, unknown = -9 }\n"
    )
    (tmp_path / "dev").write_text("".join(f"w{n}\n" for n in range(200)))
    resources = Resources(tmp_path)
    run = Run(resources, make_plan(resources, Options(), has_trees=False))
    items = read_development_set(tmp_path / "dev", [tmp_path / "dev"], None, language=None).items
    decoder = DevelopmentDecoder(run, items, 1, 1, None)
    expected = ["a a" if n / 200 - 0.5 < wanted - 0.001 else "a" for n in range(200)]
    found = with_expected_length(decoder, decoder.vector(run.plan.weights), expected)
    assert decoder.named(found) == pytest.approx(run.plan.weights | {"words": wanted}, abs=0.01)
