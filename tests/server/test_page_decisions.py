"""On the review page no decision is lost, and none is made by accident."""

import random
import shutil
from contextlib import ExitStack

import pytest

from tests.server.browsing import (
    bring_to_front,
    button,
    download,
    expect,
    item,
    open_record,
    press,
    saved,
    shows,
    stale_tab,
    states,
    tap,
    upload,
    warns_on_leaving,
)
from tests.server.harness import EXPORT, FILES, RECORDS, accept, in_thread, operation, spelt
from tests.server.scripted import ASTHMA, MEDLINE, RIS, ScriptedIndexer


def add_qualifier(page, heading, name):
    button(page, f"Qualifiers of {heading}").click()
    page.get_by_role("checkbox", name=name).check()
    button(page, "Done").click()
    saved(page)


def test_two_tabs_qualifiers_are_both_kept_and_undo_takes_back_only_ones_own(tabs, api):
    record = api.upload()[0]
    first, second = (stale_tab(tabs, api, record) for _ in range(2))
    add_qualifier(first, "Asthma", "surgery")
    add_qualifier(second, "Asthma", "epidemiology")
    assert api.decided(record) == {"Asthma/*drug therapy/epidemiology/surgery"}
    bring_to_front(first)
    expect(item(first, "Asthma, accepted").locator(".qualifier")).to_have_count(3)
    press(second, "u")
    saved(second)
    assert api.decided(record) == {"Asthma/*drug therapy/surgery"}


def test_accepting_the_rest_leaves_another_tabs_rejections(tabs, api):
    record = api.upload()[0]
    first, second = (stale_tab(tabs, api, record) for _ in range(2))
    press(first, "r r")
    saved(first)
    press(second, "Shift+A")
    expect(second.get_by_role("alert")).to_contain_text("Asthma is rejected; Humans is rejected")
    expect(button(second, "Apply my change")).to_have_count(0)
    saved(second)
    assert api.decided(record) == {"-Asthma", "-Humans", "Budesonide", "Child"}
    press(second, "u")
    saved(second)
    assert api.decided(record) == {"-Asthma", "-Humans"}


def test_each_refused_change_waits_to_be_applied_or_dismissed_even_through_a_reload(tabs, api):
    record = api.upload()[0]
    page = stale_tab(tabs, api, record)
    for number, name in enumerate(["Humans", "Child"], 1):
        api.change(record, operation("state", name, "rejected"))
        button(page, f"Accept {name}").click()
        expect(page.get_by_role("alert")).to_have_count(number)
    assert warns_on_leaving(page)
    page.once("dialog", lambda question: question.accept())
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text(
        ["“Accepted Humans” is not saved", "“Accepted Child” is not saved"]
    )
    button(page, "Apply my change").first.click()
    expect(item(page, "Humans, accepted")).to_be_visible()
    expect(page.locator("#saving")).to_have_text("Not saved")
    button(page, "Dismiss").click()
    saved(page)
    assert not warns_on_leaving(page)
    assert api.decided(record) == {"Humans", "-Child"}


def test_decisions_on_own_headings_types_and_concepts_reach_the_export(tabs, api):
    page = open_record(tabs, api, api.upload(MEDLINE, "pubmed.nbib")[0])
    assert states(page, "type") == ["Review, undecided", "Journal Article, undecided", "Letter, undecided"]
    expect(page.get_by_role("list", name="Supplementary concepts").get_by_role("listitem")).to_contain_text(
        ["lecanemab", "nirsevimab"]
    )
    expect(page.locator("#unknown-headings")).to_contain_text("Not A Heading")
    for name in (
        "Reject Aspirin",
        "Major topic: Kenya",
        "Reject Letter",
        "Accept lecanemab",
        "Reject nirsevimab",
    ):
        button(page, name).click()
    add_qualifier(page, "Asthma", "epidemiology")
    text = download(page, "medline").decode()
    assert [line[6:] for line in text.splitlines() if line.startswith(("MH", "PT"))] == [
        *(
            "Journal Article",
            "Asthma/epidemiology/*surgery",
            "Anemia/genetics",
            "*Mice",
            "*Kenya",
            "Not A Heading",
        )
    ]
    assert "lecanemab" in text and "nirsevimab" not in text and "automatic" not in text


