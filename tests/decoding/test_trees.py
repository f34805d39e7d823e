"""Trees as parsers write them."""

import html
import re

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jointdec
from jointdec.formats.input_kinds import holds_trees
from jointdec.formats.inputs import read_inputs
from jointdec.formats.lines import read_lines
from jointdec.formats.trees import parse_tree, split_trees, tree_over, tree_text

TREE = "(NP (DT das) (NN haus))"
XML = '<tree label="NP"> <tree label="DT"> das </tree> <tree label="NN"> haus </tree> </tree>'
SPELLINGS = {
    "outer bracket": f"( {TREE} )",
    "no spaces": "((NP(DT das)(NN haus)))",
    "more spaces": "  ( NP ( DT das ) ( NN haus ) )",
    "several lines": "(NP\n  (DT das)\n  (NN haus))",
    "treebank": "( (NP\n    (DT das)\n    (NN haus) )\n)",
    "moses": XML,
    "moses with spans": '<tree label="NN" span="1"/> das haus <tree label="NP" span="0-1"/>'
    '<tree label="DT" span="0-0"/>',
    "traces": "(NP (S (NP-1 (-NONE- *T*-1))) (DT das) (-NONE- 0) (NN haus))",
    "moses on several lines": XML.replace("> <tree", ">\n  <tree"),
}

labels = st.sampled_from(["S", "NP", "PRP$", "-LRB-", "S|<A-B>", "#", ",", "名"])
words = st.sampled_from(["a", "'", '"', "<tree", "[X]", "x\xa0y", "(", ")", ":-)", "词"])
trees = st.recursive(
    st.builds(lambda label, word: nltk.Tree(label, [word]), labels, words),
    lambda inner: st.builds(nltk.Tree, labels, st.lists(inner, min_size=1, max_size=4)),
)


def read(text):
    return [str(parse_tree(tree)) for _, tree in split_trees(text.split("\n"))]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_gives_the_same_tree(house, spelling):
    text = SPELLINGS[spelling]
    (house / "in.tree").write_text(f"{text}\n{text}\n")
    inputs = read_inputs(house / "in.tree")
    assert inputs.has_trees
    assert [str(parse_tree(item.tree)) for item in inputs.items] == [TREE, TREE]
    assert str(jointdec.load(house).translate(tree=text, models="t2s")) == "this home"


@given(st.lists(trees, min_size=1, max_size=3), st.sampled_from(["\n", "\n\n"]))
def test_what_nltk_prints_is_read_back(forest, separator):
    def escaped(tree):
        if isinstance(tree, str):
            return tree.replace("(", "-LRB-").replace(")", "-RRB-")
        return nltk.Tree(tree.label(), list(map(escaped, tree)))

    forest = [nltk.Tree("ROOT", [tree]) for tree in forest]
    text = separator.join(escaped(tree).pformat(margin=1) for tree in forest)
    found = [parse_tree(tree) for _, tree in split_trees(text.split("\n"))]
    assert [tree.words() for tree in found] == [tree.leaves() for tree in forest]
    assert list(map(str, found)) == [escaped(tree).pformat(margin=10**6) for tree in forest]


@given(trees)
def test_an_nltk_tree_needs_no_escaping(tree):
    assert parse_tree(tree_text(tree)).words() == tree.leaves()


def test_a_tree_that_lacks_a_bracket_costs_no_other():
    lines = ["(NP (DT das)", TREE, "(NP", "  (DT das", "  (NN haus))", TREE]
    assert [number for number, _ in split_trees(lines)] == [1, 2, 3, 6]


def test_parentheses_as_words():
    expected = "(S (P -LRB-) (N a-RRB-) (P -RRB-))"
    assert read(f"{expected}\n(S (P () (N a-RRB-) (P )))\n(S (P ())") == [
        expected,
        expected,
        "(S (P -LRB-))",
    ]
    assert parse_tree(expected).words() == ["(", "a)", ")"]


def test_failed_parses_are_translated_by_the_other_models_and_counted(cli, house):
    (house / "in.tree").write_text(f"(())\n()\n\n{TREE}\n")
    done = cli("decode", "--trees", "in.tree", stdin="das haus\n" * 4)
    assert done.stdout == "the house\n" * 3 + "this home\n"
    assert "failed parses: 3" in done.stderr


