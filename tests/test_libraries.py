"""What we assume of the libraries that do part of the work."""

import random

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from thot.alignment import EflomalAlignmentModel, FastAlignModel

import jointdec
from jointdec.text.lengths import MAX_WORDS
from jointdec.text.parser import Parser
from jointdec.text.version1.tokenizers import make_tokenizer, normalize
from jointdec.training.thot_aligners import align_with_thot

PIECES = [*".,'`-a1A \t\xa0\u2028\x85\x1c\x01\"<&;@#中한é\u0301😀", "...", "Mr", "DOT", "MULTI"]


@pytest.mark.parametrize("model", [EflomalAlignmentModel, FastAlignModel])
def test_sil_thot_skips_no_pair_that_we_keep(model):
    # It would leave a longer pair out without a word, and number the later ones differently.
    assert model().max_sentence_length >= MAX_WORDS


def test_the_longest_pair_is_aligned_and_the_next_keeps_its_place(tmp_path):
    chance = random.Random(1)
    sentences = [chance.sample(range(MAX_WORDS), 8) for _ in range(500)]
    sentences += [range(MAX_WORDS), [5, 9]]
    pairs = [[[f"{side}{word}" for word in words] for side in "fe"] for words in sentences]
    links = align_with_thot(pairs, tmp_path, "fast_align", 0, 1, float)
    diagonal = " ".join(f"{at}-{at}" for at in range(MAX_WORDS))
    assert links[-2:] == [diagonal, "0-0 1-1"]


@pytest.fixture(scope="module", params=["en", "fr", "de", "zh"])
def tokenize(request):
    return make_tokenizer(request.param)


@given(text=st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_a_tokeniser_loses_and_invents_no_character(tokenize, text):
    words = tokenize(text)
    assert all(words)
    assert "".join(words) == "".join(normalize(text).split())


def test_no_word_is_reserved_by_a_tokeniser(tokenize):
    words = ["DOTMULTI", "DOTDOTMULTIple", "THISISPROTECTED000", "..."]
    assert tokenize(" ".join(words)) == words


@pytest.mark.parametrize(
    ("hypotheses", "refs"),
    [
        (["", ""], [["a b c d", "e"]]),
        (["a b c d", "e"], [["", ""]]),
        (["", ""], [["", ""]]),
        (["a b c d e", "a", ""], [["", "a b c", "x"], ["a b c d f", "", ""]]),
        (["a\xa0b c\u2028d e <skipped>"], [["a b\x85c d e &amp;"]]),
    ],
)
def test_blank_segments_and_odd_spaces_score_as_in_sacrebleu(hypotheses, refs):
    (found,) = jointdec.score([hypotheses], refs, resamples=3)
    # A blank beside another reference is no reference, which sacrebleu spells as None.
    refs = [[text or None for text in each] for each in refs] if len(refs) > 1 else refs
    for name, metric in ("bleu", sacrebleu.BLEU), ("chrf", sacrebleu.CHRF), ("ter", sacrebleu.TER):
        assert found[name].score == pytest.approx(metric().corpus_score(hypotheses, refs).score)
    assert 0 <= found["meteor"].score <= 100


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_spacy_model_that_cuts_words_anew(tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    model = spacy.blank("en")
    model.add_pipe("parser").add_label("dep")
    model.add_pipe("token_splitter", config={"min_length": 4, "split_length": 2})
    model.initialize()
    model.to_disk(tmp_path / "usual")
    model.rename_pipe("token_splitter", "own")
    model.to_disk(tmp_path / "own")
    (tree,) = Parser(str(tmp_path / "usual")).parse([["lengthy"]])
    assert " lengthy)" in tree
    # An installed model may have components that a folder may not.
    monkeypatch.setattr("jointdec.text.spacy_models._check_folder", lambda _: None)
    with pytest.raises(jointdec.Error, match="merges or splits words"):
        list(Parser(str(tmp_path / "own")).parse([["lengthy"]]))
