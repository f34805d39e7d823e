"""The steps that a training run will take, with a first guess at how long each one is."""

from jointdec.base.forecast import Steps
from jointdec.training.building import Builder
from jointdec.training.choosing import narrow_tuning
from jointdec.training.holding_out import TuningData
from jointdec.tuning.loop import ITERATION
from jointdec.tuning.second_pass import SECOND_PASS

_USUAL_ITERATIONS = 4  # where tuning goes on until it stops gaining
_FEWEST_FEATURE_MEGABYTES = 0.2


def timetable(builder: Builder, data: TuningData | None) -> list[Steps]:
    """The rates are rough guesses, in seconds for each megabyte of text on one core."""
    design, corpus, threads = builder.design, builder.corpus, builder.threads
    size = (corpus.source.size + corpus.target.size) / 1e6
    lm_size = (corpus.target.size + sum(file.size for file in corpus.lm_text)) / 1e6
    builds = 2 if data and data.needs_own_system else 1
    linkings = {each for recipe in design.recipes for each in recipe.linkings}
    models = len(design.recipes)
    contexts = sum(recipe.context_window > 0 for recipe in design.recipes)
    is_raw = design.text.source_lang or design.text.target_lang
    steps = [
        Steps("text", builds, (5 if is_raw else 0.6) * size),
        Steps("language model", builds, 1.5 * lm_size),
        Steps("word classes", builds, 1.2 * lm_size),
        Steps("trees", builds * bool(design.text.parser and not corpus.source_trees), 30 * size),
        Steps("alignment", builds * len(linkings), 2 * size / threads),
        Steps("rules", builds * models, 2.5 * size / threads),
        Steps("context", builds * contexts, min(100 * size, 20) / threads),
    ]
    if data is None:
        return steps
    has_features = not design.is_spelling and size > _FEWEST_FEATURE_MEGABYTES
    references = (text for texts in data.development.references.texts for text in texts[:1])
    tuning_size = 2 * sum(len(text.encode()) for text in references) / 1e6
    decoding = (35 if design.is_automatic else 60) * models * tuning_size / threads
    iterations = (
        1 + narrow_tuning(data.development)["iterations"] if design.is_joint else _USUAL_ITERATIONS
    )
    # The two networks take a thread each, and the trials decode only a sample.
    return [
        *steps,
        Steps("network", has_features, min(13 * size, 27) / min(threads, 2)),
        Steps("trial", 2 * design.is_joint, 3 / threads),
        Steps(ITERATION, iterations, decoding, phase=1),
        Steps(SECOND_PASS, has_features or design.is_joint, 1.3 * decoding, phase=2),
        Steps("shares", models > 1, 4 / threads, phase=3),
    ]
