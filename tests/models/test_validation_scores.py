import shutil
from pathlib import Path

import numpy as np
import pytest

from meshtag.corpus.labelled import label_matrix
from meshtag.indexer import Indexer
from meshtag.models.storage import StoredModel, add_validation_scores, foreign_files, read_validation_scores
from meshtag.models.validation_scores import ValidationScores, score_floor
from tests import toy

VALID = toy.citations(60, seed=1)


def test_training_stores_the_scores_and_headings_of_the_validation_records(toy_model):
    scores, labels = read_validation_scores(toy_model).numbered_by(toy.VOCABULARY)
    indexer = Indexer.load(toy_model)
    expected = indexer.score_batch(VALID, score_floor(indexer.threshold))
    assert scores.toarray() == pytest.approx(expected.toarray(), abs=1e-3)
    assert (labels != label_matrix(VALID, toy.VOCABULARY)).nnz == 0


def test_they_can_be_added_to_a_folder_of_format_1(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "model-v1", tmp_path / "model")
    assert read_validation_scores(folder) is None
    add_validation_scores(folder, VALID)
    stored = StoredModel.load(folder)
    assert (stored.manifest.format_version, foreign_files(folder)) == (1, [])
    assert stored.validation_scores.labels.shape[0] == len(VALID)


def test_a_newer_version_counts_as_none(toy_model):
    arrays = read_validation_scores(toy_model).to_arrays()
    assert ValidationScores.from_arrays(arrays | {"format_version": np.array([2])}) is None
