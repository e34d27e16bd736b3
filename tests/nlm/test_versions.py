import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from meshtag.nlm.pubmed_files import DELETED, RECORD, UNWANTED, WANTED
from meshtag.nlm.versions import LatestVersions

RECORDS = st.tuples(
    st.integers(1, 6), st.integers(1, 3), st.sampled_from([WANTED, WANTED, UNWANTED, DELETED]), st.just(0)
)


def replayed(files):
    """What stands when the files are applied as NLM means them to be, oldest first."""
    held = {}
    for number, records in enumerate(files):
        for row, (pmid, version, state, _) in enumerate(records):
            held[pmid, version] = (state, number, row)
    highest = {pmid: place for (pmid, _), place in sorted(held.items()) if place[0] != DELETED}
    return {pmid: (number, row) for pmid, (state, number, row) in highest.items() if state == WANTED}


@settings(max_examples=150)
@given(st.lists(st.lists(RECORDS, max_size=8), max_size=4), st.integers(1, 6))
def test_reading_backwards_equals_replaying_forwards(files, newest):
    latest, tables = LatestVersions(), [np.array(records, RECORD) for records in files]
    for number in reversed(range(len(files))):
        latest.add(number, tables[number])
    standing = [
        (pmid, (number, row))
        for number, table in enumerate(tables)
        for pmid, row in zip(
            latest.standing(number, table), np.flatnonzero(table["state"] == WANTED), strict=True
        )
        if pmid >= 0
    ]
    expected = replayed(files)
    assert sorted(standing) == sorted(expected.items())
    assert latest.pmids(latest.lowest_of_newest(newest)).tolist() == sorted(expected)[-newest:]
