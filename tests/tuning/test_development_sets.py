"""A development set that is unfit must not cost a system its weights."""

import threading
import unicodedata
import warnings

import pytest
from made_up_text import parallel_sentences
from support import write_system

import jointdec
from jointdec import Error, JointdecWarning
from jointdec.store.locking import locked
from jointdec.training.language_model import estimate_lm

SOURCE, TARGET = ([line[:-1] for line in side] for side in parallel_sentences(80))
LEXICON = dict(zip(" ".join(SOURCE).split(), " ".join(TARGET).split(), strict=True))
# The system translates word by word, and so never gets the first word of these right.
REFERENCES = [f"ой {line}" for line in TARGET]


def lexicon_system(folder, lexicon, lm=None):
    rules = [f"[X] ||| {source} ||| {target} ||| p=-1" for source, target in lexicon.items()]
    weights = "words = 0\nglue = 0\nhiero = { p = 1, rules = 0, unknown = -9 }"
    weights += "\nlm = 0.1\nlm_oov = 0" if lm else ""
    return write_system(folder, hiero=rules, lm=lm, weights=weights, hiero_keys='dialect = "cdec"')


@pytest.fixture
def tune(tmp_path, monkeypatch):
    """Tunes on lines or on one marked-up file. `tune.path` is where the weights go."""
    monkeypatch.chdir(tmp_path)
    system = lexicon_system(tmp_path / "system", LEXICON)

    def tune(source, references, encoding="utf-8", **options):
        for name, lines in ("src", source), ("ref", references):
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding)
        return jointdec.tune(system, "src", "ref", iterations=0, encoding=encoding, **options)

    tune.path = system / "weights/hiero.mdd.toml"
    return tune


def test_a_clean_set_gets_no_warning_however_it_is_saved(tune):
    with warnings.catch_warnings(action="error", category=JointdecWarning):
        clean = tune(SOURCE, REFERENCES)
        assert clean.score > 80
        assert tune([*SOURCE, ""], REFERENCES) == tune(SOURCE, [*REFERENCES, "", " "]) == clean
        assert tune(SOURCE, REFERENCES, "utf-16") == tune(SOURCE, REFERENCES, "cp1251") == clean


FLAWED = {
    "swapped": (REFERENCES, SOURCE, "seem to be swapped"),
    "shifted": (SOURCE[:-1], REFERENCES[1:], "out of step from the start"),
    "small and shifted": (SOURCE[1:13], REFERENCES[:12], "each reference .* 1 line later"),
}


@pytest.mark.filterwarnings("ignore:the development set has only", "ignore:the score is 0")
@pytest.mark.parametrize("kind", FLAWED)
def test_a_flawed_set_gives_weights_only_for_a_new_file_outside_the_system(tune, kind):
    source, references, cause = FLAWED[kind]
    with pytest.raises(Error, match=cause):
        tune(source, references)
    assert not tune.path.exists()
    with pytest.warns(JointdecWarning, match=cause):
        assert tune(source, references, out="w.toml").path.exists()
    with pytest.raises(Error, match=cause):
        tune(source, references, out="w.toml")


@pytest.mark.parametrize(
    ("source", "references", "cause"),
    [
        (SOURCE[:5], REFERENCES[:5], "only 5 segments"),
        (*parallel_sentences(80, target_letters="αβγδεζηθ"), "reached only BLEU 0"),
        FLAWED["swapped"],
        FLAWED["shifted"],
    ],
)
def test_better_weights_are_kept(tune, source, references, cause):
    before = tune(SOURCE, REFERENCES).path.read_bytes()
    with pytest.raises(Error, match=cause):
        tune(source, references)
    assert tune.path.read_bytes() == before


def test_a_small_set_warns_and_a_larger_one_replaces_its_weights(tune):
    with pytest.warns(JointdecWarning, match="only 5 segments"):
        tune(SOURCE[:5], REFERENCES[:5])
    assert "on 80 segments" in tune(SOURCE, REFERENCES).path.read_text()


