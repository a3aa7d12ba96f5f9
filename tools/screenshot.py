"""Retakes the README's picture of the explorer: `python -m tools.screenshot`.

It needs Playwright, and Chromium on the PATH.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tools.serving import served

PICTURE = Path(__file__).resolve().parents[1] / "docs/explorer.png"
POSITION = "N:d4e4f4c5d5+P:f6g6f7g7f8+L:b2c2d2e2b3+T:b5b6a7b7c7"


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def main() -> None:
    chromium = find_chromium()
    if chromium is None:
        raise SystemExit("there is no chromium on the PATH")
    with (
        tempfile.TemporaryDirectory() as db,
        served("--db", db) as url,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1200, "height": 800}, device_scale_factor=1.5)
        page.goto(f"{url}?position={POSITION}")
        page.get_by_role("button", name="Lengths").click(timeout=60_000)
        expect(page.locator("#proviso")).to_contain_text("plies", timeout=60_000)
        expect(page.locator("#search")).to_be_hidden(timeout=60_000)
        page.locator("#moves button").first.hover()
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
