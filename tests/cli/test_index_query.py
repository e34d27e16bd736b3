import re

from hypothesis import given
from hypothesis import strategies as st

from meshtag.citation import AssignedHeading, Citation, Evidence, Heading, Headings, Match
from meshtag.indexer.query import build_query
from meshtag.mesh import Descriptor, Vocabulary
from tests.toy import UI, VOCABULARY


def seed(*names, title="", own=(), id=None):
    """A record whose suggested headings are `names`; a name that stands in the title is evidence."""
    headings = Headings()
    for name in names:
        found = re.search(name, title, re.IGNORECASE)
        evidence = Evidence((Match("title", *found.span(), found[0]),) if found else ())
        headings.append(Heading(UI[name], name, 0.9, major=True, evidence=evidence))
    return Citation(id=id, title=title, headings=tuple(AssignedHeading(name=name) for name in own)), headings


def query(*seeds):
    return build_query(seeds, VOCABULARY)


def test_related_headings_are_ored_concepts_anded_and_the_rest_left_out():
    found = query(
        seed("Asthma", "Aspirin", "Humans", "Kenya"), seed("Pneumonia", "Aspirin", "Humans", "Anemia")
    )
    assert str(found) == '("Aspirin"[mh]) AND ("Asthma"[mh] OR "Pneumonia"[mh])'


def test_a_heading_below_another_is_not_repeated():
    assert str(query(seed("Asthma"), seed("Lung Diseases"))) == '("Lung Diseases"[mh])'


def test_a_seed_that_nlm_indexed_is_searched_by_those_headings():
    found = query(seed("Asthma", own=["Malaria", "Humans"]), seed(own=["Malaria", "Anemia"]))
    assert (str(found), found.warnings) == ('("Malaria"[mh])', [])


def test_the_seeds_own_words_find_those_that_have_no_mesh():
    found = query(seed("Asthma", title="Asthma at home"), seed("Malaria", title="Malaria, not asthma"))
    assert (str(found), found.warnings) == ('("Asthma"[mh] OR "asthma"[tiab])', [])


def test_a_further_concept_may_not_risk_a_seed():
    found = query(
        seed("Asthma", "Aspirin", title="Asthma, aspirin"), seed("Asthma", "Aspirin", title="Asthma")
    )
    assert (str(found), found.warnings) == ('("Asthma"[mh] OR "asthma"[tiab])', [])


def test_seeds_that_may_be_missed_are_named():
    found = query(seed("Asthma", title="Asthma"), seed("Malaria", id="7"), seed("Humans"))
    assert str(found) == '("Asthma"[mh] OR "Malaria"[mh] OR "asthma"[tiab])'
    assert [warning.rpartition(": ")[2] for warning in found.warnings[1:]] == ["record 3", "7"]
    assert "share no topic" in found.warnings[0]


def test_names_and_words_cannot_leave_their_quotes():
    vocabulary = Vocabulary.of([Descriptor("D1", 'A "b"[ti] OR c*', ("C01",))], 2024)
    evidence = Evidence((Match("title", 0, 1, 'x") NOT (y*'),))
    found = build_query([(Citation(), Headings([Heading("D1", "", 1.0, evidence=evidence)]))], vocabulary)
    assert str(found) == '("A b ti OR c"[mh] OR "x not y"[tiab])'


TOPICS = ["Asthma", "Pneumonia", "Lung Diseases", "Neoplasms", "Lung Neoplasms", "Aspirin", "Mice", "Kenya"]


@given(st.lists(st.sets(st.sampled_from(TOPICS), min_size=1), min_size=1, max_size=6))
def test_the_query_retrieves_every_seed(topics):
    found = query(*(seed(*sorted(names)) for names in topics))
    assert 1 <= len(found.concepts) <= 3
    for names in topics:
        numbers = [VOCABULARY.resolve(name) for name in names]
        exploded = {*numbers, *VOCABULARY.tree.ancestors[numbers].indices}
        terms = {f'"{VOCABULARY.names[number]}"[mh]' for number in exploded}
        assert all(terms & set(concept) for concept in found.concepts)
