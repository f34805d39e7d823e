"""What `train` builds from a corpus: the user's choices, completed by defaults that suit it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import regex

from jointdec.store.config import KINDS
from jointdec.text import TextPipeline, TextSettings
from jointdec.text.settings import DEFAULT_PIECES
from jointdec.training.alignment import DEFAULT_ALIGNER
from jointdec.training.inputs import CorpusFiles
from jointdec.training.kinds import SHARED_WEIGHTS, TRAINED_KINDS, WITH_CLASSES
from jointdec.training.options import TrainingOptions
from jointdec.training.recipes import Recipe, for_spelling, joint_recipes, listed_recipes

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# In a script without spaces, two characters count as a word.
_ABOUT_A_WORD = regex.compile(r"[\p{lb=ID}\p{lb=SA}]{1,2}|[^\s\p{lb=ID}\p{lb=SA}]+")
_FEWEST_WORDS = 5000  # A smaller text has too few words to learn subwords from.
_MOST_PHONES = 500  # A side with more different tokens is no transcription.
# A side is cut into subwords if new text will have a larger share of unknown words than this.
_SOURCE_UNKNOWN, _TARGET_UNKNOWN = 0.02, 0.04
_PIECES_PER_ROOT, _FEWEST_PIECES = 10, 2000  # for each unit of the square root of a side's words
_LM_ORDER, _SPELLING_LM_ORDER = 4, 7

_COPY_WEIGHTS = {"copies": 0.0, "copy_rate": 0.6}
_RESPELLING_WEIGHTS = {"respellings": 3.3, "respelling_rate": 1.1}
# These starting weights replace those of kinds.py. They lie among those that tuning found on the
# development sets of Cherokee-English, French-Bambara and Dutch pronunciations.
_JOINT_WEIGHTS = {
    "lm": 0.75,
    "class_lm": 0.25,
    "words": 1.0,
    "glue": -0.05,
    "pef": 0.2,
    "pfe": 0.21,
    "lexef": 0.03,
    "lexfe": 0.19,
    "rare_source": -0.45,
    "deleted": 0.15,
    "inserted": -0.2,
    "swapped": -0.1,
    "rules": -0.6,
    "unknown": -4.0,
}
_SPELLING_WEIGHTS = {
    "lm": 0.55,
    "lm_oov": 0.0,
    "class_lm": 0.0,
    "words": -0.5,
    "glue": -0.25,
    "context": 1.0,
    "pef": 0.2,
    "pfe": 0.15,
    "lexef": -0.05,
    "lexfe": 0.0,
    "deleted": -1.0,
    "inserted": 0.0,
    "rules": -0.2,
    "unknown": -20.0,
}


@dataclass(frozen=True)
class Design:
    text: TextSettings
    recipes: Sequence[Recipe]
    lm_order: int
    is_spelling: bool
    # Whether `train` chose the models. Only then does it hold out pairs and choose the mode too.
    is_automatic: bool

    @property
    def is_joint(self) -> bool:
        """Whether it is the default system for translation."""
        return self.is_automatic and not self.is_spelling

    def starting_weights(self, text: TextPipeline, *, has_classes: bool) -> dict[str, float]:
        weights = SHARED_WEIGHTS | (WITH_CLASSES if has_classes else {})
        if text.source.pieces:
            weights |= _COPY_WEIGHTS
        if text.habits.respelling.rates:
            weights |= _RESPELLING_WEIGHTS
        if all(KINDS[recipe.kind].reads_tree for recipe in self.recipes):
            del weights["glue"]
        for recipe in self.recipes:
            own = {**TRAINED_KINDS[recipe.kind].weights}
            if recipe.context_window:
                own["context"] = 0.0
            weights |= {f"{recipe.name}.{name}": value for name, value in own.items()}
        changes = (
            _SPELLING_WEIGHTS if self.is_spelling else _JOINT_WEIGHTS if self.is_automatic else {}
        )
        return {name: changes.get(name.split(".")[-1], value) for name, value in weights.items()}


def design_system(options: TrainingOptions, files: CorpusFiles) -> Design:
    is_spelling = options.source_units == "char" and (
        options.target_units == "char" or _is_transcription(files.target, options.target_units)
    )
    text = _text_settings(options, files, is_spelling)
    are_words = text.source_units == text.target_units == "word"
    is_tokenised = are_words and not (text.source_lang or text.target_lang)
    is_automatic = options.kinds is None and not is_tokenised
    aligner = options.aligner or ("monotone" if is_spelling else DEFAULT_ALIGNER)
    has_subwords = not (are_words or is_spelling)

    recipes = listed_recipes(options.listed, aligner, has_subwords=has_subwords)
    if is_spelling:
        recipes = list(map(for_spelling, recipes))
    elif is_automatic:
        words = sum(len(_ABOUT_A_WORD.findall(line)) for line in files.source)
        recipes = [*joint_recipes(options.aligner, text, words), *recipes[1:]]
    if files.alignments:
        # Models that would differ only in their links are then one and the same.
        recipes = [replace(each, linkings=()) for each in recipes if each.name == each.kind]
    if options.max_span:
        recipes = [replace(each, max_span=options.max_span) for each in recipes]

    lm_order = options.lm_order or (
        _SPELLING_LM_ORDER if text.target_units == "char" or is_spelling else _LM_ORDER
    )
    return Design(text, recipes, lm_order, is_spelling, is_automatic)


def _text_settings(options: TrainingOptions, files: CorpusFiles, is_spelling: bool) -> TextSettings:
    def choose(
        given: str | None, language: str | None, lines: Iterable[str], most_unknown: float
    ) -> tuple[str, int]:
        """A side's units, and its number of subwords."""
        if is_spelling or not (language or given == "subword"):
            return given or "word", DEFAULT_PIECES
        counts = Counter(word for line in lines for word in _WORD.findall(line.casefold()))
        # Good and Turing's estimate for new text is the share of the words that occur only once.
        once, total = sum(count == 1 for count in counts.values()), counts.total()
        is_sparse = total >= _FEWEST_WORDS and once > most_unknown * total
        pieces = max(_FEWEST_PIECES, round(_PIECES_PER_ROOT * math.sqrt(total)))
        return given or ("subword" if is_sparse else "word"), pieces

    source = choose(options.source_units, options.source_lang, files.source, _SOURCE_UNKNOWN)
    # A finished language model knows whole words.
    target_units = options.target_units or (None if options.lm is None else "word")
    target = choose(target_units, options.target_lang, files.target, _TARGET_UNKNOWN)
    return TextSettings(
        options.source_lang,
        options.target_lang,
        source_units=source[0],
        target_units=target[0],
        source_pieces=source[1],
        target_pieces=target[1],
        parser=options.parser,
    )


def _is_transcription(lines: Iterable[str], units: str | None) -> bool:
    """Whether a side is written as phones are: in few different tokens, with spaces between."""
    tokens = {token for line in lines for token in line.split()}
    return units != "subword" and len(tokens) <= _MOST_PHONES
