import gzip
from datetime import date

import pytest

from meshtag.mesh import load_vocabulary
from tests.mesh.files import CONCEPTS, concept_xml, descriptor_xml, qualifier_xml
from tests.nlm.mock import cut, instead
from tests.toy import DESCRIPTORS, VOCABULARY

NOW = date.today().year
DESC = gzip.compress(descriptor_xml(DESCRIPTORS))


@pytest.fixture(autouse=True)
def published(nlm):
    for place, year in (("MESH_FILES", NOW), ("2019", 2019)):
        nlm.files[f"/mesh/{place}/xmlmesh/desc{year}.gz"] = DESC
        nlm.files[f"/mesh/{place}/xmlmesh/qual{year}.xml"] = qualifier_xml(VOCABULARY.qualifiers)


@pytest.mark.parametrize(("options", "year"), [([], NOW), (["--year", 2019], 2019)])
def test_downloads_a_folder_that_loads(run, tmp_path, options, year):
    assert run("mesh", "download", "-o", tmp_path, *options).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"desc{year}.gz", f"qual{year}.xml"]
    vocabulary = load_vocabulary(tmp_path)
    assert (list(vocabulary), vocabulary.year) == (DESCRIPTORS, year)


def test_a_year_needs_no_qualifier_file(run, nlm, tmp_path):
    del nlm.files["/mesh/2019/xmlmesh/qual2019.xml"]
    assert run("mesh", "download", "-o", tmp_path, "--year", 2019).exit_code == 0
    assert load_vocabulary(tmp_path).qualifiers == VOCABULARY.qualifiers


def test_supplementary_concepts_come_when_asked_for(run, nlm, tmp_path):
    missing = run("mesh", "download", "-o", tmp_path, "--supplementary")
    assert (missing.exit_code, f"no supplementary concepts for {NOW}" in missing.stderr) == (1, True)
    nlm.files[f"/mesh/MESH_FILES/xmlmesh/supp{NOW}.gz"] = gzip.compress(concept_xml(CONCEPTS))
    assert run("mesh", "download", "-o", tmp_path, "--supplementary").exit_code == 0
    assert list(load_vocabulary(tmp_path).supplementary) == CONCEPTS


def test_an_error_page_with_status_200_is_not_saved(run, tmp_path):
    result = run("mesh", "download", "-o", tmp_path, "--year", 2015)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "no MeSH files for 2015" in result.stderr


def test_a_cut_or_short_file_is_fetched_again(run, nlm, tmp_path):
    nlm.faults[f"desc{NOW}.gz"] = [instead(200, DESC[:-20]), cut]
    assert run("mesh", "download", "-o", tmp_path).exit_code == 0
    assert (tmp_path / f"desc{NOW}.gz").read_bytes() == DESC


def test_a_file_that_never_comes_whole_leaves_the_earlier_one(run, nlm, tmp_path):
    (tmp_path / f"desc{NOW}.gz").write_bytes(DESC)
    nlm.files[f"/mesh/MESH_FILES/xmlmesh/desc{NOW}.gz"] = DESC[:-20]
    result = run("mesh", "download", "-o", tmp_path)
    assert (result.exit_code, (tmp_path / f"desc{NOW}.gz").read_bytes()) == (1, DESC)
    assert "truncated: the compressed data ends early; gave up" in result.stderr
