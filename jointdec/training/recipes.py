"""The models that `train` builds. A recipe says from which links, and with which rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from jointdec import _training
from jointdec.store.config import DEFAULT_MAX_SPAN, KINDS, ModelConfig
from jointdec.store.packing import context_network_name, packed_reordering_name, packed_table_name
from jointdec.text import TextSettings
from jointdec.training.alignment import DEFAULT_ALIGNER, Linking
from jointdec.training.kinds import BINARIZE, TRAINED_KINDS

WORD_MODEL = "hiero_words"
MODEL_NAMES = (*TRAINED_KINDS, WORD_MODEL)

_SMALL_CORPUS = 100_000  # in source words
_SPELLING_SPAN = 6
_CONTEXT_WINDOW = 5


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: str
    linkings: tuple[Linking, ...]  # Its table counts the rules of all. Without any, the user's.
    max_span: int = DEFAULT_MAX_SPAN
    context_window: int = 0  # the units on either side that its context network sees; 0 is none

    @property
    def is_monotone(self) -> bool:
        aligners = {linking.aligner for linking in self.linkings}
        return self.kind == "hiero" and aligners == {"monotone"}

    def extractor(self) -> _training.Extractor:
        return _training.Extractor("monotone" if self.is_monotone else self.kind, self.max_span)

    def config(self) -> ModelConfig:
        rules = "rules that keep the order" if self.is_monotone else TRAINED_KINDS[self.kind].rules
        views = dict.fromkeys(view for each in self.linkings for view in (each.source, each.target))
        *others, last = views or [""]
        listed = f"{', '.join(others)} and {last}" if others else last
        links = f"aligned by {listed}" if listed else "from the given links"
        return ModelConfig(
            self.kind,
            packed_table_name(self.name),
            escape="xml",
            max_span=self.max_span,
            binarize=BINARIZE,
            reordering=packed_reordering_name(self.name) if self.kind == "phrase" else None,
            context=context_network_name(self.name) if self.context_window else None,
            description=rules if self.is_monotone else f"{rules}, {links}",
        )


def listed_recipes(kinds: Sequence[str], aligner: str, *, has_subwords: bool) -> list[Recipe]:
    """One model of each kind. A tree's nodes are made of words, so tree models link words."""
    recipes = []
    for kind in kinds:
        view = "words" if has_subwords and any(KINDS[kind]) else "units"
        recipes.append(Recipe(kind, kind, (Linking(view, view, aligner),)))
    return recipes


def joint_recipes(aligner: str | None, text: TextSettings, source_words: int) -> list[Recipe]:
    """Three models that need no parser. Their links differ, and so they make different errors.

    On a very small corpus one alignment is unreliable, so each model counts the rules of several.
    """
    source, target = (
        "stems" if units == "word" else "units" for units in (text.source_units, text.target_units)
    )
    views = {
        "hiero": [(source, target), (source, "stems" if target == "units" else "words")],
        WORD_MODEL: [("words", "words"), ("stems", "stems")],
        "phrase": [("stems", "stems"), ("stems" if target == "units" else "words", target)],
    }

    def linkings(name: str) -> tuple[Linking, ...]:
        aligners = [aligner or DEFAULT_ALIGNER]
        if source_words >= _SMALL_CORPUS:
            return (Linking(*views[name][0], *aligners),)
        # The model of words writes little of the output, so it would not repay a second aligner.
        if aligner is None and name != WORD_MODEL:
            aligners.append("gibbs")
        return tuple(Linking(*pair, each) for each in aligners for pair in views[name])

    return [Recipe(name, "hiero" if name == WORD_MODEL else name, linkings(name)) for name in views]


def for_spelling(recipe: Recipe) -> Recipe:
    """With a context network, which sees further than its rules, so that those can be short."""
    span = _SPELLING_SPAN if recipe.is_monotone else recipe.max_span
    return replace(recipe, max_span=span, context_window=_CONTEXT_WINDOW)
