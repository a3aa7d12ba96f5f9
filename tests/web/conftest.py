"""A browser for the page's tests: Chromium, or Firefox if PENTODB_BROWSER says so.

With PENTODB_REQUIRE_BROWSER set, a missing browser fails.
"""

import os
import shutil
from contextlib import ExitStack
from functools import cache
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.staticfiles import StaticFiles

from pentodb import Pentodb, Rules
from tests.support.servers import PATIENCE, serving
from tests.web.driving import FIREFOX, LAN_NAMES
from tools.screenshot import find_chromium

# The first three double a window's cost. The rest are from Playwright's list, which this replaces.
UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AimEnabled,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,"
    "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch"
)
# Work that Firefox would do at every visit, and that no test needs.
FRUGAL = {
    "browser.cache.disk.enable": False,
    "browser.chrome.site_icons": False,
    "browser.sessionhistory.max_total_viewers": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "places.history.enabled": False,
    "ui.prefersReducedMotion": 1,
}

expect.set_options(timeout=PATIENCE * 500)


def pytest_configure(config):
    config.addinivalue_line("markers", "every_browser: leans on what browsers do differently")


def launch(driver, program):
    if FIREFOX:  # this channel drives a stock Firefox, by WebDriver BiDi
        names = {"network.dns.localDomains": ",".join(LAN_NAMES)}
        return driver.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=FRUGAL | names
        )
    names = ",".join(f"MAP {name} 127.0.0.1" for name in LAN_NAMES)
    flags = [f"--host-resolver-rules={names}", "--no-proxy-server", f"--disable-features={UNUSED}"]
    return driver.chromium.launch(executable_path=program, args=flags)


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="package")
def browser():
    program = shutil.which("firefox") if FIREFOX else find_chromium()
    if not program:
        give_up = pytest.fail if os.environ.get("PENTODB_REQUIRE_BROWSER") else pytest.skip
        give_up(f"there is no {'firefox' if FIREFOX else 'chromium'} on the PATH")
    with sync_playwright() as driver:
        launched = launch(driver, program)
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def solved(tmp_path_factory):
    db = tmp_path_factory.mktemp("solved")
    with Pentodb(db, board="5x5") as pentodb:
        pentodb.build(2)
    return db


@pytest.fixture(scope="package")
def url(solved):
    with serving(solved) as explorer:
        yield explorer.url


@pytest.fixture(scope="package")
def standard(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("standard"), Rules(), book=True) as explorer:
        yield explorer.url


@pytest.fixture(scope="package")
def tabs(browser):
    """One for the mouse and one for fingers. A new tab costs more than most tests, so all share."""

    @cache
    def tab(touch):
        page = browser.new_page(has_touch=touch, is_mobile=touch)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        return page

    return tab


@pytest.fixture
def cached_files(monkeypatch):
    """Lets the browser keep the page's files between tests, which halves the cost of a visit."""
    file_response = StaticFiles.file_response

    def cacheable(*arguments, **options):
        response = file_response(*arguments, **options)
        response.headers["Cache-Control"] = "max-age=3600, immutable"
        return response

    monkeypatch.setattr(StaticFiles, "file_response", cacheable)


@pytest.fixture
def visit(tabs, url, cached_files):
    """Opens an address afresh, and fails the test if the page throws or asks another server.

    Its clock stands still until the test runs it.
    """
    faults = []

    def leave(page):
        page.mouse.move(0, 0)
        page.goto(f"{url}icon.svg")  # about:blank would take a new process

    def listen(page, event, listener):
        page.on(event, listener)
        last_visit.callback(page.remove_listener, event, listener)

    def open_page(address, *, touch=False, size=None, also_asks=None):
        if FIREFOX and touch:
            pytest.skip("Playwright sends no touches to a stock Firefox")
        last_visit.close()
        page, origins = tabs(touch), (urljoin(address, "/"), also_asks or address)
        width, height = size or ((360, 740) if touch else (1280, 720))
        if page.viewport_size != (viewport := {"width": width, "height": height}):
            page.set_viewport_size(viewport)
        last_visit.callback(leave, page)
        if not also_asks:  # Firefox reports another site's refused request as that page's error
            listen(page, "pageerror", lambda error: faults.append(error))
        listen(page, "request", lambda sent: sent.url.startswith(origins) or faults.append(sent))
        page.goto(address)
        return page

    with ExitStack() as last_visit:
        yield open_page
    assert faults == []
