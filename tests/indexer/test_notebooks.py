import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lxml import html
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from meshtag import Citation, Heading, Headings, Indexer, Mesh, MeshtagError
from meshtag.sklearn import MeshTransformer
from tests import toy

ASTHMA, MALARIA = "Budesonide treatment of asthma in children", "We enrolled women with malaria."


@pytest.fixture(scope="module")
def indexer(toy_model):
    return Indexer.load(toy_model)


def names(labels):
    return [label.name for label in labels]


def test_strings_and_mappings_are_indexed_as_citations_are(indexer):
    records = [ASTHMA, {"Title": ASTHMA, "id": 7}, {"text": ASTHMA}, {"title": ASTHMA, "abstract": pd.NA}]
    results = list(indexer.index(records))
    assert [headings for _, headings in results] == [indexer.suggest(ASTHMA)] * 4
    assert "Asthma" in names(results[0][1])
    assert results[1][0].id == "7"


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_value_is_empty_text(indexer, missing):
    results = indexer.index([Citation(title=ASTHMA, abstract=missing), missing, {"title": missing}])
    assert [headings for _, headings in results] == [indexer.suggest(ASTHMA, missing), [], []]


@pytest.mark.parametrize(
    ("argument", "hint"),
    [
        (ASTHMA, "use suggest"),
        (Path("search.ris"), "meshtag.read"),
        ({"title": ASTHMA}, "in a list"),
        (pd.DataFrame({"title": [ASTHMA]}), "index_frame"),
        ([{"name": ASTHMA}], "needs the key title"),
        ([3], "not int"),
    ],
)
def test_what_is_no_list_of_records_is_refused(indexer, argument, hint):
    with pytest.raises(MeshtagError, match=hint):
        list(indexer.index(argument))


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_comes_back_as_the_same_kind(indexer, library):
    frame = library.DataFrame({"Name": [ASTHMA, None, None], "Aims": [None, MALARIA, None], "n": [1, 2, 3]})
    indexed = indexer.index_frame(frame, title="Name", abstract="aims")
    assert type(indexed) is type(frame)
    assert (list(frame.columns), list(indexed.columns[:3])) == (["Name", "Aims", "n"],) * 2
    expected = [indexer.suggest(ASTHMA), indexer.suggest("", MALARIA), []]
    assert indexed["meshtag_headings"].to_list() == list(map(names, expected))
    assert indexed["meshtag_uris"].to_list() == [[h.uri for h in found] for found in expected]
    assert indexed["meshtag_scores"].to_list() == [[h.score for h in found] for found in expected]
    assert indexer.index_frame(indexed, title="Name", abstract="Aims").equals(indexed)
    assert indexer.index_frame(frame[:0], title="Name").shape == (0, indexed.shape[1])
    with pytest.raises(MeshtagError, match="no column 'title'"):
        indexer.index_frame(frame, title="title")
    with pytest.raises(MeshtagError, match="column 'n' must hold text"):
        indexer.index_frame(frame, title="n")


def test_a_frames_index_is_kept_and_its_text_columns_are_found_or_joined(indexer):
    frame = pd.DataFrame({"TITLE": [ASTHMA, "A trial"], "a": ["", MALARIA], "b": ["", "Aspirin"]}, [5, 5])
    indexed = indexer.index_frame(frame, abstract=["a", "b"], limit=20)
    assert indexed.index.to_list() == [5, 5]
    assert indexed["meshtag_headings"].iloc[1] == names(indexer.suggest("A trial", f"{MALARIA} Aspirin"))


def test_a_frame_whose_title_is_not_found_gets_a_warning(indexer):
    with pytest.warns(UserWarning, match="no title column among .'Name', 'abstract'."):
        indexer.index_frame(pd.DataFrame({"Name": [ASTHMA], "abstract": [MALARIA]}))


def test_the_transformer_gives_the_scores_of_index(indexer, toy_model):
    transformer = pickle.loads(pickle.dumps(clone(MeshTransformer(toy_model))))
    scores = transformer.fit_transform([ASTHMA, None])
    found = dict(zip(transformer.get_feature_names_out()[scores.indices], scores.data, strict=True))
    assert found == pytest.approx({h.name: h.score for h in indexer.suggest(ASTHMA)}, abs=1e-4)
    assert (scores.shape, scores[[1]].nnz) == ((2, len(toy.VOCABULARY)), 0)
    assert transformer.transform([]).shape == (0, len(toy.VOCABULARY))


def test_the_transformer_works_in_a_pipeline(toy_model):
    records = toy.citations(80, seed=2)
    frame = pd.DataFrame({"words": [c.title for c in records]})
    wanted = ["cancer" in c.title for c in records]
    columns = make_column_transformer((MeshTransformer(toy_model), ["words"]))
    assert cross_val_score(make_pipeline(columns, LogisticRegression(C=100)), frame, wanted, cv=2).min() > 0.9


def test_the_tree(toy_model):
    mesh = Mesh.load(toy_model)
    keys = [
        "D008175",
        "lung cancer",
        "C04.588",
        "http://id.nlm.nih.gov/mesh/D008175",
        Heading("D008175", "", 1),
    ]
    assert {mesh[key].name for key in keys} == {"Lung Neoplasms"}
    assert mesh.tree_numbers("Lung Neoplasms") == ["C04.588", "C08.381.540"]
    assert names(mesh.parents("Lung Neoplasms")) == ["Lung Diseases", "Neoplasms"]
    assert names(mesh.ancestors("Lung Neoplasms"))[2:] == ["Respiratory Tract Diseases"]
    assert names(mesh.children("C08")) == ["Lung Diseases"]
    assert names(mesh.descendants("C08")) == ["Asthma", "Lung Diseases", "Lung Neoplasms", "Pneumonia"]
    assert (mesh.parents("Female"), mesh.get("Astma"), "Astma" in mesh) == ([], None, False)
    with pytest.raises(KeyError, match="did you mean 'Asthma'"):
        mesh.lookup("Astma")
    with pytest.raises(KeyError, match="did you mean 'Lung Diseases' or 'Lung Neoplasms'"):
        mesh.lookup("lung")


def test_results_show_as_a_table_in_which_markup_stays_text():
    shown = Headings([Heading("D1", "<b>x</b>", 0.5)], publication_types=["<i>"])._repr_html_()
    page = html.fromstring(shown)
    assert (page.findtext(".//a"), page.findtext(".//p")) == ("<b>x</b>", "Publication types: <i>")


def test_indexing_imports_no_optional_library():
    code = "import sys, meshtag.indexer; print({'pandas', 'polars', 'pyarrow', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
