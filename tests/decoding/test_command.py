"""What `jointdec decode` writes, and how it refuses."""

import json
import re
from pathlib import Path

import pytest

TREE = "(NP (DT das) (NN haus))"
DEMO = Path(__file__).parents[2] / "grammars" / "demo"


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_jsonl_line(cli, house):
    (record,) = records(cli("decode", "--models", "hiero", "--format", "jsonl", stdin="das haus"))
    features = {"lm": -1.75, "lm_oov": 0, "words": 2, "glue": 1}
    features |= {"hiero.p": -4, "hiero.rules": 2, "hiero.unknown": 0}
    assert record == {"id": 0, "translation": "the house", "score": -5.75, "features": features}


def test_nbest_lists_in_jsonl_and_moses(cli, house):
    best = {"this home": -4.5, "the home": -5.0, "the house": -5.75, "this house": -6.0}
    (record,) = records(cli("decode", "--nbest", 4, "--format", "jsonl", stdin=TREE))
    assert [(e["translation"], e["score"]) for e in record["nbest"]] == list(best.items())
    assert all(list(entry) == ["translation", "score", "features"] for entry in record["nbest"])

    lines = cli("decode", "--nbest", 4, "--format", "moses", stdin=TREE).stdout.splitlines()
    fields = [line.split(" ||| ") for line in lines]
    assert [(f[0], f[1], float(f[3])) for f in fields] == [("0", *item) for item in best.items()]
    values = {name: float(value) for name, value in re.findall(r"(\S+)= (\S+)", fields[0][2])}
    assert values == record["features"]


def test_nbest_in_plain_text_warns(cli, house):
    done = cli("decode", "--nbest", 4, stdin=TREE)
    assert done.stdout == "this home\n"
    assert "only --format jsonl and --format moses show the --nbest list" in done.stderr


def test_the_opening_line_and_the_closing_summary(cli, house):
    (house / "in.txt").write_text("das haus\ndas boot\nhaus\nhaus\n")
    (house / "in.tree").write_text(f"{TREE}\n(())\n(NN haus)\nno tree\n")
    done = cli("decode", "in.txt", "--trees", "in.tree", status=1)
    assert done.stdout == "this home\nthe boot\nhome\n\n"
    opening, fault, summary, shares = done.stderr.splitlines()
    assert opening.endswith("hiero,t2s, edge sharing, mdd; weights from [weights] in jointdec.toml")
    assert fault.startswith("jointdec: error: in.tree, line 4: not a tree")
    assert re.fullmatch(
        r"jointdec: 4 sentences in [\d.]+ s \([\d.]+ sentences a second\); rules used: hiero 1,"
        r" t2s [34]; failed parses: 1; unknown words: 1; not translated: 1",
        summary,
    )
    assert shares == "jointdec: output by hiero 20.0%; t2s 60.0%; copied input 20.0%"


def test_a_faulty_sentence_keeps_its_place_in_every_format(cli, house):
    trees = f"{TREE}\n(NP (DT das)\n{TREE}\n"
    found = records(cli("decode", "--format", "jsonl", stdin=trees, status=1))
    assert [(r["id"], r["translation"], r["score"]) for r in found] == [
        (0, "this home", -4.5),
        (1, "", None),
        (2, "this home", -4.5),
    ]
    assert found[1]["error"].startswith("standard input, line 2: not a tree")
    lines = cli("decode", "--format", "moses", stdin=trees, status=1).stdout.splitlines()
    assert [line.split(" ||| ")[0] for line in lines] == ["0", "1", "2"]


def test_without_trees_the_other_models_go_on(cli, house):
    done = cli("decode", stdin="das haus\n")
    assert done.stdout == "the house\n"
    assert "warning: there are no source trees for t2s, so only hiero will" in done.stderr
    done = cli("decode", "--models", "t2s", stdin="das haus\n", status=2)
    assert "there are no source trees for t2s; give trees" in done.stderr


def test_the_system_is_this_folders_or_else_the_demo(cli, tmp_path):
    done = cli("decode", "--models", "hiero", stdin="总统 在 北京 发表 了 演讲 。\n")
    assert done.stderr.startswith("jointdec: the demo: hiero, mdd; weights from weights/hiero.mdd")
    assert "president" in done.stdout.lower().split()
    assert not any(tmp_path.iterdir())


def test_empty_input_gives_empty_output(cli, house):
    done = cli("decode", "--models", "hiero", "-o", "out.txt")
    assert (house / "out.txt").read_bytes() == b""
    assert "0 sentences" in done.stderr


def test_the_output_goes_to_the_named_file(cli, house):
    assert cli("decode", "-o", "text", stdin="haus\n").stdout == ""
    assert (house / "text").read_text() == "house\n"


@pytest.mark.parametrize("mode", ["mdd", "mtd"])
def test_one_thread_and_eight_give_the_same_bytes(cli, mode):
    def output(threads):
        options = "--mode", mode, "--nbest", 5, "--format", "jsonl", "--threads", threads
        return cli("decode", DEMO / "corpus/dev.zh.tree", *options).stdout

    alone = output(1)
    assert alone.count("\n") == 50
    assert output(8) == alone


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "cannot read missing.txt: No such file or directory"),
        (".", "cannot read .: Is a directory"),
        ("--system nowhere", "nowhere is not a system: there is no such folder"),
        ("--models hiero,s2s", "the system has no model 's2s'; its models are hiero, t2s"),
        ("--weights missing.toml", "cannot read missing.toml"),
        ("--pop-limit -1", "the pop limit must be a whole number from 0"),
        ("--table-limit 99999999999", "the table limit must be a whole number from 0"),
        ("--nbest 0", "nbest must be a whole number from 1 to 100,000, not 0"),
        ("--threads 0", "threads must be a whole number from 1"),
        ("--trees -", "standard input can stand for only one file"),
        ("--weights -", "standard input can stand for only one file"),
        ("--trees t.tree --input-format tree", "the input is trees already"),
        ("-o .", "cannot write .: it is a folder"),
        ("-o lm.arpa/out", "cannot write lm.arpa/out"),
    ],
)
def test_a_bad_option_gives_one_message_before_any_work(cli, house, arguments, message):
    done = cli("decode", *arguments.split(), stdin=f"{TREE}\nno tree\n", status=2)
    (error,) = [line for line in done.stderr.splitlines() if "error" in line]
    assert message in error
    assert done.stdout == ""
