import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag import Citation
from meshtag.text import Batch
from meshtag.text.tokens import BREAK, EXPANDED, Tokens

PIECES = [
    "kidney",
    "chronic kidney disease (CKD)",
    "CKD",
    "DKD",
    "IL1β",
    " ",
    ". ",
    "(",
    "\0",
    "é",
    "😀",
    "\ud800",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map(" ".join)


def hashed(title="", abstract=""):
    tokens = Tokens.of_records([title], [abstract])
    return tokens.word[tokens.flags & BREAK == 0].tolist()


def test_hashes_are_those_that_stored_models_hold():
    tokens = Tokens.of_terms(["Tumours treated"])
    assert tokens.table.tolist() == [[2331041463, 2331041463, 192], [272897528, 1859403533, 0]]


def test_a_defined_abbreviation_stands_for_its_long_form():
    assert hashed("CKD", "Chronic kidney disease (CKD) kills. Many CKDs") == hashed(
        "chronic kidney disease", "chronic kidney disease ckd kills many chronic kidney disease"
    )


@pytest.mark.parametrize(
    "text", ["Patients were treated (CKD) and CKD", "Chronic. Kidney disease (CKD) and CKD"]
)
def test_brackets_that_define_nothing_expand_nothing(text):
    assert not (Tokens.of_records([""], [text]).flags & EXPANDED).any()


def test_separate_accents_and_soft_hyphens_split_no_word():
    assert hashed(unicodedata.normalize("NFD", "Sjögren pneu\u00admonia")) == hashed("Sjogren pneumonia")


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5))
def test_a_record_has_the_same_tokens_alone(records):
    together = Tokens.of_records(*zip(*records, strict=True))
    for row, (title, abstract) in enumerate(records):
        alone = Tokens.of_records([title], [abstract])
        assert np.array_equal(together.of_row(row).table, alone.table)
        assert np.array_equal(together.of_row(row).bounds, alone.bounds)


def test_offsets_count_code_points_of_the_field():
    batch = Batch([Citation(title="x"), Citation(title="😀 asthma", abstract="Of β-cells")])
    first = int(batch.tokens.bounds[2])
    assert batch.quote(first, first + 1) == ("title", 2, 8, "asthma")
    assert batch.quote(first + 3, first + 5) == ("abstract", 3, 10, "β-cells")


@given(st.lists(st.tuples(st.text("ab (AB).", max_size=30), st.booleans()), min_size=1, max_size=5))
def test_changing_some_rows_is_as_tokenising_them_all(rows):
    old = [Citation(title="heart failure (HF)", abstract=text) for text, _ in rows]
    new = {row: Citation(title=text, abstract="HF") for row, (text, changes) in enumerate(rows) if changes}
    new = new or {0: Citation()}
    changed, fresh = Batch(old).with_citations(new), Batch([new.get(row, c) for row, c in enumerate(old)])
    assert (changed.titles, changed.abstracts) == (fresh.titles, fresh.abstracts)
    for part in ("table", "bounds", "spans"):
        assert getattr(changed.tokens, part).tolist() == getattr(fresh.tokens, part).tolist()
