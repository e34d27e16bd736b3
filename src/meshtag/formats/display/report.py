"""A report in one HTML file, with no script and nothing to fetch."""

from html import escape
from importlib.resources import files
from urllib.parse import quote

from meshtag.citation import Citation, Heading, Headings
from meshtag.formats.cleaning import printable
from meshtag.formats.display.highlight import reasons, stretches
from meshtag.formats.display.wording import explained_warning
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import all_labels, spell
from meshtag.formats.output import Output
from meshtag.formats.record import Results, text_used

_LINKED = 40  # pointing at one of a record's first headings lights its evidence
_START = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{verb} MeSH headings</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{verb} MeSH headings</h1>
<p>{origin} from {mesh}, not assigned by NLM. A star marks a major topic.{key}</p>
</header>
<main>
"""
_KEY = """ In the text, <mark>a heading's term</mark> and <mark class="word">words that weighed</mark>
are marked; point at a heading to see its own."""
_END = """</main>
<footer>{count:,} record{plural}. MeSH is courtesy of the U.S. National Library of Medicine, which does not
endorse these headings.</footer>
</body>
</html>
"""


def _text(text: str) -> str:
    return escape(printable(text))


def _verb(output: Output) -> str:
    return "Reviewed" if output.reviewed else "Suggested"


def _link(address: str, identifier: str, label: str) -> str:
    return f'<a href="{address}{quote(identifier)}" rel="noreferrer">{_text(label)}</a>'


def _pubmed(pmid: str, label: str) -> str:
    return _link("https://pubmed.ncbi.nlm.nih.gov/", pmid, label) if pmid.isdecimal() else _text(label)


def _marked(text: str, field: str, headings: Headings) -> str:
    parts = []
    for stretch in stretches(text, field, headings):
        numbers = sorted({*stretch.naming, *stretch.weighing})
        classes = " ".join([*(f"e{n}" for n in numbers), *([] if stretch.naming else ["word"])])
        names = _text("; ".join(headings[number].name for number in numbers))
        words = _text(stretch.text)
        parts.append(f'<mark class="{classes}" title="{names}">{words}</mark>' if numbers else words)
    return "".join(parts)


def _row(number: int, heading: Heading) -> str:
    why = " · ".join(
        f"<i>{kind}</i> " + ", ".join(_pubmed(i, i) if kind == "similar" else _text(i) for i in items)
        for kind, items in reasons(heading)
    )
    name = _link("https://meshb.nlm.nih.gov/record/ui?ui=", heading.ui, spell(heading))
    return (
        f'<tr class="h{number}{" major" * heading.major}"><td>{name}'
        f"{f'<small>{why}</small>' if why else ''}</td>"
        f'<td><meter value="{heading.score:g}" aria-hidden="true"></meter> {heading.score:.2f}</td></tr>\n'
    )


def _article(citation: Citation, headings: Headings, output: Output) -> str:
    record = metadata_of(citation, output)
    authors = "; ".join(record.authors[:3]) + (" and others" if len(record.authors) > 3 else "")
    facts = [
        *map(_text, (authors, record.journal, record.year, record.other_id)),
        record.pmid and _pubmed(record.pmid, f"PMID {record.pmid}"),
        record.doi and _link("https://doi.org/", record.doi, f"doi:{record.doi}"),
    ]
    rows = "".join(_row(number, heading) for number, heading in enumerate(all_labels(headings)))
    table = f"<table>\n<tr><th>{_verb(output)} heading</th><th>Score</th></tr>\n{rows}</table>"
    lists = {
        "Text used": list(filter(None, [text_used(citation)])),
        "Warning": list(map(explained_warning, headings.warnings)),
        f"{_verb(output)} publication types": headings.publication_types,
        "Headings that came with the record": list(map(spell, record.mesh + record.supplementary)),
    }
    notes = "".join(
        f'<p class="note"><b>{label}:</b> {_text("; ".join(items))}</p>\n'
        for label, items in lists.items()
        if items
    )
    return (
        f"<article>\n<div>\n<h2>{_marked(citation.title, 'title', headings) or '(no title)'}</h2>\n"
        f'<p class="note">{" · ".join(filter(None, facts))}</p>\n'
        f"<p>{_marked(citation.abstract, 'abstract', headings)}</p>\n</div>\n"
        f"<div>\n{table if rows else '<p>No headings.</p>'}\n{notes}</div>\n</article>\n"
    )


def _start(headings: Headings, output: Output) -> str:
    style = files("meshtag.formats.display").joinpath("report.css").read_text(encoding="utf-8")
    pointed = ",".join(f"article:has(.h{n}:hover,.h{n}:focus-within) .e{n}" for n in range(_LINKED))
    return _START.format(
        style=f"{style}{pointed} {{ background: var(--lit); }}\n",
        verb=_verb(output),
        origin="Chosen in review by a person" if output.reviewed else "Suggested by meshtag",
        mesh=f"MeSH {headings.mesh_year or ''}".strip(),
        key=_KEY if any(heading.evidence for heading in headings) else "",
    )


def write(results: Results, output: Output) -> None:
    count = 0
    for count, (citation, headings) in enumerate(results, 1):
        output.write(
            ((_start(headings, output) if count == 1 else "") + _article(citation, headings, output)).encode()
        )
    end = _END.format(count=count, plural="" if count == 1 else "s")
    output.write((end if count else _start(Headings(), output) + end).encode())
