"""A cluster's output is compared with a local run's."""

import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import dask
import psutil
import pytest
from loopback_cluster import LoopbackCluster, die, report_process, wait_until

import jointdec
from jointdec.decoding import cluster as cluster_module
from jointdec.decoding.cluster import BATCH_SIZE, BATCHES_PER_THREAD, open_cluster
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.options import Options
from jointdec.decoding.run import Run
from jointdec.formats.inputs import Input
from jointdec.text import TextPipeline
from jointdec.training.language_model import estimate_lm

CONFIG = """format = 1
lm = "lm.arpa"
[models.hiero]
kind = "hiero"
rules = "hiero.rules"
[models.t2s]
kind = "t2s"
rules = "t2s.rules"
[weights]
lm = 0.5
lm_oov = -1
words = 0.3
glue = -0.1
hiero = {p = 1, rules = -0.1, unknown = -3}
t2s = {p = 1, rules = 0.1, unknown = -3}
"""
SOURCE, TARGET = "abcdef", "uvwxyzäö"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("system"), random.Random(1)
    hiero, t2s = (
        [],
        ["S ( x0:W x1:S ) ||| x1 x0 ||| p=-0.3", "S ( x0:W x1:S ) ||| x0 x1 ||| p=-0.4"],
    )
    for word in SOURCE:
        for target in rng.sample(TARGET, 3):
            hiero.append(f"[X] ||| {word} ||| {target} ||| p={-rng.random():.3f}")
            hiero.append(f"[X] ||| {word} [X,1] ||| [X,1] {target} ||| p={-rng.random():.3f}")
            t2s.append(f'W ( "{word}" ) ||| "{target}" ||| p={-rng.random():.3f}')
    (folder / "jointdec.toml").write_text(CONFIG)
    (folder / "hiero.rules").write_text("\n".join(hiero), encoding="utf-8")
    (folder / "t2s.rules").write_text("\n".join(t2s), encoding="utf-8")
    with pytest.warns(jointdec.JointdecWarning, match="discount"):
        estimate_lm([rng.choices(TARGET, k=6) for _ in range(30)], 3, folder / "lm.arpa")
    return folder


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with LoopbackCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    """The cluster with two workers, whatever an earlier test did to them."""
    running.add_workers(2 - len(running.client.nthreads()))
    return running


def random_trees(count):
    rng, trees = random.Random(2), []
    for _ in range(count):
        tree = f"(S (W {rng.choice(SOURCE)}))"
        for word in rng.choices(SOURCE + "猫", k=rng.randrange(6)):
            tree = f"(S (W {word}) {tree})"
        trees.append(tree)
    return trees


def as_lines(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def make_run(folder):
    return jointdec.load(folder)._run(Options(), has_trees=True)


@contextmanager
def decoding(folder, cluster, *options):
    command = [sys.executable, "-m", "jointdec", "decode", "--system", folder, *options]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, "--cluster", cluster.address], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, lines):
    process.stdin.write(as_lines(lines))
    process.stdin.flush()


def test_the_command_gives_the_same_bytes_and_faults(cli, tmp_path, folder, cluster):
    trees = random_trees(300)
    trees[40:43] = ["", "(())", "no tree"]
    (tmp_path / "in.tree").write_bytes(as_lines(trees))
    command = ["decode", "in.tree", "--system", folder, "--mode=mtd", "--nbest=3", "--format=jsonl"]
    local = cli(*command, status=1)
    remote = cli(*command, "--cluster", cluster.address, status=1)
    assert remote.stdout == local.stdout
    assert local.stdout.count("\n") == 300
    assert "in.tree, line 43" in remote.stderr
    assert remote.stderr.partition("rules used")[2] == local.stderr.partition("rules used")[2] != ""


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "mbr", "confidence": True, "glossary": {"a b": "äö"}},
        {"mode": "mtd", "rescore": 3},
    ],
)
def test_other_decisions_give_the_same_results(folder, cluster, options):
    system, trees = jointdec.load(folder), random_trees(30)
    local = system.translate_batch(trees=trees, nbest=2, **options)
    remote = system.translate_batch(trees=trees, nbest=2, cluster=cluster.client, **options)
    assert remote == local
    assert [each.confidence for each in remote] == [each.confidence for each in local]
    given = {"trees": trees, "translations": [each.words for each in local]}
    assert system.force_batch(cluster=cluster.client, **given) == system.force_batch(**given)


