import csv
import datetime
import io

import openpyxl
import pytest

from meshtag.citation import Citation
from meshtag.errors import InputError
from meshtag.formats.tables.table_writer import OUR_COLUMNS
from tests.formats.examples import FILES, parsed, salvaged, texts, workbook, written

ROWS = [["PMID", "Title", "Abstract"], ["1", "One; a, b", 'He said "no".\nThen yes.'], ["2", "Two", ""]]
EXPECTED = [("1", "One; a, b", 'He said "no". Then yes.'), ("2", "Two", "")]


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize("save", [*(lambda r, d=d: saved(r, delimiter=d) for d in ",;\t|"), workbook])
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["Title", "My search"], ["Exported", "today"], [], *ROWS],
        [[" pmid", "ARTICLE_TITLE ", "Abstract Note"], ROWS[1], [], ["", " ", ""], ROWS[2]],
        [["", *row[::-1], ""] for row in ROWS],
        [*ROWS[:2], ["2.0", "Two", "NaN"]],
        [*ROWS[:2], ["2", "Two"]],
        [*ROWS[:2], ROWS[0], ROWS[2], ["Total", "", "2"]],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, rows):
    assert [(c.id, c.title, c.abstract) for c in parsed(save(rows))] == EXPECTED


@pytest.mark.parametrize("save", [saved, workbook])
@pytest.mark.parametrize("amount", ["£27,000", "1.200,50 €", "USD 1.5M", "(300)", "1'200", "12 million"])
def test_a_row_of_totals_is_no_record_however_it_is_typed(save, amount):
    labels = ["Total", "TOTAL:", "Grand total", "Subtotal", "Total (60 grants)", "Total cost", "Total FY2021"]
    totals = [row for label in labels for row in ([label, "", amount], ["", label, amount])]
    totals += [["Medicine Total", "", amount], ["Sum", "", amount], ["Total", "60 grants", amount]]
    titles = ["Total knee replacement", "Total cost of asthma", "Subtotal gastrectomy", "Total IgE"]
    rows = [["id", "title", "cost"], *(["", title, amount] for title in titles), *totals]
    assert [citation.title for citation in parsed(save(rows))] == titles


@pytest.mark.parametrize("later", ["3,Three,c", '3,"Three",c', '3,Three,"c\nd"', '3,Three,""'])
@pytest.mark.parametrize("broken", ['2,"Two,b', '2,Two,"b'])
def test_an_unclosed_quote_names_its_line_and_swallows_no_rows(broken, later):
    titles, errors = salvaged(f"id,title,abstract\n1,One,a\n{broken}\n{later}\n4,Four,d\n")
    assert titles == ["One", "Three", "Four"]
    assert errors == [(3, 'a quote (") opens a cell here and is not closed')]


def test_quotes_are_text_in_an_export_that_does_not_quote():
    data = 'PT\tTI\tAB\tID\tUT\nJ\t"One" of us\ta\tWORDS\tWOS:1\nJ\t"Two\tb\t\tWOS:2\nJ\tThree"\tc\t\tWOS:3\n'
    assert [(c.id, c.title) for c in parsed(data)] == [
        ("WOS:1", '"One" of us'),
        ("WOS:2", '"Two'),
        ("WOS:3", 'Three"'),
    ]


def test_a_row_with_too_many_cells_is_not_misread():
    titles, [(line, cause)] = salvaged("title,abstract\nOne, and more,a\nTwo,b\n")
    assert (titles, line) == (["Two"], 2)
    assert "3 cells but the header 2" in cause
    assert texts("title\nOne, and more\n") == [("One, and more", "")]


def test_a_table_cut_in_a_row_is_truncated():
    for end in (b"Malaria", b'"Budesonide'):
        with pytest.raises(InputError, match="truncated"):
            parsed(FILES["csv"][: FILES["csv"].index(end) + 4], on_error=print)


