"""All five kinds of model against enumeration, and the slides' sharing matrix."""

import math
import pickle
from itertools import combinations, permutations

import pytest
from enumeration import translation_scores
from random_systems import random_case
from search.test_exact_search import check_against_enumeration
from support import EXACT, TOLERANCE

import jointdec
from jointdec.store.resources import DEMO_FOLDER

pytestmark = pytest.mark.filterwarnings("ignore:.*(features|weights) without")

KINDS = ["phrase", "hiero", "t2s", "s2t", "t2t"]
PAIRS = list(combinations(KINDS, 2))
# The cells of the slides' matrix that say "edge". All say "node".
SHARE_EDGES = {("phrase", "hiero"), ("phrase", "t2s"), ("hiero", "t2s"), ("s2t", "t2t")}


def load_case(seed, kinds, folder):
    case = random_case(seed, kinds)
    return case, jointdec.load(case.write(folder / str(seed)))


@pytest.mark.parametrize("kind", ["phrase", "s2t", "t2t"])
def test_each_new_kind_equals_enumeration(kind, tmp_path):
    for seed in range(25):
        check_against_enumeration(*load_case(seed, [kind], tmp_path), [kind], "edge")


@pytest.mark.parametrize("sharing", ["edge", "node"])
@pytest.mark.parametrize(
    "kinds", [*PAIRS, ("phrase", "phrase"), ("s2t", "t2t", "s2t", "t2t"), KINDS], ids="+".join
)
def test_joint_runs_equal_enumeration(kinds, sharing, tmp_path):
    for seed in range(20 if kinds == ("s2t", "t2t") else 4):
        case, system = load_case(seed, kinds, tmp_path)
        check_against_enumeration(case, system, list(case.models), sharing)


def mixes_rules(forest):
    """Whether some derivation has table rules of two models."""
    sets = {}
    for node in forest.nodes:
        sets[node.id] = set()
        for edge in (forest.edges[at] for at in node.incoming):
            found = {frozenset([edge.model] if f"{edge.model}.rules" in edge.features else [])}
            for tail in edge.tails:
                found = {a | b for a in found for b in sets[tail]}
            sets[node.id] |= found
    return any(len(models) > 1 for models in sets[forest.nodes[-1].id])


@pytest.mark.parametrize("pair", PAIRS, ids="+".join)
def test_rules_mix_exactly_where_the_matrix_says_edge(pair, tmp_path):
    cases = [load_case(seed, pair, tmp_path) for seed in range(8)]
    for sharing in ("edge", "node"):
        forests = [s.forest(tree=c.tree_text, sharing=sharing, **EXACT) for c, s in cases]
        assert any(map(mixes_rules, forests)) == (sharing == "edge" and pair in SHARE_EDGES)


@pytest.mark.parametrize("pair", PAIRS, ids="+".join)
def test_the_groups_sums_add_up(pair, tmp_path):
    """Without the enumeration: the joint mass of a string is that of the single runs together."""
    for seed in range(50):
        case, system = load_case(seed, pair, tmp_path)

        def masses(case=case, system=system, **setting):
            found = system.translate(
                tree=case.tree_text, mode="mtd", nbest=3000, **setting, **EXACT
            )
            return {entry.translation: math.exp(entry.score) for entry in found.nbest}

        first, second = (
            {e: mass * math.exp(case.weights[f"{m}.bias"]) for e, mass in masses(models=m).items()}
            for m in pair
        )
        expected = {e: first.get(e, 0) + second.get(e, 0) for e in first | second}
        for sharing in ["node"] if pair in SHARE_EDGES else ["node", "edge"]:
            assert masses(sharing=sharing) == pytest.approx(expected, rel=2 * TOLERANCE)
        if first.keys() & second.keys():
            return
    pytest.fail("the models never agreed on a string, so nothing was added")


@pytest.mark.parametrize("kinds", [["s2t"], ["t2t"], KINDS], ids="+".join)
def test_pruned_scores_are_lower_bounds(kinds, tmp_path):
    for seed in range(8):
        case, system = load_case(seed, kinds, tmp_path)
        found = case.derivations(case.models, "edge")
        for mode in ("mdd", "mtd"):
            answers = translation_scores(found, case.weights, mode)
            best = system.translate(tree=case.tree_text, mode=mode, pop_limit=1, table_limit=1)
            assert best.score <= answers[best.translation] + TOLERANCE
        # Rescoring sums over the whole forest, of which the search saw only some edges.
        best = system.translate(
            tree=case.tree_text, mode="mtd", rescore=1, pop_limit=1, table_limit=0
        )
        assert best.score == pytest.approx(answers[best.translation], abs=TOLERANCE)


