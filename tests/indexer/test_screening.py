import random
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from meshtag import Citation, Indexer
from meshtag.indexer.screening import Screening
from meshtag.models.storage import StoredModel
from meshtag.text import Batch
from meshtag.text.lexicon import bundled_word_weights

SPANISH = "Se estudiaron 120 pacientes con malaria en zonas rurales. La prevalencia de anemia fue del 23%."
ENGLISH = "We studied children with asthma and wheeze. Budesonide by inhaler eased the airway."
POETRY = "Kenya in the poetry, novels and drama of Victorian England"
CASES = [
    ("Budesonide for asthma in children", "", []),
    ("Asthma in children", ENGLISH, []),
    ("Asthma in children", f"{ENGLISH} {SPANISH}", []),
    ("Anopheles gambiae sensu stricto", "", []),
    ("Streptomyces qinglingensis sp. nov.", "", []),
    ("Zolbetuximab plus capivasertib versus donanemab", "", []),
    ("Torsades de pointes after sotalol", "", []),
    ("De novo mutations", "", []),
    ("TNF-α, IL-1β and NF-κB in Sjögren's syndrome", "", []),
    ("Burnout and job satisfaction among nurses", "", []),
    ("Synthesis and crystal structure of a new indole alkaloid", "", []),
    ("Fractures of the toes in runners", "", []),
    ("Knee pain in runners", "", []),
    ("Tennis elbow in amateur players", "", []),
    ("The price of insulin in America", "", []),
    ("Malaria en zonas rurales", "", ["not-english"]),
    ("Cáncer de mama", "", ["not-english"]),
    ("THERAPIE DER HERZINSUFFIZIENZ", "", ["not-english"]),
    ("Лечение бронхиальной астмы у детей", "", ["not-english"]),
    ("Θεραπεία του άσθματος στα παιδιά", "", ["not-english"]),
    ("2型糖尿病患者HbA1c与BMI的关系", "", ["not-english"]),
    ("Budesonide for asthma in children", SPANISH, ["not-english"]),
    (POETRY, "", ["out-of-scope"]),
    ("Monetary policy and inflation expectations", "", ["out-of-scope"]),
    ("Asthma", "", ["too-short"]),
    ("", "", ["too-short"]),
    ("…", " \n ", ["too-short"]),
]


def screened(citations):
    return Screening.of(citations, Batch(citations))


@pytest.fixture(scope="module")
def indexer(toy_stack):
    return Indexer.load(toy_stack)


def names(headings):
    return {heading.name for heading in headings}


@pytest.mark.parametrize(("title", "abstract", "expected"), CASES)
def test_warnings(title, abstract, expected):
    assert screened([Citation(title=title, abstract=abstract)]).warnings() == [expected]


def test_borrowed_words_are_english():
    assert not screened([Citation(title="Café au lait macules in infancy")]).not_english.any()


def test_a_record_does_not_depend_on_its_batch_and_keeps_its_offsets():
    rng = random.Random(0)
    parts = [text for case in CASES for text in case[:2]] + ["[", "\0", "\ud800", " = ", "\n", "。"]
    citations = [
        Citation(title=rng.choice(parts), abstract=" ".join(rng.choices(parts, k=rng.randrange(4))))
        for _ in range(80)
    ]
    together = screened(citations)
    for citation, warnings, abstract in zip(
        citations, together.warnings(), together.english.abstracts, strict=True
    ):
        alone = screened([citation])
        assert (alone.warnings(), alone.english.abstracts) == ([warnings], [abstract])
        assert all(kept in (" ", own) for kept, own in zip(abstract, citation.abstract, strict=False))


def test_a_foreign_text_gets_nothing(indexer):
    headings = indexer.suggest("Malaria en zonas rurales", SPANISH, threshold=0)
    assert (headings, headings.publication_types, headings.warnings) == ([], [], ["not-english"])


def test_an_english_title_is_indexed_without_its_foreign_abstract(indexer):
    title = "Budesonide for asthma in children"
    assert indexer.suggest(title, SPANISH) == indexer.suggest(title) != []


@pytest.mark.parametrize("abstract", [f"{SPANISH} {ENGLISH}", f"{ENGLISH}\nRESUMEN: {SPANISH}"])
def test_of_two_languages_the_english_is_indexed(indexer, abstract):
    headings = indexer.suggest("", abstract, explain=True)
    assert "Asthma" in names(headings) and not names(headings) & {"Malaria", "Anemia"}
    matches = [match for heading in headings for match in heading.evidence.matches]
    assert matches and all(abstract[match.start : match.end] == match.text for match in matches)


def test_a_text_out_of_scope_gets_no_check_tags(indexer):
    assert names(indexer.suggest(POETRY, threshold=0)) & {"Humans", "Female", "Kenya"} == {"Kenya"}


def test_a_version_1_model_warns_and_keeps_its_headings(toy_stack):
    stored = StoredModel.load(toy_stack)
    manifest = msgspec.structs.replace(stored.manifest, format_version=1)
    old = Indexer(StoredModel(stored.model, stored.vocabulary, manifest, stored.counts))
    foreign, poetry = (
        old.suggest(ENGLISH, SPANISH, threshold=0, explain=True),
        old.suggest(POETRY, threshold=0),
    )
    [malaria] = [heading for heading in foreign if heading.name == "Malaria"]
    assert malaria.evidence.matches and foreign.warnings == ["not-english"]
    assert "Humans" in names(poetry) and poetry.warnings == ["out-of-scope"]


def test_english_does_not_load_the_identifier():
    script = f"""
import sys
from meshtag import Citation
from meshtag.indexer.screening import Screening
from meshtag.text import Batch
citations = [Citation(title="Lecanemab in early Alzheimer's disease", abstract={ENGLISH!r})]
Screening.of(citations, Batch(citations))
sys.exit("py3langid" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_every_word_of_the_lexicon_is_found():
    lexicon = bundled_word_weights()
    places, known = lexicon.find(lexicon.words)
    assert known.all() and (places == np.arange(len(places))).all()
    others = np.setdiff1d(lexicon.words + np.uint32(1), lexicon.words)
    assert not lexicon.find(others)[1].any()