def test_a_set_from_the_training_data_warns_and_one_that_is_only_easy_does_not(tune, tmp_path):
    def give_system_lm_of(lines):
        estimate_lm([line.split() for line in lines], 3, tmp_path / "lm.arpa")
        lexicon_system(tmp_path / "system", LEXICON, (tmp_path / "lm.arpa").read_text())

    half_exact = [*REFERENCES[:45], *TARGET[45:]]
    with warnings.catch_warnings(action="ignore"):
        give_system_lm_of(half_exact)
    with pytest.warns(JointdecWarning, match="part of the training data"):
        tune(SOURCE, half_exact)
    with warnings.catch_warnings(action="ignore"):
        give_system_lm_of(line[:-1] for line in parallel_sentences(300, seed=2)[1])
    with warnings.catch_warnings(action="error", category=JointdecWarning):
        tune(SOURCE, half_exact)
    with pytest.warns(JointdecWarning, match="part of the training data"):
        tune(SOURCE, TARGET)


@pytest.mark.filterwarnings("ignore:the score is 0")
def test_references_in_another_normal_form_warn(tune, tmp_path):
    lexicon_system(tmp_path / "system", {word: f"{t}й" for word, t in LEXICON.items()})
    references = [f"{line} ".replace(" ", "й ") for line in REFERENCES]
    with pytest.warns(JointdecWarning, match="references are in Unicode's form NFD"):
        tune(SOURCE, [unicodedata.normalize("NFD", line) for line in references])


def wmt_set(*documents):
    """Each document is its source and a mapping from languages to references."""

    def part(tag, language, lines):
        segments = "".join(f'<seg id="{n}">{line}</seg>' for n, line in enumerate(lines, 1))
        return f'<{tag} lang="{language}"><p>{segments}</p></{tag}>'

    lines = ["<dataset>"]
    for number, (source, references) in enumerate(documents):
        lines += [f'<doc id="{number}">', part("src", "xx", source)]
        lines += [*(part("ref", *each) for each in references.items()), "</doc>"]
    return [*lines, "</dataset>"]


def test_documents_without_references_are_skipped_and_counted(tune, caplog):
    test_set = wmt_set((SOURCE[:3], {}), (SOURCE, {"ru": REFERENCES}))
    with caplog.at_level("INFO", "jointdec"):
        assert tune(test_set, test_set) == tune(SOURCE, REFERENCES)
    assert "skipped 3 of 83 segments" in caplog.text


def test_references_in_two_languages_are_not_pooled(tune):
    test_set = wmt_set((SOURCE, {"ru": REFERENCES, "uk": TARGET}))
    with pytest.raises(Error, match=r"several languages \(ru, uk\)"):
        tune(test_set, test_set)
    assert tune(test_set, test_set, target_lang="ru") == tune(SOURCE, REFERENCES)


def test_tune_and_score_agree_on_text_without_spaces(tune, tmp_path):
    source, target = parallel_sentences(80, target_letters="我们在北京学习汉语中文", space="")
    source, references = [line[:-1] for line in source], [f"啊{line}" for line in target]
    lexicon_system(tmp_path / "system", {f"w{n}": line for n, line in enumerate(target)})
    with warnings.catch_warnings(action="ignore"):
        result = tune([f"w{n}" for n in range(80)], references)
    [scores] = jointdec.score([target], "ref", metrics=["bleu"], resamples=0)
    assert result.score == pytest.approx(scores["bleu"].score)
    assert 80 < result.score < 100


@pytest.mark.parametrize("out", ["ref", "./src", "link", "system/jointdec.toml", "start.toml"])
def test_the_weights_replace_no_input(tune, tmp_path, out):
    start = tune(SOURCE, REFERENCES, out="start.toml").path
    (tmp_path / "link").symlink_to("ref")
    before = (tmp_path / out).read_bytes()
    with pytest.raises(Error, match="would replace the input"):
        tune(SOURCE, REFERENCES, weights=start, out=out)
    assert (tmp_path / out).read_bytes() == before


def test_tune_waits_for_the_lock_and_then_reads_the_new_system(tune, tmp_path, monkeypatch):
    results, waiting = [], threading.Event()
    monkeypatch.setattr("jointdec.store.locking._log.info", lambda *_: waiting.set())
    thread = threading.Thread(target=lambda: results.append(tune(SOURCE, REFERENCES)))
    with locked(tmp_path / "system"):
        thread.start()
        assert waiting.wait(60)
        config = tmp_path / "system/jointdec.toml"
        config.write_text(config.read_text().replace("unknown = -9", "unknown = -7"))
    thread.join()
    assert results[0].weights["hiero.unknown"] == -7
