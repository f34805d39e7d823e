import re
import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from jointdec import Error, JointdecWarning
from jointdec.text import TextSettings, learn_text_pipeline, load_text_pipeline
from jointdec.text.projection import Token, project
from jointdec.text.version1.side import MosesSide

needs_english_model = pytest.mark.skipif(
    not find_spec("en_core_web_sm"), reason="spaCy's en_core_web_sm is not installed"
)


def tokens(text):
    """From `word/head/relation/POS`, with heads counted from 0."""
    fields = (token.split("/") for token in text.split())
    return [Token(word, int(head), relation, pos) for word, head, relation, pos in fields]


@pytest.mark.parametrize(
    ("parse", "tree"),
    [
        (
            "the/1/det/DET dog/4/nsubj/NOUN of/1/prep/ADP Li/2/pobj/PROPN sees/4/ROOT/VERB "
            "us/4/dobj/PRON",
            "(ROOT (S (NP (NP (DET the) (NOUN dog)) (PP (ADP of) (NP (PROPN Li))))"
            " (VP (VERB sees) (NP (PRON us)))))",
        ),
        (
            "他/3/nsubj/PRON 在/2/case/ADP 北京/3/nmod:prep/PROPN 发表/3/ROOT/VERB "
            "演讲/3/dobj/NOUN 。/3/punct/PUNCT",
            "(ROOT (S (S (NP (PRON 他)) (VP (PP (ADP 在) (NP (PROPN 北京)))"
            " (VP (VERB 发表) (NP (NOUN 演讲))))) (PUNCT 。)))",
        ),
        (  # "on it" belongs to "talks", across the verb
            "talks/1/nsubj/NOUN began/1/ROOT/VERB on/0/prep/ADP it/2/pobj/PRON",
            "(ROOT (S (NP (NOUN talks)) (VP (VERB began) (PP (ADP on) (NP (PRON it))))))",
        ),
        ("go/0/ROOT/VERB :)/1/ROOT/SYM", "(ROOT (VP (VERB go)) (SYM :-RRB-))"),
        ("", "(())"),
    ],
)
def test_projection(parse, tree):
    assert project(tokens(parse)) == tree


@st.composite
def dependency_parses(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = {word: draw(st.sampled_from(order[: i + 1])) for i, word in enumerate(order)}
    relations = st.sampled_from(["nsubj", "case", "mark", "punct", "cc", "det", "dobj"])
    parts = st.sampled_from(["NOUN", "VERB", "ADP", "X", ""])
    return [Token(str(i), heads[i], draw(relations), draw(parts)) for i in range(len(order))]


@given(dependency_parses())
def test_any_parse_keeps_its_words_and_its_unbroken_subtrees(parse):
    def subtree(head):
        below = (i for i, token in enumerate(parse) if token.head == head and i != head)
        return {head}.union(*map(subtree, below))

    tree = Tree.fromstring(project(parse))
    assert tree.leaves() == [token.word for token in parse]
    phrases = [set(map(int, node.leaves())) for node in tree.subtrees()]
    for words in map(subtree, range(len(parse))):
        assert words in phrases or max(words) - min(words) >= len(words)


@pytest.mark.parametrize(
    ("language", "tree", "fitted"),
    [
        (
            "en",
            "(S (NP (PRP I)) (VP (VBP do) (RB n't) (`` ``) (VB go) ('' '')) (X -LRB-) (X a/b))",
            "(S (NP (PRP I)) (VP (VBP don) (RB 't) (`` \") (VB go) ('' \"))"
            " (X -LRB-) (X a) (X /) (X b))",
        ),
        (
            "zh",
            "(IP (NP (NR 北京) (NP (NN 大学))) (VV 发表了))",
            "(IP (NP (NR 北京大学)) (VV 发表) (VV 了))",
        ),
        ("en", "(S (NP a dog) barks.)", "(S (NP a dog) barks .)"),
    ],
)
def test_trees_are_fitted_to_our_tokens(language, tree, fitted):
    side = MosesSide(language)
    words = side.tokenize(side.text_of(re.findall(r" ([^ ()]+)", tree)))
    assert side.fit_tree(tree, words) == fitted


def test_a_tree_of_other_words_is_not_fitted():
    side = MosesSide("en")
    assert side.fit_tree("(S (N Dogs) (V bark))", ["dogs", "bark"]) == "(S (N dogs) (V bark))"
    assert side.fit_tree("(S (N Dogs) (V bark))", ["cats", "bark"]) == "(S (N Dogs) (V bark))"
    assert side.fit_tree("(())", ["dogs"]) == "(())"


def test_alignment_positions_follow_the_words_of_the_file():
    side = MosesSide("en")
    raw = "Straße, isn’t \u200b no\xa0break"
    assert side.positions(raw, side.tokenize(raw)) == [[0, 1], [2, 3], [], [4, 5]]


def test_spacy_is_needed_only_to_parse(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    text = load_text_pipeline(tmp_path, {"parser": "spacy:en_core_web_sm"})
    assert text.has_parser and text.tokenize("a b") == ["a", "b"]
    with pytest.raises(Error, match="pip install spacy"):
        text.parse(["a", "b"])


def test_a_missing_model_is_named():
    pytest.importorskip("spacy")
    with pytest.raises(Error, match="spacy download no_such_model"):
        learn_text_pipeline(TextSettings(parser="spacy:no_such_model"), [], [])


@needs_english_model
def test_parsing_with_spacy(tmp_path):
    text = load_text_pipeline(tmp_path, {"parser": "spacy:en_core_web_sm", "parser_version": "0"})
    sentences = [["the", "dog", "doesn", "&apos;t", "bark", "."], [], ["a"] * 1001, ["(", "<s>"]]
    with pytest.warns(JointdecWarning, match="trained with en_core_web_sm 0"):
        dog, empty, too_long, odd = text.parse_batch(sentences)
    assert "(S (NP (DT the) (NN dog)) (VP (VBZ doesn) (VP (RB &apos;t) (VP (VB bark)))))" in dog
    assert empty == too_long == "(())"
    assert Tree.fromstring(odd).leaves() == ["-LRB-", "<s>"]
    assert text.parse(sentences[0]) == dog
