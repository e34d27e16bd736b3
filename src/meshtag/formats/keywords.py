"""Telling MeSH headings from other keywords, where a format has one field for both."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from meshtag.citation import AssignedHeading
from meshtag.formats.notation import parse_heading
from meshtag.formats.output import bundled_vocabulary
from meshtag.formats.qualifiers import QUALIFIER_UIS

_EMTREE_SIGNS = {"human", "nonhuman", "article", "priority journal", "controlled study"}
_MEDLINE_PROVIDER = re.compile(r"\bNLM\b|\bPubMed\b(?! Central)|Ovid MEDLINE|\bcmedm\b|\bmdc\b")


def is_emtree(terms: Iterable[str]) -> bool:
    """Whether Embase's commonest terms are among these, as it spells them."""
    return any(term.strip("* ") in _EMTREE_SIGNS for term in terms)


def split_keywords(keywords: list[str], provider: str) -> tuple[list[str], list[str]]:
    """The headings and the other keywords. There are headings only if the field shows that it holds MeSH."""
    if "embase" in provider.lower() or is_emtree(map(str.lower, keywords)):
        return [], keywords
    # Every descriptor's name has a capital.
    candidates = {word: parse_heading(word) for word in keywords if word != word.lower()}
    if not (_MEDLINE_PROVIDER.search(provider) or any(map(_is_surely_mesh, candidates.values()))):
        return [], keywords
    mesh = {word for word, found in candidates.items() if _is_surely_mesh(found) or _is_term(found.name)}
    return [word for word in keywords if word in mesh], [word for word in keywords if word not in mesh]


def is_descriptor(text: str) -> bool:
    """Whether it is a descriptor's name, with nothing after it but qualifiers."""
    heading = parse_heading(text)
    are_qualifiers = all(qualifier.name in QUALIFIER_UIS for qualifier in heading.qualifiers or ())
    return are_qualifiers and heading.name.casefold() in _names()


def apart_from(keywords: Iterable[str], known: Iterable[str]) -> list[str]:
    """The keywords, less one occurrence of each of the known items."""
    counts, rest = Counter(known), []
    for keyword in keywords:
        counts[keyword] -= 1
        if counts[keyword] < 0:
            rest.append(keyword)
    return rest


def _is_surely_mesh(heading: AssignedHeading) -> bool:
    qualified = any(qualifier.name in QUALIFIER_UIS for qualifier in heading.qualifiers or ())
    return qualified or heading.ui.startswith("D") or heading.name in ("Humans", "Animals")


@cache
def _names() -> frozenset[str]:
    return frozenset(map(str.casefold, bundled_vocabulary().names))


def _is_term(name: str) -> bool:
    """Whether it is a descriptor's name, or an entry term as NLM spells it, which an earlier name is."""
    if name.casefold() in _names():
        return True
    number = bundled_vocabulary().resolve(name)
    return number is not None and name in bundled_vocabulary()[number].entry_terms
