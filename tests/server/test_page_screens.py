"""What the review page lists and says."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.server.browsing import button, expect, numbered, open_record, press, shows, upload
from tests.server.harness import RECORDS, accept, in_thread
from tests.server.scripted import ASTHMA, MEDLINE, RIS, ScriptedIndexer


def listed(page):
    return page.locator("#queue-list .title")


def test_undo_across_records_says_what_it_undid_even_on_a_small_phone(tabs, api):
    page = open_record(tabs, api, api.upload()[0])
    page.set_viewport_size({"width": 320, "height": 568})
    press(page, "a r n")
    shows(page, "Asthma at work")
    button(page, "Undo").click()
    shows(page, ASTHMA["title"])
    status = page.locator("#last-action")
    expect(status).to_have_text("Undone: Rejected Humans")
    expect(status).not_to_have_css("color", "rgba(0, 0, 0, 0)")
    assert status.evaluate("line => line.clientWidth > 250 && line.scrollWidth <= line.clientWidth")
    for name in ("Finish", "Accept the rest", "Export", "Accept Humans"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_list_follows_the_order_as_indexing_changes_it(tabs, api):
    first = api.upload(numbered(250, lambda number: "Malaria" if number >= 200 else "Asthma"), "long.csv")[0]
    with closing(sqlite3.connect(api.reviews)) as db, db:
        db.execute("UPDATE reviews SET certainty = NULL WHERE title LIKE 'Malaria%'")
    page = open_record(tabs, api, first)
    expect(page.locator("#queue-note")).to_contain_text("of 250: the order may change")
    button(page, "Show more").click()
    expect(listed(page)).to_have_count(200)
    api.post(RECORDS, json=ASTHMA)  # sets the indexing going again
    expect(page.locator("#queue-note")).to_be_empty()
    button(page, "Show more").click()
    wanted = [f"Malaria {n}" for n in range(200, 250)] + [f"Asthma {n}" for n in range(200)]
    expect(listed(page)).to_have_text(wanted)


def test_a_record_is_found_and_a_reload_keeps_the_order_and_the_place(tabs, api):
    page = open_record(tabs, api, api.upload(numbered(420), "long.csv")[0])
    page.get_by_label("Order of records").select_option("title")
    expect(listed(page).nth(2)).to_have_text("Asthma 10")
    page.locator(".heading").click()
    press(page, "g")
    page.keyboard.type("id378")
    expect(listed(page)).to_have_text(["Asthma 378"])
    press(page, "Enter")
    shows(page, "Asthma 378")
    page.get_by_label("Find a record").fill("")
    page.reload()
    expect(page.locator("#queue-list [aria-current]")).to_be_in_viewport()
    expect(page.get_by_label("Order of records")).to_have_value("title")
    press(page, "n")
    shows(page, "Asthma 379")
    press(page, "n")
    shows(page, "Asthma 38")
    button(page, "Show earlier").click()
    expect(listed(page)).to_have_count(200)


def test_a_filter_does_not_carry_over_to_another_file(tabs, api):
    page = open_record(tabs, api, api.upload(MEDLINE, "pubmed.nbib")[0])
    page.get_by_label("Records to show").select_option("finished")
    page.get_by_role("link", name="all files").click()
    upload(page, RIS)
    expect(listed(page)).to_have_count(3)
    expect(page.get_by_label("Records to show")).to_have_value("todo")


def test_a_click_on_the_file_list_outlasts_a_redraw(tabs, api):
    api.upload()
    page = tabs(api.url)
    button(page, "Review search.ris").hover()
    page.mouse.down()
    api.save(api.upload()[0], accept("Asthma"), finished=True)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#file-list")).to_contain_text("1 of 3 records finished")
    page.mouse.up()
    shows(page, "Malaria near the lake")


def test_a_text_pasted_twice_is_one_clean_record_that_can_be_deleted(tabs, api):
    page = tabs(api.url)
    page.get_by_label("Title", exact=True).fill("<i>Asthma</i> &amp; p<0.05")
    button(page, "Suggest headings").dblclick()
    shows(page, "Asthma & p<0.05")
    expect(page.locator("#queue-count")).to_have_text("0 of 1 finished")
    button(page, "Delete this record").click()
    button(page, "Delete").click()
    expect(page.locator("#paste")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert api.files() == []


def test_a_file_dropped_twice_at_once_is_listed_once(tabs, api):
    page = tabs(api.url)
    api.indexer.open.clear()
    upload(page, RIS)
    upload(page, RIS)
    api.indexer.open.set()
    shows(page, "Malaria near the lake")
    page.get_by_role("link", name="all files").click()
    upload(page, RIS.replace(b"\n", b"\r\n"), "copy.ris")
    expect(page.get_by_role("alert")).to_contain_text("copy.ris has the same records as search.ris")
    assert len(api.files()) == 1


def test_progress_goes_on_after_a_restart(tabs, tmp_path):
    path, held = tmp_path / "reviews.sqlite", ScriptedIndexer()
    held.open.clear()
    with in_thread(held, path) as api:
        page = tabs(api.url)
        upload(page, RIS)
        expect(page.locator("#upload")).to_contain_text("indexed 0 of 3")
        page.route("**/api/**", lambda route: route.abort())
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        held.open.set()
    with in_thread(ScriptedIndexer(), path, port=api.port):
        page.unroute("**/api/**")
        shows(page, "Malaria near the lake")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_messages_suit_the_page_and_the_file(tabs, api):
    page = tabs(api.url)
    png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
    for name, content in [
        ("photo.png", png),
        ("pmids.txt", b"31452104\n32015507\n"),
        ("odd.xml", b"<?xml version='1.0'?><a/>"),
    ]:
        upload(page, content, name)
        notice = page.get_by_role("alert").filter(has_text=name)
        expect(notice).to_be_visible()
        expect(notice).not_to_contain_text(re.compile("--|encoding", re.IGNORECASE))
        expect(page.get_by_role("alert")).to_have_count(1)
    upload(page, b'{"title": "Kinder und Husten"}\n' + b'{"title": broken\n' * 30, "list.jsonl")
    shows(page, "Kinder und Husten")
    expect(page.locator("#warnings")).to_contain_text("does not seem to be in English")
    expect(page.locator("#no-headings")).to_contain_text("no heading to offer")
    page.get_by_role("link", name="all files").click()
    page.locator("#file-list summary").click()
    expect(page.get_by_text("These are the first 20; 10 more are not listed.")).to_be_visible()


@pytest.mark.parametrize(
    ("title", "warning", "advice"),
    [
        ("The sonnet and pneumonia", "not seem to be about biomedicine", "no heading to offer"),
        ("Pneumonia?", "too short", "Lower it"),
    ],
)
def test_a_warning_is_shown_with_advice_that_suits_it(tabs, api, title, warning, advice):
    page = open_record(tabs, api, api.post(RECORDS, json={"title": title}).json()["id"])
    expect(page.locator("#warnings")).to_contain_text(warning)
    expect(page.locator("#no-headings")).to_contain_text(advice)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 320)])
def test_axe_finds_no_fault_in_any_view_or_dialog(tabs, api, scheme, width):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = open_record(tabs, api, api.upload(MEDLINE.replace(b" and ", b" und "), "pubmed.nbib")[0])
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})

    def check():
        results = axe.run(page)
        assert not results.violations_count, results.generate_report()

    press(page, "i r")
    check()
    for keys, seen in [
        ("f", "#question-yes"),
        ("a k k q", "#qualifiers"),
        ("/ a s", "#hits li"),
        ("e", "#download"),
        ("?", "#keys"),
    ]:
        press(page, keys)
        expect(page.locator(seen).first).to_be_visible()
        check()
        press(page, "Escape")
    page.get_by_role("link", name="all files").click()
    page.get_by_text("If a file is not understood").click()
    expect(page.locator("#file-list")).to_be_visible()
    check()


def test_a_document_says_which_part_of_it_is_shown(tabs, api):
    abstract = "Bakers were asked about flour at their work. " * 8
    paper = f"# Asthma at work\n\n## Abstract\n\n{abstract}\n\n## Introduction\n\nWe asked."
    page = open_record(tabs, api, api.upload(paper.encode(), "paper.md")[0])
    expect(page.locator("#source")).to_contain_text("Text: the abstract")
