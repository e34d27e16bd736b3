"""Headings as text, such as `Asthma/*drug therapy`, and the mark that tells ours from anyone else's."""

import re
from collections.abc import Iterable

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation, Heading, Headings
from meshtag.formats.cleaning import one_line, tidy
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.labels import LABEL_SPACES

MARK = "[meshtag]"

_UI = re.compile(r"<?(?:https?://\S+[/=#]|mesh:)?(D\d{6}(?:\d{3})?)(Q\d{6})?>?(?::.*)?", re.IGNORECASE)
_URI = re.compile(r"<?(https?://\S+?)>?")
_OVID_QUALIFIER = re.compile(r"/[a-z]{2}(?:, ?[a-z]{2})* \[")  # Asthma/dt [Drug Therapy]
_QUALIFIER_NAMES = {ui: name for name, ui in QUALIFIER_UIS.items()}
_EMTREE_SIGNS = {"human", "nonhuman", "article", "priority journal", "controlled study"}
_MEDLINE_PROVIDER = re.compile(r"\bNLM\b|\bPubMed\b(?! Central)|Ovid MEDLINE|\bcmedm\b|\bmdc\b")


def spell(heading: Heading | AssignedHeading) -> str:
    """MEDLINE's notation. A starred qualifier makes the heading major, so the name then has no star."""
    qualifiers = heading.qualifiers or ()
    star = "*" if heading.major and not any(qualifier.major for qualifier in qualifiers) else ""
    aspects = "".join(f"/{'*' * qualifier.major}{qualifier.name}" for qualifier in qualifiers)
    return one_line(f"{star}{heading.name or heading.ui}{aspects}")


def marked(text: str) -> str:
    return f"{one_line(text)} {MARK}"


def is_ours(text: str) -> bool:
    return text.rstrip(" ;\n}").lower().endswith(MARK)


def new_headings(suggested: Iterable[Heading], present: Iterable[AssignedHeading]) -> list[Heading]:
    """The suggestions whose descriptor the record does not have yet."""
    known = {key for heading in present for key in (heading.ui, heading.name.casefold())}
    return [h for h in suggested if h.ui not in known and h.name.casefold() not in known]


def new_labels(suggested: Headings, citation: Citation) -> list[Heading]:
    """The suggestions of every label space that the record does not have yet."""
    return [
        label
        for space in LABEL_SPACES
        for label in new_headings(space.suggested(suggested), space.assigned(citation) or ())
    ]


def all_labels(suggested: Headings) -> list[Heading]:
    return [label for space in LABEL_SPACES for label in space.suggested(suggested)]


def provenance(suggested: Headings) -> str:
    """The note that goes with suggestions in a bibliographic record."""
    year = f" {suggested.mesh_year}" if suggested.mesh_year else ""
    return marked(f"Marked headings are automatic suggestions from MeSH{year}, not assigned by NLM")


def _parse(text: str) -> AssignedHeading:
    if found := _UI.fullmatch(text.strip("*")):
        qualifier = _QUALIFIER_NAMES.get((found[2] or "").upper())
        paired = (AssignedQualifier(qualifier),) if qualifier else ()
        return AssignedHeading(found[1].upper(), major="*" in text, qualifiers=paired)
    if found := _URI.fullmatch(text):
        return AssignedHeading(found[1], major=False, qualifiers=())
    if text.endswith("]") and "[" in text:  # Ovid's and Cochrane's ways
        name, _, listed = _OVID_QUALIFIER.sub("[", text)[:-1].partition("[")
        parts = listed.split(",")
    else:
        name, *parts = text.replace(" -- ", "/").split("/")  # the dashes are ProQuest's
    aspects = tuple(
        AssignedQualifier(part.strip("* ").lower().replace(" and ", " & "), "*" in part)
        for part in parts
        if part.strip("* ")
    )
    bare = name.strip("* ")
    ui = bare if _UI.fullmatch(bare) else ""
    return AssignedHeading(ui, "" if ui else bare, "*" in name, aspects)


def parse_headings(texts: Iterable[str], *, complete: bool = False) -> tuple[AssignedHeading, ...]:
    """The headings of one record, each once, without our own.

    A list with no star or qualifier at all may have lost them, so they count as unknown unless the
    format always keeps them (`complete`).
    """
    found: dict[tuple[str, str], AssignedHeading] = {}
    for text in filter(None, map(tidy, texts)):
        heading = _parse(text)
        key = heading.ui, heading.name
        if is_ours(text) or not any(key):
            continue
        if earlier := found.get(key):  # some vendors repeat a heading for each qualifier
            aspects = dict.fromkeys((*(earlier.qualifiers or ()), *(heading.qualifiers or ())))
            heading = AssignedHeading(*key, earlier.major or heading.major, tuple(aspects))
        found[key] = heading
    if complete or any(heading.major or heading.qualifiers for heading in found.values()):
        return tuple(found.values())
    return tuple(AssignedHeading(*key) for key in found)


def is_emtree(terms: Iterable[str]) -> bool:
    """Whether Embase's commonest terms are among these, as it spells them."""
    return any(term.strip("* ") in _EMTREE_SIGNS for term in terms)


def headings_in_keywords(keywords: list[str], provider: str) -> tuple[AssignedHeading, ...]:
    """A keyword field's headings, if it shows that it holds MeSH and not Emtree or authors' words."""
    if "embase" in provider.lower() or is_emtree(map(str.lower, keywords)):
        return ()
    # Every descriptor's name has a capital; reference managers put authors' keywords among them.
    headings = parse_headings(word for word in keywords if word != word.lower())
    if _MEDLINE_PROVIDER.search(provider) or any(map(_is_surely_mesh, headings)):
        return headings
    return ()


def _is_surely_mesh(heading: AssignedHeading) -> bool:
    qualified = any(qualifier.name in QUALIFIER_UIS for qualifier in heading.qualifiers or ())
    return qualified or heading.ui.startswith("D") or heading.name in ("Humans", "Animals")
