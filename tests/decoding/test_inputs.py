"""Sentences as users really have them, through the command and the API."""

import gzip
import json
import os
from xml.etree import ElementTree

import pytest
from support import write_system

import jointdec

TREE = "(NP (DT das) (NN haus))"
ODD_WORDS = ["[X,1]", "[note]", "|||", "x0", '"', "(", ")", "<s>", "</s>", "<seg", "<script>"]
ODD_WORDS += ["&amp;", "-LRB-", "#", "\\", "\0", "😀"]
SAVED_FORMS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "no final newline": lambda data: data.removesuffix(b"\n"),
    "tabs": lambda data: data.replace(b" ", b"\t"),
    "spaces for tabs": lambda data: data.replace(b"\t", b" "),
    "more spaces": lambda data: data.replace(b" ", b"  ").replace(b"\n", b" \n"),
    "gzip": gzip.compress,
}


def test_odd_words_are_copied(cli, house):
    lines = [f"haus {word} haus" for word in ODD_WORDS] + ODD_WORDS
    expected = [line.replace("haus", "house") for line in lines]
    assert cli("decode", stdin="\n".join(lines)).stdout.split("\n") == [*expected, ""]
    found = jointdec.load(house).translate_batch(lines, models="hiero")
    assert [each.translation for each in found] == expected


def test_odd_words_are_copied_from_trees(house):
    system = jointdec.load(house)
    for word in ODD_WORDS:
        tree = f"(S (NN haus) (X {word.replace('(', '-LRB-').replace(')', '-RRB-')}))"
        for models in ("t2s", "hiero,t2s"):
            assert str(system.translate(f"haus {word}", tree=tree, models=models)) == f"home {word}"


def test_odd_words_stay_words_in_every_output_format(cli, house):
    line = " ".join(word for word in ODD_WORDS if word != "\0")

    def output(form):
        return cli("decode", "--format", form, stdin=line).stdout

    assert json.loads(output("jsonl"))["translation"] == line
    assert ElementTree.fromstring(output("sgml")).find(".//seg").text.strip() == line
    assert output("moses").split("|||")[1].strip() == line.replace("|||", "&#124;" * 3)


def test_sentence_marks_score_as_unknown_words(house):
    lines = ["haus <s> haus", "haus </s> haus", "haus boot haus"]
    found = jointdec.load(house).translate_batch(lines, models="hiero")
    assert [(each.features["lm"], each.features["lm_oov"]) for each in found] == [(-5.5, 1)] * 3


@pytest.mark.parametrize(
    "lines", [["haus", "", "(((", "haus"], ["", "(((", "haus", "haus"], ["(((", "haus", "haus", ""]]
)
def test_each_line_gives_one_line(cli, house, lines):
    text = "".join(f"{line}\n" for line in lines)
    assert cli("decode", stdin=text).stdout == text.replace("haus", "house")
    found = jointdec.load(house).translate_batch(lines, models="hiero")
    assert list(map(str, found)) == [line.replace("haus", "house") for line in lines]


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_file_as_it_may_be_saved(cli, house, form):
    (house / "in.txt").write_text("das haus\n\nhaus\n")
    (house / "in.tree").write_text(f"{TREE}\n\n(NN haus)\n")
    (house / "weights.toml").write_text(
        "lm = 1\nhiero.p = 1\nhiero.unknown = -9\nt2s = {p = 1.5, unknown = -9}\n"
    )
    for path in house.iterdir():
        path.write_bytes(SAVED_FORMS[form](path.read_bytes()))
    options = "--trees", "in.tree", "--weights", "weights.toml", "--format", "jsonl"
    found = map(json.loads, cli("decode", "in.txt", *options).stdout.splitlines())
    expected = [("this home", -5), ("", -1.5), ("home", -3.25)]
    assert [(each["translation"], each["score"]) for each in found] == expected


def test_gzip_on_standard_input(cli, house):
    assert cli("decode", stdin=gzip.compress(TREE.encode())).stdout == "this home\n"


