import pytest

from meshtag.citation import Citation
from meshtag.corpus.filters import Selection, sampled, selected, with_headings
from tests import toy

RECORDS = [
    Citation(id="a", year=2010, source="North", abstract="Text"),
    Citation(id="b", year=2023, source="south", abstract=" ", indexing_method="Automated"),
    Citation(id="c", abstract="Text", indexing_method="Curated"),
]


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        (Selection(), "abc"),
        (Selection(years=range(2010, 2023)), "a"),
        (Selection(indexing_methods=("manual", "curated")), "ac"),
        (Selection(sources=("north",)), "a"),
        (Selection(excluded_sources=("north",)), "bc"),
        (Selection(require_abstract=True), "ac"),
        (Selection(years=range(2020, 2030), require_abstract=True), ""),
    ],
)
def test_selection(selection, ids):
    assert "".join(citation.id for citation in selected(RECORDS, selection)) == ids


def test_a_sample_is_seeded_keeps_order_and_can_be_read_again():
    citations = toy.citations(50)
    sample = sampled(citations, 10, seed=1)
    assert len(list(sample)) == 10
    assert list(sample) == [c for c in citations if c in list(sampled(citations, 10, seed=1))]
    assert list(sample) != list(sampled(citations, 10, seed=2))
    assert list(sampled(citations, 60)) == citations


def test_records_left_with_no_heading_are_dropped():
    citations = toy.citations(50)
    kept = list(with_headings(citations, {toy.UI["Mice"]}))
    assert [c.id for c in kept] == [c.id for c in citations if c.title.endswith("mice")]
    assert {heading.ui for c in kept for heading in c.headings} == {toy.UI["Mice"]}
