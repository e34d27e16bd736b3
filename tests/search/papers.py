"""Made-up seed papers on a small vocabulary, with no model: their headings are given."""

from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.formats.notation import parse_headings
from meshtag.mesh import Concept, Concepts, Descriptor, Vocabulary
from meshtag.search.checking import check_strategy
from meshtag.search.draft import query_of
from meshtag.search.drafting import draft_search
from meshtag.search.reading import read_strategy
from meshtag.search.seeds import SeedSet, seeds_of
from meshtag.search.syntax import SYNTAXES
from meshtag.search.thesaurus import Thesaurus
from tests import toy

STATINS = "Hydroxymethylglutaryl-CoA Reductase Inhibitors"
ULTRASOUND = "High-Intensity Focused Ultrasound Ablation"
TRIALS = "Randomized Controlled Trials as Topic"
VOCABULARY = Vocabulary.of(
    [
        *toy.DESCRIPTORS,
        Descriptor("D005909", "Glioblastoma", ("C04.557",), ("Glioblastoma Multiforme",)),
        Descriptor("D057086", ULTRASOUND, ("E02.565",), ("HIFU Ablation",)),
        Descriptor("D019161", STATINS, ("D27.505",), ("Statins",)),
        Descriptor("D000069059", "Atorvastatin", ("D03.383",)),
        Descriptor("D019821", "Simvastatin", ("D04.615",)),
        Descriptor("D017035", "Pravastatin", ("D04.616",)),
        Descriptor("D000068718", "Rosuvastatin Calcium", ("D02.065",)),
        Descriptor("D016032", TRIALS, ("E05.318",), ("Randomised Controlled Trial",)),
        Descriptor("D000068536", "Bacillota", ("B03.353",)),
        Descriptor("D006258", "Head and Neck Neoplasms", ("C04.443",)),
    ],
    2026,
    supplementary=Concepts.of([Concept("C000612089", "lecanemab", ("BAN2401",), ("D016899",))]),
)
THESAURUS = Thesaurus(VOCABULARY)


def paper(title, abstract="", mesh=(), suggested=(), concepts=(), **details):
    """`mesh` is written as MEDLINE does, such as `*Asthma/drug therapy`."""
    citation = Citation(
        title=title,
        abstract=abstract,
        headings=parse_headings(list(mesh), complete=True),
        supplementary=tuple(AssignedHeading(name=name) for name in concepts) or None,
        **details,
    )
    return citation, Headings(Heading(THESAURUS.descriptor(name), name, 0.9) for name in suggested)


def seed_set(*papers):
    return SeedSet(seeds_of(papers, THESAURUS), THESAURUS)


def query(seeds, syntax="pubmed", **choices):
    return SYNTAXES[syntax].write(query_of(draft_search(seeds, **choices).required))


def check(text, seeds, syntax=None):
    return check_strategy(read_strategy(text, "strategy.txt", syntax), seeds)


_WAYS = ["Survival after", "Safety of", "Costs of", "Adherence to", "Skin care during", "Dosing of"]
FIELDS = [
    paper(
        f"{way} {'tumour' if n == 1 else 'tumor'}-treating fields for glioblastoma",
        "Tumor treating fields (TTFields) were worn. TTFields slowed the glioblastoma." if n % 2 == 0 else "",
        ["Glioblastoma", "Humans"],
        id=f"10{n}",
    )
    for n, way in enumerate(_WAYS)
]
STRAY = paper("Bednets against malaria in Kenya", "Mosquitoes bit less.", ["Malaria", "Kenya"], id="999")
