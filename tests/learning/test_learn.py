"""Learning from corrections, as users do it."""

import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from training.corpora import DEMO, contents, write_corpus

import jointdec
from jointdec.text.casing import Casing

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

STORED = Path(__file__).parents[1] / "stored"
NOUNS = {"house": "maison", "car": "voiture", "door": "porte", "chair": "chaise", "box": "boîte"}
COLOURS = {"red": "rouge", "blue": "bleue", "green": "verte", "yellow": "jaune"}
FRAMES = {
    "I see the {c} {n}.": "Je vois la {n} {c}.",
    "The {n} is {c}.": "La {n} est {c}.",
    "She paints a {c} {n}.": "Elle peint une {n} {c}.",
    "We want the {c} {n}!": "Nous voulons la {n} {c} !",
}
CORPUS = {
    side: [
        frame[at].format(n=noun[at], c=colour[at])
        for frame in FRAMES.items()
        for noun in NOUNS.items()
        for colour in COLOURS.items()
    ]
    for at, side in enumerate(("source", "target"))
}
LANGUAGES = {"source_lang": "en", "target_lang": "fr"}


@pytest.fixture(scope="module", params=["word", "subword"])
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learn")
    files = write_corpus(folder, CORPUS)
    return jointdec.train(**files, out=folder / "en-fr", units=request.param, **LANGUAGES)


@pytest.fixture
def system(trained, tmp_path):
    return jointdec.load(shutil.copytree(trained.folder, tmp_path / "en-fr"))


@pytest.fixture
def small(tmp_path):
    """A pack of the first release."""
    return jointdec.load(shutil.copytree(STORED / "system-1", tmp_path / "small"))


def say(system, text, **options):
    return system.translate(text, **options).translation


def test_a_learnt_sentence_comes_back_and_the_latest_wins(system):
    sentence = "The door is green."
    system.learn(sentence, "Le portail, lui, est VERT !")
    found = system.translate(f" {sentence.replace(' ', '  ')}", nbest=3, confidence=True)
    assert (found.translation, found.recalled) == ("Le portail, lui, est VERT !", "learnt")
    assert [found.translation[slice(*at)] for at in found.offsets] == found.words
    assert found.confidence == [1.0] * len(found.words)
    assert len({entry.translation for entry in found.nbest}) == 3
    system.learn(sentence, "La porte est verte.")
    found = jointdec.load(system.folder).translate(sentence)
    assert (found.translation, found.recalled) == ("La porte est verte.", "learnt")
    assert found.alignment
    assert system.learnt == [(sentence, "La porte est verte.")]
    assert "portail" not in str(system.translate("The door is red.", nbest=20).nbest)


@pytest.mark.parametrize(
    "pair",
    [
        ("I see the red wheelbarrow.", "Je vois la brouette rouge."),
        ("The wheelbarrow is green.", "La brouette est verte."),
        ("wheelbarrow", "brouette"),
    ],
)
def test_a_new_term_is_used_in_other_sentences(system, pair):
    sentence = "She paints a blue wheelbarrow."
    assert "brouette" not in say(system, sentence)
    system.learn(*pair)
    found = system.translate(sentence)
    assert sorted(found.words) == sorted(["Elle", "peint", "une", "brouette", "bleue", "."])
    assert not found.recalled
    assert say(system, "The box is red.") == "La boîte est rouge."


def test_a_learnt_sentence_comes_back_inside_a_longer_line(system):
    system.learn("The car is red.", "Quelle bagnole, ma foi !")
    system.learn("I see %s and 2 %d.", "Voici %d ou deux %s.")
    line = "The car is red. I see %s and 2 %d. She paints a blue box."
    assert say(system, line).startswith("Quelle bagnole, ma foi ! Voici %d ou deux %s. Elle peint")
    assert say(system, "<b>The car is red.</b>") == "<b>Quelle bagnole, ma foi !</b>"
    assert "<b>" in say(system, "The <b>car</b> is red. She paints a blue box.")
    assert "berline" in say(system, line, glossary={"car": "berline"})