@pytest.mark.parametrize("failed", ["(())", "()", "", None])
@pytest.mark.parametrize("sharing", ["edge", "node"])
def test_a_failed_parse_in_the_api(house, failed, sharing):
    def translate(models):
        system = jointdec.load(house)
        options = {"trees": [failed], "models": models, "sharing": sharing}
        return str(*system.translate_batch(["das haus boot"], **options))

    assert translate("hiero,t2s") == "the house boot"
    assert translate("t2s") == "this home boot"


@pytest.mark.parametrize(
    "failed",
    ["(())", "()", "(ROOT ())", "SENTENCE_SKIPPED_OR_UNPARSABLE", "(NP (DT das) (NN haus)"],
)
@pytest.mark.parametrize("source", ["in.tree", "-"])
def test_a_failed_or_malformed_tree_without_its_sentence_fails_alone(cli, house, failed, source):
    text = f"{failed}\n{TREE}\n\n{failed}\n{TREE}\n"
    (house / "in.tree").write_text(text)
    done = cli("decode", source, stdin=text, status=1)
    assert done.stdout == "\nthis home\n\n\nthis home\n"
    assert re.findall("error: .*line (.)", done.stderr) == ["1", "4"]
    with pytest.raises(jointdec.Error):
        jointdec.load(house).translate(tree=failed)


@pytest.mark.parametrize(
    "line",
    [
        *("(Music playing)", "(music playing)", "(DOG BARKS)", "(Музыка играет)", "(音乐 响起)"),
        *("(applause)", "((door slams))", "( 1 ) das haus", "(a) (b c)", "<tree> x", "((("),
        *("(see also (Smith 2001))", "(A man) said (I know)"),
    ],
)
def test_text_in_brackets_is_text(line):
    assert not holds_trees([line, TREE], may_read_ahead=False)
    assert not holds_trees([line, "das haus"], may_read_ahead=True)
    assert not holds_trees([line], may_read_ahead=True)


def test_subtitles_lose_no_word(cli, house):
    assert cli("decode", stdin="(Music playing)\nhaus\n").stdout == "(Music playing)\nhouse\n"
    (house / "in.txt").write_text("(I know)\nhaus\n")
    assert cli("decode", "in.txt").stdout == "(I know)\nhouse\n"


@pytest.mark.parametrize("first", ["no tree", "NP (DT das) (NN haus))", "(NN haus)", "(np (x y))"])
def test_a_file_is_judged_by_most_of_its_lines(tmp_path, first):
    (tmp_path / "in").write_text(f"{first}\n{TREE}\n{TREE}\n")
    assert read_inputs(tmp_path / "in").has_trees
    (tmp_path / "in").write_text(f"{first}\ndas haus\ndas haus\n")
    assert not read_inputs(tmp_path / "in").has_trees


def test_a_pipe_that_turns_out_to_hold_trees_gets_a_warning(cli, house):
    assert "line 2: this looks like a tree" in cli("decode", stdin=f"no tree\n{TREE}\n").stderr


def test_the_treebanks_spellings_of_words():
    tree = parse_tree(r"(NP (-LRB- -LSB-) (CD 1\/2) (-RRB- -RSB-) (: --) (`` ``) (: ...))")
    assert tree.words() == ["[", "1/2", "]", "--", "``", "..."]
    for words in ["[", "1/2", "]", "—", "“", "…"], ["-LSB-", r"1\/2", "&#93;", "--", '"', "..."]:
        assert tree_over(tree, words).words() == words


def test_stanfords_failed_parse_beside_its_sentence(cli, house):
    (house / "in.tree").write_text(f"SENTENCE_SKIPPED_OR_UNPARSABLE\n{TREE}\n")
    done = cli("decode", "--trees", "in.tree", stdin="das haus\n" * 2)
    assert done.stdout == "the house\nthis home\n"


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_raw_sentences_with_a_parsers_respelled_leaves(tmp_path):
    for name, text in {
        "source": "A dog runs.",
        "target": "Ein Hund rennt.",
        "links": "0-0",
    }.items():
        (tmp_path / name).write_text(text)
    system = jointdec.train(
        *(tmp_path / name for name in ("source", "target", "system")),
        alignments=tmp_path / "links",
        source_lang="en",
        target_lang="de",
    )
    for sentence, leaves in {
        "A dog — old — runs.": "A dog -- old -- runs .",
        "A dog runs…": "A dog runs ...",
        "A dog runs in the U.K.": "A dog runs in the U.K. .",
        "A dog/cat [runs].": r"A dog\/cat -LSB- runs -RSB- .",
    }.items():
        tree = f"(S {' '.join(f'(X {leaf})' for leaf in leaves.split())})"
        assert system.translate(sentence, tree=tree) == system.translate(sentence)


