"""The examples of the pages and of `--help`, run on small stand-ins for the tutorial's files.

They run in this process, because most of their time would go on imports.
"""

import doctest
import json
import logging
import re
import shutil
import subprocess
from html import escape

import numpy as np
import pytest
from manual import ROOT, all_commands, blocks, commands, help_of

import jointdec
from jointdec.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

CORPUS = ROOT / "grammars" / "demo" / "corpus"
TINY_NETWORK = "--epochs 1 --subwords 0 --embedding-size 8 --hidden-size 8"
# Added to a command, to keep it short.
SHORTER = {
    "serve": "--port 0",
    "tune": "--iterations 1 --nbest 5",
    "imagine train": TINY_NETWORK,
    # The stand-in's corpus is so small that it keeps no pairs for `join`.
    "imagine join": f"{TINY_NETWORK} --source train.en --target train.de",
}
OTHER_TOOLKITS = {
    "model/moses.ini": "[feature]\nPhraseDictionaryMemory name=TM0 num-features=1 path=table\n"
    "[weight]\nTM0= 1\n",
    "model/table": "dog ||| hund ||| 0.5\n",
    "cdec.ini": "formalism=scfg\ngrammar=rules\n",
    "rules": "[X] ||| dog ||| hund ||| p=-1\n",
    "weights.final": "p 1\n",
}


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    files = dict(OTHER_TOOLKITS)
    for ending, name in ("en", "train.en"), ("de", "train.zh"), ("en.tree", "train.en.tree"):
        lines = (CORPUS / name).read_text("utf-8").splitlines(keepends=True)
        for part, chosen in ("train", lines[:40]), ("val", lines[:4]), ("test", lines[4:12]):
            files[f"{part}.{ending}"] = "".join(chosen)
    files["hiero.out"] = files["tuned.out"] = files["test.de"]
    files["val.hiero"] = files["val.t2s"] = files["val.phrase"] = files["val.de"]
    files["test.hiero"] = files["test.t2s"] = files["test.phrase"] = files["test.de"]
    source, reference = (escape(files[name].splitlines()[0]) for name in ("test.en", "test.de"))
    files["newstest.xml"] = (
        f'<dataset id="news"><doc id="1"><src><seg id="1">{source}</seg></src>'
        f'<ref><seg id="1">{reference}</seg></ref></doc></dataset>'
    )
    samples = ROOT / "tests" / "bilingual" / "samples"
    files["packages/django/de.po"] = (samples / "de.po").read_text("utf-8")
    files["app.pot"] = (samples / "app.pot").read_text("utf-8")
    (folder / "packages" / "django").mkdir(parents=True)
    (folder / "model").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    source, target, trees = (folder / f"train.{ending}" for ending in ("en", "de", "en.tree"))
    jointdec.train(source, target, folder / "en-de", source_trees=trees)
    # The pages' `en-de` is the tutorial's, which has no trees.
    jointdec.train(source, target, folder / "default", source_lang="en", target_lang="de")
    return folder


