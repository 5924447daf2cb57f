"""A lesson's web page and a replay, in a real browser."""

import shutil
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from tdtui import Run
from tdtui.bundled import lesson_names

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
NASTY = "</script><img src=x onerror=alert(1)>"
LESSON = f"""
# `{NASTY}`

`{NASTY}` [a link](javascript:alert(1)) $\\frac{{1}}{{2}}$ ![a square](square.png) <!-- a secret -->

| rule | value |
|---|---|
| SARSA | -1 |

# Moving

```tdtui
animate 30; step 20
```

# Last
"""


@pytest.mark.parametrize("name", lesson_names())
@pytest.mark.slow
def test_a_bundled_lesson_is_under_a_megabyte(cli, name):
    cli("lesson", name, "-o", "l.html")
    assert 10_000 < Path("l.html").stat().st_size < 1_000_000


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_in_chromium(cli):
    Image.new("RGB", (7, 7)).save("square.png")
    Path("l.md").write_text(LESSON)
    cli("lesson", "l.md", "-o", "l.html")
    Path("square.png").unlink()
    assert "secret" not in Path("l.html").read_text("utf-8")
    Run("cliff").learn(steps=30).replay(10, 20).save("replay.html")
    address, events = Path("l.html").absolute().as_uri(), []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(offline=True, has_touch=True).new_page()
        for kind in ("dialog", "pageerror", "console", "requestfailed"):
            page.on(kind, lambda event: events.append(event))
        page.goto(address)
        shown = page.locator("section.shown")
        expect(shown.locator("h1")).to_contain_text(NASTY)
        expect(shown.locator(".caption")).to_contain_text(NASTY)
        expect(shown.locator("td").first).to_have_text("SARSA")
        expect(shown.locator("math mfrac")).to_be_visible()
        assert shown.locator("img").evaluate("image => image.naturalWidth") == 7
        assert shown.locator(".caption a").count() == 0

        last_frame = page.locator("[id='2'] figure").inner_html()
        page.keyboard.press("PageDown")
        expect(page).to_have_url(address + "#2")
        expect(shown.locator("figure")).not_to_contain_text("δ =")
        page.keyboard.press("PageDown")
        assert shown.locator("figure").inner_html() == last_frame
        page.touchscreen.tap(900, 300)
        expect(shown.locator("h1")).to_have_text("Last")
        page.goto(address + "#1")
        expect(shown.locator("h1")).to_contain_text(NASTY)

        for width, height in [(360, 740), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            box = shown.locator("figure svg").bounding_box()
            assert width / 2 < box["x"] + box["width"] <= width
        pages = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True))).pages
        assert [("Moving" in each.extract_text()) for each in pages] == [False, True, False]

        page.goto(Path("replay.html").absolute().as_uri())
        expect(shown).to_contain_text("step 10")
        page.keyboard.press("ArrowRight")
        expect(shown).to_contain_text("step 11")
        page.keyboard.press("End")
        expect(shown).to_contain_text("step 20")
    assert events == []
