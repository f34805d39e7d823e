"""Rule tables and language models, as text and packed."""

import gzip

import pytest
from support import write_system

import jointdec
from jointdec import _core
from jointdec.formats.lines import read_lines

pytestmark = pytest.mark.filterwarnings("ignore:features without a weight")

TREE = "(NP (DT das) (NN haus))"
GOOD_RULES = {"hiero": "[X] ||| a ||| b ||| p=1", "t2s": 'N ( "a" ) ||| "b" ||| p=1'}


def ranked(folder, **options):
    found = jointdec.load(folder).translate(**{"tree": TREE, "nbest": 10} | options)
    return [(entry.translation, entry.score) for entry in found.nbest]


def refusal(folder):
    with pytest.raises(jointdec.Error) as caught:
        ranked(folder)
    return str(caught.value)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize(
    ("model", "rule", "cause"),
    [
        ("hiero", "[X] ||| a [X,1] ||| b ||| p=1", "each gap must stand once on each side"),
        ("hiero", "[X] ||| a ||| b [X,1] ||| p=1", "'[X,1]' stands on the target side only"),
        ("hiero", "[X] ||| a [X,1] ||| [X,1] [X,1] ||| p=1", "must stand once on each side"),
        ("hiero", "[X] ||| [X,1] ||| b [X,1] ||| p=1", "the source side is only a gap"),
        ("hiero", "[X] |||  ||| b ||| p=1", "the source side is empty"),
        ("hiero", "[X] ||| a ||| b ||| p=nan", "'p=nan' is not a finite number"),
        ("hiero", "[X] ||| a ||| b ||| -inf", "'-inf' is not a finite number"),
        ("hiero", "[X] ||| a ||| b ||| p=1e39", "'p=1e39' is not a finite number"),
        ("hiero", "[X] ||| a ||| b ||| p=0,5", "'p=0,5' is not a finite number"),
        ("hiero", "[X] ||| a ||| b ||| p=1 ||| 0-1", "'0-1' is no alignment link"),
        ("hiero", f"[X] ||| a ||| {'b ' * 1001}", "longer than the limit of 1000"),
        ("hiero", GOOD_RULES["t2s"], "not a cdec rule"),
        ("t2s", "N ( x0:A x1:B ) ||| x0 ||| p=1", "must stand once on each side"),
        ("t2s", 'N ( "a" ) ||| x0 ||| p=1', "'x0' stands on the target side only"),
        ("t2s", 'N ( "a" ) ||| b ||| p=1', "neither a quoted word nor a variable"),
        ("t2s", 'N ( "a" ||| "b" ||| p=1', "never closed"),
        ("t2s", 'N ( "a" ) ||| "b" ||| p=nan', "'p=nan' is not a finite number"),
        ("t2s", GOOD_RULES["hiero"], "not a Travatar rule"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_rule_is_named_by_file_and_line(tmp_path, model, rule, cause):
    message = refusal(write_system(tmp_path, **{model: [GOOD_RULES[model], "", rule]}))
    assert f"{model}.rules, line 3: " in message
    assert cause in message


def test_a_table_without_rules_warns(tmp_path):
    with pytest.warns(jointdec.JointdecWarning, match=r"hiero\.rules has no rules"):
        assert ranked(write_system(tmp_path, hiero=["# nothing"]))[0][0] == "das haus"


def test_the_same_rule_twice_counts_twice(tmp_path):
    rules = ["[X] ||| a ||| x ||| p=-1", "[X] ||| a ||| x ||| p=-1", "[X] ||| a ||| y ||| p=-0.5"]
    write_system(tmp_path, hiero=rules, weights="hiero.p = 1\nhiero.unknown = -9")
    assert ranked(tmp_path, tree="(N a)", nbest=1) == [("y", -0.5)]
    assert ranked(tmp_path, tree="(N a)", nbest=1, mode="mtd") == [("x", pytest.approx(-0.306853))]


@pytest.mark.parametrize("mode", ["mdd", "mtd"])
def test_a_list_is_short_only_when_the_forest_has_no_more(tmp_path, mode):
    rules = [f"[X] ||| a ||| {word} ||| p={-at}" for at, word in enumerate("xxy", 1)]
    write_system(tmp_path, hiero=rules, weights="hiero.p = 1\nhiero.unknown = -9")
    for count, expected in (2, ["x", "y"]), (3, ["x", "y", "a"]), (50, ["x", "y", "a"]):
        found = ranked(tmp_path, tree="(N a)", nbest=count, mode=mode)
        assert [text for text, _ in found] == expected


def test_feature_names(tmp_path):
    rule = "[X] ||| a ||| b ||| 0.5 named=2 +1e-1 rules=7 unknown=3 lm=4 named=1"
    features = (
        jointdec.load(write_system(tmp_path, hiero=[rule], weights="hiero.f0 = 1"))
        .translate("a")
        .features
    )
    assert {name: value for name, value in features.items() if value} == pytest.approx(
        {"hiero.f0": 0.5, "hiero.f1": 0.1, "hiero.named": 3, "hiero.rules": 1, "words": 1}
        | {"hiero.table_rules": 7, "hiero.table_unknown": 3, "hiero.table_lm": 4}
    )


def test_escaped_words(tmp_path):
    write_system(
        tmp_path,
        hiero=["[X] ||| &#91;X,1&#93; &amp; ||| &#124;&#124;&#124; &lt;s&gt; ||| p=1"],
        t2s=['N ( "&quot;" "a-LRB-" ) ||| "&amp;amp;" ||| p=1'],
        hiero_keys='escape = "xml"',
        t2s_keys='escape = "xml"',
        weights="hiero.p = 1\nt2s.p = 1",
    )
    assert ranked(tmp_path, tree="(N [X,1] &)")[0][0] == "||| <s>"
    assert ranked(tmp_path, tree='(N " a-LRB-)')[0][0] == "&amp;"


@pytest.mark.parametrize("name", ["hiero.rules", "lm.arpa"])
def test_a_cut_off_gzip_file(house, name):
    (house / name).write_bytes(gzip.compress((house / name).read_bytes())[:-30])
    assert f"{name}, line " in refusal(house)
    assert "damaged or cut off" in refusal(house)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\\end\\\n", "", "lm.arpa: the ARPA file is cut off"),
        ("-0.5\tthe house\n", "", "lm.arpa, line 17: there were 1 2-grams, and the header says 2"),
        ("-1.0\tthis", "nan\tthis", "lm.arpa, line 10: expected a log probability"),
        ("-1.0\tthis", "-1,0\tthis", "lm.arpa, line 10: expected a log probability"),
        ("\\data\\", "data", "lm.arpa: neither a KenLM binary nor an ARPA file"),
        ("\\data\\", "iARPA\n\n\\data\\", "lm.arpa, line 1: this is IRSTLM's iARPA"),
        ("the house", "the boot", "lm.arpa: cannot load the language model"),
        ("ngram 2=2", "ngram 3=2", "lm.arpa, line 3: expected ngram 2=COUNT"),
        ("\\2-grams:", "\\3-grams:", "lm.arpa, line 14: expected \\2-grams:"),
    ],
)
def test_a_bad_language_model(house, old, new, cause):
    edit(house / "lm.arpa", old, new)
    message = refusal(house)
    assert cause in message
    assert not any(sign in message for sign in ("::", ".cc", "build_binary", "clean.arpa"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\\data\\", "Made by some toolkit\n\n\\data\\"),
        ("ngram 1=7", "ngram  1=     7"),
        ("\n\n", "\n"),
        ("-99\t<s>", "-inf\t<s>"),
        ("-99\t<s>", "0\t<s>"),
        ("-1.0\thouse", "-1.0e0\thouse\t0"),
        ("-0.5\tthe house", "-0.5\tthe house\t0"),
    ],
)
def test_layouts_of_arpa_files(house, old, new):
    expected = ranked(house)
    edit(house / "lm.arpa", old, new)
    assert ranked(house) == expected


@pytest.mark.filterwarnings("ignore:.*lacks <")
def test_a_language_model_of_too_high_an_order(house):
    orders = range(1, _core.MAX_LM_ORDER + 2)
    header = "".join(f"ngram {n}=1\n" for n in orders)
    sections = "".join(f"\n\\{n}-grams:\n-1\t{'a ' * n}\n" for n in orders)
    (house / "lm.arpa").write_text(f"\\data\\\n{header}{sections}\n\\end\\\n")
    assert f"order is above {orders[-2]}" in refusal(house)
    assert "KENLM_MAX_ORDER" in refusal(house)


def test_a_language_model_without_an_end_mark(house):
    edit(house / "lm.arpa", "</s>", "boat")
    with pytest.warns(jointdec.JointdecWarning, match="lacks </s>, which scores as <unk>"):
        assert ranked(house, models="hiero")[0] == ("the house", -4 - 2.75)


def test_a_unigram_language_model(house):
    arpa = "\\data\\\nngram 1=4\n\n\\1-grams:\n-2 <unk>\n-99 <s>\n-1 </s>\n-0.5 house\n\n\\end\\\n"
    (house / "lm.arpa").write_text(arpa)
    assert ranked(house, models="hiero")[0] == ("the house", -4 - 3.5)


@pytest.mark.filterwarnings("ignore:.*lacks </s>")
@pytest.mark.parametrize("name", ["irstlm/mini.irstlm.en.3g.lm", "srilm/europarl.lm"])
def test_other_toolkits_language_models(data, tmp_path, name):
    """Against the back-off rule itself, since the kenlm module refuses IRSTLM's layout."""
    path = data / "formats/arpa" / name
    entries, order = {}, 0
    for fields in map(str.split, read_lines(path)):
        if fields and fields[0].startswith("\\"):
            order += fields[0].endswith("-grams:")
        elif fields and order:
            backoff = float(fields[-1]) if len(fields) > order + 1 else 0
            entries[tuple(fields[1 : order + 1])] = min(0, float(fields[0])), backoff

    def probability(ngram):
        if ngram in entries:
            return entries[ngram][0]
        return entries.get(ngram[:-1], (0, 0))[1] + probability(ngram[1:])

    words = ["<s>", *["this", "is", "the", "house", "of", "the", "european", "union", "."], "</s>"]
    words = [word if (word,) in entries else "<unk>" for word in words]
    ends = range(2, len(words) + 1)
    expected = sum(probability(tuple(words[max(0, end - order) : end])) for end in ends)
    write_system(tmp_path, hiero=[GOOD_RULES["hiero"]], lm=path.read_text())
    found = jointdec.load(tmp_path).translate(" ".join(words[1:-1]))
    assert found.features["lm"] == pytest.approx(expected, abs=1e-4)
