"""Terms that must be translated as given."""

import gzip
import pickle
from dataclasses import replace

import pytest
from enumeration import dot, leaves, lm_features, translation_scores
from support import assert_best_list

import jointdec
from jointdec.text.glossary import read_glossary


def renamed(tree, old, new):
    if isinstance(tree, str):
        return new if tree == old else tree
    return (tree[0], *(renamed(child, old, new) for child in tree[1:]))


def test_a_term_is_placed_as_an_unknown_word_is(mixed):
    case, system, options = mixed
    term = leaves(case.tree)[0]
    weights = case.weights | {f"{name}.unknown": 0 for name in case.models}
    masked = replace(case, tree=renamed(case.tree, term, "TERM"))
    found = []
    for text, features in masked.derivations(case.models, options["sharing"], lm=False):
        words = text.replace("TERM", "give new").split()
        features |= {"words": len(words), **lm_features(case.ngrams, words)}
        found.append((" ".join(words), features))
    glossary = {term: "give new"}
    best = system.translate(mode="mtd", nbest=5, weights=weights, glossary=glossary, **options)
    assert_best_list(best.nbest, translation_scores(found, weights, "mtd"), 5)
    assert best.derivation.explain().score == pytest.approx(dot(weights, best.features), abs=1e-4)


@pytest.mark.parametrize("models", ["hiero", "t2s", "hiero,t2s"])
def test_any_run_of_words_can_be_a_term(demo_trees, models):
    system, tree = jointdec.load(), demo_trees[0]
    source = system.translate(tree=tree).source
    for width in (1, 2, 3, len(source)):
        for begin in range(len(source) - width + 1):
            glossary = {" ".join(source[begin : begin + width]): "<b> [X,1]"}
            best = system.translate(tree=tree, models=models, glossary=glossary)
            at = best.words.index("<b>")
            assert best.words[at : at + 2] == ["<b>", "[X,1]"]
            inside = range(begin, begin + width)
            links = {(i, j) for i, j in best.alignment if i in inside or j in (at, at + 1)}
            assert links == {(i, j) for i in inside for j in (at, at + 1)}
            assert best.derivation.tree("source").leaves() == source


def translate(text, glossary, **options):
    return jointdec.load().translate(text, models="hiero", glossary=glossary, **options)


def test_the_longest_term_from_the_left_wins():
    glossary = {"a": "1", "a b": "2", "b c": "3", "c": "4"}
    assert sorted(translate("a b c a", glossary).words) == ["1", "2", "4"]


def test_a_term_in_lower_case_matches_any_case():
    assert translate("Bank", {"bank": "1"}).translation == "1"
    assert translate("bank", {"Bank": "2"}).translation == "bank"
    assert translate("Bank", {"Bank": "2", "bank": "1"}).translation == "2"


def test_the_language_model_chooses_among_translations():
    best = translate("总统 访问 了 法国 。", {"总统": ["speech", "mayor"]}, nbest=50)
    assert "mayor" in best.words
    assert all(("mayor" in each.words) != ("speech" in each.words) for each in best.nbest)


def test_forests_and_forcing_keep_to_the_glossary():
    system, options = jointdec.load(), {"models": "hiero", "glossary": {"总统": "chief"}}
    assert system.force("总统", translation="president", **options) is None
    assert system.force("总统", translation="chief", **options).derivation.words == ["chief"]
    forest = pickle.loads(pickle.dumps(system.forest("总统", **options)))
    assert [edge.rule for edge in forest.edges if edge.kind == "glossary"] == ["总统 ||| chief"]


@pytest.mark.parametrize(
    "content",
    [
        b"a b\tone two\n#tag\tthree\n",
        b"\xef\xbb\xbf# terms\r\n\r\n a  b \t\tone  two\t\r\n\t\r\n#tag\tthree",
        b'"a b"\t"one two"\n"#tag"\t"three"\n',
        "a b\xa0\tone two\ta note\n#tag\tthree\t\n".encode(),
        b"Source\tTarget\na b\tone two\n#tag\tthree\n",
        b'term,translation,note\na b,one two,"first, and\nsecond line"\n#tag,three,\n',
        b"Target,Source\none two,a b\nthree,#tag\n",
        b"English\tDeutsch\na b\tone two\n#tag\tthree\n",
        b"a b;one two;1,5\n#tag;three;\n",
        gzip.compress(b"a b\tone two\n#tag\tthree\n", mtime=0),  # the bytes are in the test's id
    ],
)
def test_files_as_they_are_saved(tmp_path, content):
    (tmp_path / "terms").write_bytes(content)
    assert translate("a b", tmp_path / "terms").translation == "one two"
    assert translate("#tag", tmp_path / "terms").translation == "three"
    assert len(read_glossary(tmp_path / "terms")) == 2


def test_a_glossary_is_read_again_only_when_it_has_changed(tmp_path):
    mapping = {"a": ["1"]}
    assert read_glossary(mapping) is read_glossary({"a": ["1"]})
    mapping["a"][0] = "2"
    assert translate("a", mapping).translation == "2"
    for text in "34":
        (tmp_path / "terms").write_text(f"a\t{text}")
        assert translate("a", tmp_path / "terms").translation == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\tb\nc,d\n", "line 2: give a term, a tab and its translation"),
        (b"a\t\n", "line 1: give a term"),
        (b"a\t\xe4\n", "line 1: not UTF-8"),
        (b"a\t" + b"x" * 1001, "line 1: longer than the limit"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "terms").write_bytes(content)
    with pytest.raises(jointdec.Error, match=message):
        translate("a", tmp_path / "terms")


@pytest.mark.parametrize("glossary", [{"a": ""}, {"a": []}, {1: "a"}, {"a": "\ud800"}, ["a"]])
def test_bad_mappings(glossary):
    with pytest.raises(jointdec.Error, match="glossary"):
        translate("a", glossary)


def test_the_command(cli, tmp_path):
    (tmp_path / "terms").write_text("总统\thead of state\n", "utf-8")
    done = cli("decode", "--models", "hiero", "--glossary", "terms", stdin="总统 访问 了 法国 。\n")
    assert "head of state visited France" in done.stdout
    assert "glossary terms: 1" in done.stderr


def test_quotation_marks_in_a_file(tmp_path):
    (tmp_path / "terms").write_text('a\t"5"" disk"\nb\t" one " or " two "\n')
    assert translate("a", tmp_path / "terms").translation == '5" disk'
    assert translate("b", tmp_path / "terms").translation == '" one " or " two "'
