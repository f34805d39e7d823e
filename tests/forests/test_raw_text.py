"""Forcing, glossaries and alignments in systems that tokenise their text."""

import pytest

import jointdec
from jointdec.formats.lines import read_lines

pytestmark = pytest.mark.filterwarnings("ignore:.*fixed discounts")

ENGLISH, CHINESE = "The president visited France.", "总统访问了法国。"


@pytest.fixture(scope="module")
def train(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    english, chinese = (read_lines(demo / "corpus" / f"train.{side}") for side in ("en", "zh"))
    raw = [line[0].upper() + line[1:].replace(" .", ".").replace(" ,", ",") for line in english]
    (folder / "en").write_text("\n".join(raw), "utf-8")
    (folder / "zh").write_text("\n".join(chinese).replace(" ", ""), "utf-8")

    def make(source, target, **options):
        out = tmp_path_factory.mktemp("system")
        files = {"source": folder / source, "target": folder / target}
        jointdec.train(**files, aligner="fast_align", out=out, **options)
        return jointdec.load(out)

    return make


def test_into_raw_english(train):
    system = train("zh", "en", source_lang="zh", target_lang="en")
    best = system.translate(CHINESE, mode="mbr", confidence=True)
    assert best.translation == ENGLISH
    assert best.words == ["The", "president", "visited", "France", "."]
    assert len(best.confidence) == len(best.words)
    assert (best.source.index("法国"), 3) in best.alignment
    forced = system.force(CHINESE, translation=ENGLISH)
    assert (forced.translation, forced.words) == (ENGLISH, best.words)

    for given in ("the Republic (of France)", "U.S.-led 5%-club", "l'Hexagone", "A & B, Inc"):
        found = system.translate(CHINESE, glossary={"法国": given})
        assert found.translation == f"The president visited {given}."
    assert (
        "toured Gaul"
        in system.translate(CHINESE, glossary={"访问了法国": "toured Gaul"}).translation
    )


def test_from_raw_english(train):
    system = train("en", "zh", source_lang="en", target_lang="zh")
    for term in ("the president", "The president", "The President", "THE PRESIDENT"):
        assert "元首" in system.translate(ENGLISH, glossary={term: "元首"}).translation
    assert "高卢" in system.translate(ENGLISH, glossary={"France.": "高卢。"}).translation
    assert "高卢" not in system.translate(ENGLISH, glossary={"Fran": "高卢"}).translation