def test_moses_spans_that_share_words_or_leave_some_out():
    xml = 'a <tree label="N" span="1"/><tree label="NP" span="1"/> b c <tree label="V">d</tree>'
    assert str(parse_tree(xml)) == "(ROOT a (NP (N b)) c (V d))"


def test_a_tree_alone_gets_the_spellings_that_the_table_has(cli, tmp_path):
    files = {"source": "john &apos;s -LRB- dog", "target": "johann sein [ hund"}
    for name, text in (files | {"alignments": "0-0 1-1 2-2 3-3"}).items():
        (tmp_path / name).write_text(text)
    cli("train", *(f"--{name}={name}" for name in [*files, "alignments"]), "--out", "system")
    leaves = "".join(f'<tree label="X"> {word} </tree>' for word in files["source"].split())
    done = cli("decode", "--system", "system", stdin=f'<tree label="NP">{leaves}</tree>')
    assert done.stdout == "johann sein [ hund\n"


FAULTS = {
    "das haus": "not a tree: it does not start with '('",
    "(NP (DT das) (NN haus)": "not a tree: 1 '(' never closed",
    f"{TREE} {TREE}": "not a tree: there is text after its last ')'",
    "(NP (DT das) (NN boot))": "leaf 2 of the tree is 'boot', but the sentence has 'haus'",
    "(DT das)": "the tree has 1 leaves, but the sentence has 2 words",
    '<tree label="S"> das haus': "not a Moses XML tree",
    '<tree label="S" span="0-2"/> das haus': "not a Moses XML tree: a span reaches past its 2",
    '<tree label="S" span="1-0"/> das haus': "not a Moses XML tree: '1-0' is no span",
    '<tree label="A" span="0-1"/><tree label="B" span="1-2"/> a b c': "not a Moses XML tree: the",
    f"{'(S ' * 10**5}das haus{')' * 10**5}": "the tree is nested deeper than the limit of 1000",
    f"(S {'(A (B (C (D (E x)))))' * 4000})": "the tree has more nodes than the limit of 20000",
}


def test_a_bad_tree_is_named_by_file_and_line(cli, house):
    (house / "in.tree").write_text("\n".join([*FAULTS, TREE]))
    done = cli("decode", "--trees", "in.tree", stdin="das haus\n" * (len(FAULTS) + 1), status=1)
    assert done.stdout == "\n" * len(FAULTS) + "this home\n"
    for number, message in enumerate(FAULTS.values(), 1):
        assert f"in.tree, line {number}: {message}" in done.stderr


def test_a_bad_tree_in_the_api(house):
    for tree, message in FAULTS.items():
        with pytest.raises(jointdec.Error) as caught:
            jointdec.load(house).translate("das haus", tree=tree)
        assert str(caught.value).startswith(message)


@pytest.mark.parametrize("mode", ["mdd", "mtd"])
@pytest.mark.parametrize("models", ["t2s", "hiero,t2s"])
def test_the_deepest_tree_overflows_no_stack(house, mode, models):
    tree = "(S " * 999 + "(NN haus)" + ")" * 999
    (best,) = jointdec.load(house).translate_batch(trees=[tree], models=models, mode=mode, nbest=2)
    assert best.translation == "home"
    assert best.derivation.words == ["home"]


def test_the_berkeley_parsers_output(data, cli, house):
    folder = data / "formats/berkeley/failed-parse"
    done = cli("decode", folder / "input.txt", "--trees", folder / "output.txt")
    sentences = list(read_lines(folder / "input.txt"))
    assert done.stdout.splitlines() == sentences
    assert "failed parses: 2" in done.stderr


def test_moses_xml_trees_have_their_sentences_as_leaves(data):
    folder = data / "formats/moses/xml-trees"
    inputs = read_inputs(folder / "parallelC.de-en.parsed.en")
    leaves = [parse_tree(item.tree).words() for item in inputs.items]
    text = html.unescape((folder / "parallelC.de-en.en").read_text("utf-8"))
    text = text.replace("-LRB-", "(").replace("-RRB-", ")")
    assert leaves == [line.split() for line in text.splitlines()]
