"""The review page in Firefox and WebKit, through WebDriver. Each skips where its programs are missing."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.server.scripted import MEDLINE

webdriver = pytest.importorskip("selenium.webdriver")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


def firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.proxy.type", 0)
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(stack):
    driver, xvfb = program("WebKitWebDriver"), program("Xvfb")
    screen = stack.enter_context(
        subprocess.Popen([xvfb, "-displayfd", "1"], stdout=subprocess.PIPE, text=True)
    )
    stack.callback(screen.terminate)
    environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(
        webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(driver, env=environment)
    )


@pytest.fixture(params=[firefox, webkit])
def driver(request, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with ExitStack() as stack:
        browser = stack.enter_context(request.param(stack))
        browser.set_window_size(1280, 900)
        yield browser


def test_a_record_is_reviewed_by_keyboard_and_pointer(driver, api):
    def until(condition):
        return WebDriverWait(driver, 30, 0.1).until(lambda _: condition())

    def find(selector):
        return until(lambda: driver.find_element("css selector", selector))

    def press(keys):
        webdriver.ActionChains(driver).send_keys(keys).perform()

    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    driver.get(api.url)
    find('[aria-label="Review pubmed.nbib"]').click()
    find('[aria-label="Asthma, undecided"]')
    press(f"qepi{webdriver.Keys.ENTER}")
    find("#qualifier-dialog .primary").click()
    until(lambda: driver.switch_to.active_element.get_attribute("aria-label") == "Asthma, accepted")
    press("jr")
    find('[aria-label="Accept lecanemab"]').click()
    press(f"tr/malaria{webdriver.Keys.ENTER}")
    find('[aria-label="Malaria, accepted"]')
    press("f")
    until(find("#all-finished").is_displayed)
    assert api.decided(record) == {"Asthma/epidemiology/*surgery", "-Anemia", "lecanemab", "Malaria"}
    assert api.review(record)["rejected_publication_types"] == ["Review"]
    driver.refresh()
    assert find('[aria-label="Anemia, rejected"]').is_displayed()
