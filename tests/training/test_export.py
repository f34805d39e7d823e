import gzip

import pytest
from training.corpora import TOY, contents, write_corpus

import jointdec

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

ODD_WORDS = ["[X,1]", "[note]", "|||", "x0", '"', "(", "-RRB-", "<s>", "<seg", "&amp;", "NULL", "#"]
ODD_WORDS += ["no\N{NO-BREAK SPACE}break", "line\u2028end", "next\x85line"]


@pytest.fixture
def system(tmp_path):
    return jointdec.train(**write_corpus(tmp_path), out=tmp_path / "system")


def ranked(system, tree, **options):
    best = system.translate(tree=tree, nbest=10, **options)
    return {entry.translation: entry.score for entry in best.nbest}


@pytest.mark.filterwarnings("error:weights without")
@pytest.mark.parametrize("flags", [[], ["--gzip"], ["--filter", "input.tree"]])
def test_exported_system_decodes_alike(system, tmp_path, cli, flags):
    tree = "(NP (DT the) (JJ blue) (NN house))"
    (tmp_path / "input.tree").write_text(f"{tree}\n(())\n")
    # The failed parse has no sentence, so filtering reports it and goes on.
    cli("export", "system", "--out", "text", *flags, status=int("--filter" in flags))
    assert ranked(jointdec.load(tmp_path / "text"), tree) == pytest.approx(ranked(system, tree))
    files = contents(tmp_path / "text")
    rules = gzip.decompress(files["hiero.rules.gz"]) if "--gzip" in flags else files["hiero.rules"]
    assert b"[X] ||| blue [X,1] ||| [X,1] bleue ||| pef=" in rules
    assert (b"rouge" in rules) != ("--filter" in flags)


def test_export_of_one_model_is_plain_text_for_other_toolkits(tmp_path, cli):
    corpus = write_corpus(
        tmp_path,
        target=[line.replace("la ", "l' ") for line in TOY["target"]],
        alignments=[*TOY["alignments"][:3], "1-1"],
    )
    jointdec.train(**corpus, out=tmp_path / "system")
    cli("export", "--system", "system", "--out", "text", "--models", "t2s")
    files = contents(tmp_path / "text")
    assert files.keys() == {"jointdec.toml", "t2s.rules", "lm.arpa"}
    fields = [line.split(" ||| ")[:2] for line in files["t2s.rules"].decode().splitlines()]
    assert ['DT ( "the" )', '"l\'"'] in fields
    assert ['DT ( "the" )', ""] in fields
    assert b"\\data\\" in files["lm.arpa"]
    assert "warning" not in cli("decode", "--system", "text", stdin="(NN house)").stderr


def test_odd_words_stay_words_through_training_and_export(tmp_path, cli):
    pairs = list(zip(ODD_WORDS, ODD_WORDS[1:] + ODD_WORDS[:1], strict=True))
    trees = [f"(S (A a) (W {word.replace('(', '-LRB-')}))" for word, _ in pairs]
    corpus = {
        "source": [f"a {word} " for word, _ in pairs],
        "target": [f"{word} b" for _, word in pairs],
        "source_trees": trees,
        "alignments": ["0-1 1-0"] * len(pairs),
    }
    system = jointdec.train(**write_corpus(tmp_path, corpus), out=tmp_path / "system")
    assert "spells & |" in cli("export", "system", "--out", "text").stderr
    for each in (system, jointdec.load(tmp_path / "text")):
        for text, tree, target in zip(corpus["source"], trees, corpus["target"], strict=True):
            for model in each.models:
                assert each.translate(text, tree=tree, models=model).translation == target


def test_export_refuses_a_used_folder_and_copies_a_bare_binary(system, cli):
    assert "exists already" in cli("export", "system", "--out", "system", status=2).stderr
    (system.folder / "lm.text.gz").write_bytes(gzip.compress(b"another text\n"))
    assert "KenLM binary" in cli("export", "system", "--out", "text").stderr
    assert (system.folder.parent / "text" / "lm.kenlm").exists()


def test_info(system, tmp_path, cli):
    (system.folder / "weights").mkdir()
    (system.folder / "weights" / "t2s.mdd.toml").write_text("lm = 1\n")
    cli("export", "system", "--out", "text")
    count = len((tmp_path / "text" / "hiero.rules").read_text().splitlines())
    for folder in ("system", "text"):
        lines = [" ".join(line.split()) for line in cli("info", folder).stdout.splitlines()]
        index = " in an index of 4 aligned pairs" * (folder == "system")
        start = f"model hiero hiero, {count} rules{index}, max_span 10;"
        assert any(line.startswith(start) for line in lines)
        assert any(line.startswith("lm order 4;") for line in lines)
        assert {"source tokenised text", "tuned t2s.mdd"} <= set(lines)


def test_a_filter_keeps_the_rules_for_a_paragraph_over_the_limit_of_one_search(tmp_path, cli):
    sides = {side: [f"{line.capitalize()}." for line in TOY[side]] for side in ("source", "target")}
    files = write_corpus(tmp_path, sides, input=[" ".join(["The red car."] * 260)])
    del files["input"]
    jointdec.train(**files, out=tmp_path / "system", source_lang="en", target_lang="fr")
    cli("export", "system", "--out", "text", "--filter", "input.txt")
    assert (
        jointdec.load(tmp_path / "text").translate("The red car.").translation
        == "La voiture rouge."
    )
