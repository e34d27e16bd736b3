"""A small vocabulary and a seeded corpus of made-up citations whose headings follow from their words."""

import random

import msgspec

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation
from meshtag.mesh import Descriptor, Vocabulary

DISEASE = ("drug therapy", "epidemiology", "surgery")
DRUG = ("adverse effects", "therapeutic use")

DESCRIPTORS = [
    Descriptor("D000818", "Animals", ("B01.050",)),
    Descriptor("D006801", "Humans", ("B01.050.150",), ("Human",)),
    Descriptor("D051379", "Mice", ("B01.050.199",), ("Mus musculus",)),
    Descriptor("D005260", "Female", descriptor_class=3),
    Descriptor("D008297", "Male", descriptor_class=3),
    Descriptor("D002648", "Child", ("M01.060",)),
    Descriptor("D012140", "Respiratory Tract Diseases", ("C08",), (), DISEASE),
    Descriptor("D008171", "Lung Diseases", ("C08.381",), ("Pulmonary Disease",), DISEASE),
    Descriptor("D001249", "Asthma", ("C08.381.495", "C20.543"), ("Asthma, Bronchial",), DISEASE),
    Descriptor("D011014", "Pneumonia", ("C08.381.677",), (), DISEASE),
    Descriptor("D009369", "Neoplasms", ("C04",), ("Cancer", "Tumors"), DISEASE),
    Descriptor("D008175", "Lung Neoplasms", ("C04.588", "C08.381.540"), ("Lung Cancer",), DISEASE),
    Descriptor("D001943", "Breast Neoplasms", ("C04.180",), ("Breast Cancer",), DISEASE),
    Descriptor("D003924", "Diabetes Mellitus, Type 2", ("C18.452",), ("NIDDM",), DISEASE),
    Descriptor("D000740", "Anemia", ("C15.378",), (), DISEASE),
    Descriptor("D008288", "Malaria", ("C01.610",), (), DISEASE),
    Descriptor("D001241", "Aspirin", ("D02.455",), ("Acetylsalicylic Acid",), DRUG),
    Descriptor("D008687", "Metformin", ("D02.078",), (), DRUG),
    Descriptor("D019819", "Budesonide", ("D04.210",), (), DRUG),
    Descriptor("D016899", "Interferon-beta", ("D12.644",), (), DRUG),
    Descriptor("D015027", "Zebrafish", ("B01.050.493",), ("Danio rerio",)),  # in no toy citation
    Descriptor("D007630", "Kenya", ("Z01.058",), descriptor_class=4),  # in no toy citation
    Descriptor("D016454", "Review", ("V02.600",), descriptor_class=2),
]
VOCABULARY = Vocabulary.of(DESCRIPTORS, 2024)
UI = {descriptor.name: descriptor.ui for descriptor in DESCRIPTORS}

SMALL_STACK = {"folds": 2, "candidates": 24, "embedding.dimensions": 16}

_DISEASES = {
    "Asthma": ("asthma", "wheeze inhaler airway"),
    "Pneumonia": ("pneumonia", "cough infiltrate fever"),
    "Lung Neoplasms": ("lung cancer", "nodule smoker lobectomy"),
    "Breast Neoplasms": ("breast cancer", "mammogram lump mastectomy"),
    "Diabetes Mellitus, Type 2": ("type 2 diabetes mellitus", "glucose pancreas glycated"),
    "Anemia": ("anaemia", "pallor ferritin iron"),
    "Malaria": ("malaria", "mosquito parasite bednet"),
}
_DRUGS = ["Aspirin", "Metformin", "Budesonide", "Interferon-beta"]
_SUBJECTS = {
    "women": ["Humans", "Female"],
    "men": ["Humans", "Male"],
    "children": ["Humans", "Child"],
    "mice": ["Animals", "Mice"],
}
_FILLER = ["outcome", "baseline", "method", "sample", "measure", "week", "group", "level", "change", "trend"]


def citations(count, seed=0):
    """`count` indexed citations from two sources, with stars, qualifiers and publication types."""
    rng = random.Random(seed)
    return [_citation(rng, str(1 + seed * 100_000 + number)) for number in range(count)]


def _citation(rng, pmid):
    disease, subject = rng.choice(list(_DISEASES)), rng.choice(list(_SUBJECTS))
    term, signs = _DISEASES[disease]
    drug, review = rng.choice([*_DRUGS, None, None]), rng.random() < 0.25
    title = f"{drug} treatment of {term} in {subject}" if drug else f"Prevalence of {term} in {subject}"
    abstract = (
        f"We {'review the literature on' if review else 'enrolled'} {subject} with {term}. "
        f"The {' and '.join(rng.sample(signs.split(), 2))} were noted, "
        f"with {' '.join(rng.sample(_FILLER, 4))}. "
        f"None had {rng.choice(list(_DISEASES.values()))[0]}."
    )
    aspect = AssignedQualifier("drug therapy" if drug else "epidemiology", major=True)
    headings = [AssignedHeading(UI[disease], major=True, qualifiers=(aspect,))]
    headings += [AssignedHeading(UI[name], major=False, qualifiers=()) for name in _SUBJECTS[subject]]
    if drug:
        headings.append(
            AssignedHeading(UI[drug], major=False, qualifiers=(AssignedQualifier("therapeutic use"),))
        )
    return Citation(
        id=pmid,
        title=title,
        abstract=abstract,
        year=rng.randrange(2010, 2024),
        source=rng.choice(["north", "south"]),
        publication_types=("Journal Article", "Review") if review else ("Journal Article",),
        headings=tuple(headings),
    )


def write_corpus(path, records):
    """Write corpus JSON Lines and return the path."""
    rows = [msgspec.to_builtins(record) for record in records]
    for row in rows:
        del row["original"], row["indexing_method"]
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return path
