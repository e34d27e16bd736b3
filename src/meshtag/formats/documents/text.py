"""Plain text that is a whole document, such as a thesis saved as text."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.formats.documents.abstract import is_abstract_heading, is_prose
from meshtag.formats.documents.document import Document
from meshtag.formats.documents.lines import Line, plain
from meshtag.formats.documents.title import is_front_matter
from meshtag.formats.plain import from_text
from meshtag.formats.source import InputFile

_LONG = 10_000  # characters: more than any abstract has
_MARKDOWN = re.compile(r"\A#{1,6} +(.*)|\A(?:\*\*|__)(.{1,300})(?:\*\*|__)\Z")


def _lines(text: str) -> Iterator[Line]:
    pages = text.split("\f")
    for page, content in enumerate(pages, 1):
        texts = [plain(line) for line in content.split("\n")]
        filled = [place for place, line in enumerate(texts) if line.strip("=-_*~ ")]
        margins = {*filled[:2], *filled[-2:]} if len(pages) > 1 else set()
        for place in filled:
            marked = _MARKDOWN.match(texts[place])
            yield Line(
                (marked[1] or marked[2] or "#") if marked else texts[place],
                page,
                is_apart=place > 0 and not texts[place - 1],
                is_marginal=place in margins,
                style="heading" if marked else "",
            )


def _has_title_page(lines: list[Line]) -> bool:
    opening = [line.text for line in lines[:10] if len(line.text) < 200]
    return len(lines) > 4 and sum(map(is_front_matter, opening)) > 1 and is_front_matter(lines[0].text[:200])


def document_in(text: str, source: InputFile) -> Citation | None:
    """None for what is only a title and an abstract: a short text with no front matter."""
    lines = list(_lines(text))
    is_document = len(text) > _LONG or _has_title_page(lines)
    if not lines or not (is_document or any(is_abstract_heading(line.text) for line in lines[1:])):
        return None
    document = Document(lines)
    found = document.abstract
    has_front_matter = found and (
        found.found_as == "the abstract" or not any(map(is_prose, document.paragraphs[1 : found.place]))
    )
    if not (is_document or has_front_matter):
        return None
    citation = document.citation(source, "text", has_pages="\f" in text)
    title = "" if found or _has_title_page(lines) or lines[0].style else from_text(text).title
    return replace(citation, title=title) if title and not is_front_matter(title) else citation
