"""The table for people to read. It has colour on a terminal, and brackets in its place elsewhere."""

import os
import shutil
import textwrap
from itertools import groupby
from typing import BinaryIO

import click

from meshtag.citation import Citation, Headings
from meshtag.formats.cleaning import one_line, printable
from meshtag.formats.display.highlight import reasons, stretches
from meshtag.formats.display.wording import explained_warning
from meshtag.formats.notation import all_labels, spell
from meshtag.formats.output import Output
from meshtag.formats.record import Results, text_used

# One character each while the text is wrapped; `printable` has removed any that the text held.
_NAMED, _WEIGHED, _NAMED_END, _WEIGHED_END = "\x01\x02\x03\x04"
_BRACKETS = str.maketrans({_NAMED: "[", _NAMED_END: "]", _WEIGHED: "_", _WEIGHED_END: "_"})
_COLOURS = str.maketrans(
    {
        _NAMED: click.style("", fg="black", bg="yellow", reset=False),
        _NAMED_END: click.style("", fg="reset", bg="reset", reset=False),
        _WEIGHED: click.style("", underline=True, reset=False),
        _WEIGHED_END: click.style("", underline=False, reset=False),
    }
)


class _Page:
    def __init__(self, stream: BinaryIO) -> None:
        on_terminal = stream.isatty()
        self.colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.width = max(40, min(shutil.get_terminal_size().columns, 120)) if on_terminal else 100

    def style(self, text: str, *, bold: bool = False) -> str:
        """Bold, or else dim."""
        return click.style(text, bold=bold or None, dim=not bold or None) if self.colour else text

    def wrap(self, text: str, indent: int = 0) -> str:
        margin = " " * indent
        wrapped = textwrap.fill(
            " ".join(text.split()), self.width, initial_indent=margin, subsequent_indent=margin
        )
        return wrapped.translate(_COLOURS if self.colour else _BRACKETS)

    def record(self, citation: Citation, headings: Headings) -> str:
        explained = any(heading.evidence for heading in headings)
        title = _marked(citation.title, "title", headings)
        if not title.strip() and not explained:
            title = textwrap.shorten(one_line(citation.abstract[:400]), 80, placeholder="...")
        label = ": ".join(filter(str.strip, (one_line(citation.id or ""), title)))
        lines = [self.style(self.wrap(label), bold=True)] if label else []
        lines += [self.wrap(f"Warning: {explained_warning(code)}", 2) for code in headings.warnings]
        if used := text_used(citation):
            opening = textwrap.shorten(citation.abstract[:400], 70, placeholder="...")
            lines.append(self.style(self.wrap(f'Text used: {used}: "{printable(opening)}"', 2)))
        if explained and citation.abstract:
            lines += [self.wrap(_marked(citation.abstract, "abstract", headings), 2), ""]
        for heading in all_labels(headings):
            name = self.style(spell(heading), bold=True) if heading.major else spell(heading)
            lines.append(f"  {heading.score:4.2f}  {self.style(f'{heading.ui:<10}')}  {name}")
            for kind, items in reasons(heading):
                lines.append(self.style(self.wrap(one_line(f"{kind}: {', '.join(items)}"), 22)))
        if not all_labels(headings):
            lines.append("  (no headings)")
        if headings.publication_types:
            lines.append(self.wrap(f"Publication types: {'; '.join(headings.publication_types)}", 2))
        return "\n".join(lines) + "\n\n"


def _marked(text: str, field: str, headings: Headings) -> str:
    parts = []
    pieces = stretches(text, field, headings)
    for (named, weighed), run in groupby(
        pieces, lambda s: (bool(s.naming), bool(s.weighing and not s.naming))
    ):
        words = printable("".join(stretch.text for stretch in run))
        if named or weighed:
            words = f"{_NAMED}{words}{_NAMED_END}" if named else f"{_WEIGHED}{words}{_WEIGHED_END}"
        parts.append(words)
    return "".join(parts)


def write(results: Results, output: Output) -> None:
    page, year, explained = _Page(output.stream), None, False
    for citation, headings in results:
        output.stream.write(page.record(citation, headings).encode())
        year = headings.mesh_year
        explained = explained or any(heading.evidence for heading in headings)
    verb = "Chosen in review" if output.reviewed else "Suggested"
    key = f"{verb} from MeSH{f' {year}' if year else ''}, not assigned by NLM. * marks a major topic."
    if explained:
        key += (
            f" In the text: {_NAMED}a heading's term{_NAMED_END}, {_WEIGHED}words that weighed{_WEIGHED_END}."
        )
    output.stream.write(f"{page.wrap(key)}\n".encode())
