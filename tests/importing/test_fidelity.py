"""An imported system gives its own decoder's output, or the import says that it will not.

Each expected value follows from the named toolkit's source code.
"""

import logging

import pytest
from support import EXACT

import jointdec
from jointdec.formats.arpa import load_lm
from jointdec.importing.importer import NOTES, import_system
from jointdec.store.config import read_config

pytestmark = pytest.mark.filterwarnings("error::jointdec.JointdecWarning")

SAME, DIFFERENT = "ranks translations as", "will not always translate as"


def arpa(**unigrams):
    words = {"<unk>": -6, "<s>": -99, "</s>": -1, **unigrams}
    lines = [f"{score}\t{word}\t0" for word, score in words.items()]
    header = ["\\data\\", f"ngram 1={len(lines)}", "ngram 2=1", "\\1-grams:"]
    return "\n".join([*header, *lines, "\\2-grams:", "-9\t<s> </s>", "\\end\\", ""])


@pytest.fixture
def imported(tmp_path):
    """Import a configuration with the files that it names, and give the system and its notes."""

    def run(config, **files):
        for name, text in {"config": config, **files}.items():
            (tmp_path / name).write_text(text)
        import_system(tmp_path / "config", tmp_path / "out", weights=None, look_in=[])
        return jointdec.load(tmp_path / "out"), (tmp_path / "out" / NOTES).read_text()

    return run


def moses(head="[distortion-limit]\n0", table="", features="", weights="", unknown=1):
    return (
        f"{head}\n[feature]\nUnknownWordPenalty\n"
        f"PhraseDictionaryMemory name=TM path=rules {table}\n"
        f"{features}\n[weight]\nUnknownWordPenalty0= {unknown}\nTM= 0.2\n{weights}"
    )


MOSES_LM = {"features": "KENLM name=LM path=lm order=1", "weights": "LM= 0.5"}
TRAVATAR_HIERO = (
    "[tm_file]\nrules\nglue\n[tm_storage]\nfsm\n[hiero_span_limit]\n2\n1000\n[in_format]\nword\n"
)
TRAVATAR_GLUE = "x0:X @ S ||| x0:X @ S ||| \nx0:X x1:S @ S ||| x0:X x1:S @ S ||| glue=1"


def test_travatar_copies_only_a_word_without_a_rule(imported):
    system, notes = imported(
        TRAVATAR_HIERO + "[lm_file]\nlm\n[weight_vals]\np=1 lm=1 unk=0",
        rules='"boot" @ X ||| "boat" @ X ||| p=-1',
        glue=TRAVATAR_GLUE,
        lm=arpa(boot=-1, boat=-4),
    )
    assert system.translate("boot ahoi").translation == "boat ahoi"
    assert SAME in notes


def test_a_rule_in_any_table_keeps_a_word_from_being_copied(imported):
    system, _ = imported(
        TRAVATAR_HIERO.replace("rules", "rules more").replace("\n2", "\n2 2")
        + "[weight_vals]\np=1",
        rules='"a" @ X ||| "x" @ X ||| p=-1',
        more='"b" @ X ||| "y" @ X ||| p=-1',
        glue=TRAVATAR_GLUE,
    )
    assert system.translate("a b c").translation == "x y c"


def test_travatars_span_limit_is_on_each_gap(imported):
    system, _ = imported(
        TRAVATAR_HIERO + "[weight_vals]\np=1",
        rules='x0:X "de" x1:X @ X ||| x1:X "of" x0:X @ X ||| p=1\n'
        '"a" "a" @ X ||| "two" @ X ||| p=1\n"b" "b" "b" @ X ||| "three" @ X ||| p=5',
        glue=TRAVATAR_GLUE,
    )
    assert system.translate("a a de c").translation == "c of two"
    assert system.translate("b b b de c").translation == "three de c"


@pytest.mark.parametrize(("all_unk", "translation"), [("false", "x"), ("true", "a")])
def test_travatars_all_unk_and_its_one_table_of_tree_rules(imported, all_unk, translation):
    system, notes = imported(
        f"[tm_file]\nrules more\n[all_unk]\n{all_unk}\n[weight_vals]\np=1",
        rules='A ( "a" ) ||| "x" ||| p=-1',
        more='A ( "a" ) ||| "y" ||| p=1',
    )
    assert system.translate(tree="(A a)").translation == translation
    assert SAME in notes


JOSHUA = (
    "tm = thrax pt 20 rules\ntm = thrax glue -1 glue\nfeature-function = OOVPenalty\n"
    "tm_pt_0 1\ntm_glue_0 1\nOOVPenalty {}"
)
JOSHUA_RULES = (
    "[N] ||| katze ||| cat ||| 1\n[V] ||| schläft ||| sleeps ||| 1\n"
    "[S] ||| [N,1] [V,2] ||| [N,1] [V,2] ||| 1\n[S] ||| [V,1] [N,2] ||| [N,2] [V,1] ||| 1"
)


