import json
import random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

import jointdec
from jointdec import Error

WORDS = ["The", "the", "dog", "dogs", "runs", "running", "a", "ball", "red,", "park.", "über", "in"]


def noisy_copies(*rates, segments=40):
    rng = random.Random(1)
    clean = [rng.choices(WORDS, k=rng.randint(0, 10)) for _ in range(segments)]
    return [
        [" ".join(rng.choice(WORDS) if rng.random() < rate else w for w in ws) for ws in clean]
        for rate in rates
    ]


@pytest.mark.parametrize(("lowercase", "tokenize"), [(False, "13a"), (True, "none")])
def test_scores_and_signatures_are_sacrebleus(lowercase, tokenize):
    output, *refs = noisy_copies(0.3, 0, 0.2)
    [scores] = jointdec.score([output], refs, lowercase=lowercase, tokenize=tokenize, resamples=0)
    peers = {
        "bleu": sacrebleu.BLEU(lowercase=lowercase, tokenize=tokenize),
        "chrf": sacrebleu.CHRF(lowercase=lowercase),
        "ter": sacrebleu.TER(),
    }
    for name, peer in peers.items():
        expected = peer.corpus_score(output, refs)
        assert scores[name].score == pytest.approx(expected.score)
        assert scores[name].signature == str(peer.get_signature())
        assert (scores[name].metric, scores[name].interval) == (expected.name, None)
    assert str(peers["bleu"].corpus_score(output, refs)).endswith(scores["bleu"].details)


def test_the_bootstrap_is_sacrebleus():
    ref, *outputs = noisy_copies(0, 0.3, 0.33, 0.7)
    ours = jointdec.score(outputs, [ref], metrics=["bleu"], resamples=400)
    systems = [(str(n), output) for n, output in enumerate(outputs)]
    metrics = {"BLEU": sacrebleu.BLEU(references=[ref])}
    _, theirs = PairedTest(systems, metrics, None, test_type="bs", n_samples=400)()
    for scores, expected in zip(ours, theirs["BLEU"], strict=True):
        low, high = scores["bleu"].interval
        assert (high - low) / 2 == pytest.approx(expected.ci, abs=1e-3)
        assert scores["bleu"].p_value == pytest.approx(expected.p_value)
    assert ours[2]["bleu"].p_value < 0.01 < ours[1]["bleu"].p_value


def test_an_output_does_not_differ_from_itself():
    ref, output = noisy_copies(0, 0.3)
    _, second = jointdec.score([output, output], [ref], resamples=50)
    assert [found.p_value for found in second.values()] == [1, 1, 1, 1]


def test_meteor_follows_its_formula():
    def meteor(stemmer):
        output, ref = ["Die Hunde laufen", ""], ["die hund schlafen heute", "x"]
        [scores] = jointdec.score([output], [ref], metrics=["meteor"], stemmer=stemmer)
        assert "not Meteor 1.5" in scores["meteor"].details
        return scores["meteor"].score

    def formula(matches):  # in one chunk, and the second segment scores 0
        precision, recall = matches / 3, matches / 4
        mean = 10 * precision * recall / (recall + 9 * precision)
        return 100 * mean * (1 - 0.5 / matches**3) / 2

    assert meteor("german") == pytest.approx(formula(2))
    assert meteor("none") == pytest.approx(formula(1))


def marked_up(tag, *documents):
    body = "".join(f"<doc docid={d} sysid={s}><seg id=1>{t}</seg></doc>\n" for d, s, t in documents)
    return f"<{tag}>\n{body}</{tag}>\n"


def test_the_command_pairs_by_id_and_names_each_system(cli, tmp_path):
    a, b = "one two three four", "five six seven eight"
    (tmp_path / "src").write_text(marked_up("srcset", ("b", "s", "B"), ("a", "s", "A")))
    (tmp_path / "ref").write_text(marked_up("refset", ("a", "r", a), ("b", "r", b)))
    (tmp_path / "out").write_text(
        marked_up("tstset", ("b", "X", b), ("a", "X", a), ("a", "Y", b), ("b", "Y", a))
    )
    options = ["--refs", "ref", "--metrics", "BLEU,ter"]
    found = json.loads(cli("score", "out", *options, "--format", "json").stdout)
    assert [(s["ter"]["output"], s["ter"]["score"]) for s in found] == [
        ("out:X", 0),
        ("out:Y", 100),
    ]
    text = cli("score", *options, "--source", "src", stdin=f"\ufeff{b} \r\n{a}").stdout
    assert "BLEU = 100.00" in text
    assert "BLEU: nrefs:1|case:mixed|eff:no|tok:13a|" in text


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        ([["a"]], {}, "reference 1 has 2 lines, but output 1 has 1 line"),
        ([["a", "b"], ["a"]], {}, "output 2 has 1 line, but output 1 has 2 lines"),
        ([["a", "b " * 501]], {}, "output 1, line 2: .* limit of 500 words"),
        ([["a", "b"]], {"metrics": ["rouge"]}, "unknown metric 'rouge'"),
        ([["a", "b"]], {"tokenize": "spm"}, "unknown tokenizer 'spm'"),
        ([["a", "b"]], {"stemmer": "klingon"}, "unknown stemmer 'klingon'; .*german"),
        ([["a", "b"]], {"resamples": -1}, "resamples must be"),
        ([[["a"], ["b"]]], {}, "output 1 must be a path or a list of strings"),
        ([], {}, "no output"),
    ],
)
def test_bad_input(outputs, options, message):
    with pytest.raises(Error, match=message):
        jointdec.score(outputs, [["a", "b"]], **options)


def test_empty_files_are_refused(cli, tmp_path):
    (tmp_path / "empty").touch()
    assert "nothing to score" in cli("score", "empty", "--refs", "empty", status=2).stderr
