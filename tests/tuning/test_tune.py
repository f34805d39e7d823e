import logging
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
import sacrebleu

import jointdec
from jointdec.tuning import loop
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.tuner import Tuner

FILES = ("--source", "dev.tree", "--refs", "dev.ref")


@pytest.fixture(autouse=True)
def beside_the_system(toy, monkeypatch):
    monkeypatch.chdir(toy.parent)


def lines(toy, name):
    return (toy.parent / name).read_text().splitlines()


def decoded_score(toy, metric=sacrebleu.corpus_bleu, **options):
    found = jointdec.load(toy).translate_batch(trees=lines(toy, "dev.tree"), **options)
    return metric([each.translation for each in found], [lines(toy, "dev.ref")]).score


def test_decode_takes_the_tuned_weights_and_gets_the_reported_score(toy, cli, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr("jointdec.tuning.plot.find_spec", find_spec)
    before = decoded_score(toy)
    done = cli("tune", "--system", toy, *FILES)
    after = decoded_score(toy)
    assert before < 60 and after > 95
    assert f"iteration 0: BLEU {before:.2f}" in done.stderr
    assert f"BLEU {after:.2f} on 40 segments" in done.stderr
    assert done.stdout == ""
    names = sorted(path.name for path in (toy / "weights").iterdir())
    assert names == ["hiero+t2s.edge.mdd.progress.svg", "hiero+t2s.edge.mdd.toml"]
    assert (
        f"kept: {after:.2f}" in ElementTree.parse(toy / "weights" / names[0]).getroot().itertext()
    )


@pytest.mark.parametrize(
    "options", [{"sharing": "node"}, {"models": "t2s"}, {"mode": "mtd", "sharing": "node"}]
)
def test_each_setting_gets_its_own_weights(toy, options):
    result = jointdec.tune(toy, "dev.tree", "dev.ref", iterations=2, nbest=10, **options)
    assert list((toy / "weights").glob("*.toml")) == [result.path]
    assert result.score == max(result.scores) == pytest.approx(decoded_score(toy, **options))


def test_without_matplotlib_there_is_no_picture(toy, monkeypatch):
    monkeypatch.setattr("jointdec.tuning.plot.find_spec", find_spec)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    (toy / "weights").mkdir()
    (toy / "weights/hiero.mdd.progress.svg").write_text("of an earlier run")
    result = jointdec.tune(toy, "dev.src", "dev.ref", models="hiero", iterations=0)
    assert list((toy / "weights").iterdir()) == [result.path]


@pytest.mark.parametrize("metric", ["accuracy", "cer", "bleu+chrf"])
def test_tuning_improves_each_metric_and_reports_what_score_gives(toy, metric):
    result = jointdec.tune(toy, "dev.tree", "dev.ref", metric=metric, iterations=8)
    found = jointdec.load(toy).translate_batch(trees=lines(toy, "dev.tree"))
    output, names = [each.translation for each in found], metric.split("+")
    [scores] = jointdec.score([output], "dev.ref", metrics=names, resamples=0)
    assert result.score == pytest.approx(sum(scores[name].score for name in names) / len(names))
    assert (
        result.score < result.scores[0] / 2
        if metric == "cer"
        else result.score > result.scores[0] + 20
    )


def test_pairs_in_memory_tune_as_files_do_and_leave_no_file(toy):
    options = {"models": "hiero", "iterations": 2}
    development = DevelopmentSet.of_pairs(lines(toy, "dev.src"), lines(toy, "dev.ref"))
    files = sorted(toy.parent.rglob("*"))
    tuned = Tuner(jointdec.load(toy)._resources, development, **options).tune()
    assert sorted(toy.parent.rglob("*")) == files
    result = jointdec.tune(toy, "dev.src", "dev.ref", **options)
    assert (tuned.weights, tuned.score) == (result.weights, result.score)


def test_the_system_may_name_the_metric(toy):
    config = toy / "jointdec.toml"
    text = config.read_text().replace("format = 1", "format = 2")
    config.write_text(f'{text}[tuning]\nmetric = "cer"\n')
    for options, name in ({}, "CER"), ({"metric": "chrf"}, "chrF"):
        path = jointdec.tune(toy, "dev.tree", "dev.ref", iterations=0, **options).path
        assert f": {name} " in path.read_text()


def test_chrf_is_sacrebleus(toy):
    result = jointdec.tune(toy, "dev.src", ["dev.ref"], trees="dev.tree", metric="chrf")
    assert result.score == pytest.approx(decoded_score(toy, sacrebleu.corpus_chrf))
    assert result.score > 95


def test_mtd_starts_as_good_as_tuned_mdd(toy):
    mdd = jointdec.tune(toy, "dev.tree", "dev.ref", iterations=4, nbest=20)
    mtd = jointdec.tune(toy, "dev.tree", "dev.ref", mode="mtd", iterations=0)
    assert mtd.scores[1] < mtd.scores[0] == pytest.approx(mdd.score, abs=1)
    assert mtd.score == pytest.approx(decoded_score(toy, mode="mtd"))


def test_forests_see_what_short_lists_miss(toy):
    options = {"nbest": 2, "iterations": 2}
    lists = jointdec.tune(toy, "dev.tree", "dev.ref", **options)
    forests = jointdec.tune(toy, "dev.tree", "dev.ref", line_search="forest", **options)
    assert forests.score > lists.score + 10


@pytest.mark.parametrize("options", [{}, {"mode": "mtd"}, {"line_search": "forest"}])
def test_a_stopped_run_resumes_to_the_same_bytes_on_other_threads(
    toy, monkeypatch, caplog, options
):
    options = {"iterations": 2, "nbest": 5, **options}
    path = jointdec.tune(toy, "dev.tree", "dev.ref", threads=1, **options).path
    whole = path.read_bytes()

    def stop(decode, weights, number, total, decode_all=loop.decode_all):
        if number == 2:
            raise KeyboardInterrupt
        return decode_all(decode, weights, number, total)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "decode_all", stop)
        jointdec.tune(toy, "dev.tree", "dev.ref", **options)
    assert path.read_bytes() == whole

    path.unlink()
    with caplog.at_level(logging.INFO, "jointdec"):
        jointdec.tune(toy, "dev.tree", "dev.ref", threads=8, **options)
    assert caplog.text.count("from the earlier run") == 2
    assert path.read_bytes() == whole


