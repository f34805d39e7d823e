import gzip
import logging
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from training.corpora import DEMO, TOY, as_flags, cipher_corpus, contents, write_corpus

import jointdec
from jointdec.training import stages
from jointdec.training.alignment import ALIGNERS
from jointdec.training.workspace import workspace_in

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

BLUE_HOUSE = "(NP (DT the) (JJ blue) (NN house))"


@pytest.fixture
def log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("jointdec"), "propagate", True)
    caplog.set_level(logging.INFO, "jointdec")
    return caplog


@pytest.mark.filterwarnings("error:features without", "error:weights without")
@pytest.mark.parametrize("models", ["hiero", "t2s", "hiero,t2s"])
def test_untuned_system_translates_a_new_sentence(tmp_path, models):
    system = jointdec.train(**write_corpus(tmp_path), out=tmp_path / "out", models="t2s,hiero")
    assert system.translate(tree=BLUE_HOUSE, models=models).translation == "la maison bleue"


def test_default_models_follow_the_trees(tmp_path):
    assert jointdec.train(**write_corpus(tmp_path), out=tmp_path / "a").models == ("hiero", "t2s")
    files = write_corpus(tmp_path, source_trees=None)
    assert jointdec.train(**files, out=tmp_path / "b").models == ("hiero",)
    assert set(contents(tmp_path / "b")) == {
        "jointdec.toml",
        "hiero.pack",
        "lm.kenlm",
        "lm.text.gz",
    }


@pytest.mark.parametrize("aligner", ALIGNERS)
def test_threads_do_not_change_the_system(tmp_path, aligner):
    names = {"source": "train.zh", "target": "train.en", "source_trees": "train.zh.tree"}
    corpus = {key: (DEMO / name).read_text().splitlines()[:150] for key, name in names.items()}
    for threads in (1, 8):
        out = tmp_path / str(threads)
        jointdec.train(**write_corpus(tmp_path, corpus), out=out, aligner=aligner, threads=threads)
    assert contents(tmp_path / "1") == contents(tmp_path / "8")


def test_files_as_users_save_them_give_the_same_system(tmp_path):
    files = write_corpus(tmp_path)
    jointdec.train(**files, out=tmp_path / "clean")
    for name, path in files.items():
        lines = [line.replace(" ", " \t ") + " " for line in TOY[name]]
        if name == "source_trees":
            lines = [f"( {line} )".replace("(NN", "\r\n    (NN") for line in lines]
        path.write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    jointdec.train(**files, out=tmp_path / "messy")
    clean, messy = contents(tmp_path / "clean"), contents(tmp_path / "messy")
    assert clean == messy


def test_moses_xml_trees_give_the_same_system(tmp_path):
    jointdec.train(**write_corpus(tmp_path), out=tmp_path / "bracketed")
    trees = [re.sub(r"\((\w+)", r'<tree label="\1">', tree) for tree in TOY["source_trees"]]
    files = write_corpus(tmp_path, source_trees=[tree.replace(")", " </tree>") for tree in trees])
    jointdec.train(**files, out=tmp_path / "xml")
    assert contents(tmp_path / "xml") == contents(tmp_path / "bracketed")


