"""`jointdec imagine`: the neural model."""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path

from jointdec.base.paths import STDIN
from jointdec.cli.parser import Parser
from jointdec.cli.text_files import add_encoding_flag
from jointdec.neural import require_extra, settings
from jointdec.store.config import NEURAL_KIND

EXAMPLE = "jointdec imagine translate my-model --input test.en"

_TEXT_FILES = (
    *("source", "target", "dev_source", "dev_refs", "dev_trees", "input"),
    *("captions", "image_rows", "image_list"),
)
_SETTINGS = {
    "subwords": "the size of a SentencePiece vocabulary for both languages, or 0 for words",
    "embedding_size": "the size of a token's embedding",
    "hidden_size": "the size of each GRU",
    "task_weight": "the paper's w: the chance that an update is for translation",
    "image_epochs": "end the image task after so many epochs, or never with 0",
    "batch_size": "sentences in an update",
    "learning_rate": "at its highest",
    "patience": "stop after so many epochs without a better development BLEU",
    "seed": "of all that is random",
}


def add_arguments(parser: Parser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    for name, summary, add, example in (
        (
            "train",
            "train a model, or resume its training",
            _add_train,
            "--source train.en --target train.de --dev-source val.en --dev-refs val.de \\\n"
            "    --captions captions.en --features images.npy --out my-model",
        ),
        (
            "join",
            "train a model for a system, add it and tune",
            _add_join,
            "--system en-de --dev-source val.en --dev-refs val.de",
        ),
        ("add", "put models into a system", _add_add, "my-model --system en-de --name mine"),
        ("translate", "translate with models", _add_translate, "my-model --input test.en"),
        (
            "rank",
            "rank images for their captions",
            _add_rank,
            "my-model --captions captions.en --features images.npy",
        ),
        ("features", "compute images' features", _add_features, "photos --out images.npy"),
    ):
        action = actions.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
        )
        action.set_example(f"jointdec imagine {name} {example}")
        add(action)
        if name == "add":
            continue
        add_encoding_flag(action, *_TEXT_FILES)
        flag = action.add_argument
        flag("--device", choices=["cpu", "cuda"], help="(default: a GPU if there is one)")
        flag("--threads", type=_count, metavar="N", help="(default: all cores)")


def run(options: argparse.Namespace) -> None:
    require_extra()
    module = "training" if options.action in ("train", "join") else "actions"
    getattr(import_module(f"jointdec.cli.imagine_{module}"), options.action)(options)


def _count(text: str, most: int = 10_000) -> int:
    if not (text.isdecimal() and 0 < int(text) <= most):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most:,}")
    return int(text)


def _add_train(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("--source", nargs="+", required=True, metavar="FILE", help="tokenised text")
    flag("--target", nargs="+", required=True, metavar="FILE", help="its translations")
    flag("--out", type=Path, required=True, metavar="DIR", help="the model's folder")
    flag("--system", metavar="DIR", help="tokenise the files as this system does, to add it later")
    _add_training(parser, "text for choosing the best epoch")


def _add_join(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("--system", required=True, metavar="DIR", help="the system that gets the model")
    _add_name(parser)
    flag("--source", nargs="+", metavar="FILE", help="training text (default: the system's own)")
    flag("--target", nargs="+", metavar="FILE", help="its translations")
    _add_training(parser, "text for choosing the best epoch, and for tuning")
    flag("--dev-trees", metavar="FILE", help="a tree for each of its sentences, for tree models")


def _add_training(parser: argparse.ArgumentParser, development: str) -> None:
    flag = parser.add_argument
    flag("--dev-source", required=True, metavar="FILE", help=development)
    flag("--dev-refs", nargs="+", required=True, metavar="FILE", help="its references")
    _add_described_images(parser, required=False)
    flag("--preset", choices=settings.PRESETS, help=f"(default: {settings.PRESET})")
    epochs = "the most passes over the parallel text (default: %(default)s)"
    flag("--epochs", type=_count, default=settings.EPOCHS, metavar="N", help=epochs)
    group = parser.add_argument_group("changes to the preset")
    for name, summary in _SETTINGS.items():
        values = {preset: getattr(value, name) for preset, value in settings.PRESETS.items()}
        kind = type(values[settings.PRESET])
        listed = ", ".join(f"{preset}: {value}" for preset, value in values.items())
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            metavar="N" if kind is int else "X",
            help=f"{summary} ({listed})",
        )


def _add_described_images(parser: argparse.ArgumentParser, *, required: bool) -> None:
    flag = parser.add_argument
    flag("--captions", required=required, metavar="FILE", help="in the source language")
    flag("--features", required=required, metavar="FILE.npy", help="a row for each caption")
    flag("--image-rows", metavar="FILE", help="each caption's row, from 0, if they share rows")


def _add_add(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", nargs="+", metavar="DIR", help="a model's folder, or several for an ensemble")
    flag("--system", required=True, metavar="DIR", help="the system that gets a copy")
    _add_name(parser)


def _add_name(parser: argparse.ArgumentParser) -> None:
    summary = "the model's name there (default: %(default)s)"
    parser.add_argument("--name", default=NEURAL_KIND, help=summary)


def _add_translate(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", nargs="+", metavar="DIR", help="a model's folder, or several for an ensemble")
    flag("--input", default=STDIN, metavar="FILE", help="tokenised text (default: standard input)")
    flag(
        "--beam",
        type=partial(_count, most=settings.MAX_BEAM),
        default=settings.BEAM,
        metavar="N",
        help="(default: %(default)s)",
    )
    flag("--nbest", type=_count, metavar="N", help="list the best translations, in jsonl")
    flag("--format", choices=["text", "jsonl"], default="text", help="(default: %(default)s)")
    flag("-o", "--output", metavar="FILE", help="(default: standard output)")


def _add_rank(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("model", metavar="DIR", help="a model's folder")
    _add_described_images(parser, required=True)
    formats = "figures, or with html a page of nearest images (default: %(default)s)"
    flag("--format", choices=["text", "json", "html"], default="text", help=formats)
    flag("-o", "--output", metavar="FILE", help="(default: standard output)")
    flag = parser.add_argument_group("the page").add_argument
    flag("--sentence", action="append", metavar="TEXT", help="may repeat (default: first captions)")
    flag("--top", type=_count, default=5, metavar="N", help="images shown (default: %(default)s)")
    flag("--images", type=Path, metavar="DIR", help="the pictures (default: show captions alone)")
    _add_image_list(parser)


def _add_features(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("images", type=Path, metavar="DIR", help="a folder of images")
    _add_image_list(parser)
    network = "a name on the Hugging Face hub, or a folder (default: %(default)s)"
    flag("--network", default=settings.IMAGE_NETWORK, metavar="NAME", help=network)
    flag("--out", required=True, metavar="FILE.npy", help="gets a row for each image")


def _add_image_list(parser: argparse.ArgumentParser) -> None:
    summary = "the images' file names, one for each row (default: all, sorted by name)"
    parser.add_argument("--image-list", metavar="FILE", help=summary)
