"""Finding a document's abstract: under its heading, or else before an article's introduction."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from meshtag.formats.catalogue.language import reads_as_foreign
from meshtag.formats.documents.lines import Line

_MOST_CANDIDATES = 200
_SHORTEST = 80  # characters
_LONGEST = 10_000
_USUAL = 3_000  # what is taken of an abstract that has no visible end

_NUMBER = r"(?:(?:\d{1,2}(?:\.\d{1,2})*|[IVX]{1,4})[.):|]?\s+\|?\s*)?"
_ABSTRACT = r"(?:(?:english|structured|scientific|thesis|dissertation) )?a ?b ?s ?t ?r ?a ?c ?t"
_SUMMARY = r"(?:(?:english|executive|general|thesis|project) )?s ?u ?m ?m ?a ?r ?y|synopsis"
_FOREIGN = r"r[ée]sum[ée]|resumen|resumo|zusammenfassung|kurzfassung|samenvatting|riassunto|abstrak|[öo]zet"
_HEADING = re.compile(
    rf"{_NUMBER}(?:({_ABSTRACT})|({_SUMMARY})|{_FOREIGN})\b"
    r"(?: (?:of (?:the |a )?(?:thesis|dissertation)|in english|\(english\)))?"
    r"(?:[\s:.]*\Z|\s*[:.—–|-]\s*(?=\w)|\s+(?=(?-i:[A-Z])))",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:background|introduction|context|importance|rationale|objectives?|aims?|purpose|study design|design|"
    r"(?:(?:materials?|patients|subjects) and )?method(?:s|ology)?|settings?|participants|patients|"
    r"interventions?|"
    r"(?:main )?outcome measures?|results?|findings|discussion|conclusions?|interpretation|recommendations?|"
    r"significance|implications|limitations|case (?:report|presentation))\b",
    re.IGNORECASE,
)
_LAST_LABEL = re.compile("conclusion|interpretation", re.IGNORECASE)
_BODY = re.compile(
    rf"{_NUMBER}(?:general )?(?:introduction|background)[\s:.]*\Z"
    r"|chapter\s+(?:\d+|one|i)\b(?!,? (?-i:[a-z]))",
    re.I,
)
_KEYWORDS = re.compile(
    r"(?:k ?e ?y[ -]?w ?o ?r ?d ?s?|index terms|key terms|"
    r"mots[ -]cl[ée]s|palabras clave|categories and subject descriptors)"
    r"(?:\s*(?:[:.—–-]|\Z)| (?=(?-i:[A-Z])))",
    re.I,
)
_IMPRINT = re.compile(
    r"©|copyright\b|received\b.{0,3}\d|citation:|\*? ?correspond(?:ence|ing author)|doi:|cite this", re.I
)
_SECTION = re.compile(
    rf"{_NUMBER}(?:(?:table of )?contents|list of \w+(?: and \w+)?|acknowledge?ments?|declaration|dedication|"
    r"preface|foreword|abbreviations|references|bibliography|appendix(?: \w+)?|author summary|"
    rf"certification)[\s:.]*\Z|{_IMPRINT.pattern}",
    re.IGNORECASE,
)
_TRAILER = re.compile(  # some publishers' fonts give their copyright sign as an ampersand
    r"(?<=\.) (?:(?:Key ?[Ww]ords|KEY ?WORDS) ?:|(?:Copyright )?[©&] ?(?:19|20)\d\d\b.{0,200}\Z)"
)
_PAGE = re.compile(r"(?:p(?:age|\.) ?)?(?:\d{1,4}|[ivxl]{1,7})\W*", re.IGNORECASE)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}|…{2}|_{5}")


@dataclass(frozen=True)
class Abstract:
    text: str
    place: int  # among the paragraphs
    page: int
    found_as: str


def is_heading(text: str) -> bool:
    """Whether a line starts a paragraph, however the page sets it."""
    return bool(_HEADING.match(text) or _KEYWORDS.match(text) or _SECTION.match(text) or _BODY.match(text))


def is_abstract_heading(text: str) -> bool:
    found = _HEADING.match(text)
    return bool(found and (found.end() == len(text) or len(text) > 200 or not found[0].strip().isalpha()))


def is_prose(paragraph: Line) -> bool:
    """Whether it is sentences, and not a heading, names, addresses or a table of contents."""
    text = paragraph.text
    words = text[:2000].split()
    if len(words) < 8 or _CONTENTS_ENTRY.search(text) or is_heading(text):
        return False
    is_sentence = paragraph.ends_sentence or len(words) > 30
    return is_sentence and sum(not word[0].isupper() and word[0].isalpha() for word in words) > 0.4 * len(
        words
    )


def ends_the_body(paragraph: Line) -> bool:
    return bool(
        re.fullmatch(rf"{_NUMBER}(?:references|bibliography|literature cited)\W*", paragraph.text, re.I)
    )


def starts_the_body(paragraph: Line) -> bool:
    return (
        bool(_BODY.match(paragraph.text))
        and len(paragraph.text) < 80
        and not _CONTENTS_ENTRY.search(paragraph.text)
    )


def _stands_out(paragraph: Line, prose: Line) -> bool:
    """Whether it is set as a heading is."""
    text = paragraph.text
    is_set_off = paragraph.size > 1.08 * prose.size or paragraph.is_bold > prose.is_bold or text.isupper()
    is_numbered = bool(re.match(r"\d{1,2}(?:\.\d)*\.? +[A-Z]", text)) and len(text) < 60
    is_marked = (is_set_off or is_numbered) and len(text) < 200 and not paragraph.ends_sentence
    return bool(paragraph.style) or is_marked


def _opening(paragraphs: Sequence[Line], page: int) -> Sequence[Line]:
    """The paragraphs from the first label or prose on. A title, a name or keywords may stand before that."""
    for place, paragraph in enumerate(paragraphs[:20]):
        has_text = len(paragraph.text) > 30 or any(
            len(p.text) > 30 for p in paragraphs[place + 1 : place + 2]
        )
        if (_LABEL.match(paragraph.text) and has_text) or is_prose(paragraph):
            return paragraphs[place:]
        if (is_heading(paragraph.text) and not _KEYWORDS.match(paragraph.text)) or paragraph.page > page + 1:
            break
    return ()


def _is_label(paragraph: Line, taken: Sequence[Line]) -> bool:
    """Whether it opens another part of the abstract, as Methods or even Introduction and Summary may."""
    text, labels = paragraph.text, [part for part in taken if _LABEL.match(part.text)]
    is_open = bool(labels) and labels[0] is taken[0] and not any(_LAST_LABEL.match(p.text) for p in labels)
    if len(text) > 60:
        return bool(_LABEL.match(text)) or text.lower().startswith("summary")
    if not is_open:
        return not taken or (bool(labels) and bool(_LABEL.match(text)) and not starts_the_body(paragraph))
    is_alike = len(labels[0].text) < 60 and paragraph.looks_like(labels[0])
    if starts_the_body(paragraph):
        return is_alike and not text[0].isdigit() and not any(map(starts_the_body, labels))
    return bool(_LABEL.match(text)) or text.lower() == "summary" or (is_alike and not is_heading(text))


def _taken(paragraphs: Iterable[Line]) -> list[Line]:
    """The paragraphs up to a heading or a change of type. With no such end, a usual length is taken."""
    taken: list[Line] = []
    first: Line | None = None  # the first paragraph of prose
    size, is_interrupted = 0, False
    for paragraph in islice(paragraphs, 200):
        text = paragraph.text
        if first:
            is_other_size = abs(paragraph.size - first.size) > 0.06 * first.size
            is_mid_sentence = not taken[-1].ends_sentence and len(taken[-1].text) > 60
            if is_other_size and is_mid_sentence and (not is_heading(text) or _IMPRINT.match(text)):
                is_interrupted = is_interrupted or bool(_IMPRINT.match(text))
                continue  # a footnote, or a note in the margin
            if is_interrupted and not text[:1].islower():
                break
            is_interrupted = False
            if (is_heading(text) or _stands_out(paragraph, first)) and not _is_label(paragraph, taken):
                break
            if len(text) > 60 and (is_other_size or paragraph.is_bold < first.is_bold):
                break
        if _CONTENTS_ENTRY.search(text):
            break
        taken.append(paragraph)
        first = first or (paragraph if len(text) > 60 else None)
        if (size := size + len(text)) > _LONGEST:
            whole = _text_of(taken)
            return [Line(whole[: whole.rfind(". ", 0, _USUAL) + 1 or _USUAL])]
    while taken and len(taken[-1].text) < 60 and not taken[-1].ends_sentence:
        taken.pop()
    return taken


def _text_of(paragraphs: Iterable[Line]) -> str:
    parts = (f"{part.text}:" if _LABEL.fullmatch(part.text) else part.text for part in paragraphs)
    return _TRAILER.split(" ".join(parts))[0]


def _headed(paragraphs: Sequence[Line]) -> Iterator[tuple[tuple[bool, ...], Abstract]]:
    """Each abstract that has a heading, with what counts against it."""
    in_body, count = False, 0
    for place, paragraph in enumerate(paragraphs):
        in_body = in_body or (
            starts_the_body(paragraph) and any(map(is_prose, paragraphs[place + 1 : place + 3]))
        )
        if not (heading := _HEADING.match(paragraph.text)) or _CONTENTS_ENTRY.search(paragraph.text):
            continue
        rest, before = paragraph.text[heading.end() :], paragraphs[place - 1] if place else Line("")
        if _PAGE.fullmatch(rest):
            continue  # in a table of contents that was typed without dots
        if rest and (
            (len(rest) < 100 and heading[0][-2:].rstrip().isalpha()) or (heading[2] and is_prose(before))
        ):
            continue  # a title or a sentence that starts with the word, or an abstract's last label
        is_chapter = not (rest or paragraph.text[0].isdigit()) and (
            paragraph.page > before.page or paragraph.text.isupper()
        )
        if in_body and not is_chapter and not (heading[1] and (place < 40 or not rest)):
            continue  # the summary of a chapter
        if (count := count + 1) > _MOST_CANDIDATES:
            return
        following = paragraphs[place + 1 : place + 200]
        text = _text_of(
            _taken(
                [replace(paragraph, text=rest), *following] if rest else _opening(following, paragraph.page)
            )
        )
        if len(text) >= _SHORTEST:
            found_as = "the summary" if heading[2] else "the abstract"
            yield (reads_as_foreign(text), not heading[1]), Abstract(text, place, paragraph.page, found_as)


def _unheaded(paragraphs: Sequence[Line]) -> Abstract | None:
    """An article's first prose, if it has an abstract's labels, or soon ends as an abstract does."""
    for place, paragraph in enumerate(paragraphs[:40]):
        is_labelled = bool(_LABEL.match(paragraph.text)) and not starts_the_body(paragraph)
        if (
            paragraph.page > 2
            or starts_the_body(paragraph)
            or re.match(r"declaration\W*\Z", paragraph.text, re.I)
        ):
            return None
        if not (is_labelled or (is_prose(paragraph) and len(paragraph.text) > 250)):
            continue
        taken = _taken(paragraphs[place : place + 200])
        text, after = _text_of(taken), paragraphs[place + len(taken) : place + len(taken) + 8]
        body = next(filter(is_prose, after), None)
        is_set_apart = body is not None and not body.looks_like(paragraph)
        is_closed = any(starts_the_body(p) or _KEYWORDS.match(p.text) for p in after[:4])
        has_labels = is_labelled and bool(re.search(r"\b(?:Results?|Conclusions?):", text, re.I))
        if 250 < len(text) < 1.5 * _USUAL and (is_set_apart or is_closed or has_labels):
            return Abstract(text, place, paragraph.page, "the opening paragraphs, taken as the abstract")
        return None
    return None


def find_abstract(paragraphs: Sequence[Line]) -> Abstract | None:
    """The first in English, and one that is called an abstract before one that is called a summary."""
    best: tuple[tuple[bool, ...], Abstract] | None = None
    for faults, abstract in _headed(paragraphs):
        if not any(faults):
            return abstract
        best = (faults, abstract) if best is None or faults < best[0] else best
    if best and not best[0][0]:
        return best[1]
    unheaded = _unheaded(paragraphs)
    return unheaded if unheaded and not (best and reads_as_foreign(unheaded.text)) else best and best[1]
