"""Other toolkits' tables: each spelling of a rule means the same, and real tables decode."""

import gzip
import math

import pytest
from sacrebleu import corpus_bleu
from support import EXACT

import jointdec
from jointdec.training.exporting import export

pytestmark = pytest.mark.filterwarnings("ignore:.*(features|weights) without")

TREE = "(S (NP (D the) (N dog)) (V runs))"
HALF = math.log(0.5)


def system_of(folder, kind, dialect, rules, weights="m.f0 = 1\nm.unknown = -50"):
    if isinstance(rules, list):
        (folder / "rules").write_text("\n".join(rules))
        rules = "rules"
    (folder / "jointdec.toml").write_text(
        f'format = 1\n[models.m]\nkind = "{kind}"\nrules = "{rules}"\ndialect = "{dialect}"\n'
        f'escape = "{"xml" if dialect == "moses" else "none"}"\n[weights]\n{weights}'
    )
    return jointdec.load(folder)


# Each has a rule that swaps two tails, at ln 0.5, and one for each tail. Where there are labels,
# a last rule has the best score and the wrong label.
SPELLINGS = {
    ("hiero", "moses"): [
        "the [X][X] [X][X] [X] ||| [X][X] der [X][X] [X] ||| 0.5 ||| 0-1 1-2 2-0 ||| 1 1 1 ||| |||",
        "dog [X] ||| Hund [X] ||| 1",
        "runs [X] ||| rennt [X] ||| 1",
    ],
    ("hiero", "joshua"): [
        f"[X] ||| the [X,1] [X,2] ||| [X,2] der [X,1] ||| {-HALF}",
        "[X] ||| dog ||| Hund ||| 0",
        "[X] ||| runs ||| rennt ||| 0",
    ],
    ("hiero", "travatar"): [
        f'"the" x0:X x1:X @ X ||| x1:X "der" x0:X @ X ||| f0={HALF}',
        '"dog" @ X ||| "Hund" @ X |||',
        '"runs" @ X ||| "rennt" @ X |||',
    ],
    ("s2t", "cdec"): [
        f"[S] ||| the [NN] [VV] ||| [2] der [1] ||| {HALF}",
        "[NN] ||| dog ||| Hund ||| 0",
        "[VV] ||| runs ||| rennt ||| 0",
        "[NN] ||| runs ||| Läufe ||| 1",
    ],
    ("s2t", "moses"): [
        "the [X][NN] [X][VV] [X] ||| [X][VV] der [X][NN] [S] ||| 0.5 ||| 1-2 2-0",
        "dog [X] ||| Hund [NN] ||| 1",
        "runs [X] ||| rennt [VV] ||| 1",
        "runs [X] ||| Läufe [NN] ||| 2",
    ],
    ("t2s", "cdec"): [
        f"(S (NP (D the) [N]) [V]) ||| [2] der [1] ||| {HALF}",
        "(N dog) ||| Hund ||| 0",
        "(V runs) ||| rennt ||| 0",
    ],
    ("t2s", "moses"): [
        "the [N][X] [V][X] [S] ||| [V][X] der [N][X] [X] ||| 0.5 ||| 1-2 2-0",
        "dog [N] ||| Hund [X] ||| 1",
        "runs [V] ||| rennt [X] ||| 1",
        "runs [N] ||| Läufe [X] ||| 2",
    ],
    ("t2t", "moses"): [
        "the [N][NN] [V][VV] [S] ||| [V][VV] der [N][NN] [S] ||| 0.5 ||| 1-2 2-0",
        "dog [N] ||| Hund [NN] ||| 1",
        "runs [V] ||| rennt [VV] ||| 1",
        "runs [V] ||| Läufe [NN] ||| 2",
    ],
    ("t2t", "travatar"): [
        f'S ( NP ( D ( "the" ) x0:N ) x1:V ) ||| x1:VV "der" x0:NN @ S ||| f0={HALF}',
        'N ( "dog" ) ||| "Hund" @ NN |||',
        'V ( "runs" ) ||| "rennt" @ VV |||',
        'V ( "runs" ) ||| "Läufe" @ NN ||| f0=1',
    ],
}


@pytest.mark.parametrize(("kind", "dialect"), SPELLINGS)
def test_each_spelling_means_the_same_also_when_exported(kind, dialect, tmp_path):
    system = system_of(tmp_path, kind, dialect, SPELLINGS[kind, dialect])
    export(tmp_path, tmp_path / "text", models=None, inputs=None, compress=False)
    for each in (system, jointdec.load(tmp_path / "text")):
        best = each.translate(tree=TREE)
        assert (best.translation, best.score) == ("rennt der Hund", pytest.approx(HALF))
        expected = "(S (VV rennt) der (NN Hund))" if kind.endswith("2t") else None
        assert best.target_tree == expected


def test_joshua_negates_only_unnamed_values(tmp_path):
    system = system_of(tmp_path, "hiero", "joshua", ["[X] ||| a ||| b ||| 1 own=2 -3"])
    features = system.translate("a").features
    assert [features[f"m.{name}"] for name in ("f0", "own", "f1")] == [-1, 2, 3]