def test_blank_lines_and_a_bad_tree_cost_only_themselves(toy, cli):
    trees, references = lines(toy, "dev.tree"), lines(toy, "dev.ref")
    trees[3:3], references[3:3] = ["", "(S (N a)) x"], ["", "A"]
    (toy.parent / "dev.tree").write_text("\ufeff" + "\r\n".join(trees))
    (toy.parent / "dev.ref").write_text("\n".join(references))
    done = cli("tune", "--system", toy, *FILES, "--out", "w.toml", status=1)
    assert done.stderr.count("dev.tree, line 5") == 1
    del trees[3:5], references[3:5]
    found = jointdec.load(toy).translate_batch(trees=trees, weights="w.toml")
    assert sacrebleu.corpus_bleu([each.translation for each in found], [references]).score > 95
    assert not (toy / "weights").exists()


def test_test_sets_pair_by_id_and_may_have_several_references(toy):
    def document(name, texts, system=""):
        segments = "".join(f"<seg id={i}>{text}</seg>\n" for i, text in enumerate(texts, 1))
        return f'<DOC docid="{name}" {system}>\n{segments}</DOC>\n'

    sources, references = lines(toy, "dev.src"), lines(toy, "dev.ref")
    source = document("x", sources[:10]) + document("y", sources[10:])
    first = document("y", references[10:], "sysid=1") + document("x", references[:10], "sysid=1")
    second = document("x", ["H"] * 10, "sysid=2") + document("y", ["H"] * 30, "sysid=2")
    (toy.parent / "src.sgm").write_text(f"<srcset setid=dev>\n{source}</srcset>\n")
    (toy.parent / "ref.sgm").write_text(f"<refset setid=dev>\n{first}{second}</refset>\n")
    (toy.parent / "second").write_text("H\n" * 40)
    options = {"trees": "dev.tree", "iterations": 1}
    plain = jointdec.tune(toy, "dev.src", ["dev.ref", "second"], **options)
    assert jointdec.tune(toy, "src.sgm", "ref.sgm", **options) == plain
    assert plain.score > plain.scores[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"refs": "toy/t2s.rules"}, "(?=.*40)(?=.*16)"),
        ({"refs": "blank"}, "all references are blank"),
        ({"source": "blank"}, "no sentence to tune on"),
        ({"out": "toy"}, "not a file"),
        ({"iterations": -1}, "iterations must be a whole number"),
        ({"mode": "mtd", "line_search": "forest"}, "mdd alone"),
    ],
)
def test_bad_input_is_refused_before_any_work(toy, options, message):
    (toy.parent / "blank").write_text("\n" * 40)
    with pytest.raises(jointdec.Error, match=message):
        jointdec.tune(toy, **{"source": "dev.tree", "refs": "dev.ref", **options})
    assert not (toy / "weights").exists()


def test_a_cluster_gives_the_same_weights(toy):
    distributed = pytest.importorskip("distributed")
    options = {"iterations": 1, "nbest": 10, "mode": "mtd"}
    local = jointdec.tune(toy, "dev.tree", "dev.ref", **options)
    with distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
        assert jointdec.tune(toy, "dev.tree", "dev.ref", cluster=client, **options) == local
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 0
