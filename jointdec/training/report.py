"""What `train` tells its user: what looks wrong before the work, and what it made afterwards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from jointdec.formats.arpa import load_lm
from jointdec.formats.lines import split_words
from jointdec.store.description import describe_units
from jointdec.store.packing import PACKED_LM
from jointdec.training.alignment import TOO_LONG_TO_SPELL
from jointdec.training.building import Build
from jointdec.training.choosing import Choice
from jointdec.training.corpus_checks import (
    Text,
    check_corpus,
    check_development_set,
    check_lm,
    check_lm_text,
)
from jointdec.training.holding_out import TuningData
from jointdec.training.inputs import CorpusFiles, InputFile
from jointdec.training.recipes import WORD_MODEL
from jointdec.training.workspace import load_lines
from jointdec.tuning.development import DevelopmentSet, source_text

_TOLERATED_UNALIGNED = 0.02  # Most word lists have a few abbreviations that are written out.


def find_problems(files: CorpusFiles, development: DevelopmentSet | None) -> list[str]:
    source, target = _text(files.source), _text(files.target)
    problems = check_corpus(source, target)
    for file in files.lm_text:
        problems += check_lm_text(_text(file), source, target)
    if development:
        sources = Text("the development set's source", list(map(source_text, development.items)))
        references = Text("its references", [texts[0] for texts in development.references.texts])
        problems += check_development_set(source, target, sources, references)
    return problems


def find_lm_problems(name: str, build: Build) -> list[str]:
    """Whether the finished language model that the user gave suits the target side's units."""
    lm = load_lm(next(file for file in build.files if file.name == PACKED_LM))
    sentences = map(split_words, load_lines(build.prepared / "target"))
    return check_lm(name, lambda unit: lm.score([unit])[1] == 0, sentences)


def find_link_problems(build: Build) -> list[str]:
    unaligned, total = _count_unaligned(build)
    if unaligned <= _TOLERATED_UNALIGNED * total:
        return []
    return [f"{unaligned:,} of {total:,} pairs gave no rules: {TOO_LONG_TO_SPELL}"]


def _count_unaligned(build: Build) -> tuple[int, int]:
    """How many pairs the aligner `monotone` gave up on, and how many it was given."""
    for linking, links in build.links.items():
        if linking.aligner == "monotone":
            rows = zip(load_lines(build.prepared / "source"), load_lines(links), strict=True)
            is_unaligned = [not line for source, line in rows if source]
            return sum(is_unaligned), len(is_unaligned)
    return 0, 0


def closing_report(
    out: Path, build: Build, data: TuningData | None, choice: Choice | None, problems: Sequence[str]
) -> Iterator[str]:
    settings = build.text.settings
    source = describe_units(settings.source_lang, settings.source_units)
    target = describe_units(settings.target_lang, settings.target_units)
    yield f"wrote {out}, which translates {source} into {target}"
    yield f"  corpus: {next(load_lines(build.prepared / 'summary'))}"
    yield "  the folder holds the corpus's text; `jointdec pack --without-text` makes one without"
    if unaligned := _count_unaligned(build)[0]:
        yield f"  pairs that gave no rules, since the target is too long: {unaligned:,}"
    if build.selection:
        unlike = next(load_lines(build.selection / "summary"))
        learner = f"only {WORD_MODEL}" if WORD_MODEL in build.config.models else "no model"
        yield f"  {unlike} are unlike the development set, so {learner} learnt from them"
    yield f"  unknown words: {_unknown_words(build, data)}"
    for name, model in build.config.models.items():
        has_share = choice and len(choice.shares) > 1 and name in choice.shares
        share = (
            f"; it wrote {choice.shares[name]:.0%} of the output" if choice and has_share else ""
        )
        yield f"  model {name}: {model.description}{share}"
    yield f"  development score: {_score(data, choice)}"
    for problem in problems or ["nothing"]:
        yield f"  what looks wrong: {problem}"


def _text(file: InputFile) -> Text:
    return Text(file.name, list(file))


def _unknown_words(build: Build, data: TuningData | None) -> str:
    side = build.text.source

    def count(sentences: Iterable[Sequence[str]]) -> Counter[str]:
        words = (word.casefold() for units in sentences for word in side.words(units))
        return Counter(word for word in words if word[:1].isalpha())

    known = count(map(split_words, load_lines(build.prepared / "source")))
    if data and not data.is_held_out:
        new = count(side.tokenize(source_text(item)) for item in data.development.items)
        unknown = sum(times for word, times in new.items() if word not in known)
        rate = f"{unknown / max(new.total(), 1):.1%} of the development set's source words"
    else:
        # Good and Turing's estimate is the share of the words that occur only once.
        once = sum(times == 1 for times in known.values())
        rate = f"expect about {once / max(known.total(), 1):.1%} in new text of this kind"
    if build.text.settings.source_units == "word":
        return f"{rate}; they are copied"
    how = "character by character" if build.text.settings.source_units == "char" else "by subwords"
    return f"{rate}; they are translated {how}"


def _score(data: TuningData | None, choice: Choice | None) -> str:
    if not (data and choice):
        return "none, and the weights are untuned; `jointdec tune` fits them to a development set"
    best = choice.best
    score = (
        f"{best.metric} {best.score:.2f} with the mode {best.setting.mode}, on {best.segments:,}"
    )
    if data.is_held_out:
        return f"{score} held-out pairs, which were then trained on too"
    if data.leave_out:
        repeats = f"the {len(data.leave_out):,} training pairs that repeat them"
        return f"{score} segments, with tables that lacked {repeats}"
    if data.overlap:
        return f"{score} segments; {data.overlap:,} more are training pairs, and were not used"
    return f"{score} segments"
