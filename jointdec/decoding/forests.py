"""The forest of a segment, under the terms and copies that its translation would have."""

from jointdec import _core
from jointdec.decoding.composing import source_map
from jointdec.decoding.searcher import Searcher
from jointdec.decoding.sources import Segment, with_terms
from jointdec.decoding.unknowns import words_to_copy
from jointdec.results.derivation import Names
from jointdec.results.forest import Forest
from jointdec.results.translation import from_core
from jointdec.results.wording import Wording
from jointdec.text import TextPipeline
from jointdec.text.protection import copies_of, has_its_numbers
from jointdec.text.reading import Sentence, Term


def forest_of(segment: Segment, searcher: Searcher, text: TextPipeline, *, lm: bool) -> Forest:
    """The segment must have been read as one sentence."""
    line, (source,) = segment
    sentence = line.sentences[0]
    graph = searcher.decoder.forest(source, lm)
    while terms := _lacking_terms(sentence, graph, searcher.names, text):
        source = with_terms(sentence, source, terms)
        graph = searcher.decoder.forest(source, lm)
    wording = Wording(text.target)
    if not text.is_tokenised and (text.settings.format > 1 or line.clean.spans):
        style = text.habits.style_for(sentence.style)
        wording = Wording(text.target, source_map(line, text), style)
    return Forest(graph, wording, searcher.names.tree_targeted)


def _lacking_terms(
    sentence: Sentence, graph: _core.Hypergraph, names: Names, text: TextPipeline
) -> list[Term]:
    """For the numbers or words that the forest's best derivation loses."""
    if not (sentence.reserves or sentence.copies):
        return []
    if not (found := _core.KBest(graph, False).find(graph.node_count - 1, 0)):
        return sentence.reserves
    best = from_core(found, names, sentence.units)
    if sentence.reserves and not has_its_numbers(sentence, best.units, text):
        return sentence.reserves
    return copies_of(words_to_copy(sentence, best, text), sentence, text)
