"""The review page in Chromium."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.server.browsing import button, download, expect, open_record, press, saved, shows, states, upload
from tests.server.harness import EXPORT, TOKEN, in_process, in_thread
from tests.server.proxy import tls_proxy
from tests.server.scripted import ASTHMA, RIS, ScriptedIndexer


def test_the_whole_job_by_keyboard(tabs, api):
    page = tabs(api.url)
    upload(page, RIS)
    title = page.locator("#title")
    expect(title).to_have_text("Malaria near the lake")  # the least certain
    expect(page.locator("#queue-list a")).to_have_count(3)
    press(page, "a /")
    page.keyboard.type("kenya\n")
    expect(page.get_by_role("listitem", name="Kenya, accepted")).to_be_focused()
    press(page, "f")

    shows(page, ASTHMA["title"])
    press(page, "q")
    page.keyboard.type("surg\ndrug\nepi*")
    press(page, "Escape")
    expect(page.get_by_role("listitem", name="Asthma, accepted")).to_be_focused()
    press(page, "j r s j a u t Space")
    wanted = ["Asthma, accepted", "Humans, rejected", "Budesonide, accepted", "Child, undecided"]
    assert states(page) == wanted
    saved(page)

    page.reload()
    expect(page.locator("#queue-count")).to_have_text("1 of 3 finished")
    assert states(page) == wanted
    press(page, "e")
    page.get_by_role("dialog").get_by_label("Format").select_option("jsonl")
    with page.expect_download() as file:
        button(page, "Download").press("Enter")
    assert file.value.suggested_filename == "search-reviewed.jsonl"

    def spelt(heading):
        parts = [heading, *heading["qualifiers"]]
        return "/".join("*" * part["major"] + part["name"] for part in parts)

    records = map(json.loads, file.value.path().read_text().splitlines())
    assert [(list(map(spelt, record["headings"])), record["publication_types"]) for record in records] == [
        (["*Asthma/*epidemiology/surgery", "*Budesonide"], ["Review"]),
        (["*Malaria/*epidemiology", "Kenya"], []),
    ]


def test_pasting_evidence_and_the_threshold(tabs, api):
    page = tabs(api.url)
    page.get_by_label("Title", exact=True).fill(ASTHMA["title"])
    page.get_by_label("Abstract", exact=True).fill(ASTHMA["abstract"])
    button(page, "Suggest headings").click()
    page.get_by_role("listitem", name="Child, undecided").hover()
    # The abstract has a letter beyond U+FFFF before these words.
    expect(page.locator("#text mark.match")).to_have_text(["children", "children"])
    expect(page.locator("#text mark.word")).to_have_text(["inhaler"])

    button(page, "Asthma").click()
    expect(page.locator(".details")).to_contain_text("Diseases › Respiratory Tract Diseases › Lung Diseases")
    link = page.get_by_role("link", name="Asthma at NLM")
    expect(link).to_have_attribute("href", "https://meshb.nlm.nih.gov/record/ui?ui=D001249")

    page.get_by_role("slider", name="Threshold").fill("0.1")
    button(page, "Reject Pneumonia").click()
    page.get_by_role("slider", name="Threshold").fill("0.96")
    button(page, "Accept the rest").click()
    assert states(page) == ["Asthma, accepted", "Pneumonia, rejected"]
    saved(page)
    assert [heading["name"] for heading in api.get(EXPORT).json()["headings"]] == ["Asthma"]


def test_a_decision_made_while_the_server_is_down_is_saved_when_it_returns(tabs, toy_model, tmp_path):
    arguments = "--model", toy_model, "--reviews", tmp_path / "reviews.sqlite"
    with in_process(*arguments) as api:
        record = api.upload()[0]
        page = open_record(tabs, api, record)
        button(page, "Accept Asthma").click()
        saved(page)
    button(page, "Finish").click()
    expect(page.locator("#saving")).to_have_text("Not saved")
    with in_process(*arguments, port=api.port) as api:
        saved(page)
        review = api.review(record)
    assert ([decision["name"] for decision in review["decisions"]], review["finished"]) == (["Asthma"], True)


def test_a_long_file_shows_progress_and_is_walked_past_its_first_page(tabs, api):
    page = tabs(api.url)
    api.indexer.open.clear()
    upload(page, b"title,abstract\n" + b"".join(b"Asthma %d,Flour\n" % n for n in range(102)), "long.csv")
    expect(page.locator("#upload")).to_have_text("long.csv: indexed 0 of 102 records")
    api.indexer.open.set()
    title = page.locator("#title")
    expect(title).to_have_text("Asthma 0")
    page.get_by_role("link", name="Asthma 99").click()
    expect(title).to_have_text("Asthma 99")
    for key, number in [("a f", 100), ("n", 101), ("a f", 0), ("u", 101), ("p", 100), ("p", 99)]:
        press(page, key)
        shows(page, f"Asthma {number}")
    expect(page.locator("#queue-count")).to_have_text("1 of 102 finished")


def test_a_dropped_file_that_is_refused_can_be_read_again_and_deleted(tabs, api):
    page = tabs(api.url)
    expect(page.get_by_role("heading", name="Or bring a file")).to_be_visible()
    page.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["Rubrik,Seiten\\nAsthma,4\\nMalaria,7\\n"], "liste.csv"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(page.get_by_role("alert")).to_contain_text("Rubrik")
    expect(page.get_by_text("name yours with “Title column” or “Abstract column”")).to_be_visible()
    page.get_by_label("Title column").fill("Rubrik")
    button(page, "Read it again").click()
    expect(page.locator("#title")).to_have_text("Malaria")
    page.get_by_role("link", name="all files").click()
    button(page, "Delete liste.csv").click()
    button(page, "Delete").click()
    expect(page.locator("#library")).to_be_hidden()
    assert api.files() == []


def test_markup_stays_text(tabs, api):
    markup = '<img src=x onerror="document.title=1"><script>document.title=1</script> asthma <textarea>'
    page = tabs(api.url)
    page.get_by_label("Title", exact=True).fill(markup)
    page.get_by_label("Abstract", exact=True).fill(markup)
    button(page, "Suggest headings").click()
    for place in ("#title", "#abstract", "#queue-list .title"):
        expect(page.locator(place)).to_have_text(markup)
    api.upload(RIS, markup)
    page.get_by_role("link", name="all files").click()
    expect(page.locator("#file-list strong").first).to_have_text(markup)
    expect(page.locator("main img, main script, #record textarea")).to_have_count(0)


def test_the_token_is_asked_for_or_taken_from_the_address(tabs, tmp_path):
    with in_thread(ScriptedIndexer(), tmp_path / "reviews.sqlite", TOKEN) as guarded:
        page = tabs(f"{guarded.url}#token=wrong")
        expect(page.get_by_role("dialog")).to_contain_text("not accepted")
        assert "token" not in page.url
        page.get_by_label("Token", exact=True).fill(TOKEN)
        press(page, "Enter")
        upload(page, RIS)
        expect(page.locator("#title")).to_have_text("Malaria near the lake")


def test_another_sites_page_reaches_the_annif_routes_alone(tabs, api, tmp_path):
    other = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=other.serve_forever, args=(0.02,), daemon=True).start()
    attempts = """async (url) => [
        await fetch(`${url}api/reviews/files`).then(() => "read", () => "blocked"),
        (await fetch(`${url}api/reviews/files`, { method: "POST", mode: "no-cors", body: "Asthma" })).type,
        (await (await fetch(`${url}v1/projects/mesh`)).json()).project_id,
    ]"""
    with other:
        outcomes = tabs(f"http://127.0.0.1:{other.server_port}/").evaluate(attempts, api.url)
        other.shutdown()
    assert outcomes == ["blocked", "opaque", "mesh"]
    assert api.files() == []


def test_on_a_phone_all_fits_and_every_control_has_a_name(tabs, api):
    page = open_record(tabs, api, api.upload()[0])
    page.set_viewport_size({"width": 360, "height": 640})
    button(page, "Accept Asthma").click()
    button(page, "List of records").click()
    page.get_by_role("link", name="Asthma at work").click()
    expect(page.locator("#queue")).to_be_hidden()
    expect(button(page, "Finish")).to_be_in_viewport(ratio=1)
    for address in (page.url, f"{api.url}#/"):
        page.goto(address)
        expect(page.locator("#record" if "records" in address else "#file-list")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        controls = re.findall(
            r"- '?(?:button|link|textbox|slider|combobox)(.*)", page.locator("body").aria_snapshot()
        )
        assert len(controls) > 5
        assert all(rest.startswith(' "') for rest in controls)


def test_the_api_reference_loads_from_this_server_alone(tabs, api):
    expect(tabs(f"{api.url}docs").get_by_text("/api/reviews/export")).to_be_visible()


def test_behind_a_tls_proxy_under_a_path_prefix(tabs, api, tmp_path):
    with tls_proxy(api.port) as address:
        expect(tabs(address).get_by_role("alert")).to_contain_text(
            "behind a proxy the reviews need a token", ignore_case=True
        )
    with (
        in_thread(ScriptedIndexer(), tmp_path / "reviews.sqlite", TOKEN) as guarded,
        tls_proxy(guarded.port) as address,
    ):
        page = tabs(f"{address}#token={TOKEN}")
        upload(page, RIS)
        shows(page, "Malaria near the lake")
        press(page, "a")
        assert b"Malaria/*epidemiology" in download(page, "ris")
        page.goto(f"{address}docs")
        page.get_by_text("/api/health").click()
        button(page, "Try it out").click()
        button(page, "Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"mesh_year": 2024')
