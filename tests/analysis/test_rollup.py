import csv
import io
import json
import random
import re
import shlex
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from meshtag import Citation, Heading, Headings, Indexer
from meshtag.formats import write
from tests import toy

OWN = ("--headings", "own")
POSITIONS = {d.name: d.tree_numbers for d in toy.DESCRIPTORS}
GRANTS = """title,mesh,year,cost
One,Lung Neoplasms; Breast Neoplasms,FY2021,"$1,200"
Two,Asthma; Pneumonia; Humans,3/15/2021,300
Three,Aspirin,2022,50.5
Four,,2022,
"""


def is_under(name, category):
    return name == category or any(p.startswith(q) for p in POSITIONS[name] for q in POSITIONS[category])


@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_own_headings_roll_up_as_a_plain_count_does(counts, depth, fractional):
    rng = random.Random(depth)
    records = [
        (rng.sample(list(POSITIONS), rng.randrange(6)), rng.choice("ab"), rng.randrange(-5, 99))
        for _ in range(200)
    ]
    categories = [name for name, own in POSITIONS.items() if any(p.count(".") == depth - 1 for p in own)]
    expected = Counter()
    for names, group, cost in records:
        found = [c for c in categories if any(is_under(name, c) for name in names)]
        for category in found or ["(none of these)"] * fractional:
            expected[category, group] += cost / (max(len(found), 1) if fractional else 1)
    text = "".join(
        json.dumps({"title": "t", "headings": [{"ui": toy.UI[n]} for n in names], "g": group, "cost": cost})
        + "\n"
        for names, group, cost in records
    )
    options = ["--depth", depth, "--by", "g", "--weight", "cost", *["--fractional"] * fractional]
    assert counts(text, *OWN, *options, name="p.jsonl") == pytest.approx(expected)


def test_chosen_headings_are_listed_in_every_group(summarize):
    result = summarize(GRANTS, *OWN, "--under", "cancer", "C08.381", "--by", "Year", "--format", "json")
    assert json.loads(result.stdout) == [
        {"ui": toy.UI[name], "name": name, "group": year, "count": n, "low": n, "high": n}
        for name, year, n in [
            ("Lung Diseases", 2021, 2),
            ("Neoplasms", 2021, 1),
            ("Neoplasms", 2022, 0),
            ("Lung Diseases", 2022, 0),
        ]
    ]
    assert "Counted the own headings of 3 records" in result.stderr
    assert "With no own headings, and so in no category: 1 record." in result.stderr


def test_a_branch_narrows_the_categories_and_money_adds_up(counts):
    assert counts(GRANTS, *OWN, "--branch", "Diseases", "--weight", "cost", "--fractional") == {
        ("Neoplasms", None): 600,
        ("Respiratory Tract Diseases", None): 900,
        ("(none of these)", None): 50.5,
    }
    assert counts(GRANTS, *OWN, "--depth", 0)["Diseases", None] == 2
    assert counts(GRANTS, *OWN, "--branch", "Neoplasms") == {
        ("Lung Neoplasms", None): 1,
        ("Breast Neoplasms", None): 1,
    }


