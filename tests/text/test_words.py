"""Results speak of the user's words, whatever units the models use."""

import json
import pickle
import re
import warnings
from itertools import product

import pytest

import jointdec
from jointdec.text.reading import Sentence, Term
from jointdec.text.writing import apart_from_terms

MARKS = re.compile("[￭⁀▸⇣␣]")
# "Tables" is no word of the corpus, and an accent makes NFC shorter than the line.
LINE = "Today <b>the</b> cafe\u0301 likes a  tables, %s."


def test_words_and_their_offsets(german):
    best = german.translate(LINE, confidence=True)
    assert best.source == ["Today", "the", "café", "likes", "a", "tables", ",", "%s", "."]
    assert [LINE[begin:end] for begin, end in best.source_offsets][1:4] == [
        "the",
        "cafe\u0301",
        "likes",
    ]
    assert [best.translation[begin:end] for begin, end in best.offsets] == best.words
    links = {(best.source[i], best.words[j]) for i, j in best.alignment}
    assert {("Today", "Heute"), ("café", "café"), ("%s", "%s")} <= links
    assert best.derivation.words == best.words
    assert best.derivation.tree("source").leaves() == best.source
    assert best.derivation.score == pytest.approx(best.score, abs=1e-4)
    assert not MARKS.search(f"{best.derivation} {best.explain()}")
    assert pickle.loads(pickle.dumps(best)).alignment == best.alignment


def test_an_unknown_word_has_low_confidence(german):
    best = german.translate("The dog sees a Qzyx", confidence=True)
    confidence = dict(zip(best.words, best.confidence, strict=True))
    assert confidence["Qzyx"] < 0.3 < 0.9 < confidence["Hund"]
    demo = jointdec.load().translate("总统 zork", models="hiero", confidence=True)
    assert demo.confidence[demo.words.index("zork")] == 0


def test_forcing_takes_text_words_or_units(german):
    source = "The dog sees a tree now."
    best = german.translate(source)
    for given in best.translation, best.words, best.units:
        forced = german.force(source, translation=given)
        assert (forced.translation, forced.alignment) == (best.translation, best.alignment)
        assert forced.score == pytest.approx(best.score, abs=1e-4)
    assert german.translate(source, mode="mtd", rescore=3).translation == best.translation


def test_a_term_matches_whole_words(german):
    found = german.translate(
        "The dog sees a treehouse", glossary={"tree": "x", "dog": "Köter (m.)"}
    )
    assert found.translation.startswith("Der Köter (m.) sieht")
    assert "x" not in found.words


def test_no_subword_is_glued_to_a_term():
    sentence = Sentence([], 0, "", "", terms=[Term(0, 1, [["dog"]], "glossary")])
    assert apart_from_terms(sentence, ["dog", "⁀s"]) == ["dog", "s"]
    assert apart_from_terms(sentence, ["dog", "⁀s", "dog"]) == ["dog", "⁀s", "dog"]


def test_a_name_is_copied_whole_only_where_the_corpus_copies_names(train):
    names = [f"{a}{b}{c}" for a, b, c in product("KLM", ["an", "or", "ik"], ["ta", "su", "be"])]
    for respell in str, _in_greek:
        pairs = [
            (f"we see {name}", f"wir sehen {respell(name)}") for name in names if name != "Korta"
        ]
        system = train(pairs, "en", "de", units="subword")
        best = system.translate("we see Korta")
        fixed = [step.words for step in best.derivation if step.kind == "glossary"]
        assert fixed == ([["Korta"]] if respell is str else [])
        assert best.words[-1] == respell("Korta")
        # Its last letters have no rules, and half a name is no translation.
        assert system.translate("we see Kortabe").words[-1] == "Kortabe"


