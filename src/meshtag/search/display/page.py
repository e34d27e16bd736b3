"""A draft and its grid in one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from meshtag.formats.cleaning import printable
from meshtag.search.display.plain import coverage, summary
from meshtag.search.grid import GridRow, cell_text
from meshtag.search.report import DraftReport

MOST_COLUMNS = 100
_START = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>A search drafted from seed papers</title>
<style>
{style}</style>
</head>
<body>
<h1>A search drafted from seed papers</h1>
"""
_KEY = """<p><span class="nlm">NLM</span> marks a heading that came with the record, and
<span class="suggested">suggested</span> one that only meshtag gives it. A star marks a major topic.</p>"""
_END = """<footer>MeSH is courtesy of the U.S. National Library of Medicine, which does not
endorse this search.</footer>
</body>
</html>
"""


def _element(tag: str, content: object, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(printable(str(content)))}</{tag}>"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = ("".join(_element("td", cell) for cell in row[: len(header)]) for row in rows)
    lines = ["".join(_element("th", name) for name in header), *body]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _grid(report: DraftReport, grid: Sequence[GridRow]) -> Iterator[str]:
    seeds = report.seeds[:MOST_COLUMNS]
    yield "<h2>Headings by seed</h2>" + _KEY
    if len(seeds) < len(report.seeds):
        yield f"<p>The first {MOST_COLUMNS} seeds are shown; the xlsx format has them all.</p>"
    yield '<div class="grid" tabindex="0"><table><tr><th>Heading</th><th>NLM</th><th>Suggested</th>'
    for seed in seeds:
        title = seed.title if len(seed.title) <= 90 else seed.title[:90].rsplit(" ", 1)[0] + "…"
        yield f"<th>{escape(seed.id)}{_element('small', title)}</th>"
    yield "</tr>"
    for row in grid:
        if min(row.cells) < len(seeds):
            cells = (
                _element("td", cell_text(cell), f' class="{"suggested" if cell.suggested else "nlm"}"')
                if cell
                else "<td></td>"
                for cell in map(row.cells.get, range(len(seeds)))
            )
            name = _element("th", row.name, ' scope="row"')
            yield f"<tr>{name}<td>{row.assigned}</td><td>{row.suggested}</td>{''.join(cells)}</tr>"
    yield "</table></div>"


def _sections(report: DraftReport, grid: Sequence[GridRow]) -> Iterator[str]:
    yield _element("p", summary(report))
    yield from (_element("p", f"Warning: {warning}.", ' class="warning"') for warning in report.warnings)
    header = [
        "Line",
        "Concept",
        "Search",
        "Seeds",
        *(["PubMed hits"] * any(line.hits for line in report.lines)),
    ]
    rows = ((line.label, line.concept or "", line.text, line.found, line.hits) for line in report.lines)
    yield "<h2>Strategy</h2>" + _table(header, rows)
    yield "<h2>As one query</h2>" + _element("pre", report.query)
    if report.optional:
        yield "<h2>Concepts that most seeds have, but that are not required</h2>"
        yield _table(["Concept", "Found in"], ((c.name, coverage(c)) for c in report.optional))
    yield from _grid(report, grid)


def draft_page(report: DraftReport, grid: Sequence[GridRow]) -> str:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    return _START.format(style=style) + "\n".join(_sections(report, grid)) + "\n" + _END
