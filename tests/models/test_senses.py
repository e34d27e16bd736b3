"""The stack's corrections at prediction time, on the bundled model. Expected headings are model-labelled."""

import runpy
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from meshtag import Citation, Indexer
from meshtag.errors import InputError
from meshtag.models.stack.senses.site_table import FILE, SiteTable, bundled_sites
from meshtag.text.tokens import word_hash

STELLATE = "Activation of stellate cells in the liver"
PREVENTION, HARM = "prevention & control", "adverse effects"


@pytest.fixture(scope="module")
def indexer():
    return Indexer.load()


def headings(indexer, title, **options):
    return {heading.name: heading for heading in indexer.suggest(title, **options)}


def qualifiers(indexer, title, name):
    return {qualifier.name for qualifier in headings(indexer, title)[name].qualifiers}


@pytest.mark.parametrize(
    ("title", "wanted", "unwanted"),
    [
        (STELLATE, "Hepatic Stellate Cells", {"Pancreatic Stellate Cells", "Pancreas"}),
        ("Stellate cells of the pancreas", "Pancreatic Stellate Cells", {"Hepatic Stellate Cells"}),
        ("Pancreatic stellate cells promote liver metastasis", "Pancreatic Stellate Cells", set()),
        ("Ductal carcinoma of the pancreas", "Carcinoma, Pancreatic Ductal", {"Carcinoma, Ductal, Breast"}),
    ],
)
def test_the_stated_site_decides_between_namesakes(indexer, title, wanted, unwanted):
    found = headings(indexer, title)
    assert found[wanted].major
    assert not unwanted & found.keys()


def test_a_namesake_has_one_score_at_every_threshold(indexer):
    everything = indexer.suggest(STELLATE, threshold=0)
    assert len({heading.ui for heading in everything}) == len(everything)
    assert [h for h in everything if h.score >= indexer.threshold] == list(indexer.suggest(STELLATE))


def test_a_site_alone_is_weak_evidence_of_its_commonest_disease(indexer):
    assert not headings(indexer, "Knee pain", threshold=0.1)["Osteoarthritis, Knee"].major
    assert "Osteoarthritis, Hip" not in headings(indexer, "Hip pain")


@pytest.mark.parametrize(
    ("title", "wanted"),
    [
        ("Hepatocellular carcinoma spreading to the lung", "Liver Neoplasms"),
        ("Oral temozolomide for glioblastoma", "Brain Neoplasms"),
        ("Melatonin in cisplatin-induced kidney injury", "Acute Kidney Injury"),
    ],
)
def test_a_disease_that_the_text_implies_is_kept(indexer, title, wanted):
    assert headings(indexer, title)[wanted].score > 0.5


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("Mortality during the Great Depression", False),
        ("The Great Depression and infant health", False),
        ("Depression during the Great Depression", True),
        ("Validity of the Beck Depression Inventory in students", True),
        ("Validity of the Hospital Depression and Anxiety Scale", True),
        ("Cognitive therapy for patients with Chronic Depression", True),
    ],
)
def test_a_word_that_ends_a_proper_name_is_not_its_heading(indexer, title, kept):
    assert ("Depression" in headings(indexer, title)) == kept


@pytest.mark.parametrize(
    ("title", "agent", "condition"),
    [
        ("Aspirin protects against colorectal cancer", "Aspirin", "Colorectal Neoplasms"),
        ("Coffee consumption protects against liver cancer", "Coffee", "Liver Neoplasms"),
        ("Aspirin protects women from colorectal cancer", "Aspirin", "Colorectal Neoplasms"),
        ("Coffee prevents liver cancer", "Coffee", "Liver Neoplasms"),
    ],
)
def test_a_protective_effect_is_prevention_and_no_harm(indexer, title, agent, condition):
    assert HARM not in qualifiers(indexer, title, agent)
    assert PREVENTION in qualifiers(indexer, title, condition)


def test_a_lower_risk_is_prevention(indexer):
    title = "Oral contraceptives reduce the risk of ovarian cancer"
    assert PREVENTION in qualifiers(indexer, title, "Ovarian Neoplasms")


def test_a_source_is_not_prevented(indexer):
    title = "Protective antibodies from asthma patients"
    assert PREVENTION not in qualifiers(indexer, title, "Asthma")


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        ("Melatonin protects against cisplatin-induced kidney injury", "Cisplatin"),
        ("Aspirin protects against stroke but causes bleeding", "Aspirin"),
        ("Cisplatin nephrotoxicity: melatonin protects against it", "Cisplatin"),
    ],
)
def test_a_harm_beside_a_protection_is_kept(indexer, title, cause):
    assert {HARM, "toxicity"} & qualifiers(indexer, title, cause)


def test_no_correction_depends_on_the_batch(indexer):
    titles = [
        STELLATE,
        "Aspirin protects",
        "against asthma",
        "Knee pain",
        "",
        "Life in the Great",
        "Depression",
    ]
    titles += [
        "Mortality during the Great Depression",
        STELLATE,
        "Coffee prevents liver cancer",
        "It prevents",
    ]
    together = [own for _, own in indexer.index([Citation(title=title) for title in titles])]
    assert together == [indexer.suggest(title) for title in titles]


@pytest.mark.parametrize(
    ("noun", "adjective"), [("liver", "hepatic"), ("kidney", "renal"), ("lung", "pulmonary")]
)
def test_a_site_has_its_adjective(noun, adjective):
    table = bundled_sites()
    sites = dict(zip(table.words.tolist(), table.word_sites.tolist(), strict=True))
    assert sites[word_hash(noun)] == sites[word_hash(adjective)] != sites[word_hash("heart")]


def test_the_table_of_sites_is_that_of_the_bundled_vocabulary(indexer):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "body_sites.py"))
    built = script["build"](indexer.vocabulary)
    for field in fields(SiteTable):
        assert np.array_equal(getattr(built, field.name), getattr(bundled_sites(), field.name))


def test_a_newer_table_of_sites_is_refused(tmp_path):
    save_file(load_file(FILE) | {"format_version": np.array([2], np.int32)}, tmp_path / FILE.name)
    with pytest.raises(InputError, match="newer meshtag"):
        SiteTable.load(tmp_path / FILE.name)
