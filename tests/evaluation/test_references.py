"""Which references count, and how the target language decides the settings of the metrics."""

import unicodedata
import warnings

import pytest
import sacrebleu

import jointdec
from jointdec import Error, JointdecWarning

ENGLISH, GERMAN, FRENCH = (
    "a dog runs in the park",
    "ein Hund rennt im Park",
    "un chien court au parc",
)


@pytest.fixture
def save(tmp_path):
    def save(*documents, name="set.xml"):
        body = "".join(f'<doc id="{n}">{text}</doc>\n' for n, text in enumerate(documents))
        (tmp_path / name).write_text(f'<?xml version="1.0"?>\n<dataset>\n{body}</dataset>\n')
        return tmp_path / name

    return save


def part(tag, language, text):
    return f'<{tag} lang="{language}"><p><seg id="1">{text}</seg></p></{tag}>'


def scored(output, refs, metric="bleu", **options):
    [scores] = jointdec.score([output], refs, metrics=[metric], resamples=0, **options)
    return scores[metric]


def value(*arguments, **options):
    return round(scored(*arguments, **options).score, 2)


def test_a_supplement_is_neither_source_nor_reference(save):
    path = save(
        part("src", "en", "a dgo") + part("ref", "de", GERMAN) + part("supplemental", "en", ENGLISH)
    )
    assert value([ENGLISH], path) == 0
    assert value([GERMAN], path, source=path) == 100


def test_documents_without_references_are_skipped_and_counted(save, caplog):
    path = save(
        part("src", "en", "a suite"), part("src", "en", ENGLISH) + part("ref", "de", GERMAN)
    )
    with caplog.at_level("INFO", "jointdec"):
        assert value(["x y z", GERMAN], path) == 100
    assert "skipped 1 of 2 segments" in caplog.text
    assert value([GERMAN], path) == value(["", GERMAN], path, source=path) == 100
    with pytest.raises(Error, match="has 3 lines"):
        value(["a", "b", "c"], path)


def test_references_in_several_languages_are_never_pooled(save):
    german, french = part("ref", "de", GERMAN), part("ref", "fr", FRENCH)
    for refs in save(german + french), [save(german, name="de"), save(french, name="fr")]:
        with pytest.raises(
            Error, match=r"several languages \(de, fr\), so name one with --target-lang"
        ):
            value([FRENCH], refs)
        with pytest.raises(Error, match="none is in cs"):
            value([FRENCH], refs, target_lang="cs")
        assert [value([FRENCH], refs, target_lang=c) for c in ("de", "fr-CA", "fra")] == [
            0,
            100,
            100,
        ]
        assert value(save(part("hyp", "fr", FRENCH), name="out"), refs) == 100


def test_references_that_are_marked_as_another_language_warn(save):
    with pytest.warns(JointdecWarning, match="marked as de, but the target language is fr"):
        value([FRENCH], save(part("ref", "de", GERMAN)), target_lang="fr")


@pytest.mark.parametrize(
    ("output", "reference", "tokenizer"),
    [
        ("他们今天在上海看电影。", "他们今天在上海看演出。", "zh"),
        ("他们用 iPhone 15 看电影。", "他们用 iPhone 15 看演出。", "zh"),
        ("他们 今天 在 上海 看 电影 。", "他们 今天 在 上海 看 演出 。", "13a"),
        ("彼らは今日映画を見ました。", "彼らは昨日映画を見ました。", "char"),
        ("วันนี้พวกเขาดูหนัง", "วันนี้พวกเราดูหนัง", "char"),
        ("Kraeuterbuch", "Kräuterbuch", "char"),
        ("그들은 오늘 극장에서 영화를 봤다", "그들은 오늘 극장에서 영화를 본다", "13a"),
    ],
)
def test_the_tokeniser_suits_the_script_of_plain_references(output, reference, tokenizer):
    found = scored([output], [[reference]])
    expected = sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
    assert found.score == pytest.approx(expected) and expected > 50
    assert f"tok:{tokenizer}|" in found.signature