def test_translate_batch_gives_the_same_translations_and_derivations(folder, cluster):
    system, trees = jointdec.load(folder), random_trees(50)
    local = system.translate_batch(trees=trees, nbest=2)
    remote = system.translate_batch(trees=trees, nbest=2, cluster=cluster.client)
    assert remote == local
    assert [str(each.derivation) for each in remote] == [str(each.derivation) for each in local]
    assert system.translate_batch([], models=["hiero"], cluster=cluster.address) == []
    with pytest.warns(jointdec.JointdecWarning, match="item 1"):
        system.translate_batch(trees=[trees[0], "no tree"], cluster=cluster.client)
    assert cluster.client.status == "running"


def test_new_weights_reach_the_workers_which_keep_their_system(tmp_path, folder, cluster):
    run = make_run(shutil.copytree(folder, tmp_path / "copy"))
    with open_cluster(cluster.client) as opened:
        for number in (1, 2, 3):
            plan = replace(run.plan, weights={**run.plan.weights, "words": number})
            reports = set(opened.map(Run(run.resources, plan), report_process, range(500)))
            pids = {pid for pid, _, _ in reports}
            assert len(pids) == 2 and os.getpid() not in pids
            assert reports == {(pid, number, number) for pid in pids}


def test_endless_input_is_read_a_bounded_way_ahead(folder, cluster):
    read = itertools.count()
    endless = (Input(tree="(S (W a))") for _ in read)
    with open_cluster(cluster.client) as opened:
        run = make_run(folder)
        results = translate_all(run, endless, 1, nbest=1, derivations=False, cluster=opened)
        with closing(results):
            assert len(list(itertools.islice(results, 1000))) == 1000
    assert next(read) <= 1000 + (2 * BATCHES_PER_THREAD + 2) * BATCH_SIZE
    wait_until(
        lambda: (
            not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    )


def test_a_fault_in_the_file_comes_after_the_lines_before_it(cli, folder, cluster):
    command, lines = ["decode", "--system", folder, "--models=hiero"], b"a b\nc\n\xff\nd\n"
    remote = cli(*command, "--cluster", cluster.address, stdin=lines, status=2)
    assert remote.stdout == cli(*command, stdin=lines, status=2).stdout != ""
    assert "line 3: not UTF-8" in remote.stderr


def test_standard_input_is_answered_line_by_line_until_ctrl_c(folder, cluster):
    with decoding(folder, cluster, "--models=hiero") as process:
        for word in ("one", "two"):
            send(process, [word])
            assert process.stdout.readline() == as_lines([word])
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: _edit(f / "hiero.rules", b"p=-0", b"p=-1"), "hiero.rules differs"),
        (
            lambda f: _edit(f / "jointdec.toml", b'"t2s"\n', b'"t2s"\nbinarize="left"\n'),
            "toml differs",
        ),
        (lambda f: (f / "lm.arpa").unlink(), "lm.arpa is missing"),
        (shutil.rmtree, "there is no such folder"),
    ],
)
def test_a_worker_that_finds_another_system_is_named(tmp_path, folder, cluster, change, message):
    system = jointdec.load(shutil.copytree(folder, tmp_path / "copy"))
    system.translate_batch(["a"], models=["hiero"], cluster=cluster.client)
    change(system.folder)
    with pytest.raises(jointdec.Error, match=rf"worker tcp://127.0.0.1:\d+ .*{message}"):
        system.translate_batch(["a"], models=["hiero"], pop_limit=7, cluster=cluster.client)


