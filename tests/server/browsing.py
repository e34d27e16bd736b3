"""What a person does on the review page."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=15_000)


def upload(page, content, name="search.ris"):
    expect(page.get_by_role("heading", name="Or bring a file")).to_be_visible()
    page.get_by_label("Drop files here").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def numbered(count, text=lambda number: "Asthma"):
    return ("id,title\n" + "".join(f"id{n},{text(n)} {n}\n" for n in range(count))).encode()


def open_record(tabs, api, record, settings=""):
    page = tabs(f"{api.url}#/records/{record}{settings}")
    expect(page.locator("#queue-count")).to_contain_text("finished")
    return page


def stale_tab(tabs, api, record):
    """A tab that does not hear of other tabs' changes, as one in the background does not."""
    page = open_record(tabs, api, record)
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true, configurable: true })")
    return page


def bring_to_front(page):
    page.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def tap(page, x, y):
    """With a finger, whose click goes to whatever is there once it has lifted."""
    session = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def item(page, name):
    return page.get_by_role("listitem", name=name, exact=True)


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def shows(page, title):
    expect(page.locator("#title")).to_have_text(title)
    expect(page.locator("#record")).to_have_attribute("aria-busy", "false")


def states(page, kind="heading"):
    return page.locator(f"li.{kind}").evaluate_all("rows => rows.map((row) => row.ariaLabel)")


def download(page, format):
    button(page, "Export").click()
    page.get_by_role("dialog").get_by_label("Format").select_option(format)
    with page.expect_download() as file:
        button(page, "Download").click()
    return file.value.path().read_bytes()


def warns_on_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")
