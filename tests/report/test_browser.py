import shutil

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def test_the_page_stands_alone_and_fits_narrow_and_wide_screens(odd_page, odd_labels):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    requests, complaints = [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(odd_page.as_uri())
        assert page.title() == "<img src=x>$&.tsv: caronfox report"
        assert odd_labels[0] in page.inner_text("#nodes")
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == 10
        assert min(widths) > 0
        for width, side_by_side in (340, False), (1280, True):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator("#verdict h2").bounding_box()["y"] < 500
            first, second = (image.bounding_box() for image in page.locator("#degrees img").all())
            assert (first["y"] == second["y"]) == side_by_side
        browser.close()
    assert [url for url in requests if not url.startswith("data:")] == [odd_page.as_uri()]
    assert not complaints
