"""What the words around a term say: whether it is denied, and who was studied."""

import numpy as np
import pytest

from meshtag.mesh import CHECK_TAGS
from meshtag.text import chunk_cache
from meshtag.text.negation import negated
from meshtag.text.subjects import TAGS, subject_words
from meshtag.text.tokens import Tokens, word_hash


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stroke in patients without hypertension", True),
        ("In the absence of any hypertension", True),
        ("No diabetes or hypertension", True),
        ("Hypertension-free survival", False),
        ("Patients with and without hypertension", False),
        ("Diabetes with or without hypertension", False),
        ("Without treatment, hypertension worsens", False),
        ("NO lowers hypertension", False),
    ],
)
def test_a_denied_mention_is_known(text, expected):
    tokens = Tokens.of_records([text], [""])
    start = np.flatnonzero(tokens.word == word_hash("hypertension"))
    assert negated(tokens, start).tolist() == [expected]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Sleep in teenagers", {"Adolescent"}),
        ("Falls among older outpatients", {"Aged", "Humans"}),
        ("Older methods of staining", set()),
        ("Anaemia in pregnant women", {"Pregnancy", "Female", "Humans"}),
    ],
)
def test_words_for_people_give_check_tags(title, expected):
    counts = subject_words(Tokens.of_records([title], [""]))[0, 0]
    assert {CHECK_TAGS[TAGS[column]] for column in np.flatnonzero(counts)} == expected


@pytest.mark.parametrize(("word", "stop_word"), [("toes", "to"), ("wills", "will"), ("theses", "these")])
def test_only_text_version_1_folds_a_word_onto_a_stop_word(word, stop_word):
    old, new = (Tokens.of_records([f"{word} {stop_word}"], [""], version).stem for version in (1, 2))
    assert old[0] == old[1]
    assert new[0] != new[1]


def test_tokens_are_the_same_when_the_cache_of_chunks_starts_over(monkeypatch):
    texts = ["Asthma in IL-6 mice"], ["Wheeze, and asthma again."]
    before = Tokens.of_records(*texts).table
    monkeypatch.setattr(chunk_cache, "_MOST_CHUNKS", 1)
    after = Tokens.of_records(texts[0], [texts[1][0] + " Unheardofword"]).table
    assert np.array_equal(after[: len(before) - 1], before[:-1])
