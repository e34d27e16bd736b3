"""The model of supplementary concepts."""

import random

import msgspec
import numpy as np
import pytest
from scipy.sparse import vstack

from meshtag.citation import AssignedHeading, Citation
from meshtag.mesh import Concept, Concepts, Descriptor, Vocabulary
from meshtag.models.base import Task
from meshtag.models.common.candidates import Candidates
from meshtag.models.supplementary import Supplementary, SupplementaryOptions
from meshtag.text import Batch
from tests import toy

DRUG, GENE = (toy.UI["Budesonide"],), (toy.UI["Interferon-beta"],)
INVENTED = [
    f"{start}{end}mab" for start in ("bo", "ca", "di", "fe", "gu") for end in ("xi", "zu", "li", "ne")
]
CONCEPTS = [
    Concept("C000612089", "lecanemab", ("BAN2401",), DRUG),
    Concept("C000010", "STAT3 protein, human", ("acute-phase response factor, human",), GENE),
    Concept("C000011", "Stat3 protein, mouse", (), GENE),
    Concept("C000012", "hlyA protein, Listeria monocytogenes", (), GENE),
    Concept("C000013", "MIRN21 microRNA, human", (), GENE),
    Concept("C000014", "WAS protein, human", (), GENE),
    Concept("C000015", "2-(4-amino-3-methyl-phenyl)-5-fluoro-1,3-benzothiazole", (), DRUG),
    Concept("C000016", "metformin", (), DRUG),
    Concept("C000017", "Smad3 protein, human", (), GENE),
    Concept("C000018", "ferritin", (), DRUG),  # in many toy abstracts, and never given
    *(Concept(f"C1{number:05}", name, (), DRUG) for number, name in enumerate(INVENTED)),
]


def vocabulary(concepts=CONCEPTS, descriptors=toy.DESCRIPTORS):
    return Vocabulary.of(descriptors, 2024, supplementary=Concepts.of(concepts))


def indexed(count, seed):
    """Citations that are given the drug of their title, and not that of their abstract."""
    rng = random.Random(seed)
    for citation in toy.citations(count, seed):
        studied, other = rng.sample(range(len(INVENTED)), 2)
        yield msgspec.structs.replace(
            citation,
            title=f"{citation.title}: {INVENTED[studied]}",
            abstract=f"{citation.abstract} Some had taken {INVENTED[other]}.",
            supplementary=(AssignedHeading(f"C1{studied:05}"),),
        )


def trained(folder, corpus, valid, concepts=CONCEPTS):
    return Supplementary.train(Task(corpus, valid, vocabulary(concepts), folder), SupplementaryOptions())


@pytest.fixture(scope="module")
def untaught(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("untaught"), toy.citations(50), toy.citations(10, 1))


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("taught"), list(indexed(700, 0)), list(indexed(60, 1)))


def suggested(model, title, abstract=""):
    found = model.predict(Batch([Citation(title=title, abstract=abstract)]), 10).supplementary
    return [model.vocabulary.supplementary.name(n) for n in found.indices[found.data >= 0.3]]


@pytest.mark.parametrize(
    ("title", "names"),
    [
        ("Lecanemab in early Alzheimer's disease", ["lecanemab"]),
        ("STAT3 in patients with asthma", ["STAT3 protein, human"]),
        ("STAT3 in murine asthma", ["Stat3 protein, mouse"]),
        ("miR-21 in patients with asthma", ["MIRN21 microRNA, human"]),
        ("Smad2/3 in patients with asthma", ["Smad3 protein, human"]),
        ("Uptake of 2-(4-amino-3-methyl-phenyl)-5-fluoro-1,3-benzothiazole", [CONCEPTS[6].name]),
        ("The hlyA protein of an unknown organism", []),
        ("The patient was well", []),
        ("STAT35 and STAT3x in patients", []),
        ("Metformin in asthma", []),
        ("", []),
    ],
)
def test_it_works_without_records_that_list_concepts(untaught, title, names):
    assert suggested(untaught, title) == names


def test_it_learns_which_mentions_count(taught):
    assert len(taught.scorer.layers) == 3
    assert suggested(taught, "Anaemia in men: lecanemab", "We enrolled men. Some had taken boximab.") == [
        "lecanemab"
    ]
    assert suggested(taught, "Ferritin") == []


@pytest.mark.parametrize("name", ["taught", "untaught"])
def test_it_survives_storage_and_ignores_its_batch(name, request, tmp_path):
    model, citations = request.getfixturevalue(name), [*indexed(30, 2), Citation(), Citation(title="STAT3")]
    together = model.predict(Batch(citations), 10)
    model.save(tmp_path)
    loaded = Supplementary.load(tmp_path, model.vocabulary, SupplementaryOptions())
    alone = [loaded.predict(Batch([citation]), 10) for citation in citations]
    for field in ("scores", "supplementary"):
        stacked = vstack([getattr(prediction, field) for prediction in alone])
        assert stacked.nnz >= 30
        assert np.array_equal(stacked.toarray(), getattr(together, field).toarray())


def test_a_concept_proposes_its_descriptors_with_its_mentions(untaught):
    batch = Batch([Citation(title="Asthma"), Citation(title="Lecanemab", abstract="We gave BAN-2401.")])
    prediction, drug = untaught.predict(batch, 10), untaught.vocabulary.numbers[DRUG[0]]
    assert prediction.scores[1, drug] == prediction.supplementary.data[0] == prediction.scores.sum()
    concept = prediction.supplementary.indices[0]
    evidence = untaught.explain_supplementary(batch, prediction, 1, concept)
    assert [match.text for match in evidence.matches] == ["Lecanemab", "BAN-2401"]
    assert untaught.explain(batch, prediction, 1, drug) == evidence
    candidates = Candidates(np.array([[0, drug]] * 2), np.ones((2, 2), bool), len(untaught.vocabulary))
    for values in untaught.features(batch, prediction, candidates).values():
        assert not values[0].any()
        assert not values[1, 0]
    assert untaught.features(batch, prediction, candidates)["concept_in_title"][1, 1] > 0


def test_it_follows_another_years_concepts(taught):
    newer = taught.with_vocabulary(vocabulary([Concept("C000001", "novamab", (), DRUG), *CONCEPTS[1:]]))
    assert suggested(newer, "Asthma: novamab, not lecanemab") == ["novamab"]
    batch = Batch(list(indexed(20, 3)))
    assert np.array_equal(newer.scores(batch).toarray(), taught.scores(batch).toarray())


def test_a_concept_that_became_a_descriptor_is_not_doubled(untaught):
    newer = untaught.with_vocabulary(
        vocabulary(descriptors=[*toy.DESCRIPTORS, Descriptor("D099999", "Lecanemab")])
    )
    assert suggested(newer, "Lecanemab and STAT3 in patients") == ["STAT3 protein, human"]


def test_a_vocabulary_without_concepts_gives_none(tmp_path):
    model = trained(tmp_path, list(indexed(20, 0)), list(indexed(5, 1)), concepts=[])
    assert model.predict(Batch([Citation(title="Lecanemab")]), 10).supplementary.shape == (1, 0)