@pytest.mark.parametrize("output", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl", "long.csv"])
def test_an_indexed_file_is_counted_by_the_headings_that_it_holds(
    run, summarize, toy_model, tmp_path, output
):
    records = [{"title": c.title, "abstract": c.abstract, "year": c.year} for c in toy.citations(30, seed=3)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    index = ["index", tmp_path / "in.jsonl", "--model", toy_model, "-o"]
    run(*index, tmp_path / output, *["--long"] * output.startswith("long"))
    run(*index, tmp_path / "plain.tsv")
    found, expected = (summarize(tmp_path / name, "--by", "year") for name in (output, "plain.tsv"))
    assert (found.stdout, found.stderr) == (expected.stdout, expected.stderr)
    assert "meshtag had suggested for 30 records" in found.stderr and "Only scores from" in found.stderr
    assert "count as they are listed" in summarize(tmp_path / output, *OWN).stderr


def test_an_indexed_frame_is_counted_however_pandas_saved_it(counts, toy_model, tmp_path):
    frame = pd.DataFrame({"title": [*(c.title for c in toy.citations(20, seed=3)), "?"]})
    tagged = Indexer.load(toy_model).index_frame(frame)
    tagged.to_parquet(tmp_path / "a.parquet")
    expected = counts(tmp_path / "a.parquet", *OWN)
    for saved in (tagged, pd.read_parquet(tmp_path / "a.parquet")):  # lists, then arrays
        assert counts(saved.to_csv(), *OWN) == expected != {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,cost,MeSH\n1,5,Asthma\n2,2\n"),
        ("a.csv", "Cost,Meshtag UIs ,MESHTAG_SCORES\n5,D001249,0.9\n2,,\n"),
        ("a.jsonl", '{"cost": 5, "mesh": ["Asthma"]}\n{"cost": 2, "mesh": []}\n'),
        ("a.json", '{"cost": {"0": 5, "1": 2}, "mesh": {"0": "Asthma", "1": null}}'),
    ],
)
def test_headings_are_counted_without_any_text(counts, name, text):
    found = counts(text, *OWN, "--under", "Asthma", "--weight", "cost", "--fractional", name=name)
    assert found == {("Asthma", None): 5, ("(none of these)", None): 2}


def test_year_means_one_column_and_the_account_names_it(counts, summarize):
    text = "title,mesh,Project Start Date,Fiscal Year\nA,Neoplasms,2015-03,2020\nB,Neoplasms,2016-04,\n"
    assert counts(text, *OWN, "--by", "year") == {("Neoplasms", 2020): 1, ("Neoplasms", None): 1}
    result = summarize(text.replace("Fiscal Year", "x"), *OWN, "--by", "year", "--format", "json")
    assert [row["group"] for row in json.loads(result.stdout)] == [2015, 2016]
    assert "The dates in Project Start Date are grouped by year" in result.stderr


def test_a_corpus_keeps_its_own_headings_through_indexing(run, counts, toy_model, tmp_path):
    corpus = toy.write_corpus(tmp_path / "in.jsonl", toy.citations(40, seed=3))
    run("index", corpus, "--model", toy_model, "--threshold", 0, "-o", tmp_path / "out.jsonl")
    assert counts(tmp_path / "out.jsonl", *OWN, "--by", "source") == counts(corpus, *OWN, "--by", "source")
    assert counts(tmp_path / "out.jsonl") == pytest.approx(counts(corpus), abs=0.1)


@pytest.mark.parametrize("format", ["csv", "jsonl", "ris"])
def test_a_reviewers_headings_are_certain(summarize, tmp_path, format):
    chosen = Headings([Heading(toy.UI["Breast Neoplasms"], "Breast Neoplasms", 1.0)])
    with (tmp_path / "reviewed").open("wb") as stream:
        write([(Citation(title="Asthma"), chosen)], stream, format, vocabulary=toy.VOCABULARY, reviewed=True)
    result = summarize(tmp_path / "reviewed", "--format", "csv")
    assert result.stdout.splitlines()[1:] == ["D009369,Neoplasms,,1,1,1"]
    assert "a reviewer chose for 1 record" in result.stderr


def test_every_format_gives_the_same_numbers_and_keeps_text_as_text(summarize, tmp_path):
    text = "title,mesh,unit\nOne,Breast Neoplasms,=1+1\nTwo,Neoplasms,=1+1\nThree,Neoplasms,\x1b[31mred\n"
    options = (text, *OWN, "--by", "unit")
    header, first, _ = csv.reader(io.StringIO(summarize(*options, "--format", "csv").stdout))
    assert (header, first[2:]) == (["ui", "name", "group", "count", "low", "high"], ["'=1+1", "2", "2", "2"])
    summarize(*options, "-o", tmp_path / "s.xlsx", "--records", tmp_path / "r.csv")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    assert list(book["Counts"].values)[1] == ("D009369", "Neoplasms", "=1+1", 2, 2, 2)
    assert book["Counts"]["C2"].data_type == book["By group"]["C1"].data_type == "s"
    assert re.search(r"Neoplasms +D009369 +2 +1 +3 +100.0%", table := summarize(*options).stdout)
    assert "\x1b" not in table
    assert (tmp_path / "r.csv").read_text().splitlines()[1] == "1,,One,'=1+1,1.0,D009369,Neoplasms,1.0"


def test_many_groups_stand_one_below_another(summarize):
    text = "title,mesh,n\n" + "".join(f"T,Neoplasms,Phase {n}\n" for n in range(13, 0, -1))
    titles = re.findall(r"^n: (.*)", summarize(text, *OWN, "--by", "n").stdout, re.MULTILINE)
    assert titles == [f"Phase {n}" for n in range(1, 14)]


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (GRANTS, ["--by", "funder"], 1, "no column is named 'funder'; found: title, mesh, year, cost"),
        (GRANTS + "Five,,2022,a lot\n", ["--weight", "cost"], 1, "line 6: column 'cost': 'a lot' is not an"),
        (GRANTS + "Five,,soon,1\n", ["--by", "year"], 1, "line 6: column 'year': 'soon' is not a year"),
        (GRANTS, ["--under", "Neoplasm"], 2, "did you mean 'Neoplasms'"),
        (GRANTS, ["--under", "Asthma", "--depth", 1], 2, "give either"),
        (GRANTS, ["--branch", "tumours of the breast"], 2, "did you mean 'Breast Neoplasms'"),
        (GRANTS, ["--by", "year", "--by", "title"], 2, "--by takes one column"),
        (GRANTS, ["--depth", 9], 2, "no heading at depth 9"),
        ("title\nAsthma\n", OWN, 1, "no record has headings of its own"),
        ("title,mesh\n,Lung Neoplasms\n", [], 1, "--headings own counts"),
        ("title,meshtag_uis,meshtag_scores\nA,D001249,high\n", [], 1, "line 2: the headings of an earlier"),
    ],
)
def test_what_cannot_be_counted_is_refused_and_nothing_is_written(
    summarize, tmp_path, text, options, status, message
):
    result = summarize(text, *options, "-o", tmp_path / "out.json")
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["portfolio.csv"]


