"""Tables as analysts have them: funders' and registries' columns, Parquet and the long layout."""

import csv
import datetime
import decimal
import io
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from meshtag import Citation, Headings, MeshtagError
from meshtag.formats import read
from tests import toy
from tests.formats.examples import SUGGESTED, parsed, texts, workbook, written

EXPORTS = {
    "ExPORTER": "APPLICATION_ID,FY,PROJECT_TITLE,ABSTRACT_TEXT,PHR\n7,2021,Gout,It hurts.,A lot.",
    "RePORTER": "Search Criteria:\nText: gout\n\nProject Title,Public Health Relevance,Application ID,"
    "Project Abstract,Project Start Date,Fiscal Year\nGout,A lot.,7,It hurts.,9/1/2017,2021",
    "ClinicalTrials.gov": "NCT Number,Study Title,Brief Summary,Conditions,Interventions,Start Date\n"
    "7,Gout,It hurts.,A,lot.,2021-03",
    "CORDIS": 'id;acronym;title;startDate;totalCost;objective\n7;G;Gout;2021-01-01;"12,5";It hurts. A lot.',
    "Dimensions": "About the data: Exported on Jan 2\nRank,Grant ID,Title,Title translated,Abstract,"
    "Abstract translated,Start Year\n1,7,Gicht,Gout,Es schmerzt.,It hurts. A lot.,2021",
}


def parquet(**columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream)
    return stream.getvalue()


@pytest.mark.parametrize("name", EXPORTS)
def test_the_columns_of_funders_and_registries_are_known(name):
    warnings = []
    [record] = parsed(EXPORTS[name] + "\n", format="csv", on_warning=warnings.append)
    assert (record.id, record.title, record.abstract, record.year) == ("7", "Gout", "It hurts. A lot.", 2021)
    assert not warnings


def test_a_reviewers_notes_on_interventions_are_no_abstract():
    assert texts("title,abstract,objective,interventions\nGout,,mine,mine too\n") == [("Gout", "")]


@pytest.mark.parametrize(
    "data",
    [
        "name,a,b,c\nGout,One.,,Three.\n",
        '{"name": "Gout", "a": "One.", "b": null, "c": ["Three."]}\n',
        workbook([("name", "a", "b", "c"), ("Gout", "One.", None, "Three.")]),
        parquet(name=["Gout"], a=["One."], b=[None], c=[["Three."]]),
    ],
    ids=["csv", "jsonl", "xlsx", "parquet"],
)
def test_several_abstract_columns_are_joined_in_order_and_a_missing_title_is_told(data):
    warnings = []
    assert texts(data, abstract_column=["c", "B", "a"], on_warning=warnings.append) == [("", "Three. One.")]
    assert ["has no title column" in warning and "name, a, b, c" in warning for warning in warnings] == [True]
    with pytest.raises(MeshtagError, match="no column is named 'd'"):
        parsed(data, abstract_column=["a", "d"])


def test_parquet_comes_back_with_its_types():
    columns = {
        "title": ["Gout", "Asthma"],
        "cost": [decimal.Decimal("1200.50"), None],
        "start": [datetime.date(2021, 3, 1), None],
        "at": pa.array([1, None], pa.timestamp("ns", "UTC")),
        "tags": [[1, 2], []],
    }
    once = written(parsed(parquet(**columns)), "parquet")
    table = pq.read_table(io.BytesIO(once))
    assert table.select(list(columns)).equals(pq.read_table(io.BytesIO(parquet(**columns))))
    assert table["meshtag_uis"].to_pylist() == ["; ".join(h.ui for h in SUGGESTED)] * 2
    assert written(parsed(once), "parquet") == once
    assert written(parsed(once), "csv").splitlines()[1].startswith(b"Gout,1200.5,2021-03-01,")


def test_a_frames_index_survives_parquet():
    frame = pd.DataFrame({"title": ["Gout", "Asthma"]}, pd.Index(["a", "b"], name="key"))
    back = pd.read_parquet(io.BytesIO(written(parsed(frame.to_parquet()), "parquet")))
    assert (back.index.to_list(), "meshtag_uis" in back) == (["a", "b"], True)


def test_files_with_other_columns_and_types_share_one_parquet_file():
    records = [*parsed(parquet(title=["Gout"], n=[1])), *parsed("title,n,x,x\nAsthma,many,a,b\n")]
    rows = pq.read_table(io.BytesIO(written(records, "parquet")), columns=["n", "x", "x (2)"]).to_pylist()
    assert rows == [{"n": "1", "x": None, "x (2)": None}, {"n": "many", "x": "a", "x (2)": "b"}]


def test_bad_parquet_is_refused_and_a_gene_is_not_parquet(monkeypatch):
    data = parquet(title=["Gout"])
    with pytest.raises(MeshtagError, match="damaged or truncated Parquet"):
        parsed(data[:-20])
    assert texts("PAR1 in platelets\n") == [("PAR1 in platelets", "")]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "meshtag.formats.tables.parquet")
    with pytest.raises(MeshtagError, match=r'pip install "\.\[parquet\]"'):
        parsed(data)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_the_long_layout_has_a_row_for_each_record_and_heading(run, toy_model, tmp_path, ending):
    rows = [("title", "cost"), ("Asthma in mice", 5), ("…", 6)]
    contents = {"csv": b"title,cost\nAsthma in mice,5\n?,6\n", "xlsx": workbook(rows)}
    source, output = tmp_path / f"in.{ending}", tmp_path / f"out.{ending}"
    source.write_bytes(contents.get(ending) or parquet(title=["Asthma in mice", "?"], cost=[5, 6]))
    assert run("index", source, "--long", "--model", toy_model, "-o", output).exit_code == 0
    *found, last = (dict(zip(c.original.columns, c.original.cells, strict=True)) for c in read(output))
    asthma = next(row for row in found if row["meshtag_heading"] == "Asthma")
    assert asthma["meshtag_tree_numbers"] == "C08.381.495; C20.543"
    assert asthma["meshtag_uri"].endswith(asthma["meshtag_ui"]) and asthma["meshtag_ui"] == toy.UI["Asthma"]
    assert 0 < float(asthma["meshtag_score"]) <= 1
    assert {(int(row["meshtag_record"]), int(row["cost"])) for row in found} == {(1, 5)}
    assert (int(last["meshtag_record"]), last["meshtag_ui"] or None) == (2, None)


def test_long_is_csv_unless_another_table_is_asked_for(run, toy_model):
    result = run("index", "--text", "Asthma", "--long", "--model", toy_model)
    assert "Asthma" in [row["meshtag_heading"] for row in csv.DictReader(io.StringIO(result.stdout))]
    assert run("index", "--text", "Asthma", "--long", "--format", "ris").exit_code == 2
    assert written([Citation(title="x")], "csv", Headings(), long=True).count(b"\n") == 2
