"""How results show in Jupyter."""

from collections.abc import Sequence
from html import escape

from meshtag.citation import Heading, Headings

_LEFT = ' style="text-align:left"'


def _row(heading: Heading) -> str:
    name = f'<a href="{escape(heading.uri)}" rel="noreferrer" target="_blank">{escape(heading.name)}</a>'
    qualifiers = ", ".join(f"{'*' * qualifier.major}{qualifier.name}" for qualifier in heading.qualifiers)
    cells = (f"<b>*{name}</b>" if heading.major else name, escape(qualifiers), escape(heading.ui))
    score = f'<meter value="{heading.score:.4f}"></meter> {heading.score:.2f}'
    return f"<tr>{''.join(f'<td{_LEFT}>{cell}</td>' for cell in cells)}<td>{score}</td></tr>"


def _table(title: str, labels: Sequence[Heading]) -> str:
    header = "".join(f"<th{_LEFT}>{name}</th>" for name in (title, "Qualifiers", "UI", "Score"))
    return f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(map(_row, labels))}</tbody></table>"


def headings_html(headings: Headings) -> str:
    parts = [_table("Heading", headings) if headings else "<p>No headings.</p>"]
    if headings.supplementary:
        parts.append(_table("Supplementary concept", headings.supplementary))
    lines = {"Publication types": headings.publication_types, "Warnings": headings.warnings}
    parts += [f"<p>{title}: {escape('; '.join(items))}</p>" for title, items in lines.items() if items]
    return "".join(parts)