def test_an_export_names_the_columns_that_it_leaves_out_and_a_reviewed_csv_comes_back(tabs, api):
    page = open_record(tabs, api, api.upload(b"Title,Shelf\nAsthma,B2\n", "list.csv")[0])
    press(page, "a /")
    page.keyboard.type("BAN2401\n")
    expect(item(page, "lecanemab, accepted")).to_be_focused()
    download(page, "ris")
    expect(page.get_by_role("alert")).to_contain_text("Shelf")
    reviewed = download(page, "csv")
    page.get_by_role("link", name="all files").click()
    upload(page, reviewed, "again.csv")
    expect(page.locator("#file-name")).to_have_text("again.csv")
    assert states(page) == ["Asthma, accepted", "lecanemab, accepted"]
    assert download(page, "csv") == reviewed


def test_a_key_decides_only_what_has_the_focus(tabs, api):
    record, without_types, _ = api.upload()
    page = open_record(tabs, api, record)
    press(page, "t r")
    assert states(page, "type") == ["Review, rejected"]
    page.get_by_role("slider").focus()
    press(page, "a")
    page.get_by_label("Find a record").press_sequentially("far")
    saved(page)
    assert (api.decided(record), api.review(record)["rejected_publication_types"]) == (set(), ["Review"])

    page = open_record(tabs, api, without_types)
    press(page, "t r")
    assert states(page) == ["Malaria, undecided"]


def test_a_held_key_or_a_double_click_decides_once(tabs, api):
    page = open_record(tabs, api, api.upload()[0])
    for _ in range(3):
        page.keyboard.down("r")
    button(page, "Accept Child").dblclick()
    assert states(page) == [
        "Asthma, rejected",
        "Humans, undecided",
        "Budesonide, undecided",
        "Child, accepted",
    ]


def test_the_second_half_of_a_double_click_does_not_act_on_what_the_first_brought(tabs, api):
    record = api.upload()[0]
    page = open_record(tabs, api, record)
    button(page, "Add a heading").dblclick()
    expect(page.get_by_role("combobox", name="Search MeSH")).to_be_focused()
    press(page, "Escape")
    button(page, "Finish").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("No heading is accepted")
    press(page, "Escape")

    # Here the dialog's list comes to lie under the pointer.
    page.set_viewport_size({"width": 360, "height": 568})
    button(page, "Qualifiers of Asthma").click()
    page.get_by_role("checkbox", name="surgery").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("checkbox", name="surgery")).not_to_be_checked()
    page.get_by_label("Filter the qualifiers").fill("surgery")
    for _ in range(2):
        page.keyboard.down("Enter")
    saved(page)
    assert api.decided(record) == {"Asthma/*drug therapy/surgery"}


@pytest.mark.parametrize(("opener", "cover"), [("List of records", "#queue"), ("Export", "#export-dialog")])
def test_a_tap_beside_a_drawer_or_dialog_only_closes_it(tabs, api, opener, cover):
    record = api.upload()[0]
    page = open_record(tabs, api, record)
    page.set_viewport_size({"width": 390, "height": 800})
    box = button(page, "Accept Child").bounding_box()
    button(page, opener).click()
    expect(page.locator(cover)).to_be_visible()
    tap(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(cover)).to_be_hidden()
    assert "Child, undecided" in states(page)


def test_finish_pressed_twice_finishes_one_record_and_warns_if_nothing_is_accepted(tabs, api):
    records = api.upload()
    for record in records[:2]:
        api.save(record, accept("Kenya"))
    page = open_record(tabs, api, records[0], "?order=file")
    page.evaluate("() => { performance.now = () => window.time; window.time = 0; }")
    button(page, "Finish").click()
    shows(page, "Malaria near the lake")
    page.evaluate("window.time = 400")
    button(page, "Finish").click()
    saved(page)
    assert [api.review(record)["finished"] for record in records] == [True, False, False]

    page.evaluate("window.time = 2000")
    press(page, "f")
    shows(page, "Asthma at work")
    page.evaluate("window.time = 4000")
    press(page, "f")
    expect(page.get_by_role("dialog")).to_contain_text("No heading is accepted")
    press(page, "f Enter")
    expect(item(page, "Asthma, undecided")).to_be_focused()
    assert not api.review(records[2])["finished"]
    press(page, "f")
    button(page, "Finish anyway").click()
    expect(page.get_by_text("Every record here is finished")).to_be_visible()
    shows(page, "Asthma at work")  # keys do nothing while the next record is being looked for
    press(page, "u")
    expect(page.get_by_text("Every record here is finished")).to_be_hidden()
    expect(page.locator("#queue-count")).to_have_text("2 of 3 finished")


