import numpy as np
import pytest

from meshtag.errors import UsageError
from meshtag.text.terms import TermIndex, entries, spellings
from meshtag.text.tokens import Tokens

TERMS = [
    "Leukemia, Myeloid, Acute",
    "Breast Cancer",
    "Breast",
    "AIDS",
    "Cats",
    "Vitamin A",
    "Cold (Temperature)",
    "WHO",
    "Blacks",
    "Black Carbon",
]
INDEX = TermIndex(
    np.unique(entries((form, n) for n, term in enumerate(TERMS) for form in spellings(term))[0])
)


def found(text):
    mentions = INDEX.find(Tokens.of_records([""], [text]))
    return {
        (TERMS[descriptor], "loose" if loose else "covered" if covered else "exact")
        for descriptor, loose, covered in zip(mentions.label, mentions.loose, mentions.covered, strict=True)
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("acute myeloid leukaemias", {("Leukemia, Myeloid, Acute", "exact")}),
        ("breast cancer", {("Breast Cancer", "exact"), ("Breast", "covered")}),
        ("cancers of the breast", {("Breast Cancer", "loose"), ("Breast", "exact")}),
        ("the breast. Cancer is", {("Breast", "exact")}),
        ("black carbon", {("Black Carbon", "exact")}),
        ("a black hole. Patients", set()),
        ("Black prostate tumour survivors", {("Blacks", "exact")}),
        ("were Black", {("Blacks", "exact")}),
        ("Blacks received", {("Blacks", "exact")}),
        ("with AIDS", {("AIDS", "exact")}),
        ("hearing aids", {("AIDS", "loose")}),
        ("a CAT scan", {("Cats", "loose")}),
        ("DISEASES OF CATS", {("Cats", "exact")}),
        ("vitamin A intake", {("Vitamin A", "exact")}),
        ("vitamin intake", set()),
        ("in the cold", {("Cold (Temperature)", "exact")}),
        ("those who left", set()),
        ("the WHO said", {("WHO", "exact")}),
        ("", set()),
    ],
)
def test_terms_are_found_as_authors_write_them(text, expected):
    assert found(text) == expected


def test_a_label_past_the_bits_of_an_entry_is_refused_and_fits_in_more():
    with pytest.raises(UsageError, match="131,072 labels"):
        entries([("lecanemab", 1 << 17)])
    index = TermIndex(np.unique(entries([("lecanemab", 323_303)], 19)[0]), 19)
    assert index.find(Tokens.of_records(["", "Lecanemab"], ["", ""])).label.tolist() == [323_303]
