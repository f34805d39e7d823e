"""A system's handling of text: learned in training, stored in its folder, loaded for decoding."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jointdec.base.errors import Error, JointdecWarning, placing
from jointdec.text.parser import Parser
from jointdec.text.settings import PARSER_PREFIX, TextSettings, language_of
from jointdec.text.sides import CharacterSide, RawSide, Side
from jointdec.text.tokenizers import CHINESE, has_own_rules
from jointdec.text.truecaser import Truecaser


class TextPipeline:
    """Safe to use from several threads. With default settings, text is already tokenised."""

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        self.source = _make_side(settings.source_lang, settings.units)
        self.target = _make_side(settings.target_lang, settings.units)
        self.parser = None
        if settings.parser:
            model = settings.parser.removeprefix(PARSER_PREFIX)
            self.parser = Parser(model, settings.parser_version)

    def tokenize(self, raw: str) -> list[str]:
        return self.source.tokenize(raw)

    def detokenize(self, words: Sequence[str]) -> str:
        return self.target.detokenize(words)

    @property
    def has_parser(self) -> bool:
        return self.parser is not None

    def parse(self, words: Sequence[str]) -> str:
        return next(self.parse_batch([words]))

    def parse_batch(self, sentences: Iterable[Sequence[str]]) -> Iterator[str]:
        if self.parser is None:
            raise Error("the system records no parser")
        return self.parser.parse(sentences)

    @property
    def metric_tokenizer(self) -> str | None:
        """sacreBLEU's tokeniser for detokenised output and raw references, if output is raw."""
        if isinstance(self.target, RawSide):
            return "zh" if self.target.language in CHINESE else "13a"
        return "char" if isinstance(self.target, CharacterSide) else None

    @property
    def files(self) -> list[str]:
        """What the pipeline keeps in the system's folder."""
        return list(self._cased_sides())

    def save(self, folder: Path) -> None:
        for name, side in self._cased_sides().items():
            assert side.truecaser is not None
            side.truecaser.save(folder / name)

    def _cased_sides(self) -> dict[str, RawSide]:
        return {
            f"{name}.truecase.json": side
            for name, side in (("source", self.source), ("target", self.target))
            if isinstance(side, RawSide) and side.language not in CHINESE
        }


def learn_text_pipeline(
    settings: TextSettings, source: Iterable[str], target: Iterable[str]
) -> TextPipeline:
    """Learn from the raw lines of each side. A missing parser is reported before any is read."""
    if settings.parser and (folder := Path(settings.parser.removeprefix(PARSER_PREFIX))).is_dir():
        settings = replace(settings, parser=f"{PARSER_PREFIX}{folder.resolve()}")
    pipeline = TextPipeline(settings)
    if pipeline.parser:
        meta = pipeline.parser.load().meta
        pipeline.settings = replace(settings, parser_version=meta["version"])
        if settings.source_lang and meta["lang"] not in ("xx", language_of(settings.source_lang)):
            _warn(f"{settings.parser} parses {meta['lang']}, not {settings.source_lang}")
    for side in pipeline._cased_sides().values():
        if not has_own_rules(side.language):
            _warn(f"the tokeniser has no rules of its own for {side.language!r}; it uses English's")
        lines = source if side is pipeline.source else target
        side.truecaser = Truecaser.learn(map(side.tokenizer, lines))
    return pipeline


def load_text_pipeline(folder: Path, settings: Mapping[str, object]) -> TextPipeline:
    """The pipeline of the system in `folder`, whose `[text]` table is `settings`."""
    with placing(f"{folder / 'jointdec.toml'}, [text]"):
        pipeline = TextPipeline(TextSettings.from_table(settings))
    for name, side in pipeline._cased_sides().items():
        side.truecaser = Truecaser.load(folder / name)
    pipeline.tokenize("")  # or each thread would load the tokeniser for itself
    return pipeline


def _make_side(language_code: str | None, units: str) -> Side:
    if units == "char":
        return CharacterSide()
    return RawSide(language_of(language_code)) if language_code else Side()


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=3)
