from pathlib import Path

import numpy as np
import pytest

from meshtag.corpus.labelled import label_matrix
from meshtag.indexer import Indexer
from meshtag.models.storage import read_validation_scores
from meshtag.models.validation_scores import ValidationScores, score_floor
from tests import toy

VALID = toy.citations(60, seed=1)


def test_training_stores_the_scores_and_headings_of_the_validation_records(toy_model):
    scores, labels = read_validation_scores(toy_model).numbered_by(toy.VOCABULARY)
    indexer = Indexer.load(toy_model)
    expected = indexer.score_batch(VALID, score_floor(indexer.threshold))
    assert scores.toarray() == pytest.approx(expected.toarray(), abs=1e-3)
    assert (labels != label_matrix(VALID, toy.VOCABULARY)).nnz == 0


def test_a_folder_of_format_1_has_none():
    assert read_validation_scores(Path(__file__).parents[1] / "stored" / "model-v1") is None


def test_a_newer_version_counts_as_none(toy_model):
    arrays = read_validation_scores(toy_model).to_arrays()
    assert ValidationScores.from_arrays(arrays | {"format_version": np.array([2])}) is None
