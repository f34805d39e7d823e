"""Helpers that many tests share."""

import gc
import logging
import signal
import warnings
from contextlib import ExitStack

import pytest

from jointdec.cli import main

EXACT = {"pop_limit": 0, "table_limit": 0}
TOLERANCE = 1e-4  # KenLM and our tables store floats


def run_command(arguments):
    """Run a command line in this process and give its exit status.

    A command takes over the process's logging, warnings and signals, so they are put back.
    """
    logger = logging.getLogger("jointdec")
    with ExitStack() as undo:
        for name in "handlers", "propagate":
            undo.callback(setattr, logger, name, getattr(logger, name))
        undo.callback(logger.setLevel, logger.level)
        for kind in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            undo.callback(signal.signal, kind, signal.getsignal(kind))
        undo.callback(gc.unfreeze)
        # These are the filters of a new interpreter, whatever the test's own are.
        undo.enter_context(warnings.catch_warnings(action="default"))
        for hidden in DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning:
            warnings.simplefilter("ignore", hidden)
        try:
            return main(list(map(str, arguments)))
        except SystemExit as stop:  # which is how argparse ends
            return stop.code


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