def joshua_glue(**costs):
    rules = ["[GOAL] ||| <s> ||| <s> ||| 0", "[GOAL] ||| [GOAL,1] </s> ||| [GOAL,1] </s> ||| 0"]
    for label, cost in costs.items():
        rules.append(f"[GOAL] ||| [GOAL,1] [{label},2] ||| [GOAL,1] [{label},2] ||| {cost}")
    return "\n".join(rules)


def test_joshuas_copies_fit_only_where_their_label_does(imported):
    system, notes = imported(JOSHUA.format(-5), rules=JOSHUA_RULES, glue=joshua_glue(S=1))
    assert system.translate("katze schläft").translation == "cat sleeps"
    assert SAME in notes


def test_a_copy_fills_no_gap_of_another_label(imported):
    system, _ = imported(JOSHUA.format(1), rules=JOSHUA_RULES, glue=joshua_glue(S=9, V=9, X=9))
    assert system.translate("schläft Rex").translation == "sleeps Rex"


def test_a_sentence_that_joshua_cannot_parse_is_still_translated(imported):
    system, _ = imported(JOSHUA.format(1), rules=JOSHUA_RULES, glue=joshua_glue(S=9))
    assert system.translate("schläft Rex").translation == "Rex sleeps"


@pytest.mark.parametrize(
    ("switch", "translation"), [("add_pass_through_rules=false", "a"), ("", "x")]
)
def test_cdecs_switch_is_on_whatever_its_value(imported, switch, translation):
    config = f"grammar=rules\nweights=weights\n{switch}"
    system, _ = imported(config, rules="[X] ||| a ||| x ||| f0=-500", weights="f0 1")
    assert system.translate("a").translation == translation


def test_cdecs_glue_takes_only_its_default_label(imported):
    system, notes = imported(
        "grammar=rules\nweights=weights\nadd_pass_through_rules=true\nscfg_default_nt=P",
        rules="[P] ||| a ||| x ||| p=1\n[N] ||| a ||| y ||| p=2",
        weights="p 1",
    )
    assert system.translate("a a").translation == "x x"
    assert SAME in notes


def test_a_table_without_words_that_reorders_is_no_glue(imported):
    system, _ = imported(
        "grammar=rules\nweights=weights\nadd_pass_through_rules=true",
        rules="[X] ||| [X,1] [X,2] ||| [2] [1] ||| p=1",
        weights="p 1",
    )
    assert system.translate("a b").translation == "b a"


def test_moses_copies_only_a_word_without_a_rule(imported):
    system, notes = imported(moses(unknown=0), rules="a ||| x ||| 0.1")
    assert system.translate("a b").translation == "x b"
    assert SAME in notes


@pytest.mark.parametrize(
    ("setting", "length", "matches"),
    [("", 11, True), ("", 20, True), ("", 21, False), ("[max-phrase-length]\n3", 4, False)],
)
def test_mosess_longest_phrase(imported, setting, length, matches):
    phrase = " ".join(f"w{number}" for number in range(length))
    system, _ = imported(moses(f"[distortion-limit]\n0\n{setting}"), rules=f"{phrase} ||| x ||| 1")
    assert system.translate(phrase).translation == ("x" if matches else phrase)


@pytest.mark.parametrize(("limit", "orders"), [(0, 1), (1, 1), (2, 3), (3, 6)])
def test_no_swap_jumps_further_than_mosess_distortion_limit(imported, limit, orders):
    system, _ = imported(moses(f"[distortion-limit]\n{limit}"), rules="d ||| x ||| 1")
    assert len(system.translate("a b c", nbest=10, **EXACT).nbest) == orders


@pytest.mark.parametrize(("option", "limit"), [("", 20), ("table-limit=0", 0)])
def test_mosess_table_limit_becomes_the_systems_default(imported, option, limit):
    system, _ = imported(moses(table=option), rules="a ||| x ||| 1")
    assert read_config(system.folder).defaults.table_limit == limit


def test_a_feature_without_weights_has_1_in_moses(imported):
    system, _ = imported(moses(features="WordPenalty"), rules="a ||| x y ||| 1")
    assert system.translate("a").score == pytest.approx(-2)


def test_a_table_that_mosess_mapping_does_not_use_is_left_out(imported):
    config = moses("[mapping]\n0 T 0", features="PhraseDictionaryMemory name=Spare path=gone")
    assert imported(config, rules="a ||| x ||| 1")[0].models == ("phrase",)


@pytest.mark.parametrize(
    ("config", "word", "cause"),
    [
        (moses("[input-factors]\n0\n1"), "x", r"line 2: \[input-factors\] is 0,1"),
        (moses(table="output-factor=0,1"), "x|NN", "line 5: output-factor of TM is 0,1"),
        (moses(features="KENLM path=lm factor=1"), "x", "factor of KENLM0 is 1"),
        (moses(), "x|NN", r"a table has the word x\|NN"),
        ("[tm_file]\nrules\n[trg_factors]\n2\n[weight_vals]\np=1", "x", "several trg_factors"),
    ],
)
def test_factors_are_refused(imported, config, word, cause):
    with pytest.raises(jointdec.Error, match=f"{cause}.*cannot be imported"):
        imported(config, rules=f"a ||| {word} ||| 1")


