import pytest

from meshtag import Citation
from meshtag.mesh import CHECK_TAGS
from meshtag.text import Batch
from meshtag.text.ages import AGE_GROUPS, age_groups


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Women aged 45-70 years were seen.", ["Middle Aged", "Aged"]),
        ("A 7-year-old boy", ["Child"]),
        ("a 3-day-old girl", ["Infant, Newborn"]),
        ("infants 6 to 18 months of age", ["Infant"]),
        ("aged 6 months to 5 years", ["Infant", "Child, Preschool"]),
        ("The mean age was 21.5 ± 2.0 years.", ["Young Adult", "Adult"]),
        ("median age 60 years (range, 50-85)", ["Middle Aged", "Aged", "Aged, 80 and over"]),
        ("adults aged 65 years or older", ["Aged"]),
        ("people older than 65", ["Aged"]),
        ("children under 2 years of age", ["Infant, Newborn", "Infant"]),
        ("a gestational age of 32 weeks", []),
        ("at stage 4, with an average 12 visits and a 3-fold rise with age", []),
        ("adjusted for age (95% confidence interval)", []),
    ],
)
def test_stated_ages_become_age_groups(text, expected):
    [said] = age_groups(Batch([Citation(abstract=text)]))
    assert [CHECK_TAGS[ui] for ui, fits in zip(AGE_GROUPS, said, strict=True) if fits > 0] == expected
