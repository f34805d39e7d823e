"""From a segment as the user gave it to the units, trees and terms that the search reads."""

from collections.abc import Container, Sequence
from copy import copy
from typing import NamedTuple

from jointdec import _core
from jointdec.base.errors import LimitError, placing
from jointdec.formats.inputs import Input
from jointdec.formats.treebank import as_in_tables
from jointdec.formats.trees import parse_tree
from jointdec.text import TextPipeline
from jointdec.text.glossary import Glossary
from jointdec.text.protection import protect
from jointdec.text.reading import Copy, Line, Sentence, Term, read_line

_MOST_CHARACTERS = 100_000  # of raw text in one line, whose sentences one thread translates in turn


class Constraints(NamedTuple):
    """What a sentence's text has settled about its translation, by spans of units."""

    terms: Sequence[tuple[int, int, Sequence[Sequence[str]]]] = ()  # with their translations
    copies: Sequence[tuple[int, int, Copy]] = ()


class Segment(NamedTuple):
    line: Line
    sources: list[_core.Source]  # one for each of the line's sentences


def make_source(
    units: Sequence[str], tree: _core.Tree | None, constraints: Constraints
) -> _core.Source:
    source = _core.Source(units, tree)
    for term in constraints.terms:
        source.add_term(*term)
    for begin, end, word in constraints.copies:
        source.add_copy(begin, end, *word[1:])
    return source


def constraints_of(sentence: Sentence, origins: Container[str] | None = None) -> Constraints:
    """With all the sentence's terms, or those of some origins. No span starts with a space."""
    first, ends = sentence.first_unit, sentence.bounds
    return Constraints(
        [
            (first(term.begin), ends[term.end], term.translations)
            for term in sentence.terms
            if origins is None or term.origin in origins
        ],
        [(first(each.token), ends[each.token + 1], each) for each in sentence.copies],
    )


def with_terms(sentence: Sentence, source: _core.Source, terms: Sequence[Term]) -> _core.Source:
    sentence.add_terms(terms)
    return make_source(sentence.units, source.tree or None, constraints_of(sentence))


class SourceReader:
    def __init__(
        self,
        text: TextPipeline,
        tables: Sequence[_core.RuleSource],
        *,
        reads_trees: bool,
        respells: bool,
        trusts_rules: bool,
    ) -> None:
        self._text, self._tables, self._reads_trees = text, tables, reads_trees
        self._respells, self._trusts_rules = respells, trusts_rules  # See `protect`.
        self._glossary: Glossary | None = None
        self._learnt: _core.LearntRules | None = None
        self.needs_parser = False  # `load_parser` may find that it does.

    def with_glossary(self, glossary: Glossary | None) -> "SourceReader":
        reader = copy(self)
        reader._glossary = glossary
        return reader

    def with_learnt(self, rules: _core.LearntRules | None) -> "SourceReader":
        reader = copy(self)
        reader._learnt = rules
        return reader

    def load_parser(self, *, has_trees: bool) -> None:
        """Load the parser if the input needs one, so that its lack is one error and not many."""
        if self._reads_trees and not has_trees and self._text.parser:
            self._text.parser.load()
            self.needs_parser = True

    def segment(self, item: Input, *, split: bool) -> Segment:
        """Tokenise and parse. An Error says where the input stands.

        A segment that comes with its tree is one sentence, and its tags are among its leaves.
        """
        if item.fault:
            raise item.fault
        side = self._text.source
        with placing(item.tree_where):
            tree = None if item.tree is None else parse_tree(item.tree)
        raw = item.text
        if raw is None or (item.segment and not side.protects):
            # Markup has lost the entities and codes that a tokenised corpus may have.
            words = (
                side.words(side.tokenize(raw)) if raw is not None else tree.words() if tree else []
            )
            raw = side.text_of(words if side.protects else as_in_tables(words, self._tables))
        if side.protects and len(raw) > _MOST_CHARACTERS:
            with placing(item.where):
                cause = (
                    f"the line has {len(raw):,} characters, and the limit is {_MOST_CHARACTERS:,}"
                )
                raise LimitError(cause, "split it")
        clean = side.clean(raw, keep_markup=bool(tree))
        cuts = (
            self._glossary.edges_in(clean.text)
            if self._glossary and side.has_unspaced_pieces
            else ()
        )
        line = read_line(clean, side, split=split and not tree, cuts=cuts)
        return Segment(line, [self._source(item, each, tree) for each in line.sentences])

    def _source(self, item: Input, sentence: Sentence, tree: _core.Tree | None) -> _core.Source:
        text = self._text
        with placing(item.where):
            if (count := len(sentence.units)) > (limit := _core.MAX_SENTENCE_WORDS):
                noun = "words" if count == len(sentence.tokens) else "subwords"
                raise LimitError(
                    f"the sentence has {count} {noun}, and the limit is {limit}", "split it"
                )
            terms = self._glossary.find(sentence) if self._glossary else ()
            learnt = self._learnt.translation_of if self._learnt else None
            protect(
                sentence,
                text,
                terms,
                respells=self._respells,
                trusts_rules=self._trusts_rules,
                learnt=learnt,
            )
            if tree is None and sentence.units and self._reads_trees and text.has_parser:
                tree = parse_tree(text.parse(sentence.units))
        if tree:
            with placing(item.tree_where or item.where):
                tree = text.source.tree_over(tree, sentence.units)
        return make_source(sentence.units, tree, constraints_of(sentence))