@pytest.mark.parametrize("save", [saved, workbook])
def test_unknown_columns_are_named_and_options_settle_them(save):
    data = save([["ref", "name", "body"], ["r1", "One", "First."]])
    with pytest.raises(InputError, match=r"found: ref, name, body; accepted: title, .*--title-column"):
        parsed(data)
    [citation] = parsed(data, id_column="ref", title_column="Name", abstract_column="body")
    assert (citation.id, citation.title, citation.abstract) == ("r1", "One", "First.")
    with pytest.raises(InputError, match="no column is named 'nmae'; found: ref, name, body"):
        parsed(data, title_column="nmae")


def test_a_summary_is_the_abstract_only_if_no_column_is():
    assert texts("title,summary\nOne,First.\n") == [("One", "First.")]
    assert texts("title,summary,abstract\nOne,my note,\n") == [("One", "")]


def test_one_field_a_row_is_refused():
    with pytest.raises(InputError, match="one field a row"):
        parsed("TITLE,One\nAUTHOR NAMES,Author A\nSOURCE,J Tests\nABSTRACT,First.\n", name="records.csv")


def test_a_cell_may_quote_another_format():
    assert texts('title,notes\nOne,"a\nTY  - JOUR\nER  - "\n') == [("One", "")]


def test_every_sheet_with_records_is_read():
    data = workbook([["Summary"], ["Searched today"]], ROWS[:2], [ROWS[0], ROWS[2]])
    assert [c.id for c in parsed(data)] == ["1", "2"]


def test_the_users_columns_are_kept_and_ours_added():
    mine = parsed("Title,Decision,Decision,Empty\nOne,yes,-1,\n") + parsed("title;Notes\nTwo;later\n")
    rows = list(csv.reader(io.StringIO(written(mine, "csv").decode())))
    assert rows[0] == ["Title", "Decision", "Decision", "Empty", "Notes", *OUR_COLUMNS]
    assert [row[:5] for row in rows[1:]] == [["One", "yes", "-1", "", ""], ["Two", "", "", "", "later"]]
    assert rows[1][5:] == [
        "Budesonide/*administration & dosage; *Diabetes Mellitus, Type 2; Asthma",
        "D019819; D003924; D001249",
        "0.9; 0.5; 0.25",
        "Review",
        "2024",
        "; ".join(f"http://id.nlm.nih.gov/mesh/{ui}" for ui in ("D019819", "D003924", "D001249")),
        *[""] * 3,
    ]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "#REF!"])
def test_text_that_looks_like_a_formula_stays_text(text):
    mine = parsed(saved([["title", text], [text, text]]))
    guarded = text if text == "#REF!" else f"'{text}"
    assert table(written(mine, "csv"))[0][guarded] == guarded
    sheet = openpyxl.load_workbook(io.BytesIO(written(mine, "xlsx"))).active
    assert {(sheet[place].value, sheet[place].data_type) for place in ("B1", "A2", "B2")} == {(text, "s")}
    assert texts(written(mine, "csv")) == texts(written(mine, "xlsx")) == [(text, "")]


def test_a_workbook_keeps_its_numbers_and_dates():
    row = ["One", 7, 0.5, True, datetime.datetime(2020, 2, 3), datetime.datetime(2020, 2, 3, 4, 5)]
    mine = parsed(workbook([["title", *"abcde"], row]))
    assert list(list(openpyxl.load_workbook(io.BytesIO(written(mine, "xlsx"))).active.values)[1][:6]) == row
    assert table(written(mine, "csv"))[0]["d"] == "2020-02-03"


def test_text_too_long_for_a_cell_continues_in_another():
    text = "wheeze" * 12_000
    names, row = openpyxl.load_workbook(io.BytesIO(written([Citation(abstract=text)], "xlsx"))).active.values
    assert "".join(cell for name, cell in zip(names, row, strict=True) if name.startswith("abstract")) == text
