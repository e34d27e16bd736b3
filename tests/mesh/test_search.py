"""Searching with a model, and among supplementary concepts."""

import numpy as np
import pytest

from meshtag.indexer.lookup import heading_search
from meshtag.mesh import BUNDLED_MODEL, Concepts, Vocabulary
from meshtag.mesh.search import Search
from meshtag.models.storage import StoredModel
from tests.mesh.files import CONCEPTS
from tests.toy import DESCRIPTORS

VOCABULARY = Vocabulary.of(DESCRIPTORS, 2024, supplementary=Concepts.of(CONCEPTS))


@pytest.fixture(scope="module")
def stored():
    return StoredModel.load(BUNDLED_MODEL)


@pytest.fixture(scope="module")
def search(stored):
    return heading_search(stored)


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("flu", "Influenza, Human"),
        ("teenager", "Adolescent"),
        ("miscarriage", "Abortion, Spontaneous"),
        ("tylenol", "Acetaminophen"),
        ("lockjaw", "Trismus|Tetanus"),
        ("kids", "Child"),
        ("babies", "Infant|Infant, Newborn"),
        ("alzheimers", "Alzheimer Disease"),
        ("MRI", "Magnetic Resonance Imaging"),
        ("heart att", "Myocardial Infarction"),
    ],
)
def test_everyday_words_find_their_heading(search, query, meant):
    assert search.find(query, supplementary=True)[0].name in meant.split("|")


def test_a_model_serves_another_vocabulary(stored):
    search = heading_search(stored, VOCABULARY)
    assert search.find("glucophage")[0].name == "Metformin"
    assert search.find("?") == search.find("qzxvbn " * 500) == []


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("lecan", ["lecanemab"]),
        ("C000002", ["bevonium"]),
        ("familial wheez", ["Wheezing syndrome, familial"]),
        ("bvn", ["bevonium", "Wheezing syndrome, familial"]),
        ("asthma", ["Asthma", "Wheezing syndrome, familial"]),
        ("asthma-like", ["Wheezing syndrome, familial", "Asthma"]),
    ],
)
def test_concepts_are_found_when_asked_for(query, names):
    search = Search(VOCABULARY)
    assert [hit.name for hit in search.find(query, supplementary=True)] == names
    assert [hit.name for hit in search.find(query, 1, supplementary=True)] == names[:1]
    assert all(hit.ui.startswith("D") for hit in search.find(query))


@pytest.mark.parametrize(("query", "best"), [("rtd", "Respiratory Tract Diseases"), ("malarias", "Malaria")])
def test_initials_and_plurals_need_no_model(query, best):
    assert Search(VOCABULARY, np.ones(len(VOCABULARY))).find(query)[0].name == best
