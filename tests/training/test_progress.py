"""The time left for a whole training run."""

import os
import pty
import re
import select

import pytest

from jointdec.base.forecast import Forecast, Steps

PLAN = [Steps("align", 3, 10), Steps("tune", 4, 50, phase=1), Steps("rescore", 1, 60, phase=2)]


class Job:
    def __init__(self):
        self.now = 0.0
        self.forecast = Forecast(PLAN, lambda: self.now)

    def run(self, kind, seconds, share=1.0):
        self.forecast.begin(kind)
        self.now += seconds * share
        self.forecast.advance(share)
        if share == 1:
            self.forecast.end()
        return self.forecast.seconds_left()


def test_right_guesses_give_the_right_time():
    job = Job()
    assert job.forecast.seconds_left() == 290
    assert job.run("align", 10) == pytest.approx(280, rel=0.01)
    assert job.run("align", 10, share=0.5) == pytest.approx(275, rel=0.01)


@pytest.mark.parametrize("slowness", [0.3, 5])
def test_it_learns_the_machine_s_speed_from_the_first_steps(slowness):
    job = Job()
    *_, left = (job.run("align", 10 * slowness) for _ in range(3))
    assert left == pytest.approx(260 * slowness, rel=0.15)


def test_a_kind_that_is_slower_than_the_others_shows_within_its_first_step():
    job = Job()
    for _ in range(3):
        job.run("align", 10)
    assert 0.8 * 525 < job.run("tune", 150, share=0.5) - 2 * 60 < 525


def test_steps_of_an_earlier_run_and_steps_that_were_not_needed_do_not_count():
    job = Job()
    job.forecast.skip("tune")
    assert job.forecast.seconds_left() == 210
    assert job.run("rescore", 60, share=0.5) == pytest.approx(30, rel=0.1)


def test_a_terminal_shows_the_time_left_and_keeps_the_log(start, tmp_path):
    (tmp_path / "f").write_text("das haus\nein haus\n")
    (tmp_path / "e").write_text("the house\na house\n")
    screen, terminal = pty.openpty()
    arguments = "train", "--source", "f", "--target", "e", "--out", "system"
    process = start(*arguments, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    shown = b""
    while b"what looks wrong" not in shown:
        assert select.select([screen], [], [], 60)[0]
        shown += os.read(screen, 1 << 16)
    assert re.search(rb"training .*about 10 s left", shown)
    assert b"jointdec: text: 2 sentence pairs" in shown
    assert process.wait(60) == 0
