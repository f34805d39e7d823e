"""Trees as parsers write them."""

import html

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jointdec
from jointdec.formats.inputs import read_inputs
from jointdec.formats.lines import read_lines
from jointdec.formats.trees import parse_tree, split_trees, tree_text

TREE = "(NP (DT das) (NN haus))"
XML = '<tree label="NP"> <tree label="DT"> das </tree> <tree label="NN"> haus </tree> </tree>'
SPELLINGS = {
    "outer bracket": f"( {TREE} )",
    "no spaces": "((NP(DT das)(NN haus)))",
    "more spaces": "  ( NP ( DT das ) ( NN haus ) )",
    "several lines": "(NP\n  (DT das)\n  (NN haus))",
    "treebank": "( (NP\n    (DT das)\n    (NN haus) )\n)",
    "moses": XML,
    "moses on several lines": XML.replace("> <tree", ">\n  <tree"),
}

labels = st.sampled_from(["S", "NP", "PRP$", "-NONE-", "S|<A-B>", "#", ",", "名"])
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


def test_a_file_that_opens_with_a_failed_parse_is_text_unless_told(cli, house):
    done = cli("decode", stdin=f"(())\n{TREE}\n")
    assert "if it holds trees, give --input-format tree" in done.stderr
    done = cli("decode", "--input-format", "tree", stdin=f"(())\n{TREE}\n")
    assert done.stdout == "\nthis home\n"


@pytest.mark.filterwarnings("ignore:.*does not start with a tree")
@pytest.mark.parametrize("line", ["(applause)", "( 1 ) das haus", "(a) (b c)", "<tree> x"])
def test_text_in_brackets_is_text(tmp_path, line):
    (tmp_path / "in.txt").write_text(f"{line}\n{TREE}\n")
    assert [item.text for item in read_inputs(tmp_path / "in.txt").items] == [line, TREE]


FAULTS = {
    "das haus": "not a tree: it does not start with '('",
    "(NP (DT das) (NN haus)": "not a tree: 1 '(' never closed",
    f"{TREE} {TREE}": "not a tree: there is text after its last ')'",
    "(NP (DT das) (NN boot))": "leaf 2 of the tree is 'boot', but the sentence has 'haus'",
    "(DT das)": "the tree has 1 leaves, but the sentence has 2 words",
    '<tree label="S"> das haus': "not a Moses XML tree",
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