@pytest.mark.parametrize(
    ("in_table", "in_lm", "translation"),
    [
        ("&apos;", {"'": -5, "&apos;": -1}, "'"),
        ("&apos;", {"&apos;": -5, "'": -1}, "x"),
        ("'", {"&apos;": -5, "'": -1}, "'"),
        ("'", {"&apos;": -1}, "x"),
    ],
)
def test_the_language_model_scores_the_tables_spelling(imported, in_table, in_lm, translation):
    rules = f"a ||| {in_table} ||| 0.5\na ||| x ||| 0.5"
    system, _ = imported(moses(**MOSES_LM), rules=rules, lm=arpa(x=-3, **in_lm))
    assert system.translate("a").translation == translation


def test_a_table_with_both_spellings_keeps_them_apart(imported):
    system, notes = imported(moses(), rules="' ||| x ||| 0.1\n&apos; ||| y ||| 1")
    assert system.translate("' &apos;").translation == "x y"
    assert "keeps Moses's entities" in notes


@pytest.mark.parametrize("lm", ["lm", "lm.kenlm"])
@pytest.mark.parametrize(
    "tree",
    [
        '<tree label="NP"><tree label="N"> mary </tree><tree label="P"> &apos;s </tree></tree>',
        "(NP (N mary) (P 's))",
        "(NP (N mary) (P &apos;s))",
    ],
)
def test_input_matches_with_or_without_entities(imported, tmp_path, lm, tree):
    (tmp_path / "lm").write_text(arpa(maria=-1, ihr=-1))
    load_lm(tmp_path / "lm", binary_out=tmp_path / "lm.kenlm")
    system, _ = imported(
        moses("[inputtype]\n3\n[search-algorithm]\n3", "", f"KENLM path={lm}", "KENLM0= 1"),
        rules="mary [N] ||| maria [X] ||| 1 ||| 0-0\n&apos;s [P] ||| ihr [X] ||| 1 ||| 0-0\n"
        "[N][X] [P][X] [NP] ||| [N][X] [P][X] [X] ||| 1 ||| 0-0 1-1",
    )
    assert system.translate(tree=tree).translation == "maria ihr"


MOSES_PAIR = {"rules": "a ||| x ||| 1"}
CDEC = "grammar=rules\nweights=weights\nadd_pass_through_rules=true\n"
ONE_PIECE = "\n[GOAL] ||| <s> [S,1] </s> ||| <s> [S,1] </s> ||| 0"


@pytest.mark.parametrize(
    ("config", "files", "cause"),
    [
        (moses("[distortion-limit]\n6"), MOSES_PAIR, "Distortion has no equal"),
        (moses("[drop-unknown]\ntrue"), MOSES_PAIR, "drop-unknown = true has no equal"),
        (moses(features="IRSTLM path=lm"), {**MOSES_PAIR, "lm": arpa()}, "the library IRSTLM"),
        (moses("[inputtype]\n3"), {"rules": "a [A] ||| x [X] ||| 1"}, "Moses glues pieces"),
        (moses("[search-algorithm]\n3"), {"rules": "a [X] ||| x [X] ||| 1"}, "without glue"),
        (CDEC, {"rules": "[X] ||| <s> a ||| x ||| p=1"}, "<s> or </s> in rules"),
        (CDEC, {"rules": "[S] ||| a ||| x ||| p=1"}, "the goal S in ordinary rules"),
        (CDEC + "formalism=t2s", {"rules": "(A a) ||| x ||| p=1"}, "PassThrough_Lexical"),
        (JOSHUA.format(1), {"glue": joshua_glue(S=1, X=2)}, "depends on a piece's label"),
        (JOSHUA.format(1), {"glue": joshua_glue(S=1) + ONE_PIECE}, "a sentence of one piece"),
        (JOSHUA.format(1).replace("20", "-1"), {"glue": joshua_glue(S=1)}, "the maxspan -1"),
        (
            TRAVATAR_HIERO + "[delete_unknown]\ntrue\n[weight_vals]\np=1",
            {"rules": '"a" @ X ||| "x" @ X ||| p=1', "glue": TRAVATAR_GLUE},
            "delete_unknown has no equal",
        ),
        (
            "[tm_file]\nrules\n[consider_trg]\ntrue\n[weight_vals]\np=1",
            {"rules": 'A ( "a" ) ||| "x" @ A ||| p=1'},
            "unmatch_trg",
        ),
    ],
)
def test_a_difference_is_stated(imported, caplog, monkeypatch, config, files, cause):
    monkeypatch.setattr(logging.getLogger("jointdec"), "propagate", True)  # a command turns it off
    _, notes = imported(config, **{"rules": JOSHUA_RULES, "weights": "p 1", **files})
    assert cause in notes.partition(DIFFERENT)[2]
    assert cause in caplog.text.partition(f"warning: this system {DIFFERENT}")[2]
