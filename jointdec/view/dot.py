"""A pruned forest in Graphviz's language."""

from collections.abc import Mapping
from html import escape

from graphviz import Digraph

from jointdec.view.canvas import FAINT, GOLD, INK, LINE, printable, tint
from jointdec.view.cards import Card, cards
from jointdec.view.cells import Span
from jointdec.view.survey import Survey


def forest_dot(name: str, survey: Survey, colours: Mapping[str, str]) -> str:
    """Users' words stand only in HTML-like labels, where one way of escaping covers them all."""
    graph = Digraph(
        name,
        graph_attr={"ranksep": "0.25", "nodesep": "0.15", "fontname": "Helvetica"},
        node_attr={"shape": "box", "style": "rounded", "fontname": "Helvetica", "fontsize": "11"},
        edge_attr={"arrowhead": "none"},
    )
    key = "  ".join(f"{_font('●', colour)} {model}" for model, colour in colours.items())
    graph.attr(label=f"<{key}  {_font('◆', GOLD)} shared>", fontsize="11")
    for span, card in cards(survey).items():
        outline = INK if card.rows[0].chosen else LINE
        graph.node(_name(span), _label(card, colours), color=outline, margin="0.04")
    for number, edge in enumerate(survey.hyperedges):
        if edge.tails:
            colour = tint(colours.get(edge.model, FAINT), 1 if edge.chosen else 0.45)
            style = {"color": colour, "penwidth": "2.2" if edge.chosen else "1"}
            graph.node(joint := f"edge_{number}", shape="point", color=colour, tooltip=edge.model)
            graph.edge(_name(edge.head), joint, **style)
            for tail in edge.tails:
                graph.edge(joint, _name(tail), **style)
    return str(graph.source).rstrip()


def _name(span: Span) -> str:
    return f"span_{span[0]}_{span[1]}"


def _label(card: Card, colours: Mapping[str, str]) -> str:
    rows = [f'<tr><td colspan="3" align="left">{_font(card.title, FAINT)}</td></tr>']
    for row in card.rows:
        marks = [_font("●", colours[model]) for model in row.models]
        marks += [_font("◆", GOLD)] * (len(marks) > 1)
        text = f"<b>{_font(row.text, INK)}</b>" if row.chosen else _font(row.text, INK)
        cells = ("".join(marks), text, _font(row.behind or " ", FAINT))
        rows.append("<tr>" + "".join(f'<td align="left">{cell}</td>' for cell in cells) + "</tr>")
    return f'<<table border="0" cellspacing="0" cellpadding="1">{"".join(rows)}</table>>'


def _font(text: str, colour: str) -> str:
    # Graphviz reads \N and its like in these labels too, and mistakes a lone ] for markup.
    spelled = escape(printable(text)).replace("\\", "\\\\").replace("]", "&#93;")
    return f'<font color="{colour}">{spelled}</font>'
