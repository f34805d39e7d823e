"""What `train` makes of raw text when it is told nothing but the languages."""

import logging
import random
import re

import pytest
from made_up_text import CYRILLIC, LATIN, made_up_words, parallel_sentences
from training.corpora import contents, write_corpus

import jointdec
from jointdec.formats.arpa import load_lm
from jointdec.store.config import read_config
from jointdec.training import choosing
from jointdec.training.design import _JOINT_WEIGHTS, design_system
from jointdec.training.holding_out import choose_tuning_data
from jointdec.training.inputs import read_corpus_files
from jointdec.training.language_model import estimate_lm
from jointdec.training.options import TrainingOptions
from jointdec.training.selection import find_unlike
from jointdec.tuning.development import DevelopmentSet

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

LANGUAGES = {"source_lang": "qaa", "target_lang": "qab"}
STEMS = dict(
    zip(made_up_words(LATIN, 500, (4, 6), 1), made_up_words(CYRILLIC, 500, (3, 6), 2), strict=True)
)
ENDINGS = {"": "", "wyw": "я ", "zqz": "ты ", "jvj": "мы ", "xqx": "вы "}


def inflected(count, seed):
    """The source's endings are words of their own in the target, and stand before their stems."""
    draw = random.Random(seed)
    rows = [
        [
            (stem, draw.choice(list(ENDINGS)))
            for stem in draw.sample(list(STEMS), draw.randint(3, 6))
        ]
        for _ in range(count)
    ]
    return (
        [" ".join(stem + ending for stem, ending in row) + "." for row in rows],
        [" ".join(ENDINGS[ending] + STEMS[stem] for stem, ending in row) + "." for row in rows],
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The system, and what `train` said."""
    folder, (sources, targets) = tmp_path_factory.mktemp("default"), inflected(1200, 1)
    files = write_corpus(folder, {"source": sources, "target": targets})
    log, messages = logging.getLogger("jointdec"), []
    handler = logging.Handler()
    handler.emit = lambda record: messages.append(record.getMessage())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log, "handlers", [handler])
        patch.setattr("jointdec.tuning.plot.find_spec", lambda _: None)
        patch.setitem(choosing.NARROW_TUNING, "iterations", 1)
        level = log.level
        log.setLevel(logging.INFO)
        system = jointdec.train(**files, out=folder / "out", **LANGUAGES)
        log.setLevel(level)
    return system, "\n".join(messages)


def test_unseen_forms_are_translated_by_their_subwords(trained):
    (system, _), (sources, _) = trained, inflected(100, 2)
    assert system.models == ("hiero", "hiero_words", "phrase")
    seen = {word for line in inflected(1200, 1)[0] for word in line[:-1].split()}
    # Tuning on this text trades a few unseen forms for the many seen ones, so it is undone.
    tuned = system.forest("a", mode="mdd").weights
    weights = {name: _JOINT_WEIGHTS.get(name.split(".")[-1], w) for name, w in tuned.items()}
    translations = system.translate_batch(sources, weights=weights)
    # A system of whole words would copy every one of these.
    are_right = [
        STEMS[re.sub("(wyw|zqz|jvj|xqx)$", "", word)] in found.translation
        for source, found in zip(sources, translations, strict=True)
        for word in set(source[:-1].split()) - seen
    ]
    assert sum(are_right) >= len(are_right) / 3 > 10


def test_it_tunes_on_held_out_pairs_and_then_uses_them_too(trained):
    _, said = trained
    assert "text for tuning: 1020 sentence pairs" in said
    assert "corpus: 1200 sentence pairs" in said
    assert re.search(r"development score: BLEU [\d.]+ with the mode \w+, on 180 held-out", said)
    assert "what looks wrong: nothing" in said
    shares = re.findall(r"model \w+: .*; it wrote (\d+)% of the output", said)
    assert len(shares) == 3 and sum(map(int, shares)) == pytest.approx(100, abs=2)


def test_decode_and_info_take_the_recorded_setting(trained, cli):
    system, _ = trained
    mode = read_config(system.folder).defaults.mode
    done = cli("decode", "--system", system.folder, stdin=inflected(1, 3)[0][0])
    assert f"weights from weights/hiero+hiero_words+phrase.edge.{mode}.toml" in done.stderr
    info = cli("info", system.folder).stdout
    assert re.search(rf"defaults +mode {mode}, pop_limit 50", info)
    assert "phrases with gaps, aligned by words and stems" in info
    assert re.search(r"share of the output: hiero \d+%, hiero_words \d+%, phrase \d+%", info)


def test_other_settings_decode_with_the_tuned_weights(trained):
    system, _ = trained
    tuned = system.forest("a", mode="mdd").weights
    assert tuned["lm"] != 0.75  # the starting weight
    assert system.forest("a", mode="mdd", sharing="node").weights.items() >= tuned.items()
    assert system.forest("a", models="hiero").weights["hiero.pef"] == tuned["hiero.pef"]


def test_a_word_is_copied_whole_or_not_at_all(trained):
    system, _ = trained
    word = next(iter(STEMS)) + "wywzqz"
    weights = system.forest(word).weights
    for bonus in -100, 100:
        best = system.translate(word, weights=weights | {"copies": bonus}, mode="mdd", nbest=30)
        assert (best.translation == word, best.features["copies"]) == (bonus > 0, bonus > 0)
        assert all(
            e.translation == word or not re.search("[a-z]", e.translation) for e in best.nbest
        )


def read(folder, sources, targets):
    paths = write_corpus(folder, {"source": sources, "target": targets})
    (folder / "copies").mkdir(exist_ok=True)
    return read_corpus_files(folder / "copies", *paths.values(), None, None, None, [])


@pytest.mark.parametrize(
    ("corpus", "given", "units", "models"),
    [
        (inflected(1200, 1), LANGUAGES, "subword word", "hiero hiero_words phrase"),
        (parallel_sentences(900), LANGUAGES, "word word", "hiero hiero_words phrase"),
        (inflected(1200, 1), {**LANGUAGES, "kinds": ["phrase"]}, "subword word", "phrase"),
        (inflected(20, 1), {}, "word word", "hiero"),
        (inflected(20, 1), {"has_source_trees": True}, "word word", "hiero t2s"),
        (
            inflected(20, 1),
            {**LANGUAGES, "target_units": "subword", "has_source_trees": True},
            "word subword",
            "hiero hiero_words phrase t2s",
        ),
        (inflected(20, 1), {"source_units": "char", "target_units": "char"}, "char char", "hiero"),
    ],
)
def test_the_corpus_and_the_options_decide_units_and_models(tmp_path, corpus, given, units, models):
    defaults = dict.fromkeys(TrainingOptions.__annotations__) | {"seed": 1}
    design = design_system(TrainingOptions(**defaults | given), read(tmp_path, *corpus))
    assert f"{design.text.source_units} {design.text.target_units}" == units
    assert [recipe.name for recipe in design.recipes] == models.split()


class TestTuningData:
    SOURCES, TARGETS = parallel_sentences(700)

    def choose(self, folder, given=None, sources=SOURCES, targets=TARGETS):
        development = given and DevelopmentSet.of_pairs(*given)
        return choose_tuning_data(read(folder, sources, targets), development, may_hold_out=True)

    def test_held_out_pairs_and_their_repeats_leave_the_tables(self, tmp_path):
        data = self.choose(tmp_path, None, self.SOURCES * 2, self.TARGETS * 2)
        held = {item.text for item in data.development.items}
        assert len(held) == 100
        assert data.leave_out == {n for n, line in enumerate(self.SOURCES * 2) if line in held}

    def test_a_tiny_corpus_spares_nothing(self, tmp_path):
        assert self.choose(tmp_path, None, self.SOURCES[:499], self.TARGETS[:499]) is None

    def test_a_development_set_from_the_corpus_leaves_the_tables(self, tmp_path):
        data = self.choose(tmp_path, (self.SOURCES[50:150], self.TARGETS[50:150]))
        assert (data.leave_out, len(data.development.items)) == (set(range(50, 150)), 100)

    def test_a_few_shared_pairs_leave_the_development_set(self, tmp_path):
        sources, targets = parallel_sentences(98, seed=2)
        data = self.choose(tmp_path, (sources + self.SOURCES[:2], targets + self.TARGETS[:2]))
        assert not data.leave_out
        assert [item.text for item in data.development.items] == sources

    def test_a_common_word_stays_in_a_word_list(self, tmp_path):
        data = self.choose(tmp_path, (["vnd"] * 30, ["und"] * 30), ["vnd"] * 600, ["und"] * 600)
        assert len(data.leave_out) == 30

    def test_a_few_lines_are_not_tuned_on(self, tmp_path):
        with pytest.warns(jointdec.JointdecWarning, match="only 5 segments, so it is not used"):
            assert self.choose(tmp_path, parallel_sentences(5, seed=2)).is_held_out


def respelled(lines):
    return [line.translate(str.maketrans("аеиоу", "ѣѳіѡѫ")) for line in lines]


def test_a_part_in_another_spelling_is_found():
    lines, wanted = parallel_sentences(1000)[1], parallel_sentences(100, seed=2)[1]
    assert not find_unlike(lines, wanted)
    unlike = find_unlike(lines[:700] + respelled(lines[700:]), wanted)
    assert set(range(705, 1000)) <= unlike <= set(range(695, 1000))


@pytest.mark.filterwarnings("ignore:the system already gives the exact reference")
@pytest.mark.usefixtures("brief_tuning")
def test_the_development_set_chooses_between_two_spellings(tmp_path, monkeypatch):
    (sources, targets), new = parallel_sentences(1300), parallel_sentences(60, seed=2)
    corpus = {"source": sources, "target": targets[:550] + respelled(targets[550:])}
    options = {"out": tmp_path / "out", "max_span": 3, **LANGUAGES}
    # A run that stopped before it had this development set left a system of all the pairs.
    stop_at("_tune", monkeypatch, **write_corpus(tmp_path, corpus), **options)
    files = write_corpus(tmp_path, corpus, dev_source=new[0][:40], dev_refs=new[1][:40])
    system = jointdec.train(**files, **options)
    found = [each.translation for each in system.translate_batch(new[0][40:])]
    assert sum(a == b for a, b in zip(found, new[1][40:], strict=True)) >= 17


@pytest.fixture
def brief_tuning(monkeypatch):
    monkeypatch.setitem(choosing.NARROW_TUNING, "iterations", 0)
    monkeypatch.setattr("jointdec.tuning.plot.find_spec", lambda _: None)


def stop_at(name, monkeypatch, **arguments):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"jointdec.training.pipeline.{name}", interrupt)
        jointdec.train(**arguments)


@pytest.mark.usefixtures("brief_tuning")
def test_a_run_that_stopped_after_storing_its_weights_ends_alike(tmp_path, monkeypatch):
    sources, targets = inflected(60, 1)
    corpus = {"source": sources[:50], "target": targets[:50]}
    files = write_corpus(tmp_path, corpus, dev_source=sources[50:], dev_refs=targets[50:])
    jointdec.train(**files, **LANGUAGES, out=tmp_path / "unbroken")
    stop_at("closing_report", monkeypatch, **files, **LANGUAGES, out=tmp_path / "out")
    jointdec.train(**files, **LANGUAGES, out=tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")


@pytest.mark.usefixtures("brief_tuning")
@pytest.mark.filterwarnings("ignore:the development set has no trees", "ignore:there are no source")
def test_the_models_that_were_tuned_are_the_default(tmp_path):
    development = {"dev_source": ["the blue house"], "dev_refs": ["la maison bleue"]}
    files = write_corpus(tmp_path, **development)
    system = jointdec.train(**files, **LANGUAGES, out=tmp_path / "out")
    assert system.models == ("hiero", "phrase", "t2s")
    assert read_config(system.folder).defaults.models == ("hiero", "phrase")


@pytest.mark.usefixtures("brief_tuning")
@pytest.mark.filterwarnings("ignore:each line of")
def test_references_in_the_language_models_text_do_not_flatter_tuning(tmp_path):
    def score(name, lm_text):
        files = write_corpus(tmp_path, corpus, lm_text=lm_text)
        system = jointdec.train(**files, out=tmp_path / name, models="phrase", lm_order=2)
        weights = (system.folder / "weights" / "phrase.mdd.toml").read_text()
        return weights, system.translate("a").features["lm"]

    # Only a language model that has read the references knows which of x and y they choose.
    corpus = {
        "source": ["a", "a", "a", "b", "c", "d"],
        "target": ["x", "x", "y", "p", "q", "r"],
        "dev_source": ["a b c d"],
        "dev_refs": ["y p q r"],
    }
    plain, leaky = score("plain", ["x p"]), score("leaky", ["x p", *["y p q r"] * 9])
    assert leaky[0] == plain[0]
    assert leaky[1] != plain[1]  # The final system does learn from them.


def test_a_slip_is_reported_before_the_work_and_after_it(tmp_path, cli):
    sources, targets = parallel_sentences(600)
    files = write_corpus(
        tmp_path, {"source": sources[:-1], "target": targets[:299] + targets[300:]}
    )
    done = cli("train", "--source", files["source"], "--target", files["target"], "--out", "out")
    first, *_, last = done.stderr.splitlines()
    for line in first, last:
        assert 280 < int(re.search(r"line (\d+)", line)[1]) < 320
    assert first.startswith("jointdec: warning:") and "what looks wrong:" in last


def test_threads_do_not_change_the_default_system(tmp_path):
    sources, targets = inflected(150, 1)
    files = write_corpus(tmp_path, {"source": sources, "target": targets})
    for threads in 1, 4:
        out = tmp_path / str(threads)
        jointdec.train(**files, out=out, **LANGUAGES, source_units="subword", threads=threads)
    assert contents(tmp_path / "1") == contents(tmp_path / "4")


def test_a_given_language_model_scores_whole_words_and_punctuation(tmp_path):
    targets, sources = inflected(1200, 1)
    arpa, tokenised = tmp_path / "given.arpa", [[*line[:-1].split(), "."] for line in targets]
    estimate_lm(tokenised, 3, arpa)
    files = write_corpus(tmp_path, {"source": sources, "target": targets})
    system = jointdec.train(**files, out=tmp_path / "out", **LANGUAGES, lm=arpa, models="phrase")
    found = system.translate(sources[0])
    assert (found.translation, found.features["lm_oov"]) == (targets[0], 0)
    assert found.features["lm"] == pytest.approx(load_lm(arpa).score(tokenised[0])[0], abs=1e-4)


def test_no_derivation_loses_a_word_that_the_target_could_hold(tmp_path):
    sources, targets = parallel_sentences(150, target_letters=LATIN)
    files = write_corpus(tmp_path, {"source": sources, "target": targets})
    options = {**LANGUAGES, "source_units": "subword", "models": "hiero"}
    system = jointdec.train(**files, out=tmp_path / "out", **options)
    assert [each.translation for each in system.forest("ẅxyz").translations()] == ["ẅxyz"]
