"""An evaluation as one HTML page that needs no other file. Needs matplotlib."""

import base64
import io
from collections.abc import Iterable
from html import escape

from matplotlib.figure import Figure

from meshtag.evaluation.plots import plots
from meshtag.evaluation.summary import Evaluation, MetricTable

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { overflow-wrap: anywhere }
img { width: 30rem; max-width: 100% }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; border-bottom: 1px solid #ddd; text-align: right }
th[scope=row] { text-align: left; font-weight: normal }
footer { margin-top: 2rem; color: #555 }
"""


def _table(table: MetricTable) -> str:
    header = "".join(f'<th scope="col">{escape(label)}</th>' for label in table.columns.values())
    rows = "\n".join(
        f'<tr><th scope="row">{escape(row.label)}</th><td>{"</td><td>".join(row.cells)}</td></tr>'
        for row in table.rows
    )
    body = f"<table><tr><td></td>{header}</tr>\n{rows}</table>"
    return f"<section><h2>{escape(table.title)}</h2>\n{body}</section>"


def image(title: str, figure: Figure) -> str:
    """An element that holds the plot itself."""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{encoded}">'


def document(title: str, body: Iterable[str], mesh_year: int | None) -> str:
    """A whole page around `body`, which is HTML. The title is plain text."""
    edition = f"MeSH {mesh_year}" if mesh_year else "MeSH"
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style></head>",
            f"<body><h1>{escape(title)}</h1>",
            *body,
            f"<footer>{edition}, courtesy of the U.S. National Library of Medicine.</footer>",
            "</body></html>\n",
        ]
    )


def page(evaluation: Evaluation, title: str) -> str:
    tables = [_table(table) for table in evaluation.tables]
    images = [image(name, figure) for name, figure in plots(evaluation).items()]
    return document(title, [*tables[:2], "<h2>Plots</h2>", *images, *tables[2:]], evaluation.vocabulary.year)
