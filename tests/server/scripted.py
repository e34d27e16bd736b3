"""An indexer whose answers are known in advance, and records to give it."""

import re
import threading
from types import SimpleNamespace

import numpy as np

from meshtag.citation import Evidence, Heading, Headings, Match, Qualifier, WeightedWords
from meshtag.labels import LABEL_SPACES, space_of
from meshtag.mesh import Concept, Concepts, Descriptor, Vocabulary
from tests import toy

CONCEPTS = [
    Concept("C000612089", "lecanemab", ("BAN2401",), (toy.UI["Interferon-beta"],)),
    Concept("C000709769", "nirsevimab", (), ()),
]
LETTER = Descriptor("D016422", "Letter", ("V02.500",), descriptor_class=2)
VOCABULARY = Vocabulary.of([*toy.DESCRIPTORS, LETTER], 2024, supplementary=Concepts.of(CONCEPTS))
UI = toy.UI | {concept.name: concept.ui for concept in CONCEPTS}

# The word that brings a heading, its score, and its starred qualifier.
RULES = [
    ("asthma", "Asthma", 0.97, "drug therapy"),
    ("children", "Humans", 0.95, None),
    ("budesonide", "Budesonide", 0.9, None),
    ("children", "Child", 0.8, None),
    ("malaria", "Malaria", 0.55, "epidemiology"),
    ("pneumonia", "Pneumonia", 0.2, None),
    ("lecanemab", "lecanemab", 0.85, None),
]
WARNINGS = {" und ": "not-english", "sonnet": "out-of-scope", "?": "too-short"}

ASTHMA = {
    "title": "Budesonide for asthma in children",
    "abstract": "The 𝛽 group of 40 children with asthma used an inhaler. None had pneumonia.",
}
RIS = f"""TY  - JOUR
TI  - {ASTHMA["title"]}
AB  - {ASTHMA["abstract"]}
AN  - 101
N1  - Shelf 4
ER  -

TY  - JOUR
TI  - Malaria near the lake
AB  - Nets were counted in each house.
AN  - 102
ER  -

TY  - JOUR
TI  - Asthma at work
AB  - Bakers were asked about flour.
AN  - 103
ER  -
""".encode()

MEDLINE = b"""PMID- 7
TI  - Lecanemab and asthma in mice
AB  - An inhaler was not used.
PT  - Journal Article
PT  - Letter
RN  - 0 (nirsevimab)
MH  - Asthma/*surgery
MH  - Anemia/genetics
MH  - Aspirin
MH  - *Mice
MH  - Kenya
MH  - Not A Heading
"""


class ScriptedIndexer:
    """It notes the size of each batch, waits while `open` is cleared, and fails on the word "poison"."""

    vocabulary = VOCABULARY
    threshold = 0.5
    stored = SimpleNamespace(vocabulary=VOCABULARY, counts=np.ones(len(VOCABULARY)), model=None, batch=list)

    def __init__(self):
        self.batches = []
        self.entered = threading.Event()
        self.open = threading.Event()
        self.open.set()

    def index(self, citations, *, limit=None, threshold=None, explain=False):
        self.batches.append(len(citations))
        self.entered.set()
        assert self.open.wait(20)
        cut = self.threshold if threshold is None else threshold
        for citation in citations:
            if "poison" in citation.title:
                raise RuntimeError("a fault in the model")
            self.last = citation
            found = [label for label in _headings(citation, explain) if label.score >= cut]
            labels = {s.key: [h for h in found if space_of(h.ui) is s][:limit] for s in LABEL_SPACES}
            warnings = [warning for sign, warning in WARNINGS.items() if sign in citation.title]
            types = ["Review"] if "inhaler" in citation.abstract else []
            yield citation, Headings(**labels, publication_types=types, mesh_year=2024, warnings=warnings)


def _find(word, citation):
    for field in ("title", "abstract"):
        for found in re.finditer(word, getattr(citation, field), re.IGNORECASE):
            yield field, found.start(), found.end(), found[0]


def _headings(citation, explain):
    for word, name, score, qualifier in RULES:
        if matches := tuple(Match(*place) for place in _find(word, citation)):
            words = tuple(WeightedWords(*place, 0.4) for place in _find("inhaler", citation))
            evidence = Evidence(matches, words, ("12345",)) if explain else None
            qualifiers = (Qualifier(qualifier, 0.7, True),) if qualifier else ()
            yield Heading(UI[name], name, score, bool(qualifier), qualifiers, evidence)
