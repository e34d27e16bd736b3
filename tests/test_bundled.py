"""The model that ships."""

import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import meshtag
from meshtag.mesh import BUNDLED_MODEL, CHECK_TAGS
from meshtag.models.validation_scores import ValidationScores

FLOOR = 0.7
EXAMPLES = Path(__file__).parent.parent / "examples" / "citations.nbib"


@pytest.fixture(scope="module")
def indexer():
    return meshtag.Indexer.load()


def names(headings):
    return {heading.name for heading in headings}


def test_it_is_small_enough_to_ship():
    assert (
        sum(file.stat().st_size for file in BUNDLED_MODEL.parent.rglob("*") if file.is_file()) <= 60_000_000
    )


def micro_f(indexer):
    """On citations written for these tests. Their headings are model-labelled."""
    found = given = wanted = 0
    for citation, headings in indexer.index(meshtag.read(Path(__file__).parent / "citations.jsonl")):
        found += len(names(headings) & names(citation.headings))
        given, wanted = given + len(headings), wanted + len(citation.headings)
    return 2 * found / (given + wanted)


def test_its_accuracy_has_a_floor(indexer):
    assert micro_f(indexer) >= FLOOR


@pytest.mark.parametrize("part", ["first reranker", "second reranker", "linear"])
def test_scrambled_weights_fall_below_the_floor(part):
    scrambled = meshtag.Indexer.load()
    stack = scrambled.stored.model
    reranker, generators = stack.meta_models["default"].reranker, stack.base.generators
    weights = {
        "first reranker": reranker.first.weights[0],
        "second reranker": reranker.second.weights[0],
        "linear": generators["linear"].classifiers.weights.steps.indices,
    }[part]
    np.random.default_rng(0).shuffle(weights)
    assert micro_f(scrambled) < FLOOR


def test_the_examples_are_indexed_as_medline_would(indexer):
    (_, trial), (_, study) = indexer.index(meshtag.read(EXAMPLES))
    assert {"Asthma", "Budesonide", "Child", "Humans", "Double-Blind Method"} <= names(trial)
    [asthma] = [heading for heading in trial if heading.name == "Asthma"]
    assert (asthma.major, asthma.qualifiers[0].name, asthma.qualifiers[0].major) == (
        True,
        "drug therapy",
        True,
    )
    assert "Randomized Controlled Trial" in trial.publication_types
    assert {"Metformin", "Mice", "Animals", "Non-alcoholic Fatty Liver Disease"} <= names(study)
    assert trial.mesh_year == 2026


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n ",
        "12345",
        "the of and",
        "asdf qwer zxcv",
        "hello world",
        "aaa bbb ccc",
        "nan",
        "Untitled",
        "No abstract available.",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor",
    ],
)
def test_meaningless_text_gets_nothing(indexer, text):
    headings = indexer.suggest(text, threshold=0)
    assert (headings, headings.publication_types) == ([], [])


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("HIV in women", "HIV Infections"),
        ("MRI", "Magnetic Resonance Imaging"),
        ("DjPtpn11 modulates planarian (Dugesia japonica) regeneration", "Planarians"),
    ],
)
def test_a_short_title_gets_headings_and_is_no_letter(indexer, title, heading):
    headings = indexer.suggest(title)
    assert heading in names(headings)
    assert not {"Letter", "Comment", "Editorial"} & set(headings.publication_types)


@pytest.mark.parametrize(
    ("title", "wanted", "unwanted"),
    [
        ("Large language models for clinical note summarization", "Large Language Models", None),
        ("Phobia, School: a review", "Phobia, School", None),
        ("PFAS in drinking water and birth weight", "Fluorocarbons", None),
        ("H5N1 in dairy cattle", "Influenza A Virus, H5N1 Subtype", None),
        ("Fractures of the toes in runners", "Toes", None),
        ("These vaccines will protect infants against measles", "Measles", "Wills"),
        ("Vaccine responses in rhesus macaques", "Animals", "Humans"),
        ("Sleep and screen time in teenagers", "Adolescent", None),
        ("Falls among older outpatients", "Aged", None),
    ],
)
def test_a_title_gets_its_central_concept(indexer, title, wanted, unwanted):
    found = names(indexer.suggest(title))
    assert wanted in found
    assert unwanted not in found


def test_a_new_drug_is_named_and_brings_its_class(indexer):
    headings = indexer.suggest("Lecanemab in early Alzheimer's disease")
    assert names(headings.supplementary) == {"lecanemab"}
    assert "Antibodies, Monoclonal, Humanized" in names(headings)


def test_a_denied_heading_gets_no_star(indexer):
    def starred(title):
        return names(heading for heading in indexer.suggest(title) if heading.major)

    assert starred("Stroke in patients with hypertension") == {"Stroke", "Hypertension"}
    assert starred("Stroke in patients without hypertension") == {"Stroke"}


def test_a_threshold_changes_no_score(indexer):
    citations = list(meshtag.read(Path(__file__).parent / "citations.jsonl"))
    everything = [{h.ui: h.score for h in own} for _, own in indexer.index(citations, threshold=0)]
    for threshold in (0.1, 0.16, 0.5):
        for scores, (_, own) in zip(everything, indexer.index(citations, threshold=threshold), strict=True):
            wanted = {ui: score for ui, score in scores.items() if score >= threshold}
            assert {h.ui: h.score for h in own} == pytest.approx(wanted, abs=2e-4)


def test_one_word_brings_no_company(indexer):
    assert names(indexer.suggest("Asthma")) - set(CHECK_TAGS.values()) == {"Asthma"}


def test_a_heading_with_no_training_record_is_found(indexer):
    assert indexer.stored.counts[indexer.vocabulary.resolve("Bryozoa")] == 0
    assert "Bryozoa" in names(indexer.suggest("Desiccation tolerance in Bryozoa"))


def test_real_records_follow_the_rules_in_any_batch(indexer, shared):
    citations = list(islice(meshtag.read(shared / "corpus" / "valid.jsonl.gz"), 200))
    results = list(indexer.index(citations, threshold=0, limit=100, jobs=2))
    for citation, headings in results[::5]:
        assert (
            indexer.suggest(
                citation.title,
                citation.abstract,
                journal=citation.journal,
                year=citation.year,
                threshold=0,
                limit=100,
            )
            == headings
        )
        assert len(headings) == 100
        for heading in headings:
            allowed = indexer.vocabulary[indexer.vocabulary.numbers[heading.ui]].allowable_qualifiers
            assert {qualifier.name for qualifier in heading.qualifiers} <= set(allowed)
            assert len(heading.qualifiers) <= 3
            assert not (heading.major and heading.ui in CHECK_TAGS)


def test_indexing_loads_no_heavy_library():
    program = (
        "import sys, meshtag; meshtag.Indexer.load().suggest('Asthma');"
        "print(sorted({'torch', 'numba', 'sklearn', 'onnxruntime', 'httpx'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_counts_are_calibrated_on_the_scores_that_it_gives(indexer, shared):
    stored, files = indexer.stored, ("valid.jsonl.gz", "valid-random.jsonl.gz")
    valid = [citation for name in files for citation in meshtag.read(shared / "corpus" / name)]
    given = ValidationScores.of(stored.model, stored.manifest.threshold, valid, stored.vocabulary)
    scores, labels = given.numbered_by(stored.vocabulary)
    kept_scores, kept_labels = stored.validation_scores.numbered_by(stored.vocabulary)
    assert (labels != kept_labels).nnz == 0
    assert abs(scores - kept_scores).max() < 0.02