def _edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new))


def test_a_worker_of_another_release_is_named(folder, cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "installed_version", lambda: "99.0")
    with pytest.raises(jointdec.Error, match=r"worker tcp.* this machine has 99\.0"):
        jointdec.load(folder).translate_batch(["a"], models=["hiero"], cluster=cluster.client)


def test_a_worker_with_another_tokeniser_is_named(tmp_path, folder, cluster, monkeypatch):
    copy = shutil.copytree(folder, tmp_path / "copy")
    _edit(copy / "jointdec.toml", b"[weights]", b'[text]\nunits = "char"\n[weights]')
    system, options = jointdec.load(copy), {"models": ["hiero"], "cluster": cluster.client}
    assert system.translate_batch(["a"], **options) == system.translate_batch(["a"], models="hiero")
    monkeypatch.setattr(TextPipeline, "library_versions", {"regex": "0.1"})
    with pytest.raises(jointdec.Error, match=r"worker tcp.* has regex .*this machine has 0\.1"):
        system.translate_batch(["a"], **options)


def test_every_port_of_the_manuals_recipe_is_on_the_given_host(cluster):
    processes = [psutil.Process(each.pid) for each in cluster.processes if each.poll() is None]
    listening = [
        connection.laddr.ip
        for process in processes
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert listening == ["127.0.0.1"] * 6  # a scheduler and two workers, each with an HTTP port


def test_a_worker_killed_half_way_changes_nothing(cli, tmp_path, folder, cluster):
    (tmp_path / "in.tree").write_bytes(as_lines(random_trees(1500)))
    local = cli("decode", "in.tree", "--system", folder, "--format=jsonl").stdout.encode()
    victim = next(iter(cluster.client.nthreads()))
    pid = cluster.client.run(os.getpid)[victim]
    with decoding(folder, cluster, tmp_path / "in.tree", "--format=jsonl") as process:
        output = b"".join(process.stdout.readline() for _ in range(500))
        # Frozen first, so that it is sure to die with unfinished batches.
        os.kill(pid, signal.SIGSTOP)
        try:
            with ThreadPoolExecutor(1) as reader:
                rest = reader.submit(process.stdout.read)
                time.sleep(0.5)
                stalled = not rest.done()
                os.kill(pid, signal.SIGKILL)
        finally:
            os.kill(pid, signal.SIGKILL)
        assert process.wait(60) == 0
    assert stalled
    assert output + rest.result() == local
    assert victim not in cluster.client.nthreads()


def test_a_run_waits_for_workers_and_reports_their_death_and_the_schedulers(
    tmp_path, folder, monkeypatch
):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")
    with LoopbackCluster(tmp_path) as own, decoding(folder, own, "--models=hiero") as process:
        send(process, ["one"])
        assert any(b"no workers; waiting" in line for line in process.stderr)
        own.add_workers(1)
        assert process.stdout.readline() == b"one\n"

        with open_cluster(own.client) as opened, pytest.raises(jointdec.Error, match="died"):
            list(opened.map(make_run(folder), die, [1]))

        own.client.close()
        send(process, ["two"])
        own.scheduler.kill()
        assert process.wait(60) == 2
        errors = process.stderr.read().decode()
    assert f"error: lost the Dask scheduler at {own.address}" in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("scheme", ["tcp", "tpc"])
def test_an_unreachable_scheduler_gives_one_message(cli, tmp_path, folder, scheme):
    with dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}), socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        options = ["--system", folder, "--models=hiero", "--cluster", address, "-o", "out"]
        done = cli("decode", *options, stdin="a\n", status=2)
    assert f"error: cannot reach a Dask scheduler at {address}" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("given", ["", " ", 8786])
def test_what_is_no_address_starts_no_cluster(folder, given):
    with pytest.raises(jointdec.Error, match="or a scheduler's address"):
        jointdec.load(folder).translate_batch(["a"], models=["hiero"], cluster=given)
