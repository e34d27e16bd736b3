"""Setting a title and abstract as an article or a thesis, with ReportLab, fpdf2, python-docx or as text."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

import docx
import fpdf
import matplotlib
from docx.shared import Pt
from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts

FONTS = {
    bold: f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif{'-Bold' * bold}.ttf" for bold in (False, True)
}
LAYOUTS = ("article", "two columns", "no heading", "thesis", "plain thesis")
_DECLARATION = (
    "This thesis is my original work and has not been presented for a degree in any other university. It has "
    "been submitted for examination with our approval as the university's supervisors."
)
_THANKS = (
    "I thank my supervisors for their patience, the staff of the library for their help, and my family for "
    "their support through all the years that this work has taken."
)


@dataclass(frozen=True)
class Block:
    text: str
    size: int = 10
    bold: bool = False
    centred: bool = False
    new_page: bool = False
    starts_columns: bool = False


def blocks_of(layout: str, title: str, abstract: str, body: Sequence[str]) -> list[Block]:
    """The parts of a document. With an empty abstract, it has no such section."""
    if "thesis" in layout:
        return _thesis(title, abstract, body, is_plain=layout != "thesis")
    headed, columns = layout != "no heading", layout != "article"
    summary = [Block("Abstract", 11, True, starts_columns=columns)] * headed + [
        Block(abstract, 9, not headed)
    ]
    return [
        Block("Journal of Applied Examples", 18),
        Block("RESEARCH ARTICLE", 9),
        Block(title, 15, True),
        Block("Ann Author, Ben Writer and Cara Third", 11),
        Block("Department of Medicine, University of Somewhere, 12 Long Road, Somewhere", 8),
        *(summary if abstract else ()),
        *[Block("Keywords: first, second, third", 9)] * (layout == "article"),
        Block("1. Introduction", 11, True, starts_columns=columns and not (headed and abstract)),
        *map(Block, body),
    ]


def _thesis(title: str, abstract: str, body: Sequence[str], *, is_plain: bool) -> list[Block]:
    def heading(text: str) -> Block:
        return Block(text, 12 if is_plain else 14, not is_plain, True, new_page=True)

    sections = ("DECLARATION", "ACKNOWLEDGEMENTS", "ABSTRACT", "CHAPTER ONE: INTRODUCTION", "REFERENCES")
    return [
        Block("UNIVERSITY OF NAIROBI", 12 if is_plain else 20, not is_plain, True),
        Block("Faculty of Health Sciences", 12, False, True),
        Block(title.upper() if is_plain else title, 12 if is_plain else 16, not is_plain, True),
        Block("By", 12, False, True),
        Block("ANN W. AUTHOR", 12, False, True),
        Block("A thesis submitted in partial fulfilment of the requirements for a degree", 12, False, True),
        Block("2024", 12, False, True),
        *(heading("DECLARATION"), Block(_DECLARATION, 12), heading("ACKNOWLEDGEMENTS"), Block(_THANKS, 12)),
        heading("TABLE OF CONTENTS"),
        *(Block(f"{name} {'.' * 20} {page}", 12) for page, name in enumerate(sections, 2)),
        *([heading("ABSTRACT"), Block(abstract, 12)] if abstract else ()),
        heading("CHAPTER ONE: INTRODUCTION"),
        *(Block(paragraph, 12) for paragraph in body),
    ]


def with_reportlab(blocks: Sequence[Block], head: str) -> bytes:
    """Justified, with ligatures as characters of their own, and hyphenated if Pyphen is installed."""
    for bold, path in FONTS.items():
        if f"Serif{bold}" not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(ttfonts.TTFont(f"Serif{bold}", path))

    def margins(canvas, document) -> None:
        canvas.setFont("SerifFalse", 8)
        canvas.drawString(60, 805, head * (document.page > 1))
        canvas.drawCentredString(297, 35, str(document.page))

    def paragraph(block: Block) -> platypus.Paragraph:
        style = ParagraphStyle(
            "",
            fontName=f"Serif{block.bold}",
            fontSize=block.size,
            leading=block.size * (1.8 if block.size == 12 else 1.25),
            spaceAfter=block.size,
            alignment=1 if block.centred else 4,
            hyphenationLang="" if block.centred or block.size > 12 else "en_GB",
        )
        return platypus.Paragraph(escape(block.text).replace("fi", "\ufb01").replace("fl", "\ufb02"), style)

    def frames(top: float) -> list[platypus.Frame]:
        return [platypus.Frame(left, 55, 240, top - 55) for left in (55, 300)]

    split = next((n for n, block in enumerate(blocks) if block.starts_columns), None)
    if split is None:
        pages = [platypus.PageTemplate("all", [platypus.Frame(55, 55, 485, 735)], margins)]
    else:
        used = 30 + sum(paragraph(b).wrap(473, 735)[1] + b.size for b in blocks[:split])
        first = [platypus.Frame(55, 790 - used, 485, used), *frames(790 - used)]
        pages = [
            platypus.PageTemplate("first", first, margins, autoNextPageTemplate="rest"),
            platypus.PageTemplate("rest", frames(790), margins),
        ]
    story = []
    for block in blocks:
        story += [platypus.PageBreak()] * block.new_page + [platypus.FrameBreak()] * block.starts_columns
        story.append(paragraph(block))
    stream = io.BytesIO()
    platypus.BaseDocTemplate(stream, pagesize=A4, pageTemplates=pages).build(story)
    return stream.getvalue()


def with_fpdf(blocks: Sequence[Block], head: str) -> bytes:
    """Line by line, and straight across both columns, which is the hard order to read."""
    pdf = fpdf.FPDF(unit="pt")
    for bold, path in FONTS.items():
        pdf.add_font("text", "B" * bold, path)
    pages: list[list[tuple[float, float, str, Block]]] = [[]]
    y, top, column, width = 70.0, 70.0, 0, 480
    for block in blocks:
        if block.starts_columns:
            top, width = y, 230
        if block.new_page:
            pages, y = [*pages, []], 70
        for line in textwrap.wrap(
            block.text, int(width / block.size / (0.72 if block.bold or block.text.isupper() else 0.58))
        ):
            if y > 770:
                column = 1 - column if width == 230 else 0
                pages, top = (pages, top) if column else ([*pages, []], 70)
                y = top
            pages[-1].append((y, 60 + 250 * column, line, block))
            y += 1.3 * block.size
        y += 0.8 * block.size
    for number, lines in enumerate(pages, 1):
        pdf.add_page()
        margins = [(40, 60, head, Block("", 8)), (810, 280, f"Page {number}", Block("", 8))]
        for y, x, line, block in sorted([*lines, *margins[number == 1 :]], key=lambda placed: placed[:2]):
            pdf.set_font("text", "B" * block.bold, block.size)
            pdf.text(297 - pdf.get_string_width(line) / 2 if block.centred else x, y, line)
    return bytes(pdf.output())


def with_docx(blocks: Sequence[Block], head: str) -> bytes:
    document, stream = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = head
    for block in blocks:
        if block.new_page:
            document.add_page_break()
        run = document.add_paragraph().add_run(block.text)
        run.font.size, run.bold = Pt(block.size), block.bold
    document.save(stream)
    return stream.getvalue()


def as_text(blocks: Sequence[Block], head: str) -> bytes:
    parts = (f"\f{head}\n\n" * block.new_page + textwrap.fill(block.text, 80) for block in blocks)
    return "\n\n".join(parts).encode()


WRITERS = {"ReportLab": with_reportlab, "fpdf2": with_fpdf, "python-docx": with_docx, "text": as_text}