@pytest.mark.parametrize(
    "name", ["in.txt", "in.tree", "jointdec.toml", "hiero.rules", "t2s.rules", "lm.arpa"]
)
def test_a_file_that_is_not_utf8(cli, house, name):
    (house / "in.txt").write_text("haus\nhaus\n")
    (house / "in.tree").write_text("(NN haus)\n(NN haus)\n")
    path = house / name
    path.write_bytes(path.read_bytes().replace(b"\n", b"\n\xe4", 1))
    done = cli("decode", "in.txt", "--trees", "in.tree", status=2)
    assert f"{name}, line 2: not UTF-8 (byte 0xe4)" in done.stderr


def test_cr_ends_lines_only_in_a_file_without_lf(cli, house):
    assert cli("decode", stdin="haus\rhaus\r").stdout == "house\nhouse\n"
    done = cli("decode", stdin=f"{'x' * 100_000}\rhaus\r", status=2)  # too late to tell
    assert "standard input ends its lines with CR alone" in done.stderr
    assert cli("decode", stdin="haus \r haus\nhaus\r").stdout == "house \r house\nhouse\n"


def test_only_lf_ends_a_line_and_only_space_and_tab_a_word(cli, tmp_path):
    words = [f"a{mark}b" for mark in "\xa0\u2028\x85\x0b\x0c\x1c\u3000"]
    write_system(
        tmp_path,
        hiero=[f"[X] ||| {word} ||| h{word} ||| p=1" for word in words],
        t2s=[f'N ( "{word}" ) ||| "t{word}" ||| p=2' for word in words],
        weights="hiero.p = 1\nt2s.p = 1",
    )
    assert cli("decode", stdin="\n".join(words)).stdout == "".join(f"h{w}\n" for w in words)
    done = cli("decode", "--format", "jsonl", stdin="".join(f"(N {w})\n" for w in words))
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["translation"], r["features"]["words"]) for r in found] == [
        (f"t{word}", 1) for word in words
    ]


def test_sentences_and_trees_that_differ_in_number(cli, house):
    (house / "in.tree").write_text(f"{TREE}\n" * 2)
    done = cli("decode", "--trees", "in.tree", stdin="das haus\n" * 3, status=2)
    assert "standard input has 3 segments, but in.tree has 2 trees" in done.stderr
    assert done.stdout == ""
    with pytest.raises(jointdec.Error, match="there are 3 sentences, but 2 trees"):
        jointdec.load(house).translate_batch(["das haus"] * 3, trees=[TREE] * 2)


def test_a_sentence_or_line_past_its_limit_costs_itself_alone(cli, house):
    lines = ["haus " * 1000, "haus " * 1001, "x" * (3 << 20), "haus"]
    done = cli("decode", stdin="\n".join(lines), status=1)
    assert done.stdout.split("\n") == [" ".join(["house"] * 1000), "", "", "house", ""]
    assert "line 2: the sentence has 1001 words, and the limit is 1000" in done.stderr
    assert "line 3: the line is longer than the limit of 1,048,576 bytes" in done.stderr
    with pytest.warns(jointdec.JointdecWarning, match="item 1: the sentence has 1001 words"):
        jointdec.load(house).translate_batch(lines[:2], models="hiero")


def test_a_test_set_keeps_its_documents_and_ids(cli, house):
    source = """<srcset setid=s srclang=de>
        <DOC docid=b><seg id=7>das haus & boot</seg></DOC>
        <DOC docid=a><seg id=1>haus</seg></DOC></srcset>"""
    root = ElementTree.fromstring(cli("decode", "--format", "sgml", stdin=source).stdout)
    found = [
        (doc.get("docid"), seg.get("id"), seg.text.strip())
        for doc in root.iter("doc")
        for seg in doc.iter("seg")
    ]
    assert found == [("b", "7", "the house & boot"), ("a", "1", "house")]


def test_a_folder_whose_name_is_not_utf8(cli, house):
    folder = house / os.fsdecode(b"syst\xe8me")
    cli("pack", ".", "--out", folder)
    assert cli("decode", "--system", folder, stdin=TREE).stdout == "this home\n"
    for name in "jointdec.toml", "hiero.rules", "t2s.rules", "lm.arpa":
        (house / name).rename(folder / name)
    assert cli("decode", "--system", folder, stdin=TREE).stdout == "this home\n"
