"""What Dublin Core's fields mean, by DSpace's names for them, such as `dc.description.abstract`."""

import re
from collections.abc import Iterable

from meshtag.formats.catalogue.conversion import identifiers_in
from meshtag.formats.catalogue.language import Labelled, english_parts, english_title
from meshtag.formats.cleaning import is_absent, is_english
from meshtag.formats.record import Fields

# For each role, the first of these that has a value. The names lack their schema, `dc` or `dcterms`.
_NAMES = {
    "authors": "contributor.author creator",
    "year": "date.issued issued date date.created created",
    "journal": "relation.ispartof relation.journal ispartof source",
    "language": "language.iso language",
    "issn": "identifier.issn",
    "pmid": "identifier.pmid identifier.pubmed",
    "doi": "identifier.doi",
}
_ABSTRACTS = ("description.abstract", "abstract")
_TRANSLATIONS = ("title.alternative", "title.translated", "alternative")
_IDENTIFIERS = ("identifier.uri", "identifier", "identifier.other")
_READ = {"title", *_ABSTRACTS, *_IDENTIFIERS, *" ".join(_NAMES.values()).split()}


def _descriptions(values: list[Labelled]) -> list[str]:
    """Without the short notes, such as "Thesis (Ph.D.)", that stand beside an abstract."""
    longest = max((len(text) for text, _ in values), default=0)
    return english_parts(value for value in values if len(value[0]) >= min(200, longest // 3))


def dublin_core_fields(values: Iterable[tuple[str, str, str]]) -> Fields:
    """From each value's field, text and language. MeSH subjects are not among them."""
    by_name: dict[str, list[Labelled]] = {}
    spelt: dict[str, str] = {}
    for field, text, language in values:
        if not is_absent(text):
            name = re.sub(r"^dc(?:terms)?\.", "", field.lower())
            by_name.setdefault(name, []).append((text, language))
            spelt[name] = field

    def among(*names: str) -> list[Labelled]:
        return [value for name in names for value in by_name.get(name, ())]

    found = identifiers_in(text for text, _ in among(*_IDENTIFIERS))
    for role, names in _NAMES.items():
        texts = [text for text, _ in next(filter(None, map(by_name.get, names.split())), [])]
        found[role] = texts or found.get(role, [])
    titles = among("title")
    if not any(is_english(language) or not language for _, language in titles):
        titles += [title for title in among(*_TRANSLATIONS) if is_english(title[1])]
    subjects = [name for name in by_name if name.partition(".")[0] == "subject"]
    abstracts = [
        name for name in by_name if name.startswith(_ABSTRACTS)
    ]  # some have abstracteng and the like
    taken = {*_READ, *subjects, *(abstracts or ["description"])}
    return found | {
        "title": english_title(titles),
        "abstract": english_parts(among(*abstracts)) or _descriptions(among("description")),
        "author_keywords": [text for text, _ in among(*subjects)],
        "others": [spelt[name] for name in by_name if name not in taken]
        + ["titles and abstracts in other languages"] * (len(titles) > 1 or len(among(*abstracts)) > 1),
    }
