import random
from pathlib import Path

import pytest
import sacrebleu

import jointdec
from jointdec import Error, JointdecWarning
from jointdec.combination.weights import read_weights
from jointdec.training.language_model import estimate_lm

STORED = Path(__file__).parents[1] / "stored/combination-1.toml"


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def test_the_majority_makes_a_translation_that_no_system_had():
    systems = [["we saw a big dog today"], ["they saw a big cat today"], ["we saw a cat today"]]
    assert jointdec.combine(systems) == ["we saw a big cat today"]


def test_a_system_without_a_translation_abstains():
    assert jointdec.combine([["", "", "<s> |||"], [["a b", "c"], [], ""]]) == ["a b", "", "<s> |||"]


def test_a_translation_past_the_limit_is_left_out():
    with pytest.warns(JointdecWarning, match="system 1, line 2: .* limit of 1000 words"):
        assert jointdec.combine([["a", "x " * 1001], ["a", "b"]]) == ["a", "b"]


def two_half_right_systems(seed, segments):
    """Each system spoils its own kind of word, which only a language model can tell."""
    rng = random.Random(seed)
    references = [rng.choices("abcdefgh", k=rng.randint(6, 10)) for _ in range(segments)]
    systems = [
        [" ".join("x" if word in spoiled else word for word in words) for words in references]
        for spoiled in ("ab", "c")
    ]
    return systems, [" ".join(words) for words in references]


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_tuned_weights_beat_both_systems_on_new_text(tmp_path):
    lm, weights = tmp_path / "lm.arpa", tmp_path / "weights.toml"
    estimate_lm((line.split() for line in two_half_right_systems(0, 100)[1]), 2, lm)
    systems, references = two_half_right_systems(1, 30)
    # The start prefers unknown words, so all of the gain is tuning's.
    start = STORED.read_text().replace("lm_oov = 0.0", "lm_oov = 1.0")
    (tmp_path / "start.toml").write_text(start)
    options = {"lm": lm, "weights": tmp_path / "start.toml"}
    assert sacrebleu.corpus_bleu(jointdec.combine(systems, **options), [references]).score < 80
    jointdec.combine(systems, refs=[references], save_weights=weights, **options)

    systems, references = two_half_right_systems(2, 150)
    assert max(sacrebleu.corpus_bleu(system, [references]).score for system in systems) < 80
    combined = jointdec.combine(systems, lm=lm, weights=weights)
    assert sacrebleu.corpus_bleu(combined, [references]).score > 97
    with pytest.raises(Error, match="tuned with a language model"):
        jointdec.combine(systems, weights=weights)


def test_the_command_tunes_and_gives_the_same_bytes_on_any_threads(cli, tmp_path):
    systems, references = two_half_right_systems(1, 20)
    write(tmp_path / "one", (f"{n} ||| {t} ||| f= 0 ||| 0" for n, t in enumerate(systems[0])))
    write(tmp_path / "two", systems[1])
    write(tmp_path / "ref", references)
    runs = [
        cli("combine", "one", "two", "--refs", "ref", "--save-weights", f"w{n}", "--threads", n)
        for n in (1, 8)
    ]
    assert runs[0].stdout == runs[1].stdout
    assert (tmp_path / "w1").read_bytes() == (tmp_path / "w8").read_bytes()

    combined, one, two = (
        sacrebleu.corpus_bleu(lines, [references]).score
        for lines in (runs[0].stdout.splitlines(), *systems)
    )
    assert combined >= max(one, two)
    assert f"BLEU {combined:.2f} combined; alone: one {one:.2f}, two {two:.2f}" in runs[0].stderr
    cli("combine", "one", "two", "--weights", "w1", "-o", "out")
    assert (tmp_path / "out").read_text() == runs[0].stdout


def test_marked_up_outputs_pair_by_id(cli, tmp_path):
    a, b = (f"<doc docid={d}><seg id=7>{d} &lt;b&gt;</seg></doc>" for d in "ab")
    write(tmp_path / "one", ["<tstset>", a, b, "</tstset>"])
    write(tmp_path / "two", ["<tstset>", b, a, "</tstset>"])
    lines = cli("combine", "one", "two", "two", "--format", "sgml").stdout.splitlines()
    assert lines[1:3] == ['<doc docid="a" sysid="jointdec">', '<seg id="7">a &lt;b&gt;</seg>']


def test_a_misspelt_weight_gets_a_warning_with_both_names(tmp_path):
    path = write(tmp_path / "w", [STORED.read_text().replace("nulls", "nuls")])
    with pytest.warns(JointdecWarning, match="count 0: nulls.*ignored: nuls"):
        read_weights(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "has the newer format 2"),
        ("format = 1", "", "needs format"),
        ("-0.25", "nan", "weight words must be a number"),
        ("[weights]", "[weights", "TOML"),
    ],
)
def test_bad_weights(tmp_path, old, new, message):
    with pytest.raises(Error, match=message):
        read_weights(write(tmp_path / "w", [STORED.read_text().replace(old, new)]))


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        ([["a"]], {}, "2 to 32 systems"),
        ([["a"], ["a", "b"]], {}, "system 2 has 2 lines, but system 1 has 1 line"),
        ([["a"]] * 3, {"weights": STORED}, r"is for 2 systems \(dev.hiero, dev.t2s\), not 3"),
        ([["a"]] * 2, {"refs": [["a"]]}, "both --refs and --save-weights"),
        ([["a"]] * 2, {"refs": [["a", "b"]], "save_weights": "w"}, "reference 1 has 2 lines"),
        ([["a"], ["a\nb"]], {}, "system 2, segment 1: the sentence has several lines"),
        ([["a"], [["a", "\udce4"]]], {}, "system 2, segment 1: the input is not Unicode"),
        ([[None], ["a"]], {}, "system 1, segment 1: a sentence must be a string"),
        (["-", "-"], {}, "standard input can stand for only one file"),
        ([["a"]] * 2, {"metric": "ter"}, "the metric must be one of bleu, chrf"),
        ([["a"]] * 2, {"refs": "none", "save_weights": "."}, "it is a folder"),
        ([["a"]] * 2, {"nbest": 0}, "nbest must be"),
        ([["a"]] * 2, {"beam": -1}, "beam must be"),
    ],
)
def test_bad_input(systems, options, message):
    with pytest.raises(Error, match=message):
        jointdec.combine(systems, **options)
