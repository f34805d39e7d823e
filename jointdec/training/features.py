"""The features that `train` learns from the aligned corpus, if it has something to tune them on."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from jointdec import _training
from jointdec.formats.lines import split_words
from jointdec.store.features import FeatureConfig, feature_file_name, write_feature
from jointdec.text.marks import CONTINUATION
from jointdec.training.building import Build, Builder
from jointdec.training.design import Design
from jointdec.training.stages import Corpus
from jointdec.training.workspace import Advance, Workspace, load_lines

Files = Mapping[str, Path]  # by kind, which is also the feature's name

_FEWEST_UNITS = 20_000  # A smaller corpus teaches these features too little.
_COMMON_WORDS = 10
# The pairs for `neighbours` are indexed at each start, so a large corpus gives only a sample.
_MOST_KEPT_UNITS = 1_000_000
# Each network passes over the corpus this often, unless that takes more steps than the limit.
_PASSES, _MOST_STEPS = 10, 2_500_000
_COUNT_WEIGHTS = dict.fromkeys(["counts.pieces", "counts.punctuation", "counts.common"], 0.0)
# The starting weights of the neighbours' n-grams, by their length. Tuning found higher ones for the
# default system.
_NEIGHBOUR_WEIGHTS, _JOINT_NEIGHBOUR_WEIGHTS = (0.4, 0.7, 0.3, 0.0), (0.9, 0.8, 0.0, 0.0)


def learn_features(
    builder: Builder, build: Build, workspace: Workspace, network: Path | None = None
) -> Files:
    """Gives no files if the system gets no features. A `network` that is given is kept."""
    links = list(build.links.values()) or [build.prepared / "links"]
    # Pairs that are unlike the wanted text have no source here, and so teach the features nothing.
    source = (build.selection or build.prepared) / "source"
    corpus = Corpus(source, build.prepared / "target", links)
    pairs = zip(load_lines(corpus.source), load_lines(corpus.target), strict=True)
    units = Counter(unit for kept, line in pairs if kept for unit in split_words(line))
    if builder.design.is_spelling or units.total() < _FEWEST_UNITS:
        return {}
    seed, steps = builder.options.seed, min(_PASSES * units.total(), _MOST_STEPS)

    def stage(kind: str, learn: Callable[[Advance], bytes]) -> Path:
        name = feature_file_name(kind)

        def make(folder: Path, advance: Advance) -> str:
            write_feature(folder / name, kind, learn(advance))
            return f"{(folder / name).stat().st_size / 1e6:.1f} MB"

        return workspace.stage(f"feature {kind}", (corpus.digests(), seed), make, kind) / name

    def train_networks(advance: Advance) -> bytes:
        pairs, threads = corpus.load(), builder.threads
        return _training.train_joint_networks(pairs, len(links), steps, seed, threads, advance)

    return {
        "counts": stage("counts", lambda _: _groups(units)),
        "neighbours": stage("neighbours", lambda _: _pairs(corpus, units.total())),
        "network": network or stage("network", train_networks),
    }


def with_features(build: Build, files: Files, design: Design) -> Build:
    if not files:
        return build
    features = {kind: FeatureConfig(kind, file.name) for kind, file in files.items()}
    features["sparse"] = FeatureConfig("sparse")
    by_length = _JOINT_NEIGHBOUR_WEIGHTS if design.is_joint else _NEIGHBOUR_WEIGHTS
    weights = {**build.config.weights, **_COUNT_WEIGHTS}
    weights |= {f"neighbours.rules_{n}": weight for n, weight in enumerate(by_length, 1)}
    config = replace(build.config, features=features, weights=weights)
    return replace(build, config=config, files=[*build.files, *files.values()])


def _groups(units: Counter[str]) -> bytes:
    ranked = [unit for unit, _ in units.most_common()]
    whole = [unit for unit in ranked if not unit.startswith(CONTINUATION)]
    groups = {
        "pieces": [unit for unit in ranked if unit.startswith(CONTINUATION)],
        "punctuation": [unit for unit in whole if not any(map(str.isalnum, unit))],
        "common": [unit for unit in whole if any(map(str.isalnum, unit))][:_COMMON_WORDS],
    }
    return "".join(f"{name} {' '.join(own)}\n" for name, own in groups.items()).encode()


def _pairs(corpus: Corpus, units: int) -> bytes:
    pairs = dict.fromkeys(zip(load_lines(corpus.source), load_lines(corpus.target), strict=True))
    sample = list(filter(all, pairs))[:: units // _MOST_KEPT_UNITS + 1]
    return "\n".join(line for pair in sample for line in pair).encode()
