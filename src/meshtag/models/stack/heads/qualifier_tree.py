"""NLM's hierarchy of qualifiers."""

from functools import cache

import numpy as np

from meshtag.arrays import Array

_CHILDREN = {
    "adverse effects": "poisoning; toxicity",
    "analysis": "blood; cerebrospinal fluid; isolation & purification; urine",
    "anatomy & histology": "blood supply; cytology; embryology; innervation; pathology",
    "chemistry": "agonists; analogs & derivatives; antagonists & inhibitors; chemical synthesis",
    "complications": "secondary",
    "cytology": "ultrastructure",
    "diagnosis": "diagnostic imaging",
    "embryology": "abnormalities",
    "epidemiology": "ethnology; mortality",
    "etiology": "chemically induced; complications; congenital; embryology; genetics; immunology; "
    "microbiology; parasitology; transmission",
    "metabolism": "biosynthesis; blood; cerebrospinal fluid; deficiency; enzymology; pharmacokinetics; urine",
    "microbiology": "virology",
    "organization & administration": "economics; legislation & jurisprudence; standards; "
    "supply & distribution; trends",
    "pharmacology": "administration & dosage; adverse effects; agonists; antagonists & inhibitors; "
    "pharmacokinetics",
    "physiology": "genetics; growth & development; immunology; metabolism; physiopathology",
    "statistics & numerical data": "epidemiology; supply & distribution",
    "surgery": "transplantation",
    "therapeutic use": "administration & dosage; adverse effects; poisoning",
    "therapy": "diet therapy; drug therapy; nursing; prevention & control; radiotherapy; rehabilitation; "
    "surgery",
}


def descendants(name: str) -> set[str]:
    children = _CHILDREN[name].split("; ") if name in _CHILDREN else []
    return set(children).union(*map(descendants, children))


@cache
def lineal(names: tuple[str, ...]) -> Array:
    """Qualifiers by qualifiers: whether one is an ancestor of the other."""
    below = np.array([[other in own for other in names] for own in map(descendants, names)], bool)
    either: Array = below | below.T
    return either
