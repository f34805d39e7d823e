"""When the learning rate falls, and when training ends."""

from jointdec.neural.schedule import Schedule
from jointdec.neural.settings import Settings

SETTINGS = Settings(learning_rate=1, warmup=3, halvings=2)


def test_the_rate_rises_and_is_halved_whenever_the_loss_levels_off():
    schedule = Schedule(SETTINGS, updates=200)
    assert [schedule.rate(update) for update in range(5)] == [0.25, 0.5, 0.75, 1, 1]
    seen = []
    for bleu, loss in enumerate([50, 40, 39.9, 38, 38.5], 1):
        schedule.bleu.append(bleu)
        schedule.losses.append(loss)
        seen.append((schedule.rate(1000), schedule.has_converged))
    assert seen == [(1, False), (1, False), (0.5, False), (0.5, False), (0.25, True)]


def test_the_slow_start_on_a_tiny_corpus_is_no_convergence():
    schedule = Schedule(SETTINGS, updates=2, bleu=[0] * 20, losses=[50] * 20)
    assert (schedule.rate(40), schedule.has_converged, schedule.best_epoch) == (1, False, 20)
