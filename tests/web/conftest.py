"""A browser for the page's tests: Chromium, or Firefox if PENTODB_BROWSER says so.

With PENTODB_REQUIRE_BROWSER set, a missing browser fails.
"""

import os
import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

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

expect.set_options(timeout=PATIENCE * 500)


def launch(driver, program):
    if FIREFOX:  # this channel drives a stock Firefox, by WebDriver BiDi
        names = {"network.dns.localDomains": ",".join(LAN_NAMES)}
        return driver.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=names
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


@pytest.fixture
def visit(browser):
    """Opens pages, and fails the test if one throws or asks for anything from elsewhere.

    A page's clock stands still until the test runs it, unless it is `ticking`.
    """
    pages, faults = [], []

    def open_page(address, *, ticking=False, **options):
        if FIREFOX and options.get("has_touch"):
            pytest.skip("Playwright sends no touches to a stock Firefox")
        page = browser.new_page(**options)
        pages.append(page)
        origin = urljoin(address, "/")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent))
        if not ticking:
            page.clock.install(time=0)
            page.clock.pause_at(3600)
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
