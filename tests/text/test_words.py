import pytest

from meshtag.text import words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("tumours", "Tumor"),
        ("oesophageal anaemia", "esophageal anemias"),
        ("randomised", "randomized"),
        ("centres", "center"),
        ("diarrhoea", "diarrhea"),
        ("IL-1β", "il 1 beta"),
        ("TNFα", "TNF-alpha"),
        ("Sjögren", "Sjogren"),
        ("mice", "mouse"),
        ("viruses", "virus"),
        ("psychoses", "psychosis"),
        ("arteries", "artery"),
        ("larvae", "larva"),
        ("diseases", "disease"),
        ("doses", "dose"),
        ("Sjo\N{COMBINING DIAERESIS}gren", "Sjögren"),
        ("hyper\N{SOFT HYPHEN}tension", "hypertension"),
    ],
)
def test_spellings_of_one_word_agree(one, other):
    assert words(one) == words(other)


def test_different_words_stay_different():
    assert words("The hour of our diabetes analysis") == ["the", "hour", "of", "our", "diabetes", "analysis"]
