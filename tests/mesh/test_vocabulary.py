import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.errors import InputError
from meshtag.mesh import Descriptor, Vocabulary
from meshtag.mesh.search import Search
from tests.toy import DESCRIPTORS, VOCABULARY

NAMES = VOCABULARY.names
ASTHMA = NAMES.index("Asthma")
SEARCH = Search(VOCABULARY)


def names_in(matrix, name):
    return {NAMES[number] for number in matrix[[NAMES.index(name)]].indices}


def found(query, **options):
    return [hit.name for hit in SEARCH.find(query, **options)]


@pytest.mark.parametrize(
    "text", ["D001249", " d001249\n", "<http://id.nlm.nih.gov/mesh/D001249>", "ASTHMA", "asthma,  bronchial"]
)
def test_resolves_uis_uris_names_and_entry_terms(text):
    assert VOCABULARY.resolve(text) == ASTHMA


def test_a_name_wins_over_another_descriptors_entry_term():
    vocabulary = Vocabulary.of(
        [Descriptor("D1", "Cold"), Descriptor("D2", "Common Cold", (), ("Cold",))], None
    )
    assert vocabulary.resolve("cold") == 0
    assert vocabulary.resolve("warm") is None


def test_flags_and_allowed_qualifiers():
    assert [NAMES[n] for n in (~VOCABULARY.is_subject).nonzero()[0]] == ["Review"]
    assert VOCABULARY.is_check_tag.sum() == 5
    allowed = VOCABULARY.allowed_qualifiers[ASTHMA].nonzero()[0]
    assert [VOCABULARY.qualifiers[n] for n in allowed] == ["drug therapy", "epidemiology", "surgery"]


def test_the_tree_follows_every_position():
    tree = VOCABULARY.tree
    assert names_in(tree.parents, "Lung Neoplasms") == {"Neoplasms", "Lung Diseases"}
    assert names_in(tree.children, "Lung Diseases") == {"Asthma", "Pneumonia", "Lung Neoplasms"}
    assert names_in(tree.ancestors, "Asthma") == {"Lung Diseases", "Respiratory Tract Diseases"}
    assert names_in(tree.ancestors, "Female") == set()
    assert [NAMES[n] for n in tree.path("C08.381.495")] == ["Respiratory Tract Diseases", "Lung Diseases"]


def test_a_saved_vocabulary_comes_back_the_same(tmp_path):
    VOCABULARY.save(tmp_path / "v.json.gz")
    loaded = Vocabulary.load(tmp_path / "v.json.gz")
    assert (list(loaded), loaded.year) == (DESCRIPTORS, 2024)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2, "uis": {"another": "layout"}}, "format 2 needs a newer meshtag"),
        ({"names": ["Only one"]}, "differ in length"),
        ({"qualifier_sets": []}, "set of qualifiers"),
    ],
)
def test_a_newer_or_damaged_vocabulary_is_refused(tmp_path, change, cause):
    path = tmp_path / "v.json.gz"
    VOCABULARY.save(path)
    path.write_bytes(
        gzip.compress(json.dumps(json.loads(gzip.decompress(path.read_bytes())) | change).encode())
    )
    with pytest.raises(InputError, match=cause):
        Vocabulary.load(path)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("asth", "Asthma"),
        ("bronchial asthma", "Asthma"),
        ("type 2 diab", "Diabetes Mellitus, Type 2"),
        ("cancer", "Neoplasms"),
        ("breast tumours", "Breast Neoplasms"),
        ("INTERFERON β", "Interferon-beta"),
        ("Kénya's", "Kenya"),
        ("anaemia", "Anemia"),
        ("pnuemonia", "Pneumonia"),
        ("severe malaria abroad", "Malaria"),
        ("c20.543", "Asthma"),
        ("d008687", "Metformin"),
    ],
)
def test_search_puts_the_meant_heading_first(query, best):
    assert found(query)[0] == best


def test_search_lists_a_descriptor_once_with_the_term_that_matched():
    assert [(hit.name, hit.term) for hit in SEARCH.find("acetyl")] == [("Aspirin", "Acetylsalicylic Acid")]
    assert sorted(found("lung")) == ["Lung Diseases", "Lung Neoplasms"]
    assert found("") == found("?!") == found("xylophone") == []
    assert (found("review"), found("review", subjects_only=True)) == (["Review"], [])


def test_search_prefers_the_more_used_heading():
    counts = [1000 * (name == "Malaria") for name in NAMES]
    assert found("mal")[0] == "Male"
    assert Search(VOCABULARY, counts).find("mal")[0].name == "Malaria"


def test_every_term_finds_its_own_descriptor_first():
    for descriptor in DESCRIPTORS:
        for term in (descriptor.name, *descriptor.entry_terms):
            assert found(term)[0] == descriptor.name


@given(st.text(max_size=30) | st.text("aelm s", max_size=4), st.integers(1, 3))
def test_any_query_gives_distinct_hits_within_the_limit(query, limit):
    names = found(query, limit=limit)
    assert len(set(names)) == len(names) <= limit
