import json

import pytest
from msgspec.structs import replace

from meshtag.mesh import Descriptor
from tests.mesh.files import CONCEPTS, concept_xml, descriptor_xml, qualifier_xml, tree_file
from tests.toy import DESCRIPTORS

EDITS = {"Anemia": {"name": "Anemias"}, "Metformin": {"tree_numbers": ("D02.079",)}}
NEXT_YEAR = [replace(d, **EDITS.get(d.name, {})) for d in DESCRIPTORS if d.name != "Malaria"]
NEXT_YEAR.append(Descriptor("D000099001", "Lacrosse", ("I03.450",)))


@pytest.fixture
def mesh(tmp_path):
    (tmp_path / "desc2024.xml").write_bytes(descriptor_xml(DESCRIPTORS))
    (tmp_path / "supp2024.xml").write_bytes(concept_xml(CONCEPTS))
    return tmp_path / "desc2024.xml"


@pytest.mark.parametrize("words", [["D008171"], ["lung", "diseases"], ["Pulmonary Disease"], ["c08.381"]])
def test_show(run, mesh, words):
    shown = run("mesh", "show", *words, "--mesh", mesh).stdout
    assert shown.startswith("Lung Diseases (D008171, MeSH 2024)\n")
    assert "C08.381  Diseases > Respiratory Tract Diseases\n" in shown
    assert "Children\n  D001249     Asthma\n  D008175     Lung Neoplasms\n" in shown
    assert "Qualifiers\n  drug therapy; epidemiology; surgery" in shown


@pytest.mark.parametrize(
    "text",
    [
        "c000002",
        "Bevonium",
        "piperidinium benzilate",
        "MESH:C000002",
        "https://meshb.nlm.nih.gov/record/ui?ui=C000002",
    ],
)
def test_show_a_supplementary_concept(run, mesh, text):
    shown = run("mesh", "show", text, "--mesh", mesh.parent).stdout
    assert shown.startswith("bevonium (C000002, supplementary concept, chemical)\n")
    assert "Mapped to\n  D001241     Aspirin\n" in shown


def test_show_does_not_take_an_acronym_for_a_concept(run, mesh):
    result = run("mesh", "show", "BVN", "--mesh", mesh.parent)
    assert result.exit_code == 1
    assert "bevonium; Wheezing syndrome, familial" in result.stderr


def test_show_as_json(run, mesh):
    entry = json.loads(run("mesh", "show", "human", "--json", "--mesh", mesh).stdout)
    assert (entry["check_tag"], entry["parents"]) == (True, [{"ui": "D000818", "name": "Animals"}])


def test_show_offers_near_matches(run, mesh):
    result = run("mesh", "show", "astma", "--mesh", mesh.parent)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "meshtag: MeSH 2024 has no heading 'astma'; the nearest are: Asthma\n"


def test_show_offers_a_concept_that_is_misspelt(run, mesh):
    assert run("mesh", "show", "lecanemb", "--mesh", mesh.parent).stderr.endswith("nearest are: lecanemab\n")


@pytest.mark.parametrize("code", ["C999999", "C08.999", "http://id.nlm.nih.gov/mesh/D999999"])
def test_show_offers_no_name_for_an_unknown_code(run, code):
    assert run("mesh", "show", code).stderr.endswith(f"has no heading {code!r}\n")


def test_search(run, mesh):
    assert run("mesh", "search", "danio", "--mesh", mesh).stdout.startswith(
        "D015027     Zebrafish  (Danio rerio)\n"
    )
    nothing = run("mesh", "search", "qzxvbn", "--json", "--mesh", mesh.parent)
    assert (nothing.exit_code, nothing.stdout, "nothing" in nothing.stderr) == (0, "[]\n", True)


def test_search_in_the_bundled_vocabulary(run):
    assert run("mesh", "search", "lung", "canser", "--limit", 1).stdout == "D008175     Lung Neoplasms\n"


def test_diff(run, mesh, tmp_path):
    (tmp_path / "desc2025.xml").write_bytes(descriptor_xml(NEXT_YEAR))
    result = run("mesh", "diff", mesh, tmp_path / "desc2025.xml")
    assert result.stdout.splitlines() == [
        "new\tD000099001\tLacrosse\t+I03.450",
        "renamed\tD000740\tAnemias\twas Anemia",
        "deleted\tD008288\tMalaria\t",
        "moved\tD008687\tMetformin\t-D02.078 +D02.079",
    ]
    assert result.stderr == "MeSH 2024 to MeSH 2025: 1 new, 1 renamed, 1 deleted, 1 moved\n"


def test_diff_with_tree_files_finds_renamings_by_position(run, mesh, tmp_path):
    (tmp_path / "mtrees2024.bin").write_bytes(tree_file(DESCRIPTORS))
    (tmp_path / "mtrees2025.bin").write_bytes(tree_file(NEXT_YEAR))
    for old in (mesh, tmp_path / "mtrees2024.bin"):
        changes = json.loads(run("mesh", "diff", old, tmp_path / "mtrees2025.bin", "--json").stdout)[
            "changes"
        ]
        assert [(c["kind"], c["old_name"], c["new_name"]) for c in changes] == [
            ("new", "", "Lacrosse"),
            ("renamed", "Anemia", "Anemias"),
            ("deleted", "Malaria", ""),
            ("moved", "Metformin", "Metformin"),
        ]


def test_diff_of_qualifiers(run, mesh, tmp_path):
    old, new = tmp_path / "qual2018.xml", tmp_path / "qual2019.xml"
    old.write_bytes(qualifier_xml(["blood", "manpower"]))
    new.write_bytes(qualifier_xml(["blood"]))
    assert run("mesh", "diff", old, new).stdout == "deleted\tQ000002\tmanpower\t\n"
    assert run("mesh", "diff", old, mesh).exit_code == 2
    assert run("mesh", "diff", mesh, mesh.with_name("supp2024.xml")).exit_code == 2


@pytest.mark.parametrize("command", [["evaluate"], ["corpus", "stats"]])
def test_a_warning_about_the_mesh_file_is_shown(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "desc.xml").write_bytes(descriptor_xml(DESCRIPTORS))
    (tmp_path / "records").write_text('{"id": "1", "title": "Asthma", "headings": [{"ui": "D001249"}]}')
    result = run(*command, "records", "--mesh", "desc.xml")
    assert (result.exit_code, "desc.xml: the MeSH year is unknown" in result.stderr) == (0, True)
