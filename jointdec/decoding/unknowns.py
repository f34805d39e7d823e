"""What the tables do not know of a run's input, and what that shows about it."""

import re
import string
import warnings
from bisect import bisect_right
from collections.abc import Sequence
from itertools import filterfalse

from jointdec import _core
from jointdec.base.errors import JointdecWarning
from jointdec.results.translation import Translation
from jointdec.text import TextPipeline
from jointdec.text.reading import Sentence

# The search may be sure of its way through the subwords of an unseen word, but it is guessing.
_CONFIDENCE_IN_A_GUESS = 0.25
_WORDS_TO_JUDGE = 2000
_LEAST_RAW_SHARE = 0.05
_PUNCTUATION = string.punctuation + "“”„«»‘’¿¡…"
_TAG = re.compile(r"\(([^ ()]+) [^ ()]+\)")


class Unknowns:
    """Threads may share it. At worst, they give one warning twice."""

    def __init__(
        self,
        text: TextPipeline,
        tables: Sequence[_core.RuleSource],
        tree_tables: Sequence[_core.RuleSource],
    ) -> None:
        self._text, self._tables = text, tables
        self._tree_tables = [table for table in tree_tables if not table.is_flat]
        self._words = self._raw_words = 0
        self._expects_tokens = bool(tables) and not text.source.protects
        self._known_tags: set[str] = set()
        self._has_named_labels = False

    def words_in(self, sentence: Sentence, unknown_units: int) -> list[int]:
        """The tokens that can only be copied, given how many of their units no table has."""
        terms = {at: term.origin for term in sentence.terms for at in range(term.begin, term.end)}
        found = [at for at in sentence.unseen if terms.get(at) == "copy"]
        if not unknown_units:
            return found
        lacking = set(sentence.units)
        for table in self._tables:
            lacking = set(filterfalse(table.has_word, lacking))
        places = (at for at, unit in enumerate(sentence.units) if unit in lacking)
        return found + sorted({bisect_right(sentence.bounds, at) - 1 for at in places} - {*terms})

    def ceilings(self, sentence: Sentence, unknown: Sequence[int]) -> dict[int, float]:
        """For some source units, the highest confidence in what is written for them."""
        translated = {term.begin for term in sentence.terms}
        by_token = {at: _CONFIDENCE_IN_A_GUESS for at in sentence.unseen if at not in translated}
        by_token |= dict.fromkeys(unknown, 0.0)
        owners = sentence.token_of_unit()
        return {at: by_token[token] for at, token in enumerate(owners) if token in by_token}

    def watch_for_raw_text(self, sentence: Sentence, unknown: Sequence[int]) -> None:
        """Warn if unknown words would be known without their capitals or punctuation."""
        if not self._expects_tokens:
            return
        words = [sentence.tokens[at].text for at in unknown]
        raw = [word for word in words if self._is_raw(word)]
        self._words += len(sentence.tokens)
        self._raw_words += len(raw)
        self._expects_tokens = self._words < _WORDS_TO_JUDGE
        if raw and self._raw_words >= max(2, _LEAST_RAW_SHARE * self._words):
            self._expects_tokens = False
            _warn(
                f"the input looks like raw text, as in {raw[-1]!r}, but the system was trained on"
                " tokenised text; give it the tokenisation and case of the training text, or train"
                " with --source-lang and --target-lang"
            )

    def has_foreign_labels(self, tree: _core.Tree) -> bool:
        """Whether most of the tree's tags are unknown to every tree model. The first time, warn."""
        tags = _TAG.findall(str(tree)) if tree and self._tree_tables else []
        for tag in set(tags) - self._known_tags:
            if any(table.has_word(tag) for table in self._tree_tables):
                self._known_tags.add(tag)
        foreign = [tag for tag in tags if tag not in self._known_tags]
        if 2 * len(foreign) <= len(tags):
            return False
        if not self._has_named_labels:
            self._has_named_labels = True
            labels = ", ".join(sorted(set(foreign))[:8])
            _warn(
                f"the tree models have no rules for the labels {labels}, so they can only copy"
                " those words; parse the input as the training text was parsed"
            )
        return True

    def _knows(self, unit: str) -> bool:
        return any(table.has_word(unit) for table in self._tables)

    def _is_raw(self, word: str) -> bool:
        forms = {word.strip(_PUNCTUATION), word.strip(_PUNCTUATION).lower()} - {word, ""}
        return any(all(map(self._knows, self._text.tokenize(form))) for form in forms)


def copied_words(sentence: Sentence, entry: Translation) -> set[int]:
    """The tokens that the best derivation copies for want of a rule."""
    owners = sentence.token_of_unit()
    steps = entry.derivation if entry._steps else ()
    return {owners[at] for step in steps if step.kind == "unknown" for at, _ in step._links}


def lost_words(sentence: Sentence, entry: Translation) -> set[int]:
    """The rare words of which the best derivation writes nothing.

    The search drops a subword that has no rule, and that often costs less than to copy the word.
    A word that the corpus has may rightly be left out by a rule.
    """
    if not (sentence.copies and entry._steps):
        return set()
    dropped = _dropped_units(entry)
    linked = {at for at, _ in entry.alignment} if sentence.unseen else set()
    lost = set()
    for at, *_ in sentence.copies:
        units = range(sentence.first_unit(at), sentence.bounds[at + 1])
        is_dropped = len(units) > 1 and dropped.issuperset(units)
        if is_dropped or (at in sentence.unseen and linked.isdisjoint(units)):
            lost.add(at)
    return lost


def words_to_copy(sentence: Sentence, entry: Translation, text: TextPipeline) -> list[int]:
    """The words that the best derivation loses, and the unseen names of which it drops a part.

    In a script that the target does not use, only a name that is lost is worth copying.
    """
    lost, dropped, words = lost_words(sentence, entry), _dropped_units(entry), []
    for at, *_ in sentence.copies:
        token, units = sentence.tokens[at], range(sentence.first_unit(at), sentence.bounds[at + 1])
        is_name = text.source.casing.cased and token.form[0].isupper()
        is_cut = at in sentence.unseen and len(units) > 1 and not dropped.isdisjoint(units)
        is_damaged = at in lost or (is_name and is_cut)
        if (is_damaged and text.habits.copying.suits_target(token)) or (is_name and at in lost):
            words.append(at)
    return words


def _dropped_units(entry: Translation) -> set[int]:
    return {
        span[0]
        for kind, _, span, _, _, _, words, *_ in entry._steps
        if kind == "unknown" and not words
    }


def chosen_copies(sentence: Sentence, entry: Translation) -> set[int]:
    """The unseen words that were copied or respelt in the end, though they might have had rules."""
    if not sentence.unseen:
        return set()
    written = f" {' '.join(entry.units)} "
    unseen = (copy for copy in sentence.copies if copy.token in sentence.unseen)
    chosen = {
        copy.token
        for copy in unseen
        for units in (copy.units, *(units for units, _ in copy.respellings))
        if f" {' '.join(units)} " in written
    }
    return chosen | {t.begin for t in sentence.terms if t.origin == "copy"} & {*sentence.unseen}


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=3)