def test_doubts_are_told(summarize):
    text = "id,title,mesh,cost\n1,A,Asthma; Gout,$5\n1,B,Asthma,€6\n2,C,Asthma,\n3,too,many,cells,here\n"
    result = summarize(text, *OWN, "--weight", "cost")
    for told in ("1 heading (Gout)", "same id: 1 record", "has $ and €", "as 0: 1 record", "unreadable (1)"):
        assert told in result.stderr
    assert result.exit_code == 1


@pytest.mark.parametrize("format", ["table", "json", "html", "xlsx"])
@pytest.mark.parametrize("options", [[], ["--fractional"]])
def test_a_portfolio_in_no_category_gives_an_empty_result(summarize, format, options):
    assert (
        summarize("title,year\n?,2020\n!,2021\n", "--by", "year", "--format", format, *options).exit_code == 0
    )


def test_the_manuals_example_runs(run, tmp_path, monkeypatch):
    root = Path(__file__).parents[2]
    example = (root / "docs" / "analysis.md").read_text().partition("## An example")[2].partition("\n## ")[0]
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^meshtag ((?:.*\\\n)*.*)", example, re.MULTILINE)
    results = [run(*shlex.split(command.replace("\\\n", ""))) for command in commands]
    assert [result.exit_code for result in results] == [0, 0, 0]
    shown = re.findall(r"^  (\S.*?)  ", example.partition("```text")[2].partition("```")[0], re.MULTILINE)
    assert shown and all(name in results[0].stdout for name in shown)
    assert re.search(r"All records .* 8,050,500", results[0].stdout)
    assert "Statins after myocardial infarction" in (tmp_path / "report.html").read_text()
