"""Word documents. Only the main text is read: not headers, footnotes, comments or tracked deletions."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from meshtag.formats import limits
from meshtag.formats.documents.document import MOST_UNPACKED, Document, content_of
from meshtag.formats.documents.lines import Line, plain
from meshtag.formats.record import Found
from meshtag.formats.registry import suffix_of
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element

_MAIN = re.compile(r"word/document\d*\.xml")
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, ValueError, RuntimeError)
_MOST_PARAGRAPHS = 200_000


def is_word(source: InputFile) -> bool:
    """By the names of the first members of a zip file, or failing those by the file's own."""
    names = re.findall(rb"PK\x03\x04.{26}(word|xl)/", source.start, re.DOTALL)
    return names[0] == b"word" if names else suffix_of(source.name) in (".docx", ".docm")


def _value(element: Element | None, path: str, attribute: str = "val") -> str | None:
    """An attribute of the element at a path; empty if it lacks that, and None if there is no such element."""
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    if found is None:
        return None
    return next((value for name, value in found.items() if name.endswith(f"}}{attribute}")), "")


class _Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterchildren("{*}style")
        self._by_id = {
            next((v for k, v in style.items() if k.endswith("}styleId")), ""): style for style in styles
        }
        self._default_size = _value(root, "docDefaults/rPrDefault/rPr/sz") or "20"
        self._known: dict[tuple[str, str], str | None] = {}

    def inherited(self, style: str, path: str) -> str | None:
        if (style, path) not in self._known:
            value, current = None, self._by_id.get(style)
            for _ in range(10):  # styles could be based on each other in a circle
                if current is None or (value := _value(current, path)) is not None:
                    break
                current = self._by_id.get(_value(current, "basedOn") or "")
            self._known[style, path] = value
        return self._known[style, path]

    def type_of(self, run: Element, style: str) -> tuple[float, bool]:
        """A run's size, and whether it is bold."""
        size = _value(run, "rPr/sz") or self.inherited(style, "rPr/sz") or self._default_size
        bold = _value(run, "rPr/b")
        bold = self.inherited(style, "rPr/b") if bold is None else bold
        return int(size[:4]) / 2 if size.isdecimal() else 10, bold in ("", "1", "true", "on")


def _text(run: Element) -> str:
    names = ((etree.QName(part).localname, part) for part in run.iterchildren("*"))
    return "".join(part.text or "" if name == "t" else _SIGNS.get(name, "") for name, part in names)


def _lines(paragraph: Element, styles: _Styles, page: int) -> Iterator[Line]:
    """A paragraph is one line, or several where it has line breaks."""
    style = _value(paragraph, "pPr/pStyle") or "Normal"
    name = (styles.inherited(style, "name") or style).lower()
    runs = [(run, _text(run)) for run in paragraph.iter("{*}r") if run.find("{*}rPr/{*}vanish") is None]
    if (name.startswith("toc ") and name != "toc heading") or not runs:
        return
    longest = max(runs, key=lambda run: len(run[1]))[0]
    size, is_bold = styles.type_of(longest, style)
    kind = "title" if name == "title" else "heading" if name.startswith("heading") else ""
    if name == "abstract":  # journals' templates have a style in place of a heading
        yield Line("Abstract", page, style="abstract")
    for place, text in enumerate("".join(text for _, text in runs).split("\n")):
        if text := plain(text).replace("\xad", ""):
            yield Line(text, page, size, is_bold, is_apart=not place, style=kind)


def _part(archive: zipfile.ZipFile, name: str, source: InputFile) -> io.BytesIO:
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise source.error("is encrypted; save a copy with no password")
    if fault := limits.expansion_fault(member.compress_size, member.file_size, MOST_UNPACKED):
        raise source.error(fault)
    with archive.open(member) as stream:
        return io.BytesIO(stream.read(member.file_size))


def _paragraphs(text: io.BytesIO, styles: _Styles, source: InputFile) -> Iterator[Line]:
    page, has_abstract = 1, False
    parser = etree.iterparse(text, tag="{*}p", resolve_entities=False, no_network=True)
    for count, (_, paragraph) in enumerate(parser):
        if count > _MOST_PARAGRAPHS:
            raise source.error(f"has more than the limit of {_MOST_PARAGRAPHS:,} paragraphs")
        page += _value(paragraph, "pPr/pageBreakBefore") == ""
        if (
            next(paragraph.iterancestors("{*}Fallback", "{*}moveFrom"), None) is None
        ):  # which repeat other text
            for line in _lines(paragraph, styles, page):
                if line.style != "abstract" or not has_abstract:
                    yield line
                has_abstract = has_abstract or line.text.lower().startswith("abstract")
        page += any("page" in mark.values() for mark in paragraph.iter("{*}br"))
        paragraph.clear()  # so that the paragraph around a text box does not repeat it


def read(source: InputFile) -> Found:
    try:
        with zipfile.ZipFile(io.BytesIO(content_of(source))) as archive:
            if not (main := next(filter(_MAIN.fullmatch, archive.namelist()), None)):
                raise source.error("is a zip archive but not a Word document")
            parser = etree.XMLParser(resolve_entities=False, no_network=True)
            styles, properties = (
                etree.parse(_part(archive, name, source), parser).getroot()
                if name in archive.namelist()
                else None
                for name in ("word/styles.xml", "docProps/core.xml")
            )
            lines = list(_paragraphs(_part(archive, main, source), _Styles(styles), source))
    except _DAMAGE as error:
        raise source.error(f"is a damaged or truncated Word document ({str(error)[:100]})") from error
    if not lines:
        raise source.error("has no text; if its pages are scanned pictures, run OCR on them first")
    stated = "" if properties is None else properties.findtext("{*}title", "")
    yield None, Document(lines, are_paragraphs=True).citation(source, "docx", stated)
