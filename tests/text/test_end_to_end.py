"""Systems trained on raw text and on characters, from the files to their translations."""

import random
from importlib.util import find_spec
from pathlib import Path

import pytest

import jointdec
from jointdec.formats.lines import read_lines

pytestmark = pytest.mark.filterwarnings("ignore:.*fixed discounts")

CORPUS = Path(__file__).parents[2] / "grammars" / "demo" / "corpus"


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def raw_english(name):
    for line in read_lines(CORPUS / name):
        yield line[0].upper() + line[1:].replace(" .", ".").replace(" ,", ",")


def raw_chinese(name):
    return (line.replace(" ", "") for line in read_lines(CORPUS / name))


def test_raw_text_with_trees_of_another_segmentation(tmp_path):
    folder = tmp_path / "system"
    jointdec.train(
        source=write(tmp_path / "zh", raw_chinese("train.zh")),
        target=write(tmp_path / "en", raw_english("train.en")),
        source_trees=CORPUS / "train.zh.tree",
        source_lang="zh",
        target_lang="en",
        aligner="fast_align",
        out=folder,
    )
    system = jointdec.load(folder.rename(tmp_path / "moved"))
    raw, english = "总统访问了法国。", "The president visited France."
    tree = "(IP (NP (NN 总统)) (VP (VV 访问) (AS 了) (NP (NR 法) (NR 国))) (PU 。))"
    assert system.translate(raw, models=["hiero"]).translation == english
    assert system.translate(raw, tree=tree, models=["t2s"]).translation == english
    assert system.translate(tree=tree, models=["t2s"]).translation == english


def test_tuning_scores_detokenised_output_against_raw_references(tmp_path, cli):
    jointdec.train(
        source=CORPUS / "train.zh",
        target=write(tmp_path / "en", raw_english("train.en")),
        aligner="fast_align",
        target_lang="en",
        out=tmp_path / "system",
    )
    references = write(tmp_path / "references", raw_english("dev.en"))
    tuned = jointdec.tune(tmp_path / "system", CORPUS / "dev.zh", [references], iterations=1)
    cli("decode", CORPUS / "dev.zh", "--system", "system", "-o", "output")
    (scores,) = jointdec.score([tmp_path / "output"], refs=[references], resamples=0)
    assert tuned.score == pytest.approx(scores["bleu"].score)
    assert tuned.score > 70


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs spaCy's en_core_web_sm")
def test_the_recorded_parser_serves_decoding(tmp_path):
    jointdec.train(
        source=write(tmp_path / "en", raw_english("train.en")),
        target=write(tmp_path / "zh", raw_chinese("train.zh")),
        source_lang="en",
        target_lang="zh",
        parser="spacy:en_core_web_sm",
        aligner="fast_align",
        out=tmp_path / "system",
    )
    system = jointdec.load(tmp_path / "system")
    best = system.translate("The president visited France.", models=["t2s"])
    assert best.translation == "总统访问了法国。"


def test_transliteration_by_characters(tmp_path, cli):
    letters = dict(zip("абдиклмношщ ", [*"abdiklmno", "sh", "shch", " "], strict=True))
    generator = random.Random(1)
    names = [
        " ".join("".join(generator.choices("абдиклмношщ", k=4)) for _ in range(2))
        for _ in range(150)
    ]
    write(tmp_path / "ru", names)
    write(tmp_path / "en", ("".join(map(letters.get, name)) for name in names))
    options = "--units", "char", "--lm-order", "6", "--aligner", "fast_align"
    cli("train", "--source", "ru", "--target", "en", "--out", "system", *options)
    output = cli("decode", "--system", "system", stdin="миша ладно\n\nоблако\n").stdout
    assert output == "misha ladno\n\noblako\n"
