"""The page that drafts and checks a search, in Chromium, and its routes."""

import openpyxl
import pytest

from tests.server.browsing import button, expect
from tests.server.harness import TOKEN, in_thread, refusal
from tests.server.scripted import ScriptedIndexer

SEEDS = """id,title,abstract,mesh
11,Budesonide for asthma in children,Wheeze fell.,*Asthma/drug therapy; Budesonide; Humans
12,Asthma and budesonide in women,An inhaler was used.,
13,Budesonide against asthma: <img src=x> is text,The airway opened.,Asthma; Humans
14,Asthma after budesonide,Lung function rose.,Asthma; Budesonide
99,Bednets against malaria,Mosquitoes bit less.,Malaria; Kenya
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, text, name="seeds.csv"):
    page.evaluate(DROP, [name, text])


def finds(page, count):
    expect(page.locator("#coverage")).to_have_text(f"Finds {count} seeds")


def test_drop_seeds_tick_terms_and_copy_the_strategy(tabs, api):
    page = tabs(api.url)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="draft a search").click()
    page.wait_for_url("**/strategy/*")
    drop(page, SEEDS)
    finds(page, "4 of 5")
    expect(page.locator("#seeds .missed")).to_contain_text("99 · does not fit the others")
    expect(page.locator("#seeds")).to_contain_text("<img src=x> is text")
    button(page, "Remove 99").click()
    finds(page, "4 of 4")

    page.locator('[data-key^="Budesonide|text|budesonide"] input').uncheck()
    page.locator('[data-key="Budesonide|heading|Budesonide"] input').uncheck()
    expect(page.locator("#lines")).not_to_contain_text("udesonide")
    page.get_by_label("Add a heading or phrase").fill("wheeze*")
    button(page, "Add").click()
    finds(page, "1 of 4")
    expect(page.locator("#seeds .missed").first).to_contain_text("lacks wheeze*")

    page.reload()
    finds(page, "1 of 4")
    page.get_by_label("Database", exact=True).select_option("ovid")
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert (copied[0], copied[-2:]) == ("1. exp Asthma/", ["4. (wheeze*).ti,ab.", "5. 3 and 4"])

    with page.expect_download() as file:
        button(page, "Save as xlsx").click()
    with file.value.path().open("rb") as stream:
        rows = {row[0]: row[4:] for row in openpyxl.load_workbook(stream)["Grid"].values}
    assert rows["Budesonide"] == ("NLM", "suggested", "suggested", "NLM")


def test_check_a_strategy_after_a_file_that_is_refused(tabs, api):
    page = tabs(f"{api.url}static/strategy/index.html")
    drop(page, "%PDF-\0", "notes.ris")
    expect(page.locator("#notices")).to_contain_text("notes.ris")
    drop(page, SEEDS)
    finds(page, "4 of 5")
    page.get_by_role("textbox", name="Check your own").fill("1. exp Asthma/\n2. Budesonid/\n3. 1 or 2")
    button(page, "Check it on the seeds").click()
    for text in ("It finds 4 of 5 seeds", 'did you mean "Budesonide"?', "99 is missed", "exp Malaria/"):
        expect(page.locator("#checked")).to_contain_text(text)


@pytest.mark.parametrize("route", ["draft", "lines", "check", "export"])
def test_a_body_of_another_shape_is_refused(api, route):
    assert "not as expected" in refusal(api.post(f"/api/search/{route}", json={"seeds": []}), 400)


def test_the_routes_need_the_servers_token(tmp_path):
    with in_thread(ScriptedIndexer(), tmp_path / "reviews.sqlite", TOKEN) as api:
        refusal(api.post("/api/search/seeds", content=SEEDS), 401)
        reply = api.post("/api/search/seeds", content=SEEDS, headers={"Authorization": f"Bearer {TOKEN}"})
        assert [seed["label"] for seed in reply.json()["seeds"]] == ["11", "12", "13", "14", "99"]
