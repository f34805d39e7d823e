"""From a segment as the user gave it to the tokens, tree and terms that the search reads."""

from jointdec import _core
from jointdec.base.errors import Error, placed
from jointdec.formats.inputs import Input
from jointdec.formats.trees import parse_tree
from jointdec.text import TextPipeline
from jointdec.text.glossary import Entries, Glossary


class SourceReader:
    def __init__(self, text: TextPipeline, glossary: Entries, *, reads_trees: bool) -> None:
        self._text, self._reads_trees = text, reads_trees
        self._glossary = Glossary(glossary, text) if glossary else None
        self.needs_parser = False  # until `load_parser` finds that it does

    def load_parser(self, *, has_trees: bool) -> None:
        """Load the parser if the input needs one, so that its lack is one error and not many."""
        if self._reads_trees and not has_trees and self._text.parser:
            self._text.parser.load()
            self.needs_parser = True

    def read(self, item: Input) -> _core.Source:
        """Tokenise and parse. An Error says where the input stands."""
        if item.fault:
            raise item.fault
        text, where = self._text, item.tree_where
        try:
            tree = None if item.tree is None else parse_tree(item.tree)
            where = item.where
            if item.text is not None:
                words = text.tokenize(item.text)
            else:
                words = text.source.tokenize_leaves(tree.words() if tree else [])
            if len(words) > (limit := _core.MAX_SENTENCE_WORDS):
                size = f"the sentence has {len(words)} words, and the limit is {limit}"
                raise Error(f"{size}; split it")
            if tree is None and words and self._reads_trees and text.has_parser:
                tree = parse_tree(text.parse(words))
            where = item.tree_where or where
            if tree:
                tree = text.source.tree_over(tree, words)
        except Error as error:
            raise placed(error, where) from None
        source = _core.Source(words, tree)
        if self._glossary:
            self._glossary.mark(source)
        return source
