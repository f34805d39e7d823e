"""Helpers that the decoding tests share."""

import os

import pytest

EXACT = {"pop_limit": 0, "table_limit": 0}
TOLERANCE = 1e-4  # KenLM and our tables store floats


def slow(*cases):
    """A mark for a test, or these cases with it. They run only if JOINTDEC_SLOW is set."""
    mark = pytest.mark.skipif(
        not os.environ.get("JOINTDEC_SLOW"), reason="JOINTDEC_SLOW is not set"
    )
    rows = (case if isinstance(case, tuple) else (case,) for case in cases)
    return [pytest.param(*row, marks=mark) for row in rows] or mark


def assert_best_list(found, answers, count, answers_are_complete=True):
    """`found` is the `count` best of `answers`, a score for each string. Ties may swap."""
    scores = sorted(answers.values(), reverse=True)[:count]
    assert [entry.score for entry in found] == pytest.approx(scores, abs=TOLERANCE)
    assert len({entry.translation for entry in found}) == len(found)
    for entry in found:
        if answers_are_complete or entry.score > scores[-1] + TOLERANCE:
            assert entry.score == pytest.approx(answers[entry.translation], abs=TOLERANCE)


def write_system(folder, *, hiero=None, t2s=None, lm=None, weights="", hiero_keys="", t2s_keys=""):
    """A system of the given table lines, ARPA text and TOML lines."""
    folder.mkdir(exist_ok=True)
    config = ["format = 1"]
    if lm is not None:
        (folder / "lm.arpa").write_text(lm, encoding="utf-8")
        config.append('lm = "lm.arpa"')
    for name, lines, keys in (("hiero", hiero, hiero_keys), ("t2s", t2s, t2s_keys)):
        if lines is not None:
            (folder / f"{name}.rules").write_text("\n".join([*lines, ""]), encoding="utf-8")
            config += [f"[models.{name}]", f'kind = "{name}"', f'rules = "{name}.rules"', keys]
    (folder / "jointdec.toml").write_text("\n".join([*config, "[weights]", weights, ""]))
    return folder