def test_a_copy_that_the_search_chose_is_linked_to_its_word(train):
    system = train(
        [("we see Korta", "wir sehen Korta"), ("we go", "wir gehen")] * 2,
        "en",
        "de",
        units="subword",
    )
    weights = system.forest("we").weights | {"copies": 50}
    best = system.translate("we see Korta", weights=weights)
    assert best.features["copies"] >= 1
    assert (1, best.words.index("see")) in best.alignment


def _in_greek(name):
    return name.translate(str.maketrans("KLManoriktsube", "ΚΛΜανορικτσυβε"))


def test_a_term_is_found_inside_a_script_without_spaces(train):
    system = train([("私は東京です", "I am Tokyo")] * 3, "ja", "en")
    assert "capital" in system.translate("私は東京です", glossary={"京": "capital"}).translation


def test_pictures_and_saved_forests(german, tmp_path):
    source = "the dog sees a tables, %s."
    best = german.translate(source)
    german.forest(source, lm=True).save(tmp_path / "forest")
    forest = jointdec.Forest.load(tmp_path / "forest")
    assert (forest.best().translation, forest.best().words) == (best.translation, best.words)
    assert forest.force(best.units)
    (record,) = json.loads(forest.draw("json").text)["sentences"]
    assert record["source"] == best.source
    assert all(cell["span"][1] <= len(best.source) for cell in record["spans"])
    pictures = [forest.draw("json"), forest.draw("dot"), best.derivation.draw()]
    pictures += [forest.draw("svg", show=show) for show in ("forest", "chart", "derivation")]
    assert not any(MARKS.search(picture.text) for picture in pictures)


def test_trees_are_over_words(train, tmp_path):
    pairs = [("dogs walked", "Hunde liefen"), ("cats talked", "Katzen sprachen")]
    trees = [f"(S (NN {noun}) (VB {verb}))" for noun, verb in (pair[0].split() for pair in pairs)]
    (tmp_path / "trees").write_text("\n".join([*trees, "(S (NN other) (VB words))"]))
    pairs = [(*pair, None) for pair in (*pairs, pairs[0])]
    options = {"units": "subword", "models": "t2s", "source_trees": tmp_path / "trees"}
    with pytest.warns(match="do not fit: 1; the first is .*line 3"):
        system = train(pairs, "en", "de", **options)
    best = system.translate(tree="(S (NN cats) (VB walked))")
    assert (best.source, best.translation) == (["cats", "walked"], "katzen liefen")
    with pytest.raises(jointdec.Error, match="line 1"):
        train(pairs[::-1][1:] + pairs[1:2], "en", "de", **options)


@pytest.mark.parametrize(
    ("text", "leaves"),
    [("A dog — old — runs…", "A dog -- old -- runs ..."), ("In the U.K.", "In the U.K. .")],
)
def test_a_parsers_spelling_fits(german, text, leaves):
    tree = f"(S {' '.join(f'(X {leaf})' for leaf in leaves.split())})"
    assert german.translate(text, tree=tree).translation == german.translate(text).translation


def test_the_leaf_that_does_not_fit_is_named(german):
    with pytest.raises(jointdec.Error, match="leaf 2 of the tree is 'cat'"):
        german.translate("The dog sees…", tree="(S (X The) (X cat) (X sees) (X ...))")


def test_a_long_derivation_prints_as_a_tree():
    best = jointdec.load().translate("a " * 1000, models="hiero", pop_limit=1)
    assert str(best.derivation.tree()).count(" a)") == 1000


def test_labels_that_the_table_lacks_are_named(cli):
    done = cli("decode", "--models", "t2s", stdin="(S (NOUN 总统) (VERB 访问) (PROPN 法国))\n")
    assert "NOUN, PROPN, VERB" in done.stderr
    assert "unknown words: 3" in done.stderr


def test_raw_text_into_a_tokenised_system(train):
    system = train([("a dog runs .", "ein hund rennt .", None)], None, None)
    with warnings.catch_warnings(action="error"):
        system.translate("a cat runs .")
    with pytest.warns(match="looks like raw text, as in 'runs.'"):
        system.translate("A dog runs.")
