"""`jointdec score`."""

import argparse
import json
import sys
from dataclasses import asdict

from jointdec.base.errors import Error
from jointdec.base.paths import STDIN
from jointdec.cli.text_files import add_encoding_flag
from jointdec.evaluation.metrics import DEFAULT_METRICS, METRICS, TOKENIZERS
from jointdec.evaluation.scoring import DEFAULT_RESAMPLES, DEFAULT_SEED, Score, score
from jointdec.formats.lines import check_stdin_once

EXAMPLE = "jointdec score hiero.out tuned.out --refs test.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "hypotheses",
        nargs="*",
        default=[STDIN],
        metavar="HYPOTHESES",
        help="translations, as text, SGML or XML (default: standard input); "
        "each further file is tested against the first",
    )
    add("--refs", nargs="+", action="extend", required=True, metavar="FILE", help="references")
    add("--source", metavar="FILE", help="the source test set, which gives plain lines their ids")
    add(
        "--metrics",
        type=lambda names: [name.strip().lower() for name in names.split(",")],
        default=DEFAULT_METRICS,
        metavar="NAMES",
        help=f"any of {', '.join(METRICS)}, separated by commas; accuracy counts exact lines, and "
        f"cer is the character error rate (default: {','.join(DEFAULT_METRICS)})",
    )
    add(
        "--target-lang",
        metavar="CODE",
        help="the language of the translations, which chooses the tokeniser, the stemmer and the "
        "references of a test set (default: as the markup says)",
    )
    add("--lowercase", action="store_true", help="ignore case, as TER and METEOR always do")
    add(
        "--tokenize",
        choices=TOKENIZERS,
        help="for BLEU and METEOR; none suits tokenised text "
        "(default: 13a, or zh or char where the references have no spaces)",
    )
    add(
        "--stemmer",
        metavar="NAME",
        help="for METEOR: a language, such as german, or none "
        "(default: that of the target language, or else of English)",
    )
    add(
        "--resamples",
        type=int,
        default=DEFAULT_RESAMPLES,
        metavar="N",
        help="how many bootstrap samples to draw; 0 leaves out intervals (default: %(default)s)",
    )
    add(
        "--seed",
        type=int,
        default=DEFAULT_SEED,
        metavar="N",
        help="the seed of those draws (default: %(default)s)",
    )
    add_encoding_flag(parser, "hypotheses", "refs", "source")
    add("--format", choices=["text", "json"], default="text", help="(default: %(default)s)")


def run(options: argparse.Namespace) -> None:
    check_stdin_once(*options.hypotheses, *options.refs, options.source)
    if options.hypotheses == [STDIN] and sys.stdin.isatty():
        raise Error("name the translations before --refs: jointdec score test.out --refs test.de")
    names = ["source", "metrics", "target_lang", "lowercase"]
    names += ["tokenize", "stemmer", "resamples", "seed"]
    outputs = score(options.hypotheses, options.refs, **{n: getattr(options, n) for n in names})
    if options.format == "json":
        objects = [{name: asdict(found) for name, found in scores.items()} for scores in outputs]
        print(json.dumps(objects, indent=2))
        return
    for scores in outputs:
        print(next(iter(scores.values())).output)
        for found in scores.values():
            print(_line(found))
    print("signatures")
    for found in outputs[0].values():
        print(f"  {found.metric}: {found.signature}")
    if options.resamples:
        test = ", and p against the first output" if len(outputs) > 1 else ""
        print(f"  [95% interval]{test}: {options.resamples} resamples, seed {options.seed}")


def _line(found: Score) -> str:
    parts = [f"{found.metric} = {found.score:.2f}"]
    if found.interval:
        parts.append("[{:.2f}, {:.2f}]".format(*found.interval))
    if found.p_value is not None:
        parts.append(f"p = {found.p_value:.4f}")
    return "  " + "  ".join([*parts, found.details]).rstrip()
