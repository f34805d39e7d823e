"""Surveys, written in each format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import islice

from jointdec.base.errors import Error
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath
from jointdec.results.derivation import Derivation
from jointdec.results.forest import Forest
from jointdec.results.picture_options import PictureOptions, check_length
from jointdec.store.consensus import default_scale
from jointdec.view.canvas import Drawing, message, model_colours, to_svg
from jointdec.view.chart_picture import draw_chart
from jointdec.view.derivation_picture import draw_derivation
from jointdec.view.dot import forest_dot
from jointdec.view.forest_picture import draw_forest
from jointdec.view.page import page_lines
from jointdec.view.records import FORMAT, sentence_json
from jointdec.view.survey import Survey, survey


class Picture:
    """Its `text` is HTML, SVG, DOT or JSON. A notebook shows the first two."""

    def __init__(self, format: str, text: str) -> None:
        self.format, self.text = format, text

    def save(self, path: StrPath) -> None:
        with replacing(path) as partial:
            partial.write_bytes(f"{self.text}\n".encode())

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Picture of {len(self.text):,} characters of {self.format.upper()}>"

    def _repr_svg_(self) -> str | None:
        return self.text if self.format == "svg" else None

    def _repr_html_(self) -> str | None:
        if self.format != "html":
            return None
        # In a frame, the page's styles and script stay out of the notebook's.
        style = "width: 100%; height: 800px; border: 0"
        page = escape(self.text)
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def forest_picture(forest: Forest, options: PictureOptions) -> Picture:
    check_length(len(forest._wording.source_words(forest.source)))
    nbest = list(islice(forest.translations(), options.nbest))
    sentences = [
        (0, survey(forest, nbest, edges=options.edges, scale=default_scale(forest.weights)))
    ]
    setting = f"{', '.join(forest.models)}, {'with' if forest.has_lm else 'without'} the LM"
    lines = picture_lines(sentences, options, forest.models, setting)
    return Picture(options.format, "\n".join(lines))


def derivation_picture(derivation: Derivation) -> Picture:
    colours = model_colours(step.model for step in derivation if step.model)
    return Picture("svg", to_svg([draw_derivation(derivation, colours, {})]))


def picture_lines(
    sentences: Iterable[tuple[int, Survey | Error]],
    options: PictureOptions,
    models: Sequence[str],
    setting: str,
) -> Iterator[str]:
    """One document for all the sentences, which come with their ids."""
    colours = model_colours(models)
    if options.format == "html":
        yield from page_lines(sentences, colours, setting)
    elif options.format == "svg":
        yield to_svg([_drawing(each, options.show, colours) for _, each in sentences])
    elif options.format == "dot":
        for id, each in sentences:
            name = f"sentence_{id}"
            if isinstance(each, Survey):
                yield forest_dot(name, each, colours)
            else:
                yield f"digraph {name} {{}}"
    else:
        yield f'{{"format":{FORMAT},"sentences":['
        for number, (id, each) in enumerate(sentences):
            yield ("," if number else "") + sentence_json(id, each)
        yield "]}"


def _drawing(sentence: Survey | Error, subject: str, colours: Mapping[str, str]) -> Drawing:
    if isinstance(sentence, Error):
        return message(str(sentence))
    if subject == "derivation":
        first = sentence.entries[0]
        return draw_derivation(first.derivation, colours, first.shared)
    return (draw_chart if subject == "chart" else draw_forest)(sentence, colours)
