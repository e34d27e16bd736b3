"""Money and dates as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.analysis.amounts import Amounts
from meshtag.analysis.groups import Groups
from meshtag.analysis.place import RowPlace
from meshtag.errors import InputError
from meshtag.formats.record import Moment


def filled(column, cells):
    for row, cell in enumerate(cells, 1):
        column.add(cell, RowPlace("f.csv", row + 1, row))
    return column


def amounts(*cells):
    column = filled(Amounts("cost"), cells)
    column.end_file()
    return column.values().tolist()


def groups(*cells, name="start"):
    grouping = filled(Groups(name), cells).grouping()
    return [grouping.labels[number] for number in grouping.numbers]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            ["$1,200", "1.200,50", "1 200,50 €", "CHF 1'200.50", "€1.200"],
            [1200, 1200.5, 1200.5, 1200.5, 1200],
        ),
        (["1,200", "1,20,000", "1200.5", " 12 ", 3.5, ".5"], [1200, 120_000, 1200.5, 12, 3.5, 0.5]),
        (["(300)", "-$300", "$-300", "$ (300.00)", "−300", "300.00-", "300,-"], [-300] * 6 + [300]),
        (["$1.5M", "200k", "2 million EUR", "1.2E+06", "1,5 Mio. €"], [1.5e6, 2e5, 2e6, 1.2e6, 1.5e6]),
        (["1.125", "0.5"], [1.125, 0.5]),
        (["1,125", "2,5"], [1.125, 2.5]),
        (["1.125", "2,5"], [1125, 2.5]),
        (["1.125", "2.000.000"], [1125, 2e6]),
        (["", None, "n/a", " $ -  "], [0] * 4),
    ],
)
def test_amounts(cells, expected):
    assert amounts(*cells) == expected


@pytest.mark.parametrize(
    "cell",
    [
        "TBD",
        "12%",
        "1,2,3",
        "1.2.3",
        "100-200",
        "12 34",
        "FY2021",
        "(5",
        "--5",
        "1e99",
        "9" * 400,
        True,
        "1.200",
    ],
)
def test_what_is_no_amount_or_may_be_two_is_refused_by_row_and_column(cell):
    with pytest.raises(InputError, match=r"f.csv, line 3: column 'cost'"):
        amounts("5", cell)


def test_a_mark_that_a_column_uses_in_both_ways_is_refused():
    with pytest.raises(InputError, match=r"'1,200' may mean 1200 or 1\.2"):
        amounts("1,200", "1.200,50")


@given(st.lists(st.integers(0, 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_any_sum_with_cents_is_read_back(cents, marks):
    typed = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in cents]
    assert amounts(*typed) == [n / 100 for n in cents]


def test_dates_of_any_spelling_are_their_year():
    cells = ["FY2021", "fy 21", "2021", 2021.0, "2021-03-05", "2021-03", "3/15/2021", "15.03.21", "20210305"]
    cells += ["March 5, 2021", "5-Mar-21", "Sept. 2021", "2021 Mar-Apr", "9/1/2021 12:00:00 AM", "03/2021"]
    assert set(groups(*cells, Moment("2021-03-05T10:00:00"))) == {2021}
    assert groups("44196", 44197.5, "2021-03-05", name="startDate") == [2020, 2021, 2021]
    assert groups("44196", "44197", name="candidate") == [44196, 44197]
    assert groups("1999", "", "n/a", None) == [1999, None, None, None]


@pytest.mark.parametrize("cell", ["2021-13-45", "202", "soon", "31/31/2021"])
def test_a_stray_value_among_dates_is_refused(cell):
    with pytest.raises(InputError, match="line 4: column 'Year'"):
        groups("2020", "2021", cell, name="Year")


@pytest.mark.parametrize(
    ("cells", "labels", "numbers"),
    [
        (
            ["2020/21", "FY19-20", "2019/2020", "n/a", "2020 – 2021"],
            ["FY19-20", "2020/21", None],
            [1, 0, 0, 2, 1],
        ),
        (["Q1 2021", "2020-Q4", "Q1 FY21", "Q2 2020"], ["Q2 2020", "2020-Q4", "Q1 2021"], [2, 1, 2, 0]),
        (["2000/01", "1999/00"], ["1999/00", "2000/01"], [1, 0]),
    ],
)
def test_a_period_is_one_group_however_it_is_typed_and_periods_are_in_order(cells, labels, numbers):
    grouping = filled(Groups("date"), cells).grouping()
    assert (grouping.labels, grouping.numbers.tolist(), grouping.is_time) == (labels, numbers, True)


def test_other_values_are_groups_as_they_stand():
    assert groups("NCI", " nci", "NA", "", "2020") == ["NCI", "NCI", "NA", None, "2020"]
    assert groups("2011-12", "2012-13") == ["2011-12", "2012-13"]
    assert groups("2010", "2020", "7100", name="cost centre") == [2010, 2020, 7100]
    assert not filled(Groups("age"), ["18-19", "20-21"]).grouping().is_time
    assert groups("007", "7") == ["007", "7"]