def test_a_file_does_not_open_under_someone_who_is_typing(tabs, api):
    page = tabs(api.url)
    api.indexer.open.clear()
    upload(page, RIS)
    expect(page.locator("#upload")).to_contain_text("indexed 0 of 3")
    page.get_by_label("Title", exact=True).press_sequentially("a far")
    api.indexer.open.set()
    expect(page.get_by_role("alert")).to_contain_text("search.ris is ready")
    page.keyboard.type("mer")
    expect(page.get_by_label("Title", exact=True)).to_have_value("a farmer")
    button(page, "Open it").click()
    shows(page, "Malaria near the lake")


def test_an_encoding_is_applied_only_to_the_file_that_it_was_typed_for(tabs, api):
    page = tabs(api.url)
    upload(page, b"Rubrik,Seiten\nAsthma,4\nMalaria,7\n", "refused.csv")
    page.get_by_label("Encoding").fill("cp1252")
    expect(page.locator("#reading-for")).to_contain_text("refused.csv")
    upload(page, "title,abstract\nSjögren,Dry eyes\n".encode(), "next.csv")
    shows(page, "Sjögren")


def test_with_the_server_away_finish_stays_on_the_record_and_is_saved_later(tabs, tmp_path):
    path = tmp_path / "reviews.sqlite"
    with in_thread(ScriptedIndexer(), path) as api:
        record = api.upload()[0]
        page = open_record(tabs, api, record)
    press(page, "a f")
    expect(page.get_by_role("alert")).to_contain_text("goes on trying to save")
    shows(page, ASTHMA["title"])
    assert warns_on_leaving(page)
    page.once("dialog", lambda question: question.accept())
    page.route("**/api/**", lambda route: route.abort())
    with in_thread(ScriptedIndexer(), path, port=api.port) as api:
        page.reload()
        assert api.decided(record) == set()
        page.unroute("**/api/**")
        saved(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert (api.decided(record), api.review(record)["finished"]) == ({"Asthma/*drug therapy"}, True)


def test_a_change_to_a_deleted_record_is_not_called_saved(tabs, api):
    page = stale_tab(tabs, api, api.upload()[0])
    api.delete(f"{FILES}/{api.files()[0]['id']}")
    press(page, "e")
    expect(page.get_by_role("alert")).to_contain_text("That file has been deleted")
    press(page, "a")
    expect(page.get_by_role("alert").first).to_contain_text("the record has been deleted")
    expect(page.locator("#saving")).to_have_text("Not saved")


def test_a_tab_left_open_decides_nothing_in_another_reviews_file(tabs, tmp_path):
    with in_thread(ScriptedIndexer(), tmp_path / "one.sqlite") as api:
        (record,) = api.upload(b"title,id\nAsthma at home,1\n", "one.csv")
        page = stale_tab(tabs, api, record)
    with in_thread(ScriptedIndexer(), tmp_path / "other.sqlite", port=api.port) as api:
        assert api.upload(b"title,id\nAsthma at work,1\n", "other.csv") == [record]
        press(page, "a")
        expect(page.get_by_role("alert")).to_contain_text("another reviews file")
        bring_to_front(page)
        button(page, "Review other.csv").click()
        shows(page, "Asthma at work")
        assert (states(page), api.decided(record)) == (["Asthma, undecided"], set())


def test_decisions_that_a_restored_backup_lacks_are_not_shown_as_saved(tabs, tmp_path):
    path, backup = tmp_path / "reviews.sqlite", tmp_path / "backup.sqlite"
    with in_thread(ScriptedIndexer(), path) as api:
        page = open_record(tabs, api, api.upload()[0])
        shutil.copy(path, backup)
        press(page, "a")
        saved(page)
    with in_thread(ScriptedIndexer(), backup, port=api.port):
        expect(item(page, "Asthma, undecided")).to_be_visible()


KEYS = ["j", "j", "k", "a", "a", "r", "c", "s", "u", "t", "Shift+A", "q Enter Escape", "q ArrowDown * Escape"]
SCREEN = """() => [...document.querySelectorAll("[data-item]")].map((row) => ({
    name: row.querySelector(".name").textContent,
    type: row.matches(".type"),
    state: row.ariaLabel.split(", ").at(-1),
    own: row.textContent.includes("in the record"),
    major: Boolean(row.querySelector(".star[aria-pressed=true]")),
    qualifiers: [...row.querySelectorAll(".qualifier")].map((q) => ({
        name: q.textContent.replace(", starred", ""), major: q.matches(".major"),
    })),
}))"""


@pytest.mark.parametrize("seed", [1])
def test_two_tabs_at_random_while_the_server_stops_and_starts(tabs, tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "reviews.sqlite"
    sent, answers = {}, {}

    def relay(route):
        """Note what the server acknowledges, and lose some of its answers on their way back."""
        if route.request.method != "PATCH":
            return route.continue_()
        change = route.request.post_data_json
        sent[change["id"]] = change["operations"]
        if not running:
            return route.abort()
        reply = api.change(record, *change["operations"], id=change["id"]).raise_for_status().json()
        first = answers.setdefault(change["id"], reply) is reply
        return route.abort() if first and len(answers) % 15 == 3 else route.fulfill(json=reply)

    with ExitStack() as server:
        api, running = server.enter_context(in_thread(ScriptedIndexer(), path)), True
        (record,) = api.upload(MEDLINE, "pubmed.nbib")
        pages = [stale_tab(tabs, api, record) for _ in range(2)]
        for page in pages:
            page.route(f"**{RECORDS}/{record}", relay)
        for step in range(80):
            if step % 20 == 10:
                running = False
                server.close()
            elif step % 20 == 17:
                api, running = server.enter_context(in_thread(ScriptedIndexer(), path, port=api.port)), True
            page = rng.choice(pages)
            if rng.random() < 0.15 and button(page, "Apply my change").count():
                button(page, "Apply my change").first.press("Enter")
            else:
                press(page, rng.choice(KEYS))
        for page in pages:
            page.wait_for_function(
                "() => !Object.values(sessionStorage).some((v) => JSON.parse(v).pending.length)"
            )
        assert sent.keys() == answers.keys() and len(sent) > 20

        # The last acknowledged value of each field is what the review holds.
        expected = {}
        for id in sorted(answers, key=lambda id: answers[id]["review"]["revision"]):
            for op, outcome in zip(sent[id], answers[id]["outcomes"], strict=True):
                if outcome == "applied":
                    expected[op["field"], op.get("ui"), op.get("name")] = op
        review = api.review(record)
        check = api.change(record, *({**op, "was": None} for op in expected.values())).json()
        assert (set(check["outcomes"]), check["review"]) == ({"unchanged"}, review)

        for page in pages:
            bring_to_front(page)
            for decision in review["decisions"]:
                state = "accepted" if decision["accepted"] else "rejected"
                expect(item(page, f"{decision['name']}, {state}")).to_be_attached()
            page.wait_for_function(
                "async (id) => (await import('./static/draft.js')).fetchDraft(id).then(Boolean)", arg=record
            )
        screen, other = (page.evaluate(SCREEN) for page in pages)
        assert screen == other
        kept = [
            row for row in screen if row["state"] == "accepted" or (row["own"] and row["state"] != "rejected")
        ]
        accepted = {spelt(row) for row in kept if row["state"] == "accepted"}
        standing = {*map(spelt, kept), "Not A Heading"}
        for format in ("jsonl", "medline", "ris", "bibtex", "pubmed-xml", "csv", "xlsx"):
            (back,) = api.upload(api.get(EXPORT, params={"format": format, "file": 1}).content, "back")
            assert api.standing(back) == (accepted if format == "jsonl" else standing), format
