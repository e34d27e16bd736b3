from pytest import approx

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation, Heading, Headings
from meshtag.evaluation.comparison import compare
from meshtag.evaluation.predictions import PredictedRecord
from meshtag.evaluation.summary import Evaluation, TrainingCounts
from tests.toy import UI, VOCABULARY


def figures(gold, predicted, counts=None, commonest=None):
    """One record. `gold` maps each heading's name to its qualifiers."""
    assigned = (
        AssignedHeading(UI[name], qualifiers=tuple(map(AssignedQualifier, qualifiers)))
        for name, qualifiers in gold.items()
    )
    chosen = Headings(Heading(UI[name], name, 0.5) for name in predicted)
    prediction = PredictedRecord(Citation(headings=tuple(assigned)), chosen, chosen)
    comparison = compare([prediction], VOCABULARY, {UI[name]: q for name, q in (commonest or {}).items()})
    training = TrainingCounts(5000, {UI[name]: count for name, count in (counts or {}).items()})
    return Evaluation(comparison, VOCABULARY, training, 0.5).figures()


def test_each_heading_falls_in_the_band_of_its_training_records():
    counts = {"Asthma": 1, "Anemia": 9, "Malaria": 10, "Mice": 999, "Humans": 1000}
    found = figures(dict.fromkeys([*counts, "Zebrafish"], ()), ["Asthma", "Zebrafish", "Kenya"], counts)
    bands = ("unseen", "band_1_9", "band_10_99", "band_100_999", "band_1000_up")
    assert [found[f"{band}_assigned"] for band in bands] == [1, 2, 1, 1, 1]
    assert (found["unseen_precision"], found["unseen_recall"], found["band_1_9_recall"]) == (0.5, 1, 0.5)


def test_a_sibling_earns_credit_in_the_mesh_tree():
    found = figures({"Pneumonia": ()}, ["Asthma"])
    assert (found["micro_f1"], found["lca_f1"], found["hierarchical_f1"]) == (0, 1 / 2, 3 / 4)


def test_the_baseline_gives_each_found_heading_its_commonest_qualifier():
    gold = {"Asthma": ["drug therapy", "surgery"], "Anemia": ["drug therapy"], "Humans": []}
    commonest = {"Asthma": "drug therapy", "Anemia": "drug therapy", "Malaria": "epidemiology"}
    found = figures(gold, ["Asthma", "Malaria", "Humans"], commonest=commonest)
    assert (found["pair_baseline_precision"], found["pair_baseline_recall"]) == approx((1 / 2, 1 / 3))
