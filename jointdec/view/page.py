"""One self-contained HTML page. The pictures are drawn here, and page.js answers clicks."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files

from jointdec.base.errors import Error
from jointdec.view.canvas import Drawing, to_svg
from jointdec.view.chart_picture import draw_chart
from jointdec.view.derivation_picture import draw_derivation
from jointdec.view.feature_meanings import OF_MODEL, OF_RUN
from jointdec.view.forest_picture import draw_forest
from jointdec.view.records import sentence_json
from jointdec.view.survey import Survey


def page_lines(
    sentences: Iterable[tuple[int, Survey | Error]], colours: Mapping[str, str], setting: str
) -> Iterator[str]:
    script = _resource("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    yield '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield f"<style>\n{_resource('page.css')}</style>"
    yield _resource("page.html")
    run = {"setting": setting, "colours": colours, "runFeatures": OF_RUN, "modelFeatures": OF_MODEL}
    yield f'<template id="run">{escape(json.dumps(run))}</template>'
    for id, survey in sentences:
        record = sentence_json(id, survey)
        yield f'<script type="application/json" class="sentence">{record}</script>'
        if isinstance(survey, Survey):
            yield _template(f"chart-{id}", draw_chart(survey, colours, legend=False))
            yield _template(f"forest-{id}", draw_forest(survey, colours, legend=False))
            for rank, entry in enumerate(survey.entries):
                drawing = draw_derivation(entry.derivation, colours, entry.shared, legend=False)
                yield _template(f"derivation-{id}-{rank}", drawing)
    yield f"<script>{script}</script>\n</html>"


def _template(name: str, drawing: Drawing) -> str:
    return f'<template id="{name}">{to_svg([drawing])}</template>'


def _resource(name: str) -> str:
    return files("jointdec.view").joinpath(name).read_text(encoding="utf-8")
