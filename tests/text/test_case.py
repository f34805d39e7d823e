"""The case of a translation follows its source's, and a line may hold several sentences."""

import pytest

from jointdec.text import TextSettings, learn_text_pipeline
from jointdec.training.paragraphs import sentence_pairs, sentences_of


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Open the file", "Öffne die Datei"),
        ("we save it", "wir sichern es"),
        ("THE DOG SEES %s", "DER HUND SIEHT %s"),
        ("The Dog Sees A Tree", "Der Hund Sieht Einen Baum"),
        ("The dog sees a TABLE", "Der Hund sieht einen TISCH"),
        ("They tell US the WHO", "Sie sagen US der WHO"),
        ("Zork sees a tree", "Zork sieht einen Baum"),
    ],
)
def test_case(german, source, output):
    assert german.translate(source).translation == output


def test_turkish_has_two_kinds_of_i(train):
    system = train([("very good light", "çok iyi ışık", None)], "en", "tr")
    sources = "Good light", "Light", "GOOD LIGHT"
    assert [system.translate(s).translation for s in sources] == ["İyi ışık", "Işık", "İYİ IŞIK"]


def test_a_corpus_that_drops_title_case_is_followed(train):
    pairs = [("Open Recent File", "Letzte Datei öffnen", [2, 0, 1])] * 10
    pairs += [("we open a recent file", "wir öffnen eine letzte Datei", None)] * 11
    assert train(pairs, "en", "de").translate("Open Recent File").translation == pairs[0][1]


def test_sentences_are_translated_as_they_are_apart(german):
    sentences = ["The dog sees a tree now.", "THE TREE SEES A BALL NOW.", "The ball sees %s now."]
    apart = [german.translate(sentence, nbest=4) for sentence in sentences]
    together = german.translate(line := " ".join(sentences), nbest=4)
    assert together.translation == " ".join(each.translation for each in apart)
    sums = [
        a.score + b.score + c.score
        for a in apart[0].nbest
        for b in apart[1].nbest
        for c in apart[2].nbest
    ]
    assert [entry.score for entry in together.nbest] == pytest.approx(sorted(sums)[::-1][:4])
    assert together.explain().score == pytest.approx(together.score, abs=1e-4)
    assert together.derivation.words == together.words
    assert german.force(line, translation=together.translation).score == pytest.approx(
        together.score
    )
    assert german.translate(" ".join(sentences[:1] * 200)).translation.count("Hund") == 200


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "Mr. Li met J. Smith on 3. March.",
            "It was 3.5 km.",
            "“Why?” she asked.",
            "(Go!)",
            "Yes.",
        ],
        ["« Il vient. »", "Elle part..."],
        ["他来了。", "“好！”", "她走了。"],
        ["कुत्ता दौड़ता है।", "बिल्ली सोती है।"],
    ],
)
def test_where_sentences_end(sentences):
    side = learn_text_pipeline(TextSettings("en"), ["the dog runs 3 km in the park"], []).source
    assert sentences_of(("" if "。" in sentences[0] else " ").join(sentences), side) == sentences


def test_paragraphs_are_paired_by_their_lengths():
    source = ["a" * length for length in (80, 30, 40, 200, 60)]
    target = ["b" * length for length in (82, 71, 195, 61)]
    lengths = [tuple(map(len, pair)) for pair in sentence_pairs(source, target)]
    assert lengths == [(80, 82), (71, 71), (200, 195), (60, 61)]


def test_training_splits_paragraphs_or_warns(train, german_pairs, caplog):
    source, target = (" ".join(pair[side] for pair in german_pairs[:60:3]) for side in (0, 1))
    with caplog.at_level("INFO", "jointdec"):
        train([(source, target)], "en", "de")
    assert "20 sentence pairs" in caplog.text
    with pytest.warns(match="paragraphs that cannot be split"):
        train([(source, target.replace(".", ","))], "en", "de")
