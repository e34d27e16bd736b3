import json

import openpyxl
import pytest

SEEDS = """id,title,abstract,mesh
11,Budesonide for asthma in children,Wheeze fell.,*Asthma/drug therapy; Budesonide; Humans
12,Asthma and budesonide in women,An inhaler was used.,
13,=1+1 <b>Budesonide</b> against asthma,The airway opened.,Asthma; Humans
"""


@pytest.fixture
def seeds(tmp_path):
    (path := tmp_path / "seeds.csv").write_text(SEEDS)
    return path


@pytest.fixture
def search(run, toy_model, seeds):
    return lambda *arguments, **more: run("search", seeds, "--model", toy_model, *arguments, **more)


def test_the_table_shows_each_lines_seeds(search):
    result = search()
    assert result.exit_code == 0
    assert result.stdout.startswith("A draft for PubMed that finds 3 of 3 seeds (2 with NLM's headings).")
    assert '3  "Asthma"[mh]' in result.stdout


def test_a_query_is_one_line_and_index_prints_the_same(search, run, toy_model, seeds):
    query = search("--format", "query").stdout
    assert query.count("\n") == 1
    assert '"Budesonide"[mh]' in query
    assert ") AND (" in query
    assert run("index", seeds, "--model", toy_model, "--query").stdout == query


@pytest.mark.parametrize("syntax", ["pubmed", "ovid"])
@pytest.mark.parametrize("format_name", ["lines", "query"])
def test_a_draft_passes_its_own_check(search, tmp_path, syntax, format_name):
    search("--syntax", syntax, "--format", format_name, "-o", tmp_path / "draft.txt")
    result = search("--check", tmp_path / "draft.txt")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "finds 3 of 3 seeds" in result.stdout


def test_a_missed_seed_is_named_and_fails_the_check(search):
    strategy = "1. exp Asthma/\n2. (children or women).ti.\n3. 1 and 2\n"
    result = search("--check", "-", input=strategy)
    assert result.exit_code == 1
    assert "Missed: 13 " in result.stdout
    assert "Line 2: it does not match" in result.stdout
    report = json.loads(search("--check", "-", "--format", "json", input=strategy).stdout)
    assert [seed["outcome"] for seed in report["seeds"]] == ["found", "found by suggested headings", "missed"]


def test_choices_and_json(search):
    report = json.loads(search("--without", "budesonide", "--concept", "inhaler", "--format", "json").stdout)
    assert [(c["name"], c["seeds"]) for c in report["concepts"] if c["required"]] == [
        ("Asthma", ["11", "12", "13"]),
        ("inhaler", ["12"]),
    ]
    assert report["lines"][-1]["found"] == 1
    assert report["warnings"] == ["not found, since they lack inhaler: 11, 13"]


def test_the_grid_tells_nlms_headings_from_suggestions(search, tmp_path):
    search("-o", tmp_path / "grid.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "grid.xlsx")["Grid"]
    rows = {row[0]: row[2:] for row in sheet.iter_rows(values_only=True)}
    assert rows["Heading"] == ("NLM", "Suggested", "11", "12", "13")
    assert rows["Asthma"][:3] == (2, 1, "NLM* /drug therapy")
    assert [cell.rstrip("*") for cell in rows["Budesonide"][2:]] == ["NLM", "suggested", "suggested"]
    assert (sheet["G2"].value[:4], sheet["G2"].data_type) == ("=1+1", "s")


def test_the_page_keeps_text_as_text(run, toy_model):
    seeds = json.dumps({"id": "<i>1", "title": "Asthma & budesonide < 5"})
    page = run("search", "-", "--model", toy_model, "--format", "html", input=seeds).stdout
    assert "&lt;i&gt;1<small>Asthma &amp; budesonide &lt; 5" in page
    assert '<td class="suggested">suggested' in page


@pytest.mark.parametrize(
    "arguments",
    [
        ["--check", "-", "--concept", "x"],
        ["--check", "-", "--format", "xlsx"],
        ["--check", "-", "--syntax", "ebsco"],
        ["--check", "-", "--count"],
        ["--concept", " "],
    ],
)
def test_a_wrong_call(search, arguments):
    assert search(*arguments, input="exp Asthma/").exit_code == 2


def test_bad_input_is_named_and_the_seeds_are_not_overwritten(search, seeds, tmp_path):
    assert search("-o", seeds).exit_code == 2
    assert seeds.read_text() == SEEDS
    (tmp_path / "word.txt").write_text("exp Asthma/", "utf-16")
    for name, cause in (("word.txt", "not UTF-8"), ("absent.txt", "No such file")):
        result = search("--check", tmp_path / name)
        assert result.exit_code == 1
        assert f"{name}: {cause}" in result.stderr
