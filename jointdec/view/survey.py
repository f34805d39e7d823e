"""All that the pictures show of one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, inf

from jointdec.base.errors import Error
from jointdec.results.derivation import Derivation
from jointdec.results.forest import Forest
from jointdec.results.over_words import readable_tree
from jointdec.results.picture_options import MAX_RULES
from jointdec.results.translation import Translation
from jointdec.results.wording import Wording
from jointdec.text.marks import readable
from jointdec.view.cells import Alternative, Cell, Chart, Span
from jointdec.view.paths import Paths
from jointdec.view.skeleton import Hyperedge, skeleton


@dataclass(frozen=True)
class Entry:
    """A line of the n-best list."""

    translation: Translation
    derivation: Derivation
    shared: dict[Derivation, list[str]]  # the steps whose words several models reach, with those
    derivation_count: int  # of this translation in the forest
    posteriors: dict[str, float]  # its probability in the forest, by group


@dataclass(frozen=True)
class Survey:
    source: list[str]
    tree: str | None
    models: tuple[str, ...]
    weights: dict[str, float]
    scale: float  # probabilities go with exp(scale × score)
    size: dict[str, int]  # of the forest
    entries: list[Entry]  # the n-best list, then the given translations that it lacks
    listed: int  # the length of the n-best list
    given: list[Translation]  # by the user, to be compared; one out of reach scores -inf
    cells: dict[Span, Cell]
    hyperedges: list[Hyperedge]


def survey(
    forest: Forest,
    nbest: Sequence[Translation],
    given: Sequence[Translation] = (),
    *,
    edges: int,
    scale: float,
) -> Survey:
    if (rules := sum(1 for _ in nbest[0].derivation)) > MAX_RULES:
        cause = f"the derivation has {rules:,} rules, and a picture's limit is {MAX_RULES:,}"
        raise Error(f"{cause}; split the sentence, or shorten its tree's unary chains")
    paths = Paths(forest)
    chart, log_total = Chart(paths, scale), forest.log_inside(scale=scale)
    listed = {tuple(translation.units) for translation in nbest}
    others = [each for each in given if each.score > -inf and tuple(each.units) not in listed]
    entries = [_entry(each, forest, chart, scale, log_total) for each in [*nbest, *others]]
    wording = forest._wording
    return Survey(
        wording.source_words(forest.source),
        forest.tree and readable_tree(forest.tree, wording.source),
        forest.models,
        forest.weights,
        scale,
        {"nodes": len(forest.nodes), "edges": len(forest.edges)},
        entries,
        len(nbest),
        list(given),
        _cells_over_words(chart.cells, wording),
        skeleton(paths, entries[0].derivation, edges, wording.source),
    )


def _cells_over_words(cells: dict[Span, Cell], wording: Wording) -> dict[Span, Cell]:
    """Spans that begin or end inside a word are left out."""
    if (source := wording.source) is None:
        return cells
    kept = {}
    for cell in cells.values():
        if all(map(source.is_edge, cell.span)):
            alternatives: dict[tuple[str, ...], Alternative] = {}
            for each in cell.alternatives:
                words, sentence = (
                    wording.words(each.words),
                    wording.words(each.sentence, is_whole=True),
                )
                shown = replace(each, words=words, rule=readable(each.rule), sentence=sentence)
                alternatives.setdefault(tuple(words), shown)
            span = source.span(cell.span)
            kept[span] = Cell(span, cell.posteriors, list(alternatives.values()))
    return kept


def _forced(forest: Forest, units: list[str]) -> Forest | None:
    graph = forest._graph.intersect(units)
    return None if graph is None else forest._part(graph)


def _entry(
    translation: Translation, forest: Forest, chart: Chart, scale: float, log_total: float
) -> Entry:
    derivation, shared = translation.derivation, {}
    for step in derivation:
        hands_on = step.target == (0,) and step.source == (0,)
        if step.model and not hands_on:
            models = chart.models_reaching(*(step._units or (step.span, step.words)), step.model)
            if len(models) > 1:
                shared[step] = models
    # A list may come from a wider search than the forest's.
    if (forced := _forced(forest, translation.units)) is None:
        return Entry(translation, derivation, shared, 0, {})
    inside, posteriors = forced.inside(scale=scale), dict[str, float]()
    for edge in (forced.edges[id] for id in forced.nodes[-1].incoming):
        for tail in edge.tails:
            group = "+".join(forced.nodes[tail].group or ())
            share = exp(scale * edge.score + inside[tail] - log_total)
            posteriors[group] = posteriors.get(group, 0.0) + share
    return Entry(translation, derivation, shared, forced.count_derivations(), posteriors)