@pytest.mark.parametrize("space", ["\r", "\f", "\xa0", "\u2009"])
def test_any_white_space_is_recalled(small, space):
    small.learn(f"a{space}b", "C")
    assert [say(small, f"a{each}b", models="hiero") for each in (space, " ")] == ["C", "C"]


@pytest.mark.parametrize(
    ("pair", "word"),
    [
        (("wheelbarrow", "Brouette"), "Brouette"),
        (("Wheelbarrow", "Brouette"), "brouette"),
        (("wheelbarrow", "%s brouette bob@example.com"), "brouette"),
    ],
)
def test_a_term_has_its_own_case_and_no_placeholder_of_its_pair(system, pair, word):
    system.learn(*pair)
    found = system.translate("She paints a blue wheelbarrow.")
    assert sorted(found.words) == sorted(["Elle", "peint", "une", word, "bleue", "."])


def test_a_learnt_word_is_not_copied_however_cheap_that_is(system):
    system.learn("wheelbarrow", "brouette")
    weights = {"lm": 1, "copies": 100} | {f"{name}.unknown": -100 for name in system.models}
    assert "brouette" in say(system, "She paints a blue wheelbarrow.", weights=weights)


def test_a_new_word_takes_the_case_of_those_that_end_like_it():
    casing = Casing(["gerade", "Rad", "Lösung", "laufen", "kaufen", "Ofen"], cased=True)
    words = ["Kettenrad", "RECHNUNG", "Raufen"]
    assert list(map(casing.by_ending, words)) == ["Kettenrad", "Rechnung", "raufen"]


def test_a_known_word_is_corrected_and_then_forgotten(system):
    before = system.translate("She paints a green car.", nbest=5)
    system.learn("I see the red car.", "Je vois la bagnole rouge.")
    system.learn("The car is blue.", "La bagnole est bleue.")
    assert say(system, "She paints a green car.") == "Elle peint une bagnole verte."
    for source, _ in system.learnt:
        system.forget(source)
    assert system.translate("She paints a green car.", nbest=5) == before
    assert not any(b"bagnole" in each for each in contents(system.folder).values())


def test_a_glossary_comes_before_a_recalled_translation(system):
    system.learn("The car is red.", "La bagnole est rouge.")
    assert say(system, "The car is red.", glossary={"car": "berline"}) == "La berline est rouge."
    assert system.translate("The car is red.", glossary={"car": "bagnole"}).recalled


def test_training_again_keeps_the_pairs_in_the_new_units(system, tmp_path):
    system.learn("I see the red wheelbarrow.", "Je vois la brouette rouge.")
    files = write_corpus(tmp_path, {side: lines[:-9] for side, lines in CORPUS.items()})
    again = jointdec.train(**files, out=system.folder, models="hiero", overwrite=True, **LANGUAGES)
    assert again.learnt == [("I see the red wheelbarrow.", "Je vois la brouette rouge.")]
    assert "brouette" in say(again, "The wheelbarrow is blue.")


def test_a_system_that_was_open_during_training_teaches_the_new_one(system, tmp_path):
    say(system, "The box is red.")
    unused = jointdec.load(system.folder)
    files = write_corpus(tmp_path, {side: lines[:40] for side, lines in CORPUS.items()})
    options = {"models": "hiero", "units": "subword", "overwrite": True, **LANGUAGES}
    again = jointdec.train(**files, out=system.folder, **options)
    system.learn("She paints a wheelbarrow.", "Elle peint une brouette.")
    assert "brouette" in say(again, "The wheelbarrow is blue.")
    with pytest.raises(jointdec.Error, match="open the system again"):
        unused.learn("a", "b")


def test_training_for_other_languages_does_not_take_over_the_pairs(system, tmp_path):
    system.learn("wheelbarrow", "brouette")
    before, files = contents(system.folder), write_corpus(tmp_path, CORPUS)
    with pytest.raises(jointdec.Error, match="target language is fr, not de"):
        jointdec.train(
            **files, out=system.folder, overwrite=True, source_lang="en", target_lang="de"
        )
    assert contents(system.folder) == before


