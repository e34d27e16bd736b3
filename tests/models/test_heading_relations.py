"""What the stack learns beside the text: journals, sets of headings, and the tree of qualifiers."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from meshtag import Citation
from meshtag.arrays import from_rows
from meshtag.citation import AssignedHeading
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.journal import JournalModel, JournalOptions
from meshtag.models.stack.heads.publication_types import choose_types
from meshtag.models.stack.heads.qualifier_tree import lineal
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.record_classifiers import PublicationTypeModel
from meshtag.models.stack.reranker import Pruning
from meshtag.models.stack.thresholds import Thresholds
from meshtag.progress import SILENT
from meshtag.text import Batch
from tests import toy

NUMBER = {name: toy.VOCABULARY.numbers[ui] for name, ui in toy.UI.items()}


def test_a_journal_brings_its_usual_headings_under_any_spelling(toy_task):
    corpus = [
        msgspec.structs.replace(c, journal="The Malaria Journal" if "malaria" in c.title else "Other")
        for c in toy_task.corpus
    ]
    model = JournalModel.train(replace(toy_task, corpus=corpus), JournalOptions())
    journals = ["MALARIA JOURNAL (London)", "Unknown", None]
    scores = model.scores(Batch([Citation(title="A study", journal=name) for name in journals])).toarray()
    assert scores[0].argmax() == NUMBER["Malaria"]
    assert not scores[1:].any()


def test_heading_sets_teach_what_goes_together(toy_task):
    sets = [Citation(headings=tuple(AssignedHeading(toy.UI[name]) for name in ("Malaria", "Kenya")))] * 40
    priors = LabelPriors.of(TokenizedCorpus.of(replace(toy_task, heading_sets=sets)), toy.VOCABULARY)
    assert priors.cooccurrence.steps.toarray()[NUMBER["Kenya"]].argmax() == NUMBER["Malaria"]


def test_the_label_network_predicts_a_heading_from_the_others():
    pytest.importorskip("torch")
    from meshtag.models.stack.training.label_network import fit_label_network

    groups = [("Malaria", "Kenya", "Child"), ("Asthma", "Budesonide", "Female")]
    sets = from_rows(([NUMBER[name] for name in group] for group in groups * 3000), len(NUMBER))
    network = fit_label_network(sets, toy.VOCABULARY, 0, SILENT)
    labels = np.array([[NUMBER[name] for name in ("Malaria", "Child", "Kenya", "Budesonide")]])
    *_, kenya, budesonide = network.lifts_from_others(labels, np.array([[1, 1, 0, 0]], np.float32))[0]
    assert kenya > budesonide + 2


def test_qualifiers_are_lineal_through_any_number_of_steps():
    related = lineal(("physiology", "metabolism", "blood", "genetics"))
    assert related[2].tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Aspirin for stroke: study protocol for a randomised trial", ["Clinical Trial Protocol"]),
        ("Rationale and design of the STOP trial", ["Clinical Trial Protocol"]),
        ("A fast-track protocol after surgery: a randomised trial", ["Randomized Controlled Trial"]),
    ],
)
def test_a_protocol_is_not_typed_as_its_trial(title, expected):
    model = PublicationTypeModel(["Randomized Controlled Trial"], None)
    thresholds = Thresholds(publication_type=0.3, protocols=True)
    assert choose_types(model, np.array([[0.9]]), [title], thresholds) == [expected]


def test_candidates_past_the_leading_ones_are_scored_only_when_they_could_be_shown():
    pruning = Pruning(finalists=1, leading=2, cap=0.15)
    assert pruning.probabilities(np.full((1, 3), 9.0))[0] == pytest.approx([1, 1, 0.15], abs=1e-3)
    assert [pruning.needed(100, least) for least in (0, 0.15, 0.2)] == [100, 100, 2]
    assert Pruning().needed(100, 0.9) == 100