def test_chinese_is_scored_as_sacrebleu_does_for_that_language(save):
    output, reference = "他们 今天 看 电影 。", "他们 今天 看 演出 。"
    expected = sacrebleu.BLEU(trg_lang="zh").corpus_score([output], [[reference]]).score
    assert value([output], save(part("ref", "zh", reference))) == round(expected, 2)
    assert value([output], [[reference]], target_lang="zh-Hans") == round(expected, 2)
    assert (
        "tok:none" in scored([output], [[reference]], target_lang="zh", tokenize="none").signature
    )
    assert value(["他们今天看电影。"], [["他们今天看演出。"]], "ter") == 25


def test_output_without_spaces_warns_if_the_references_are_segmented():
    with pytest.warns(JointdecWarning, match="output 1 has no spaces"):
        value(["他们今天看电影。"], [["他们 今天 看 电影 。"]])


def test_a_blank_among_several_references_is_no_reference():
    output, reference = ["a dog runs in"], [ENGLISH]
    assert value(output, [reference, [""]]) == value(output, [reference]) == 60.65
    assert value([*output, "x"], [[*reference, ""], ["", ""]]) < 100


def test_blank_lines_at_the_end_of_one_file_pair_with_nothing():
    assert value([ENGLISH, "", " "], [[ENGLISH]]) == value([ENGLISH], [[ENGLISH, ""]]) == 100
    with pytest.raises(Error, match="has 2 lines"):
        value([ENGLISH, ""], [[ENGLISH, GERMAN], [ENGLISH]])


def test_another_normal_form_warns():
    composed = "schöne Grüße"
    decomposed = unicodedata.normalize("NFD", composed)
    with pytest.warns(
        JointdecWarning, match="references are in Unicode's form NFD and output 1 in NFC"
    ):
        value([composed], [[decomposed]])
    with warnings.catch_warnings(action="error", category=JointdecWarning):
        assert value([decomposed], [[decomposed]], "chrf") == 100


def test_meteor_stems_in_the_target_language(save):
    output, reference = ["die Zeitungen lagen"], "die Zeitung lag"
    german = value(output, [[reference]], "meteor", stemmer="german")
    assert value(output, save(part("ref", "de", reference)), "meteor") == german
    assert value(output, [[reference]], "meteor", target_lang="deu") == german
    assert value(output, [[reference]], "meteor") < german
    assert "stem:none" in scored(output, [[reference]], "meteor", target_lang="bm").signature


def test_moses_tokens_match_references_whose_entities_the_markup_decoded(save):
    line = "john &apos;s dog says &quot; no &quot;"
    assert value([line], save(part("ref", "en", line)), tokenize="none") == 100
    assert (
        value([line], save(part("ref", "en", line.replace("&", "&amp;"))), tokenize="none") == 100
    )
    assert value([line], [['john \'s dog says " no "']], tokenize="none") < 50


def test_accuracy_and_cer(cli, tmp_path):
    (tmp_path / "out").write_text("kitten\nüber all\nSame\nx\n", "cp1252")
    (tmp_path / "ref").write_text("sitting\nüberall\nsame\nx\n", "cp1252")
    options = ["--metrics", "accuracy,cer", "--resamples", "0", "--encoding", "cp1252"]
    lines = cli("score", "out", "--refs", "ref", *options).stdout.splitlines()
    assert lines[1:3] == [
        "  accuracy = 25.00  exact lines: 1 of 4",
        "  CER = 26.32  edits: 5 for 19 characters; lower is better",
    ]
    assert (
        "accuracy = 50.00" in cli("score", "out", "--refs", "ref", *options, "--lowercase").stdout
    )
    with pytest.raises(Error, match="CER's limit of 100,000 characters"):
        value(["a" * 100_001], [["a"]], "cer")
