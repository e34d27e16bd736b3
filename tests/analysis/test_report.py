import csv
import io
import json

import pytest
from lxml import html

from meshtag.analysis import estimates
from meshtag.analysis.report import page as report
from meshtag.analysis.report import sample

MARKUP = "</script><img src=x onerror=alert(1)><!-- $data"
OWN = ("--headings", "own")


def portfolio(title="A grant", cost="cost"):
    """Cancer rises from 10 of 50 records to 40; the respiratory diseases stay at 25."""
    text = io.StringIO()
    rows = [
        (
            f"{title} {n}",
            f"{'Neoplasms' if n < cancers else 'Humans'}; {'Asthma' if n % 2 else 'Humans'}",
            year,
            2,
        )
        for year, cancers in ((2020, 10), (2021, 40))
        for n in range(50)
    ]
    csv.writer(text).writerows([("title", "mesh", "year", cost), *rows])
    return text.getvalue()


def data_in(result):
    return json.loads(html.fromstring(result.stdout).get_element_by_id("data").text)


def test_a_year_column_gives_trends_unasked_and_only_a_real_change_is_clear(summarize):
    data = data_in(summarize(portfolio(), *OWN, "--format", "html"))
    trends = {category["name"]: category["trend"] for category in data["categories"]}
    assert data["halves"] == ["2020", "2021"]
    assert [trends["Neoplasms"][key] for key in ("earlier", "later", "is_clear")] == [0.2, 0.8, True]
    assert not trends["Respiratory Tract Diseases"]["is_clear"]


def test_a_report_keeps_to_its_size_with_records_for_every_number(summarize, monkeypatch):
    monkeypatch.setattr(report, "_MOST_BYTES", 4000)
    data = data_in(summarize(portfolio("A long title " * 10), *OWN, "--format", "html"))
    assert len(json.dumps(data, separators=(",", ":"))) < 4400
    for category in data["categories"]:
        assert {data["records"][number][2] for number in category["members"][::2]} == {0, 1}
        assert category["sizes"] == [count for count, _, _ in category["cells"]]


def test_the_costliest_records_are_listed_in_whatever_order_they_come(summarize, monkeypatch):
    monkeypatch.setattr(sample, "_MOST_ENTRIES", 5)
    monkeypatch.setattr(estimates, "_CHUNK", 7)
    table = "title,mesh,cost\n" + "".join(f"A grant,Neoplasms,{n * 37 % 101}\n" for n in range(101))
    data = data_in(summarize(table, *OWN, "--weight", "cost", "--format", "html"))
    assert [record[3] for record in data["records"]] == [100, 99, 98, 97, 96]


def test_a_row_of_totals_is_left_out_or_named(summarize, counts):
    table = "title,mesh,cost\n" + "".join(f"A grant,Neoplasms,£{n}00\n" for n in range(1, 6))
    options = (*OWN, "--weight", "cost", "--fractional")
    assert sum(counts(table + 'Total,,"£1,500"\n', *options).values()) == 1500
    assert "record 6 is the sum of all" in summarize(table + "All awards,,£1500\n", *options).stderr
    assert "sum of all" not in summarize(table, *options).stderr


def test_the_page_draws_its_numbers_and_markup_stays_text(summarize, browser, tmp_path):
    expect = pytest.importorskip("playwright.sync_api").expect
    path = tmp_path / "report.html"
    summarize(portfolio(MARKUP, MARKUP), *OWN, "--weight", MARKUP, "-o", path, name="<img>.csv")
    page, events = browser.new_page(), []
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    expect(page.locator("#size")).to_have_text(f"100 records · {MARKUP} 200 in all · 2020 to 2021")
    expect(page.locator("#changes .clear")).to_have_text(["Neoplasms20.0%80.0%+60.0clear"])
    expect(page.locator("#trends figure")).to_have_count(2)
    page.get_by_label("year").select_option("2021")
    areas = [box["width"] * box["height"] for box in (t.bounding_box() for t in page.locator(".tile").all())]
    assert areas[0] / areas[1] == pytest.approx(40 / 25, rel=0.01)
    page.locator(".tile").first.click()
    expect(page.locator("dialog tbody tr")).to_have_count(40)
    expect(page.locator("dialog td.title").first).to_have_text(f"{MARKUP} 0")
    assert (page.locator("img").count(), events) == (0, [path.as_uri()])
