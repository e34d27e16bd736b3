"""JATS, the full-text XML of PubMed Central and publishers. Only an article's front matter is read."""

from copy import deepcopy

from lxml import etree

from meshtag.formats.record import Fields, Found, Original, citation_of
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, parse, records, text_of, texts

_PATHS = {
    "pmid": ["article-meta/article-id[@pub-id-type='pmid']"],
    "doi": ["article-meta/article-id[@pub-id-type='doi']"],
    "accession": ["article-meta/article-id"],
    "title": ["article-meta/title-group/article-title"],
    "journal": ["journal-meta/journal-id[@journal-id-type='nlm-ta']", "journal-meta//journal-title"],
    "year": ["article-meta/pub-date/year"],
    "volume": ["article-meta/volume"],
    "issue": ["article-meta/issue"],
    "pages": ["article-meta/fpage", "article-meta/elocation-id"],
    "last_page": ["article-meta/lpage"],
    "issn": ["journal-meta/issn"],
}
_SUMMARIES = {"graphical", "teaser", "toc", "summary", "short", "precis", "highlights", "author-highlights"}


def _abstract(front: Element) -> list[str]:
    """The main abstract, not a teaser or a summary for lay readers."""
    found = [element for element in front.iterfind("article-meta/abstract") if text_of(element).strip()]
    if not found:
        return texts(front, "article-meta/trans-abstract")[:1]
    main = min(found, key=lambda e: (e.get("abstract-type") in _SUMMARIES, "abstract-type" in e.attrib))
    return [text_of(main).strip().removeprefix("Abstract:")]


def _fields(front: Element) -> Fields:
    found = {role: texts(front, *paths) for role, paths in _PATHS.items()}
    subtitles = texts(front, "article-meta/title-group/subtitle")
    found["title"] = [": ".join(part.strip() for part in found["title"] + subtitles)]
    found["abstract"] = _abstract(front)
    found["authors"] = [
        ", ".join(texts(name, "surname") + texts(name, "given-names"))
        for name in front.iterfind("article-meta/contrib-group/contrib[@contrib-type='author']//name")
    ]
    for group in front.iterfind("article-meta/kwd-group"):
        is_mesh = "mesh" in f"{group.get('kwd-group-type')} {group.get('vocab')}".lower()
        found.setdefault("mesh" if is_mesh else "keywords", []).extend(texts(group, "kwd"))
    return found


def fields(original: Original) -> Fields:
    return _fields(parse(original.text))


def read(source: InputFile) -> Found:
    for line, _, article in records(source, "article"):
        front = article.find("{*}front")
        if front is None:
            source.skip("the article has no <front>", line)
            continue
        if namespace := etree.QName(front).namespace:  # PubMed Central's OAI service uses one
            for element in list(front.iter(f"{{{namespace}}}*")):
                element.tag = etree.QName(element).localname
            front = deepcopy(front)  # apart from the article, which declares the namespace
            etree.cleanup_namespaces(front)
        original = Original("jats", etree.tostring(front, encoding="unicode", with_tail=False))
        yield line, citation_of(_fields(front), original, from_nlm=True)
