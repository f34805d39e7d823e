"""jointdec train"""

import argparse
from typing import Any

from jointdec.cli.text_files import add_encoding_flag
from jointdec.text import UNITS
from jointdec.training.alignment import ALIGNERS
from jointdec.training.kinds import TRAINED_KINDS
from jointdec.training.pipeline import train

EXAMPLE = (
    "jointdec train --source train.en --target train.de --out en-de \\\n"
    "      --source-lang en --target-lang de --dev-source val.en --dev-refs val.de"
)

_DEFAULTS = train.__kwdefaults__ or {}
_TEXT_FILES = (
    "source",
    "target",
    "corpus",
    "source_trees",
    "target_trees",
    "alignments",
    "lm_text",
    "dev_source",
    "dev_refs",
    "dev_trees",
    "dev_corpus",
)
_FILES: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(**_DEFAULTS)
    default = "(default: %(default)s)"
    add = parser.add_argument
    add("--source", metavar="FILE", help="one sentence on each line")
    add("--target", metavar="FILE", help="their translations")
    add("--corpus", metavar="FILE", **_FILES, help="TMX, XLIFF, PO, TSV or CSV files, or folders")
    add("--out", metavar="DIR", required=True, help="the system's folder")
    add(
        "--models",
        metavar="KINDS",
        help=f"of {','.join(TRAINED_KINDS)} (default: models that suit the corpus)",
    )
    add("--overwrite", action="store_true", help="replace a system that is in the folder")
    add_encoding_flag(parser, *_TEXT_FILES)

    add = parser.add_argument_group(
        "text (tokenised, unless these or --corpus name a language)"
    ).add_argument
    add("--source-lang", metavar="CODE", help="the source is raw text in this language, such as en")
    add("--target-lang", metavar="CODE", help="the target is raw text in this language")
    add(
        "--units",
        choices=UNITS,
        help="of both sides; char is for spelling (default: by the corpus)",
    )
    add("--source-units", choices=UNITS, help="of the source alone")
    add("--target-units", choices=UNITS, help="of the target alone")

    add = parser.add_argument_group("rules").add_argument
    add("--source-trees", metavar="FILE", help="a tree for each source sentence")
    add("--target-trees", metavar="FILE", help="a tree for each target sentence")
    add("--parser", metavar="spacy:MODEL", help="parses the source, here and in decoding")
    add("--alignments", metavar="FILE", help="word links, such as 0-0 1-2, in place of the aligner")
    add("--aligner", choices=ALIGNERS, help="makes the links (by default the corpus decides)")
    add(
        "--max-span",
        metavar="N",
        type=int,
        help="source units under a rule (default: 10; 6 for spelling)",
    )

    add = parser.add_argument_group("language model").add_argument
    add(
        "--lm-order",
        metavar="N",
        type=int,
        help="the longest n-grams (default: 4; 7 for characters)",
    )
    add("--lm-text", metavar="FILE", **_FILES, help="more text in the target language")
    add(
        "--word-classes",
        metavar="N",
        type=int,
        help="for a second model, over classes; 0 is none (default: by the vocabulary's size)",
    )
    add("--lm", metavar="FILE", help="a finished model, as ARPA or a KenLM binary")

    add = parser.add_argument_group("tuning (on held-out pairs, without these)").add_argument
    add("--dev-source", metavar="FILE", help="sentences, trees or a test set")
    add("--dev-refs", metavar="FILE", **_FILES, help="their references")
    add("--dev-trees", metavar="FILE", help="a tree for each sentence of --dev-source")
    add("--dev-corpus", metavar="FILE", **_FILES, help="files like --corpus, in place of those")

    add = parser.add_argument_group("running").add_argument
    add("--seed", metavar="N", type=int, help=f"of its random draws {default}")
    add("--threads", metavar="N", type=int, help="(default: all cores)")
    add("--memory", metavar="SIZE", help=f"for rule extraction, which sorts on disk {default}")


def run(arguments: argparse.Namespace) -> None:
    options = {name: getattr(arguments, name) for name in _DEFAULTS}
    train(arguments.source, arguments.target, arguments.out, **options)