def test_a_copied_space_does_not_cut_off_the_words_after_it():
    assert say(jointdec.load(STORED / "context-1"), "wug wug") == "w u g <space> w u g"


@pytest.mark.parametrize("kind", ["phrase", "hiero", "t2s", "s2t", "t2t"])
@pytest.mark.parametrize("with_text", [True, False])
def test_every_kind_of_model_learns_a_term(tmp_path, kind, with_text):
    trees = {"source_trees": DEMO / "train.zh.tree", "target_trees": DEMO / "train.en.tree"}
    files = DEMO / "train.zh", DEMO / "train.en", tmp_path / "trained"
    trained = jointdec.train(*files, models=kind, alignments=DEMO / "train.align", **trees)
    jointdec.pack(trained, tmp_path / "packed", with_text=with_text)
    system = jointdec.load(tmp_path / "packed")
    system.learn("酋长 在 北京 发表 了 演讲 。", "the chieftain gave a speech in beijing .")
    tree = "(IP (NP (NN 酋长)) (VP (VV 访问) (AS 了) (NP (NR 北京))) (PU 。))"
    assert "chieftain" in system.translate(tree=tree).words


def test_a_spelling_system_learns_a_letter(tmp_path):
    words = ["vnd", "vns", "vnter", "vm", "ende", "stern", "mund", "rest", "dem", "uter"]
    corpus = {"source": words, "target": [word.replace("v", "u") for word in words]}
    system = jointdec.train(**write_corpus(tmp_path, corpus), out=tmp_path / "old", units="char")
    system.learn("ſtern", "stern")
    assert say(system, "vnſer") == "unser"


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("", "x", "source is empty"),
        ("x", " \t", "target is empty"),
        ("a " * 401, "x", "400 words"),
        ("x", "a" * 30_000, "20,000"),
        ("a\nb", "x", "several lines"),
        ("x", "\udc80", "not Unicode"),
        (None, "x", "must be a string"),
    ],
    ids=range(7),
)
def test_a_bad_pair_is_refused_and_changes_nothing(small, source, target, cause):
    small.learn("a", "b")
    before = contents(small.folder)
    with pytest.raises(jointdec.Error, match=cause):
        small.learn(source, target)
    assert contents(small.folder) == before


def test_the_demo_and_read_only_folders_do_not_learn(small):
    with pytest.raises(jointdec.Error, match=r"the demo cannot learn.*jointdec pack"):
        jointdec.load().learn("a", "b")
    small.folder.chmod(0o555)
    with pytest.raises(jointdec.Error, match="read-only"):
        small.learn("a", "b")
    small.folder.chmod(0o755)


def test_the_command_learns_lists_and_forgets(small, cli, tmp_path):
    learn = "learn", "--system", small.folder
    (tmp_path / "zh").write_bytes("\ufeffa\r\n\r\nb c\r\n1\r\nd\r\n\r\n".encode())
    (tmp_path / "en").write_text("A\n\nB C\none\nD")
    (tmp_path / "bad").write_text("A\n\nB C\n\nD")
    refused = cli(*learn, "--source", "zh", "--target", "bad", status=2)
    assert "zh, line 4 and bad: the target is empty" in refused.stderr
    assert small.learnt == []
    assert "learnt 4 pairs" in cli(*learn, "--source", "zh", "--target", "en").stderr
    assert cli(*learn, "--list").stdout == "1\ta\tA\n2\tb c\tB C\n3\t1\tone\n4\td\tD\n"
    decode = "decode", "--system", small.folder, "--models", "hiero", "--format", "jsonl"
    assert json.loads(cli(*decode, stdin="b c\n").stdout)["recalled"] == "learnt"
    assert "was not learnt" in cli(*learn, "--forget", "a", "z", status=2).stderr
    cli(*learn, "--forget", "1", "2")
    assert small.learnt == [("a", "A"), ("d", "D")]
    cli(*learn, "--forget", "--source", "-", stdin="d\n")
    assert "learnt       pairs: 1" in cli("info", small.folder).stdout
    cli(*learn, "--forget-all")
    assert cli(*learn, "--list").stdout == ""