def test_moses_phrase_pairs(tmp_path):
    pairs = ["# &#91;X&#93; ||| &amp; ||| 0.5 0 ||| 1-0 ||| 2 2 1 ||| rare 3 ||| {{Tree a}}"]
    best = system_of(tmp_path, "phrase", "moses", pairs).translate("# [X]")
    assert (best.translation, best.alignment) == ("&", [(1, 0)])
    values = [best.features[f"m.{name}"] for name in ("f0", "f1", "rare")]
    assert values == pytest.approx([HALF, -100, 3])


@pytest.mark.parametrize(
    ("kind", "dialect", "line", "message"),
    [
        ("hiero", "cdec", "[NP] ||| a ||| b ||| 1", "try kind s2t"),
        ("phrase", "cdec", "[X] ||| a [X,1] ||| [X,1] ||| 1", "try kind hiero"),
        ("hiero", "moses", "a ||| b ||| 1", "not a Moses rule of kind hiero"),
        ("hiero", "moses", "a [NP] ||| b [X] ||| 1", "try kind t2s or t2t"),
        ("hiero", "moses", "a [X][X] [X] ||| [X][X] [X] ||| 1 ||| 0-0", "no link pairs"),
        ("phrase", "moses", "a ||| b ||| -0.7", "'-0.7' is not a probability"),
        ("s2t", "joshua", "[S] ||| a [NP,1] ||| [VP,1] ||| 1", "another label"),
        ("s2t", "joshua", "[S] ||| [NP,1] ||| [NP,1] ||| 1", "only a gap"),
        ("t2t", "travatar", 'N ( "a" ) ||| "b" ||| p=1', "a target label is missing"),
        ("t2s", "cdec", "(S [NP] ||| [1] ||| 1", "never closed"),
        ("t2s", "cdec", "(S [NP]) ||| [1] |||0.5", "not a cdec tree rule"),
    ],
)
def test_a_wrong_line_is_named(kind, dialect, line, message, tmp_path):
    with pytest.raises(jointdec.Error, match=f"rules, line 2: .*{message}"):
        system_of(tmp_path, kind, dialect, ["", line]).translate(tree=TREE)


def lines_of(path):
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return text.decode().rstrip("\n").split("\n")


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("phrase", "moses/phrase/phrase-table.gz"),
        ("hiero", "moses/hiero/rule-table.gz"),
        ("hiero", "joshua/labelled/hi-en.grammar.gz"),
        ("hiero", "joshua/labelled/sparse.grammar"),
        ("hiero", "joshua/labelled/wa_grammar"),
        ("s2t", "joshua/samt/grammar.sample"),
    ],
)
def test_real_tables_translate_their_own_rules(kind, table, data, tmp_path):
    path, dialect = data / "formats" / table, table.split("/")[0]
    system = system_of(tmp_path, kind, dialect, path)
    sides = [line.split(" ||| ")[dialect == "joshua" :][:2] for line in lines_of(path)]
    sides = [[side.removesuffix(" [X]") for side in pair] for pair in sides]
    plain = [(source, target) for source, target in sides if not {"[", "&"} & {*source, *target}]
    assert plain
    for source, target in plain[:: len(plain) // 30 + 1]:
        assert system.force(source, translation=target, **EXACT) is not None


def test_a_real_moses_syntax_table_reads_xml_trees(data, tmp_path):
    folder = data / "formats/moses/t2s"
    weights = "\n".join([*(f"m.f{n} = 0.2" for n in range(4)), "m.unknown = -5", "words = 0.3"])
    system = system_of(tmp_path, "t2s", "moses", folder / "rule-table.gz", weights)
    found = system.translate_batch(trees=lines_of(folder / "input.xml"))
    references = [line.replace("&apos;", "'") for line in lines_of(folder / "corpus.target")]
    # These are the sentences that the rules came from.
    assert corpus_bleu([each.translation for each in found], [references], force=True).score > 50


@pytest.mark.parametrize("folder", ["hiero", "t2s"])
def test_a_real_glue_grammar_loads_as_labelled_rules(folder, data, tmp_path):
    system = system_of(tmp_path, "s2t", "moses", data / "formats/moses" / folder / "glue-grammar")
    assert system.translate("<s> a </s>").target_tree == "(S (S (S <s>) (X a)) </s>)"


def test_training_reads_real_xml_trees_on_both_sides(data, tmp_path):
    text = data / "formats/moses/xml-trees/parallelC.de-en.en"
    trees = text.with_suffix(".parsed.en")
    lines, links = lines_of(text), tmp_path / "links"
    same = (" ".join(f"{at}-{at}" for at in range(len(line.split()))) for line in lines)
    links.write_text("\n".join(same))
    options = {"source_trees": trees, "target_trees": trees, "alignments": links}
    system = jointdec.train(text, text, tmp_path / "copier", models="s2t,t2t", **options)
    best = system.translate(lines[0], tree=lines_of(trees)[0], models="t2t")
    assert best.translation == lines[0].strip()
    assert best.target_tree.startswith("(sent ")
