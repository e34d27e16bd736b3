"""A concept's terms as authors write them.

MeSH names a gene product by symbol, kind and organism: "STAT3 protein, human". Authors write only "STAT3",
and mention the organism elsewhere.
"""

import re
from collections.abc import Container, Iterable, Iterator

# Bits that say what a spelling is.
NAME = 1  # it comes from the concept's name, not from a synonym
SHORTENED = 2  # a word such as "protein" was taken off
SYMBOL = 4  # it is an acronym or a code, with capitals inside a word

# Groups of cues that every vocabulary has, by the organism's name in MeSH or, after these, by topic.
CUES = {
    "human": "human, patient, women, men, children, cohort, HeLa, HEK293, HEK293T, HepG2, A549, MCF-7, HUVEC",
    "mouse": "mouse, murine, C57BL, BALB, RAW264, 3T3",
    "rat": "rat, Wistar, Sprague, PC12, H9c2",
    "Drosophila": "Drosophila, fly",
    "S cerevisiae": "cerevisiae, yeast",
    "S pombe": "pombe, fission yeast",
    "zebrafish": "zebrafish, Danio",
    "Arabidopsis": "Arabidopsis, thaliana",
    "genes": "gene, protein, expression, mRNA, mutation, allele, polymorphism, variant, kinase, receptor",
    "experiments": "knockdown, knockout, overexpression, siRNA, phosphorylation, signaling, transfected",
    "drugs": "dose, mg, drug, treated, placebo, compound, inhibitor, concentration",
    "reviews": "review, overview, discuss, summarize, recent advances",
}
TOPICS = ("genes", "experiments", "drugs", "reviews")

_ORGANISM = re.compile(r"(?: protein| microRNA), ([A-Za-z][^,]+)$")
_LONG_RNA = r"lncRNA|lincRNA|long (?:non-?coding|untranslated) RNA|non-?coding RNA"
_GENERIC = re.compile(
    rf"^(?:{_LONG_RNA})[ -]| (?:protein|cpd|compound|antigen|peptide|enzyme|protocol|regimen|people|receptor"
    rf"|polymer|herbal|herbal preparation|extract|gene|{_LONG_RNA})$"
)
_MICRO_RNA = re.compile(r"(?:MIRN|Mirn|mirn)-?(\S+) microRNA")
_SYMBOL = re.compile(r"[A-Za-z0-9][A-Z]")


def organism_in(name: str) -> str | None:
    found = _ORGANISM.search(name)
    return found[1] if found else None


def cues_of(organism: str) -> list[str]:
    """The words that show a text to be about an organism."""
    if organism in CUES:
        return CUES[organism].split(", ")
    words = organism.split()
    return [organism, *(word for word in words[:2] if len(word) > 3 and word.lower() not in CUES)]


def spellings(terms: Iterable[str], organisms: Container[str]) -> Iterator[tuple[str, int]]:
    """The spellings of a concept's name and then of its synonyms, each with its bits."""
    origin = NAME
    for term in terms:
        rest, _, last = term.rpartition(", ")
        if rest and last in organisms:
            term = rest
        forms = [(term, origin)]
        if ", " in term and not any(map(str.isdigit, term)):
            forms = [(" ".join(reversed(term.split(", "))), origin)]
        if micro := _MICRO_RNA.fullmatch(term):
            number = micro[1]
            starts = ("",) if number.startswith("let") else ("miR ", "miRNA ", "microRNA ")
            forms = [(start + number, origin) for start in starts]
        elif (short := _GENERIC.sub("", term)) != term:
            forms.append((short, origin | SHORTENED))
        for form, bits in forms:
            yield form, bits | (SYMBOL if _SYMBOL.search(form) else 0)
        origin = 0