@pytest.fixture
def run(stand_ins, tmp_path, monkeypatch, cli):
    """Run a script's calls of jointdec among the stand-ins, and give what piped ones print."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("jointdec.server.listening.serve", lambda *_: None)  # It would never end.
    logger = logging.getLogger("jointdec")
    for changed_by_main in "handlers", "propagate":
        monkeypatch.setattr(logger, changed_by_main, getattr(logger, changed_by_main))

    def run_script(script):
        printed = ""
        for piped, arguments in commands(script):
            for command, flags in SHORTER.items():
                if " ".join(arguments).startswith(command):
                    arguments += flags.split()
            if piped or "--help" in arguments:
                printed += cli(*arguments, stdin=piped or "").stdout
            else:
                assert main(arguments) == 0, arguments
        return printed

    return run_script


@pytest.fixture
def images(tmp_path):
    """Captions and photos, and a tiny network in a folder with the name of the default one."""
    pytest.importorskip("torch")
    transformers, image = pytest.importorskip("transformers"), pytest.importorskip("PIL.Image")
    (tmp_path / "photos").mkdir()
    for name in "a", "b":
        image.new("RGB", (9, 9), ord(name)).save(tmp_path / "photos" / f"{name}.png")
    (tmp_path / "names.txt").write_text("a.png\nb.png\n")
    (tmp_path / "captions.en").write_text("the president\na speech\n")
    np.save(tmp_path / "images.npy", np.eye(2, 8))
    network = tmp_path / "microsoft" / "resnet-50"
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
    transformers.ResNetModel(config).save_pretrained(network)
    processor = {"image_processor_type": "ConvNextImageProcessor", "do_resize": False}
    (network / "preprocessor_config.json").write_text(json.dumps(processor))


def follow(page, run):
    """Run a page's blocks in order. Those without a language only show a format or a method."""
    shutil.rmtree("en-de")
    if page.name != "tutorial.md":
        shutil.move("default", "en-de")
    names, count = {}, 0
    for language, text in blocks(page):
        if language == "sh" and list(commands(text)):
            for line in re.findall("^sed .*", text, re.MULTILINE):
                subprocess.run(line, shell=True, check=True)
            run(text)
        elif language == "console":
            assert run(text) == text.partition("\n")[2]
        elif language == "python" and text.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "python":
            exec(text, names)
        else:
            continue
        count += 1
    assert count > 0


# The cluster's page needs other machines, and the neural model's has a test of its own.
@pytest.mark.parametrize(
    "page",
    [
        page
        for page in sorted(ROOT.glob("docs/*.md"))
        if page.stem not in ("cluster", "imagination")
        and any(language == "python" or list(commands(text)) for language, text in blocks(page))
    ],
    ids=lambda page: page.stem,
)
def test_a_page(page, run):
    follow(page, run)


def test_the_readme(run):
    follow(ROOT / "README.md", run)


def test_the_quick_start_shows_what_it_prints(cli):
    (_, command), (_, shown), *_ = blocks(ROOT / "README.md")
    action, file = command.rpartition("/jointdec ")[2].split()
    assert cli(action, ROOT / file).stdout.startswith(shown)


def test_the_page_on_the_neural_model(run, images):
    follow(ROOT / "docs" / "imagination.md", run)


def test_each_dialects_rule_loads(tmp_path):
    page = (ROOT / "docs" / "import.md").read_text("utf-8").partition("## Table dialects")[2]
    rows = re.findall(r"^\| `(\w+)` \| `(\w+)`.*? \| `(.*)` \|$", page, re.MULTILINE)
    assert len(rows) == 7
    for dialect, kind, rule in rows:
        (tmp_path / "rules").write_text(rule.replace("\\|", "|"))
        model = f'kind = "{kind}"\ndialect = "{dialect}"\nrules = "rules"'
        (tmp_path / "jointdec.toml").write_text(f"format = 1\n[models.m]\n{model}")
        system = jointdec.load(tmp_path)
        trees = "(NP (NP a) (DEG de) (NN b))", "(VP fabiao (NN yanjiang))"
        edges = [edge for tree in trees for edge in system.forest(tree=tree).edges]
        assert any(edge.kind == "table" for edge in edges), rule


def example_of(*command):
    example = help_of(*command).partition("\nexample:\n")[2]
    [(_, arguments), *_] = commands(example)
    assert tuple(arguments[: len(command)]) == command
    return example


@pytest.mark.parametrize(
    "command", [each for each in all_commands() if "imagine" not in each], ids=" ".join
)
def test_the_example_in_the_help(command, run):
    if command == ("train",):
        shutil.rmtree("en-de")
    if command == ("pack",):
        run(example_of("export"))
    run(example_of(*command))


def test_the_examples_in_the_help_of_imagine(run, images):
    imagine, *actions = all_commands("imagine")
    assert actions[0] == ("imagine", "train")
    for command in *actions, imagine:
        run(example_of(*command))
