"""JATS, the full-text XML of PubMed Central and publishers. Only an article's front matter is read."""

import re
from copy import deepcopy

from lxml import etree

from meshtag.formats.cleaning import group_author, is_english
from meshtag.formats.record import Fields, Found, Original, citation_of
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, other_children, parse, records, text_of, texts

_PATHS = {
    "pmid": ["article-meta/article-id[@pub-id-type='pmid']"],
    "doi": ["article-meta/article-id[@pub-id-type='doi']"],
    "accession": ["article-meta/article-id"],
    "journal": ["journal-meta/journal-id[@journal-id-type='nlm-ta']", "journal-meta//journal-title"],
    "year": ["article-meta/pub-date/year"],
    "volume": ["article-meta/volume"],
    "issue": ["article-meta/issue"],
    "pages": ["article-meta/fpage", "article-meta/elocation-id"],
    "last_page": ["article-meta/lpage"],
    "issn": ["journal-meta/issn"],
}
_READ = {"title-group", "contrib-group", "abstract", "kwd-group"}
_READ |= {re.split(r"[/\[]", path)[1] for paths in _PATHS.values() for path in paths}
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SUMMARIES = {"graphical", "teaser", "toc", "summary", "short", "precis", "highlights", "author-highlights"}


def _is_foreign(element: Element) -> bool:
    """By the language that it states, or else the nearest element around it."""
    stated = (e.get(_LANGUAGE) for e in (element, *element.iterancestors()))
    return not is_english(next(filter(None, stated), "en"))


def _abstract(front: Element) -> list[str]:
    """The main abstract, in English if there is one, and not a teaser or a summary for lay readers."""

    def rank(element: Element) -> tuple[bool, ...]:
        kind = element.get("abstract-type")
        return kind in _SUMMARIES, _is_foreign(element), element.tag != "abstract", kind is not None

    found = [e for tag in ("abstract", "trans-abstract") for e in front.iterfind(f"article-meta/{tag}")]
    main = min((element for element in found if text_of(element).strip()), key=rank, default=None)
    return [text_of(main).strip().removeprefix("Abstract:")]


def _title(front: Element) -> list[str]:
    titles = [
        e
        for tag in ("article-title", "trans-title")
        for e in front.iterfind(f"article-meta/title-group//{tag}")
    ]
    main = min((title for title in titles if text_of(title).strip()), key=_is_foreign, default=None)
    if main is None:
        return []
    parts = [main, *main.itersiblings("subtitle" if main.tag == "article-title" else "trans-subtitle")]
    return [": ".join(filter(None, (text_of(part).strip() for part in parts)))]


def _author(contributor: Element) -> str:
    if (group := contributor.find("collab")) is not None:
        group = deepcopy(group)
        etree.strip_elements(group, "contrib-group", "xref", with_tail=False)  # its members
        return group_author(text_of(group))
    name = contributor.find(".//name")
    return "" if name is None else ", ".join(texts(name, "surname") + texts(name, "given-names"))


def _fields(front: Element) -> Fields:
    found = {role: texts(front, *paths) for role, paths in _PATHS.items()}
    found["title"], found["abstract"] = _title(front), _abstract(front)
    found["authors"] = list(
        map(_author, front.iterfind("article-meta/contrib-group/contrib[@contrib-type='author']"))
    )
    for group in front.iterfind("article-meta/kwd-group"):
        is_mesh = "mesh" in f"{group.get('kwd-group-type')} {group.get('vocab')}".lower()
        found.setdefault("mesh" if is_mesh else "keywords", []).extend(texts(group, "kwd"))
    found["others"] = other_children(front.find("article-meta"), _READ)
    return found


def fields(original: Original) -> Fields:
    return _fields(parse(original.text))


def read(source: InputFile) -> Found:
    for line, _, article in records(source, "article"):
        front = article.find("{*}front")
        if front is None:
            source.skip("the article has no <front>", line)
            continue
        if language := article.get(_LANGUAGE):
            front.set(_LANGUAGE, language)
        if namespace := etree.QName(front).namespace:  # PubMed Central's OAI service uses one
            for element in list(front.iter(f"{{{namespace}}}*")):
                element.tag = etree.QName(element).localname
            front = deepcopy(front)  # apart from the article, which declares the namespace
            etree.cleanup_namespaces(front)
        original = Original("jats", etree.tostring(front, encoding="unicode", with_tail=False))
        found = _fields(front)
        found["others"] += ["the full text"] * (article.find("{*}body") is not None)
        yield line, citation_of(found, original, from_nlm=True)
