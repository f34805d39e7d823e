"""Forced decoding and exact rescoring."""

import json
import math

import pytest
from enumeration import dot, translation_scores
from support import TOLERANCE, assert_best_list

import jointdec
from jointdec.formats.lines import read_lines

TREE = "(VP (VV fabiao) (NN yanjiang))"


@pytest.mark.parametrize("mode", ["mdd", "mtd"])
def test_forced_scores_equal_enumeration(mixed, mode):
    case, system, options = mixed
    found = case.derivations(case.models, options["sharing"])
    answers = translation_scores(found, case.weights, mode)
    best = translation_scores(found, case.weights, "mdd")
    narrow = {**options, "pop_limit": 1, "mode": mode}  # no beam takes part
    for text in sorted(answers)[:: 1 + len(answers) // 15]:
        forced = system.force(translation=text, **narrow)
        assert forced.translation == text
        assert forced.score == pytest.approx(answers[text], abs=TOLERANCE)
        assert dot(case.weights, forced.features) == pytest.approx(best[text], abs=TOLERANCE)
        assert forced.explain().score == pytest.approx(forced.score, abs=TOLERANCE)
        words = text.split()
        for other in (words[::-1], words[1:], [*words, "a"], [*words, "alien"]):
            reached = system.force(translation=other, **narrow) is not None
            assert reached == (" ".join(other) in answers)


def test_a_forest_keeps_the_derivations_of_one_translation(mixed):
    case, system, options = mixed
    found = case.derivations(case.models, options["sharing"])
    forest = system.forest(lm=True, **options)
    for text, log_sum in list(translation_scores(found, case.weights, "mtd").items())[:5]:
        forced = forest.force(text)
        assert forced.count_derivations() == sum(text == other for other, _ in found)
        assert forced.log_inside() == pytest.approx(log_sum, abs=TOLERANCE)


def test_rescoring_makes_a_narrow_search_s_sums_exact(mixed):
    case, system, options = mixed
    found = case.derivations(case.models, options["sharing"])
    answers = translation_scores(found, case.weights, "mtd")
    narrow = {**options, "pop_limit": 2, "mode": "mtd"}
    listed = system.translate(nbest=4, **narrow).nbest
    exact = {entry.translation: answers[entry.translation] for entry in listed}
    assert_best_list(system.translate(nbest=4, rescore=4, **narrow).nbest, exact, 4)
    assert_best_list(system.translate(rescore=4, **narrow).nbest, exact, 1)


@pytest.mark.parametrize("sharing", ["edge", "node"])
def test_no_search_sums_more_than_there_is(demo_trees, sharing):
    system, options = jointdec.load(), {"trees": demo_trees, "mode": "mtd", "sharing": sharing}
    searched = system.translate_batch(pop_limit=20, **options)
    forced = system.force_batch(translations=[each.words for each in searched], **options)
    missed = [exact.score - each.score for each, exact in zip(searched, forced, strict=True)]
    assert min(missed) > -TOLERANCE * max(abs(each.score) for each in searched)


def test_the_command_reports_scores_and_what_is_out_of_reach(cli, slides, tmp_path):
    (tmp_path / "in").write_text(f"{TREE}\n{TREE}\n\n(((\n{TREE}\n")
    (tmp_path / "refs").write_text("give a talk\ntalk give\n\nx\nfabiao yanjiang\n")
    command = ["decode", "in", "--system", slides, "--force", "refs"]
    done = cli(*command, "--format", "jsonl", status=1)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert records[0]["score"] == pytest.approx(8.2)
    assert records[1] == {"id": 1, "translation": "talk give", "score": None, "features": {}}
    assert "error" in records[3]
    assert [record["score"] is None for record in records] == [False, True, False, True, False]
    assert "reached: 3 of 4" in done.stderr
    assert cli(*command, status=1).stdout == "give a talk\n\n\n\nfabiao yanjiang\n"

    (tmp_path / "refs").write_text("give a talk\n")
    assert "refs has 1 " in cli(*command, status=2).stderr


def test_the_best_of_a_test_set_s_references_is_reported(cli, slides, tmp_path):
    def test_set(tag, *texts):
        segments = "".join(
            f'<doc docid="d" sysid="{n}"><seg id="1">{text}</seg></doc>\n'
            for n, text in enumerate(texts)
        )
        return f"<{tag}>\n{segments}</{tag}>\n"

    (tmp_path / "in").write_text(test_set("srcset", "fabiao yanjiang"))
    (tmp_path / "refs").write_text(test_set("refset", "lecture", "give talk", "give a talk"))
    options = ["--models", "hiero", "--format", "jsonl", "--nbest", 5]
    record = json.loads(cli("decode", "in", "--system", slides, "--force", "refs", *options).stdout)
    assert record["translation"] == "give a talk"
    assert [entry["score"] is None for entry in record["nbest"]] == [False, False, True]


def test_a_batch_of_references(demo, demo_trees):
    references = list(read_lines(demo / "corpus" / "test.en"))
    system = jointdec.load()
    forced = system.force_batch(trees=demo_trees, translations=references, threads=2)
    best = system.translate_batch(trees=demo_trees)
    for reference, each, chosen in zip(references, forced, best, strict=True):
        if chosen.translation == reference:
            assert each.score > chosen.score - TOLERANCE
        assert each is None or (each.translation == reference and math.isfinite(each.score))
    assert any(forced)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.force(tree=TREE, translation="give", mode="mbr"), "none under mbr"),
        (lambda s: s.force(tree=TREE, translation=None), "text or a list of words"),
        (lambda s: s.force(tree=TREE, translation="give " * 5000), "limit is 4000"),
        (lambda s: s.force_batch(trees=[TREE], translations=[]), "1 sentences, but 0"),
        (lambda s: s.force_batch(trees=[TREE], translations="a"), "takes lists"),
        (lambda s: s.translate(tree=TREE, rescore=2), "needs that mode"),
    ],
)
def test_bad_requests(slides, call, message):
    with pytest.raises(jointdec.Error, match=message):
        call(jointdec.load(slides))


def test_forcing_has_no_search_to_rescore(cli):
    done = cli("decode", "--force", "refs", "--mode", "mtd", "--rescore", 2, stdin="a\n", status=2)
    assert "no search" in done.stderr