def test_pack_and_export_take_the_pairs_along_unless_text_is_left_out(small, cli, tmp_path):
    small.learn("a secret", "ein Geheimnis")
    for command in "pack", "export":
        cli(command, small.folder, "--out", command)
        assert jointdec.load(tmp_path / command).learnt == small.learnt
    assert "learnt pairs" in cli("pack", small.folder, "--out", "bare", "--without-text").stderr
    assert not any(b"secret" in each for each in contents(tmp_path / "bare").values())


def test_an_unfinished_line_is_passed_over_and_a_damaged_one_is_named(small):
    small.learn("a", "A")
    small.learn("b", "B")
    path = small.folder / "learnt.jsonl"
    sound = path.read_bytes()
    for cut in range(sound.index(b'{"source":"b"'), len(sound) - 1):
        path.write_bytes(sound[:cut])
        assert small.learnt == [("a", "A")]
    small.learn("c", "C")
    assert jointdec.load(small.folder).learnt == [("a", "A"), ("c", "C")]
    path.write_bytes(b"\xef\xbb\xbf" + sound.replace(b"\n", b"\r\n").rstrip())
    small.learn("d", "D")
    assert [say(small, each, models="hiero") for each in "abd"] == ["A", "B", "D"]
    path.write_bytes(sound.replace(b'"A"', b"3", 1))
    with pytest.raises(jointdec.Error, match=r"learnt\.jsonl, line 2: this is no learnt pair"):
        say(small, "b", models="hiero")


LEARNER = """
import sys, itertools, jointdec
system = jointdec.load(sys.argv[1])
for number in itertools.count():
    system.learn(f"{sys.argv[2]} {number}", f"pair {number}")
    print(number, flush=True)
"""


def test_all_that_was_learnt_survives_kills_beside_running_translations(small):
    learners = {
        name: subprocess.Popen(
            [sys.executable, "-c", LEARNER, small.folder, name], stdout=subprocess.PIPE
        )
        for name in "xy"
    }

    def follow(name):
        with learners[name] as process:
            try:
                for number in range(25):
                    assert int(process.stdout.readline()) == number
                    assert say(small, f"{name} {number}", models="hiero") == f"pair {number}"
                    small.learn(f"own {name} {number}", "mine")
            finally:
                process.send_signal(signal.SIGKILL)
            return max(map(int, process.stdout.read().split()), default=number)

    with ThreadPoolExecutor(2) as threads:
        confirmed = dict(zip(learners, threads.map(follow, learners), strict=True))
    learnt = dict(jointdec.load(small.folder).learnt)
    for name, last in confirmed.items():
        assert all(learnt[f"{name} {at}"] == f"pair {at}" for at in range(last + 1))
        assert all(f"own {name} {at}" in learnt for at in range(25))


def test_a_running_decode_takes_up_a_correction(small, start):
    process = start("decode", "--system", small.folder, "--models", "hiero")
    for translation in "first", "second":
        small.learn("fabiao", translation)
        process.stdin.write(b"fabiao\n")
        assert process.stdout.readline().decode() == f"{translation}\n"


def test_tuning_does_not_see_learnt_pairs(tmp_path):
    jointdec.pack(jointdec.load(), tmp_path / "demo")
    system, files = jointdec.load(tmp_path / "demo"), (DEMO / "dev.zh", DEMO / "dev.en")

    def tuned(name):
        jointdec.tune(system, *files, models="hiero", iterations=1, out=tmp_path / name)
        return (tmp_path / name).read_text()

    before = tuned("before.toml")
    for pair in zip(*(file.read_text("utf-8").splitlines() for file in files), strict=True):
        system.learn(*pair)
    assert tuned("after.toml") == before
