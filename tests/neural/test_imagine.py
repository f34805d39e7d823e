"""`jointdec imagine`, run in this process because PyTorch takes seconds to import."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from support import run_command

from jointdec.neural import model as storage
from jointdec.neural.corpus import read_described_images
from jointdec.neural.settings import PRESETS
from jointdec.neural.vocabulary import Subwords

STORED = Path(__file__).parents[1] / "stored" / "imagination-1"


@pytest.fixture
def imagine(capfd):
    def run(*arguments, status=0):
        capfd.readouterr()
        returned = run_command(["imagine", *arguments, "--threads", "1"])
        done = capfd.readouterr()
        assert returned == status, done.err
        return done

    return run


def described(toy):
    return "--captions", toy / "captions.en", "--features", toy / "images.npy"


def tensors(folder):
    return storage.read_tensors(folder / storage.CHECKPOINT_FILE)[0]


def test_it_learns_both_tasks(imagine, toy, toy_model):
    done = imagine("translate", toy_model, "--input", toy / "dev.en")
    assert done.out == (toy / "dev.de").read_text(encoding="utf-8")
    summary = json.loads(imagine("rank", toy_model, *described(toy), "--format", "json").out)
    assert (summary["median_rank"], summary["recall_at_5"], summary["images"]) == (1, 1, 16)


def test_training_stops_when_patience_runs_out(toy_model):
    history = json.loads(storage.read_tensors(toy_model / storage.CHECKPOINT_FILE)[1])["history"]
    assert len(history) == history.index(max(history)) + 1 + 9 < 40


def test_a_resumed_run_is_the_same_run(train_toy, tmp_path, capfd):
    assert train_toy(tmp_path / "whole", "--epochs", 2) == 0
    assert train_toy(tmp_path / "parts", "--epochs", 1) == 0
    assert train_toy(tmp_path / "parts", "--epochs", 2) == 0
    assert "resuming after epoch 1" in capfd.readouterr().err
    torch.testing.assert_close(tensors(tmp_path / "parts"), tensors(tmp_path / "whole"))
    assert train_toy(tmp_path / "parts", "--seed", 2, images=False) == 2
    assert "differs in data, seed" in capfd.readouterr().err


def test_the_task_weight_is_the_share_of_translation_updates(train_toy, tmp_path):
    assert train_toy(tmp_path, "--epochs", 1, "--batch-size", 4, "--task-weight", 0.4) == 0
    steps = {int(value) for key, value in tensors(tmp_path).items() if key.endswith(".step")}
    translation, images, encoder = sorted(steps)
    assert translation == 268 / 4 and encoder == translation + images
    assert translation / encoder == pytest.approx(0.4, abs=0.1)


def test_the_image_task_can_end_early(train_toy, tmp_path):
    steps = []
    for epochs in 1, 2:
        assert (
            train_toy(tmp_path, "--epochs", epochs, "--image-epochs", 1, "--task-weight", 0.5) == 0
        )
        steps.append({int(v) for key, v in tensors(tmp_path).items() if key.endswith(".step")})
    (images,) = steps[0] & steps[1] - {18}
    assert steps[1] == {18, images, 18 + images}


def test_words_and_no_images(imagine, train_toy, toy, toy_model, tmp_path):
    assert train_toy(tmp_path, "--epochs", 1, "--preset", "paper", images=False) == 0
    words = set(imagine("translate", tmp_path, "--input", toy / "dev.en").out.split())
    assert words and words <= set((toy / "train.de").read_text(encoding="utf-8").split())
    assert "without --captions" in imagine("rank", tmp_path, *described(toy), status=2).err
    assert "different target vocab" in imagine("translate", tmp_path, toy_model, status=2).err


def test_a_fault_costs_its_line_alone(imagine, toy_model, tmp_path):
    text = "\ufeffred\tdog \r\n\r\n" + "dog " * 1001 + "\r\n[X,1]  <s>"
    (tmp_path / "in").write_bytes(text.encode())
    done = imagine("translate", toy_model, toy_model, "--input", tmp_path / "in", status=1)
    assert done.out == "hund rot\n\n\n</s> |||\n"
    assert "line 3: the sentence has 1,001 tokens" in done.err


def test_a_faulty_line_has_no_score_in_jsonl(imagine, tmp_path):
    (tmp_path / "in").write_text("dog " * 1001)
    options = "--input", tmp_path / "in", "--format", "jsonl", "-o", "-"
    record = json.loads(imagine("translate", STORED, *options, status=1).out)
    assert (record["score"], "1,001 tokens" in record["error"]) == (None, True)


@pytest.mark.parametrize("flag", ["--seed", "--hidden-size", "--embedding-size", "--subwords"])
def test_a_huge_setting_is_refused(train_toy, tmp_path, capfd, flag):
    assert train_toy(tmp_path, flag, 10**20) == 2
    assert f"{flag} must be a whole number" in capfd.readouterr().err


def test_the_stored_format_still_loads(imagine, tmp_path):
    (tmp_path / "in").write_text("red dog\n")
    options = "--input", tmp_path / "in", "--format", "jsonl", "--nbest", 3
    result = json.loads(imagine("translate", STORED, *options).out)
    assert result["translation"] == "hund rot"
    assert result["score"] == pytest.approx(result["log_probability"] / 3)
    assert len({entry["translation"] for entry in result["nbest"]}) == 3


def test_a_space_mark_in_a_word_stays_in_that_word():
    sentence = ["a▁b", "▁", "▁c▁"]
    subwords = Subwords.learn([sentence, ["a", "b", "c"]], 20)
    assert subwords.decode(subwords.encode(sentence)[:-1]) == sentence


def test_the_stored_format_2_still_loads(imagine, tmp_path):
    (tmp_path / "in").write_text("x\ny\n")
    done = imagine("translate", STORED.with_name("imagination-2"), "--input", tmp_path / "in")
    assert done.out == "a▁b\na b\n"


def test_subwords_of_format_1_read_the_mark_as_they_were_trained_to(tmp_path):
    tensors, header = storage.read_tensors(STORED.with_name("imagination-2") / storage.MODEL_FILE)
    storage.write_tensors(tmp_path / "old", tensors, {"settings": json.loads(header)["settings"]})
    subwords = storage.load_model(tmp_path / "old", torch.device("cpu")).target
    assert subwords.encode(["a▁b"]) == subwords.encode(["a", "b"])


def test_no_output_replaces_an_input(imagine, toy, tmp_path):
    model = shutil.copytree(STORED, tmp_path / "model")
    Image.new("L", (9, 9)).save(picture := tmp_path / "a.png")
    for arguments in (
        ("rank", model, *described(toy), "-o", toy / "images.npy"),
        ("rank", model, *described(toy), "-o", model / storage.MODEL_FILE),
        ("translate", model, "--input", toy / "dev.en", "-o", model / storage.CHECKPOINT_FILE),
        ("features", tmp_path, "--out", picture),
    ):
        assert "would replace the input" in imagine(*arguments, status=2).err


def test_a_stored_checkpoint_still_resumes(train_toy, tmp_path, capfd):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    options = "--embedding-size", 12, "--hidden-size", 8, "--patience", 100, "--epochs", 61
    assert train_toy(tmp_path, *options, "--preset", "paper") == 0
    assert "resuming after epoch 60" in capfd.readouterr().err


def test_a_run_resumes_as_it_began_after_its_preset_has_changed(train_toy, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(PRESETS, "small", replace(PRESETS["small"], muon=False, halvings=0))
        assert train_toy(tmp_path, "--epochs", 1) == 0
    assert train_toy(tmp_path, "--epochs", 2, "--preset", "small") == 0
    assert not storage.load_model(tmp_path, torch.device("cpu")).network.settings.muon
    assert train_toy(tmp_path, "--epochs", 3, "--preset", "paper") == 2


def test_the_stored_format_3_still_loads_and_resumes(imagine, train_toy, tmp_path, capfd):
    shutil.copytree(STORED.with_name("imagination-3"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "in").write_text("red dog blue cat\n")
    assert imagine("translate", tmp_path, "--input", tmp_path / "in").out == "hund rot katze blau\n"
    options = "--embedding-size", 12, "--hidden-size", 8, "--epochs", 21
    assert train_toy(tmp_path, *options) == 0
    assert "epoch 21: " in capfd.readouterr().err


def test_cut_and_newer_files_are_refused(imagine, toy_model, tmp_path, monkeypatch):
    whole = (toy_model / storage.MODEL_FILE).read_bytes()
    (tmp_path / storage.MODEL_FILE).write_bytes(whole[:-9])
    assert "is cut off" in imagine("translate", tmp_path, status=2).err
    monkeypatch.setattr(storage, "FORMAT", 1)
    assert "has the newer format 3" in imagine("translate", toy_model, status=2).err


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((15, 8)), "has 16 lines, but"),
        (np.ones((16, 9)), "9 features each"),
        (np.ones(16), "of shape (16,)"),
        (np.full((16, 8), np.nan), "row 0 (from 0)"),
        (np.full((16, 8), None), "not a whole .npy file"),
    ],
)
def test_bad_features(imagine, toy, toy_model, tmp_path, array, message):
    np.save(tmp_path / "bad.npy", array)
    options = "--captions", toy / "captions.en", "--features", tmp_path / "bad.npy"
    assert message in imagine("rank", toy_model, *options, status=2).err


def test_grids_of_features_and_shared_images(tmp_path):
    grids = np.arange(16, dtype=np.float16).reshape(2, 2, 2, 2)
    np.save(tmp_path / "f.npy", grids[[1, 0, 1]])
    (tmp_path / "captions").write_text("a\nb\nc\nd\n\n\n")
    (tmp_path / "rows").write_text("2\n1\n0\n1\n\n")
    images = read_described_images(tmp_path / "captions", tmp_path / "f.npy", tmp_path / "rows")
    assert images.vectors.tolist() == [[9.5, 13.5], [1.5, 5.5]]
    assert images.image_of.tolist() == [0, 1, 0, 1]


def test_the_page_shows_pictures_and_keeps_text_as_text(imagine, toy, toy_model, tmp_path):
    for row in range(16):
        Image.new("L", (9, 9), row).save(tmp_path / f"{row:02}.png")
    options = "--format", "html", "--images", tmp_path, "--top", 2, "--sentence", "blue <script>"
    page = imagine("rank", toy_model, *described(toy), *options).out
    assert "<script" not in page and page.count('src="data:image/jpeg') == 2
    assert "blue &lt;script&gt;<br><small>07.png" in page.split("<figure>")[1]


def test_features_are_a_resnets_pooled_output(imagine, tmp_path):
    transformers = pytest.importorskip("transformers")
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
    network = transformers.ResNetModel(config).eval()
    network.save_pretrained(tmp_path / "net")
    processor = {"image_processor_type": "ConvNextImageProcessor", "do_resize": False}
    processor |= {"do_normalize": False}
    (tmp_path / "net" / "preprocessor_config.json").write_text(json.dumps(processor))
    pixels = np.random.default_rng(1).integers(256, size=(2, 16, 16, 3), dtype=np.uint8)
    for name, picture in zip(["b.png", "a.PNG"], pixels, strict=True):
        Image.fromarray(picture).save(tmp_path / name)
    options = "features", tmp_path, "--network", tmp_path / "net", "--out", tmp_path / "f.npy"
    imagine(*options)
    expected = network(torch.tensor(pixels[[1, 0]]).permute(0, 3, 1, 2) / 255).pooler_output
    assert np.load(tmp_path / "f.npy") == pytest.approx(expected.flatten(1).detach(), abs=1e-3)
    (tmp_path / "c.jpg").write_text("no picture")
    assert "cannot read the image" in imagine(*options, status=2).err