def test_all_five_train_tune_and_export(tmp_path, cli):
    corpus, models = DEMO_FOLDER / "corpus", ",".join(KINDS)
    trees = (corpus / "train.zh.tree").read_text().splitlines()[:40]
    references = (corpus / "train.en").read_text().splitlines()[:40]
    system = jointdec.train(
        *(corpus / "train.zh", corpus / "train.en", tmp_path / "system"),
        models=models,
        source_trees=corpus / "train.zh.tree",
        target_trees=corpus / "train.en.tree",
        alignments=corpus / "train.align",
    )
    cli("export", "system", "--out", "text")
    jointdec.pack(tmp_path / "text", tmp_path / "packed")
    exported = jointdec.load(tmp_path / "packed")
    for kind in KINDS:
        found = system.translate_batch(trees=trees, models=kind)
        # These sentences were trained on.
        assert sum(map(str.__eq__, map(str, found), references)) >= 25, kind
        again = exported.translate_batch(trees=trees, models=kind)
        assert [each.score for each in again] == pytest.approx([each.score for each in found])
    tuned = jointdec.tune(system, corpus / "dev.zh.tree", corpus / "dev.en", iterations=1, nbest=10)
    assert {name.partition(".")[0] for name in tuned.weights} >= set(KINDS)
    assert "phrase.reordering" in tuned.weights
    assert tuned.score >= tuned.scores[0] > 30


def system_of(folder, weights="", **tables):
    """Each keyword is a kind, with its table's lines."""
    config = ["format = 1"]
    for kind, lines in tables.items():
        (folder / kind).write_text("\n".join(lines))
        config += [f"[models.{kind}]", f'kind = "{kind}"', f'rules = "{kind}"']
    (folder / "jointdec.toml").write_text("\n".join([*config, "[weights]", weights]))
    return jointdec.load(folder)


class TestSmallSystems:
    def test_joins_give_each_separable_order_once(self, tmp_path):
        system = system_of(tmp_path, phrase=[])
        words = "abcdef"
        # The large Schröder numbers (Wu 1997).
        counts = [system.forest(" ".join(words[:n])).count_derivations() for n in range(1, 7)]
        assert counts == [1, 2, 6, 22, 90, 394]
        orders = {e.translation for e in system.translate("a b c d", nbest=30, **EXACT).nbest}
        assert {" ".join(p) for p in permutations("abcd")} - orders == {"b d a c", "c a d b"}

    def test_the_table_limit_counts_each_list_of_labels(self, tmp_path):
        rules = [
            "[N] ||| a ||| n1 ||| p=-1",
            "[N] ||| a ||| n2 ||| p=-2",
            "[V] ||| a ||| v ||| p=-3",
        ]
        system = system_of(tmp_path, "s2t.p = 1\ns2t.unknown = -9", s2t=rules)
        found = system.translate("a", table_limit=1, nbest=9).nbest
        assert [entry.translation for entry in found] == ["n1", "v", "a"]

    def test_a_narrow_search_keeps_every_label(self, tmp_path):
        system = system_of(
            tmp_path,
            "s2t.p = 1\nt2t.p = 1\ns2t.unknown = -9\nt2t.unknown = -9",
            s2t=["[N] ||| a b ||| noun ||| p=-1", "[V] ||| a b ||| verb ||| p=-2"],
            t2t=['S ( x0:A C ( "c" ) ) ||| "to" x0:V @ S ||| p=0'],
        )
        best = system.translate(tree="(S (A (B a) (B b)) (C c))", pop_limit=1)
        assert best.target_tree == "(S to (V verb))"
        forest = system.forest(tree="(S (A (B a) (B b)) (C c))").force("to verb")
        assert pickle.loads(pickle.dumps(forest)).best().target_tree == "(S to (V verb))"

    def test_the_target_tree(self, tmp_path, cli):
        rules = [
            "[S] ||| [NP,1] [VP',2] ||| [NP,1] [VP',2] ||| p=1",
            "[VP'] ||| b [N,1] [DT,2] ||| has [DT,2] [N,1] ||| p=1",
            "[DT] ||| c ||| ||| p=1",
            "[NP] ||| a ||| ( it ) ||| p=1",
            "[''] ||| d ||| quote ||| p=1",
        ]
        system_of(tmp_path, "s2t.p = 1\nhiero.p = 1", s2t=rules, hiero=["[X] ||| e ||| f ||| p=1"])
        assert cli("decode", "--format", "tree", stdin="a b new c\n\na d\ne\n").stdout.split(
            "\n"
        ) == [
            "(S (NP -LRB- it -RRB-) has (X new))",
            "",
            "(GLUE (NP -LRB- it -RRB-) ('' quote))",
            "(X f)",
            "",
        ]
        refused = cli("decode", "--format", "tree", "--models", "hiero", status=2)
        assert "of kind s2t or t2t" in refused.stderr

    def test_a_node_whose_rules_all_lack_a_tail_gets_the_fallback(self, tmp_path):
        rules = ['S ( x0:A ) ||| "the" x0:N @ S ||| p=1', 'A ( "a" ) ||| "go" @ V ||| p=1']
        system = system_of(tmp_path, t2t=rules)
        assert system.translate(tree="(S (A a))").translation == "go"
        assert system.translate(tree="(S (A b))").translation == "the b"

    @pytest.mark.parametrize(("made", "used"), [*permutations(KINDS[1:], 2)])
    def test_a_packed_table_of_another_kind_is_refused(self, made, used, tmp_path):
        case = random_case(0, [made])
        jointdec.pack(case.write(tmp_path / "text"), tmp_path / "packed")
        config = f'format = 1\n[models.m]\nkind = "{used}"\nrules = "packed/{made}.pack"'
        (tmp_path / "jointdec.toml").write_text(config)
        with pytest.raises(jointdec.Error, match=f"not rules for a model of kind {used}"):
            jointdec.load(tmp_path).translate(tree=case.tree_text)
