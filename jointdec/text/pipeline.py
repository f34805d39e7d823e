"""A system's handling of text: learnt in training, stored in its folder, loaded for decoding."""

import re
import warnings
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path

from jointdec.base.errors import Error, JointdecWarning, placing
from jointdec.formats.languages import language_code
from jointdec.text.character_side import CharacterSide
from jointdec.text.habits import Habits, prose_kinds
from jointdec.text.languages import CHINESE
from jointdec.text.parser import Parser
from jointdec.text.refitting import split_leaves
from jointdec.text.settings import PARSER_PREFIX, TextSettings
from jointdec.text.sides import SAMPLE_LINES, MarkedSide, Side
from jointdec.text.stored import reading_record, write_record
from jointdec.text.version1.side import MosesSide
from jointdec.text.version1.truecaser import Truecaser

_HABITS_FILE = "pairs.text.json"
# All that a pipeline of any format may keep in a system's folder.
TEXT_FILES = (
    _HABITS_FILE,
    "source.text.json",
    "target.text.json",
    "source.truecase.json",
    "target.truecase.json",
)


class TextPipeline:
    """Safe to use from several threads. With default settings, text is already tokenised."""

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        self.source = make_side(
            settings.source_lang, settings.source_units, settings.source_pieces, settings.format
        )
        self.target = make_side(
            settings.target_lang, settings.target_units, settings.target_pieces, settings.format
        )
        if type(self.target) is Side and isinstance(self.source, MarkedSide):
            self.target = MarkedSide()
        self.habits = Habits()
        self.parser = None
        if settings.parser:
            model = settings.parser.removeprefix(PARSER_PREFIX)
            self.parser = Parser(model, settings.parser_version)

    def tokenize(self, raw: str) -> list[str]:
        return self.source.tokenize(raw)

    def detokenize(self, units: Sequence[str]) -> str:
        return self.target.detokenize(units)

    @property
    def is_tokenised(self) -> bool:
        """Whether the words of both sides are the models' units, as they stand."""
        return type(self.source) is type(self.target) is Side

    @property
    def has_parser(self) -> bool:
        return self.parser is not None

    def parse(self, units: Sequence[str]) -> str:
        return next(self.parse_batch([units]))

    def parse_batch(self, sentences: Iterable[Sequence[str]]) -> Iterator[str]:
        """Trees over the units. The parser sees whole words."""
        if self.parser is None:
            raise Error("the system records no parser")
        sentences, ahead = tee(sentences)
        trees = self.parser.parse(map(self.source.words, ahead))
        return (
            split_leaves(tree, [units[s.start : s.stop] for s in self.source.word_spans(units)])
            for units, tree in zip(sentences, trees, strict=True)
        )

    @property
    def library_versions(self) -> dict[str, str]:
        """Of the libraries on which this system's units depend."""
        from importlib.metadata import version

        names = set()
        for side in self.source, self.target:
            if side.language in CHINESE:
                names.add("jieba")
            if side.language or isinstance(side, CharacterSide):
                names.add("sacremoses" if isinstance(side, MosesSide) else "regex")
        return {name: version(name) for name in sorted(names)}

    @property
    def files(self) -> list[str]:
        """What the pipeline keeps in the system's folder."""
        return [*self._stored_sides(), *[_HABITS_FILE] * self.source.learns]

    def save(self, folder: Path) -> None:
        for name, side in self._stored_sides().items():
            write_record(folder / name, side.record())
        if self.source.learns:
            write_record(folder / _HABITS_FILE, self.habits.record())

    def _stored_sides(self) -> dict[str, Side]:
        sides = {"source": self.source, "target": self.target}
        if self.settings.format == 1:
            return {
                f"{name}.truecase.json": side
                for name, side in sides.items()
                if isinstance(side, MosesSide) and side.language not in CHINESE
            }
        return {f"{name}.text.json": side for name, side in sides.items() if side.learns}


def learn_text_pipeline(
    settings: TextSettings,
    source: Iterable[str],
    target: Iterable[str],
    held_out: Container[int] = (),
) -> TextPipeline:
    """Learn from the raw lines of each side, which pair up as far as the source goes.

    The pairs whose numbers are `held_out` shape the units, but their words stay unseen.
    A missing parser is reported before any line is read.
    """
    if settings.parser and (folder := Path(settings.parser.removeprefix(PARSER_PREFIX))).is_dir():
        settings = replace(settings, parser=f"{PARSER_PREFIX}{folder.resolve()}")
    pipeline = TextPipeline(settings)
    if pipeline.parser:
        meta = pipeline.parser.load().meta
        pipeline.settings = replace(settings, parser_version=meta["version"])
        if settings.source_lang and meta["lang"] not in ("xx", language_code(settings.source_lang)):
            message = f"{settings.parser} parses {meta['lang']}, not {settings.source_lang}"
            warnings.warn(message, JointdecWarning, stacklevel=2)
    sides = pipeline.source, pipeline.target
    sources, targets = iter(source), iter(target)
    samples = list(islice(sources, SAMPLE_LINES)), list(islice(targets, SAMPLE_LINES))
    pairs = list(zip(*samples, strict=False))
    if any(side.protects for side in sides):
        pipeline.source.prose = pipeline.target.prose = prose_kinds(pairs)
    pipeline.source.learn(chain(samples[0], sources))
    pipeline.target.learn(chain(samples[1], targets))
    if pipeline.source.learns:
        pipeline.habits = Habits.learn(
            [pair for at, pair in enumerate(pairs) if at not in held_out], *sides
        )
    return pipeline


def load_text_pipeline(folder: Path, settings: Mapping[str, object]) -> TextPipeline:
    """The pipeline of the system in `folder`, whose `[text]` table is `settings`."""
    with placing(f"{folder / 'jointdec.toml'}, [text]"):
        pipeline = TextPipeline(TextSettings.from_table(settings))
    for name, side in pipeline._stored_sides().items():
        if isinstance(side, MosesSide):
            side.truecaser = Truecaser.load(folder / name)
        else:
            with reading_record(folder / name) as record:
                side.restore(record)
    if pipeline.source.learns:
        with reading_record(folder / _HABITS_FILE) as record:
            pipeline.habits = Habits.restore(record)
    pipeline.tokenize("")  # Otherwise each thread would load the tokeniser for itself.
    return pipeline


def make_side(code: str | None, units: str, pieces: int, version: int) -> Side:
    if units == "char":
        return CharacterSide(code and language_code(code), version)
    if not code:
        return MarkedSide(pieces) if units == "subword" else Side()
    if version == 1:
        return MosesSide(re.split("[-_]", code)[0].lower())
    from jointdec.text.raw_side import RawSide  # Its patterns take time to compile.

    return RawSide(language_code(code), pieces, cuts_words=units == "subword")
