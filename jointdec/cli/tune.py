"""jointdec tune"""

import argparse
from dataclasses import fields

from jointdec.cli.decoding_flags import (
    add_cluster_flag,
    add_decoding_flags,
    cluster_address,
    system_folder,
)
from jointdec.decoding.options import Options
from jointdec.evaluation.metrics import TOKENIZERS
from jointdec.tuning.options import (
    DEFAULT_METRIC,
    DEFAULT_NBEST,
    LINE_SEARCHES,
    METRIC_NAMES,
    OPTIMISERS,
    TuningOptions,
)

EXAMPLE = "jointdec tune --system en-de --source val.en --refs val.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("development set").add_argument
    add("--source", metavar="FILE", required=True, help="sentences, trees or a test set")
    add("--refs", metavar="FILE", nargs="+", action="extend", required=True, help="references")
    add(
        "--target-lang",
        metavar="CODE",
        help="chooses among references in several languages (default: the system's)",
    )
    add_decoding_flags(parser)
    add_cluster_flag(parser)
    add = parser.add_argument_group("objective").add_argument
    add(
        "--metric",
        choices=METRIC_NAMES,
        help="bleu+chrf is the mean of the two; accuracy counts exact lines; cer is the character "
        f"error rate (default: the metric that the system names, or else {DEFAULT_METRIC})",
    )
    add("--lowercase", action="store_true", help="ignore case")
    add(
        "--tokenize",
        choices=TOKENIZERS,
        help="for BLEU; none suits tokenised text "
        "(default: 13a, or zh or char where the references have no spaces)",
    )
    add = parser.add_argument_group("tuning").add_argument
    add(
        "--iterations",
        metavar="N",
        type=int,
        default=TuningOptions.iterations,
        help="the most rounds of optimising and decoding (default: %(default)s)",
    )
    add(
        "--seed",
        metavar="N",
        type=int,
        default=TuningOptions.seed,
        help="the seed of the optimiser's random draws (default: %(default)s)",
    )
    add(
        "--nbest",
        metavar="N",
        type=int,
        default=DEFAULT_NBEST,
        help="translations to pool for each sentence and iteration (default: %(default)s)",
    )
    add(
        "--optimiser",
        choices=OPTIMISERS,
        default=TuningOptions.optimiser,
        help="risk only climbs the expected metric; mert then also searches the metric itself"
        " along lines (default: %(default)s)",
    )
    add(
        "--line-search",
        choices=LINE_SEARCHES,
        default=TuningOptions.line_search,
        help="search the pooled lists alone, or whole forests too (default: %(default)s)",
    )
    add(
        "--out",
        metavar="FILE",
        help="where to write the weights (default: in the system's weights/)",
    )


def run(arguments: argparse.Namespace) -> None:
    from jointdec.tuning.api import tune

    names = [field.name for options in (Options, TuningOptions) for field in fields(options)]
    names += ["trees", "input_format", "target_lang", "out", "threads"]
    keywords = {name: value for name, value in vars(arguments).items() if name in names}
    keywords["cluster"] = cluster_address(arguments)
    tune(system_folder(arguments), arguments.source, arguments.refs, **keywords)