@pytest.mark.parametrize("name", [*TOY, "lm_text"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.replace(b"\n", b"\n\xe9", 1), ", line 2: not UTF-8"),
        (lambda data: data.decode().encode("utf-16"), ", line 1: .*UTF-8"),
        (lambda data: gzip.compress(data)[:-9], ", line .: the gzip file is damaged or cut off"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, damage, message):
    files = write_corpus(tmp_path, lm_text=TOY["target"])
    files[name].write_bytes(damage(files[name].read_bytes()))
    with pytest.raises(jointdec.Error, match=f"{name}.txt{message}"):
        jointdec.train(**files, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_odd_words_and_line_separators_pass_through_the_aligner(tmp_path):
    odd = ["NULL", "UNKNOWN_WORD", "|||", "a\N{NO-BREAK SPACE}b", "c\u2028d", "e\x85f", "g\rh"]
    corpus = cipher_corpus(150)
    for side, letter, words in (("source", "f", odd), ("target", "e", odd[::-1])):
        names = {f"{letter}{number}": word for number, word in enumerate(words)}
        corpus[side] = [" ".join(names.get(w, w) for w in line.split()) for line in corpus[side]]
    files = write_corpus(tmp_path, corpus, alignments=None)
    system = jointdec.train(**files, out=tmp_path / "out", aligner="fast_align", max_span=1)
    assert [system.translate(word).translation for word in odd] == odd[::-1]


def test_input_may_be_a_pipe(tmp_path, cli):
    files = write_corpus(tmp_path)
    stdin = files["source"].read_bytes()
    cli("train", *as_flags(files | {"source": "-", "out": "out"}), stdin=stdin)
    assert cli("decode", "--system", "out", stdin=BLUE_HOUSE).stdout == "la maison bleue\n"


def test_skipped_pairs_and_failed_parses_are_counted(tmp_path, log):
    long = " ".join(["red"] * 1001)
    too_deep = "(X red " * 1001 + ")" * 1001
    files = write_corpus(
        tmp_path,
        source=["", "red", long, "green", "pink", *TOY["source"]],
        target=["vide", " ", "rouge", "verte", "rose", *TOY["target"]],
        source_trees=["", "(JJ red)", too_deep, "(())", "", *TOY["source_trees"]],
        alignments=["", "", "0-0", "0-0", "0-0", *TOY["alignments"]],
    )
    system = jointdec.train(**files, out=tmp_path / "out")
    assert "6 sentence pairs; skipped 2 with an empty side and 1 over 400 words" in log.text
    assert "failed parses: 2" in log.text
    assert system.translate(tree="(JJ green)", models="hiero").translation == "verte"
    assert system.translate(tree="(JJ green)", models="t2s").translation == "green"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": TOY["target"][:3]}, r"source.txt has 4 lines, but .*target.txt has 3 lines"),
        ({"source_trees": TOY["source_trees"] * 2}, r"4 lines, but .*trees.txt has 8 trees"),
        ({"alignments": []}, r"4 lines, but .*alignments.txt has 0 lines"),
        ({"alignments": ["", "0-3", "", ""]}, r"alignments.txt, line 2: the link 0-3 is out of"),
        ({"alignments": ["", "", "0 1", ""]}, r"alignments.txt, line 3: expected links"),
        ({"source_trees": ["", "(NP (DT a)", "", ""]}, r"trees.txt, line 2: "),
        ({"source_trees": ["", "", "", "(NP the\n  car)"]}, r"trees.txt, line 4: leaf 2 .* 'car'"),
        ({"target": [""] * 4}, r"no sentence pair to train on; skipped 4"),
        ({"target": ["a " * 401] * 4}, r"no sentence pair to train on; skipped 4 over 400 words"),
        ({"source_trees": ["(X " * 1001, "", "", ""]}, r"trees.txt, line 1: .* limit of 1000"),
        ({"lm_text": ["", " "]}, r"lm_text.txt has no text"),
    ],
)
def test_bad_files_are_refused_and_leave_nothing(tmp_path, changes, message):
    with pytest.raises(jointdec.Error, match=message):
        jointdec.train(**write_corpus(tmp_path, **changes), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "hiero,ibm"}, "cannot train a model 'ibm'"),
        ({"models": ["t2s"], "source_trees": None}, "t2s needs the source side's trees"),
        ({"memory": "4"}, "--memory must be a size of 256M or more"),
        ({"memory": "lots"}, "--memory must be"),
        ({"lm_order": 99}, "KENLM_MAX_ORDER"),
        ({"lm": "missing.arpa"}, "cannot read missing.arpa"),
        ({"lm": "a", "lm_text": "b"}, "--lm-text cannot add"),
        ({"dev_source": DEMO / "dev.zh"}, "both --dev-source and --dev-refs"),
        ({"dev_source": DEMO / "dev.zh", "dev_refs": DEMO / "test.en"}, "20 .*50|50 .*20"),
        (
            {"dev_source": DEMO / "dev.zh", "dev_refs": DEMO / "dev.en", "models": "t2s"},
            "--dev-trees",
        ),
    ],
)
def test_bad_options_are_refused_before_any_work(tmp_path, options, message):
    with pytest.raises(jointdec.Error, match=message):
        jointdec.train(**write_corpus(tmp_path) | options, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_model_without_rules_is_an_error(tmp_path):
    with pytest.raises(jointdec.Error, match="found no t2s rule"):
        jointdec.train(**write_corpus(tmp_path, source_trees=["()"] * 4), out=tmp_path / "out")


def test_language_model_from_more_text_or_a_file(tmp_path, cli):
    files = write_corpus(tmp_path, lm_text=["zebra"])
    first = jointdec.train(**files, out=tmp_path / "first", lm_order=2)
    assert first.translate("zebra", models="hiero").features["lm_oov"] == 0
    del files["lm_text"]
    cli("export", "first", "--out", "text")
    for lm in tmp_path / "text" / "lm.arpa", first.folder / "lm.kenlm":
        second = jointdec.train(**files, out=tmp_path / lm.name, lm=lm)
        for text in "zebra", "the red house":
            assert second.translate(text, models="hiero") == first.translate(text, models="hiero")


def test_raw_text_and_characters(tmp_path):
    raw = {
        "source": ["The house, red.", "A car.", "See the car, a house."],
        "target": ["La maison, rouge.", "Une voiture.", "Voir la voiture, une maison."],
    }
    raw["alignments"] = [" ".join(f"{i}-{i}" for i in range(len(s.split()))) for s in raw["source"]]
    files = write_corpus(tmp_path, raw)
    system = jointdec.train(**files, out=tmp_path / "raw", source_lang="en", target_lang="fr")
    assert system.translate("The car.").translation == "La voiture."

    words = ["abba", "cab", "bac", "ca b", "acca", "bcb"]
    links = [" ".join(f"{i}-{i}" for i in range(len(word))) for word in words]
    spelled = {"source": words, "target": [word.upper() for word in words], "alignments": links}
    system = jointdec.train(**write_corpus(tmp_path, spelled), out=tmp_path / "char", units="char")
    assert system.translate("cba bc").translation == "CBA BC"


def test_a_system_is_replaced_only_when_asked(tmp_path):
    files, out = write_corpus(tmp_path), tmp_path
    jointdec.train(**files, out=out)
    (out / "weights").mkdir()
    (out / "weights" / "hiero.mdd.toml").write_text("lm = 1")
    before = contents(out)
    with pytest.raises(jointdec.Error, match="holds a system already"):
        jointdec.train(**files, out=out)
    with pytest.raises(jointdec.Error, match="has 50 lines"):
        jointdec.train(**files | {"target": DEMO / "dev.en"}, out=out, overwrite=True)
    assert contents(out) == before
    del files["source_trees"]
    assert jointdec.train(**files, out=out, overwrite=True).models == ("hiero",)
    assert before.keys() - contents(out).keys() == {"t2s.pack", "weights/hiero.mdd.toml"}


def test_a_users_file_is_not_replaced(tmp_path):
    (tmp_path / "lm.arpa.gz").write_text("mine")
    with pytest.raises(jointdec.Error, match=r"lm\.arpa\.gz would be replaced"):
        jointdec.train(**write_corpus(tmp_path), out=tmp_path)


def test_two_runs_cannot_share_a_folder(tmp_path):
    with workspace_in(tmp_path / "out"), ThreadPoolExecutor() as pool:
        second = pool.submit(jointdec.train, **write_corpus(tmp_path), out=tmp_path / "out")
        with pytest.raises(jointdec.Error, match=r"another (run|command)"):
            second.result()


def test_a_rerun_makes_again_only_what_depends_on_a_change(tmp_path, monkeypatch, log):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages._training, "train_index", interrupt)
        jointdec.train(**write_corpus(tmp_path), out=tmp_path / "out")
    log.clear()
    files = write_corpus(tmp_path, alignments=["0-0"] * 4)
    jointdec.train(**files, out=tmp_path / "out")
    assert [line.split(":")[0] for line in log.messages if "earlier run" in line] == [
        "language model",
        "word classes",
    ]
    jointdec.train(**files, out=tmp_path / "fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes(tmp_path, log, stop):
    files, out = write_corpus(tmp_path, cipher_corpus(700, 14)), tmp_path / "out"
    command = [sys.executable, "-m", "jointdec", "train", *as_flags(files), "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not list(out.glob(".training/.hiero*")):
            assert process.poll() is None
            time.sleep(0.005)
        os.kill(process.pid, stop)
        assert b"Traceback" not in process.stderr.read()
    with pytest.raises(jointdec.Error, match="not a system"):
        jointdec.load(out)
    system = jointdec.train(**files, out=out)
    assert sum("from an earlier run" in line for line in log.messages) == 3
    assert system.translate("f1 f2 f3").translation in ("e2 e1 e3", "e1 e2 e3")
    assert not (out / ".training").exists()


def test_a_full_disk_is_an_error_and_leaves_no_system(tmp_path):
    files = write_corpus(tmp_path, cipher_corpus(300))
    limited = (
        "import resource, sys; from jointdec.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)); sys.exit(main())"
    )
    command = [sys.executable, "-Bc", limited, "train", *as_flags(files), "--out", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "File too large" in done.stderr.splitlines()[-1]
    assert not (tmp_path / "out" / "jointdec.toml").exists()


def test_training_ends_by_tuning_and_resumes_there(tmp_path, monkeypatch, log):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    dev = {
        "dev_source": ["the blue house"],
        "dev_refs": ["la maison bleue"],
        "dev_trees": [BLUE_HOUSE],
    }
    files, out = write_corpus(tmp_path, **dev), tmp_path / "out"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("jointdec.tuning.tuner.Tuner.tune", interrupt)
        jointdec.train(**files, out=out)
    assert jointdec.load(out).translate(tree=BLUE_HOUSE).translation == "la maison bleue"
    with pytest.raises(jointdec.Error, match="holds a system already"):
        jointdec.train(**files, out=out, max_span=3)
    jointdec.train(**files, out=out)
    assert sum("from an earlier run" in line for line in log.messages) == 5
    assert (out / "weights" / "hiero+t2s.edge.mdd.toml").exists()
    assert not (out / ".training").exists()
