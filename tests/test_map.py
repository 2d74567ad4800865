import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import SAMPLE, function, topic

MARKUP = "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture
def repo(libucks, make_repo):
    files = {
        "garden/beds/soil.py": topic("garden flower seed soil", 40)
        + function("price_seeds", "import till\n    till.charge()"),
        "src/till.py": "from billing import compute_invoice_total as charge\n" + topic("invoice tax total items", 20),
        f"{MARKUP}/{MARKUP}.py": '"""Then </script><script>alert(2)</script> plays."""\n'
        + topic("violin bow chord", 40),
    }
    repo = make_repo(SAMPLE | files | {".libucks/config.toml": "[routing]\ninit_bucket_size = 1200\n"})
    libucks.remember(f"Water daily. {MARKUP}", "price_seeds", repo)
    return repo


def test_the_tree_has_every_bucket_and_show_prints_one(libucks, repo):
    tree, buckets = libucks.cli("map", "--repo", repo).stdout, libucks.json("map", "--repo", repo)["buckets"]
    assert len(buckets) == libucks.status(repo).buckets
    assert all(f"{b['bucket_id']}  {b['label']}  ({b['tokens']:,})" in tree for b in buckets)
    assert "─ beds/  (" in tree
    name = libucks.ask("price_seeds", repo).passages[0].bucket_id
    shown = libucks.cli("show", name[:6], "--repo", repo).stdout
    assert all(words in shown for words in ("garden/beds/soil.py", "price_seeds", "Water daily"))
    assert libucks.ask("compute_invoice_total", repo).passages[0].bucket_id in libucks.bucket(name, repo).links
    assert "libucks map" in libucks.error("show", "no such thing", "--repo", repo)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_zooms_searches_and_keeps_text_as_text(libucks, repo, tmp_path):
    libucks.cli("map", "--repo", repo, "--html", tmp_path / "map.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=os.geteuid() != 0)
        page, trouble, requests = browser.new_page(offline=True), [], []
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "map.html").as_uri())
        tiles = page.locator(".tile")
        assert tiles.count() == (total := libucks.status(repo).buckets)
        page.get_by_role("button", name="garden/beds/", exact=True).click()
        assert 0 < tiles.count() < total
        page.locator(".noted").click()
        assert all(words in page.inner_text("#panel") for words in (f"Water daily. {MARKUP}", "garden/beds/soil.py"))
        page.locator("#panel h3:text-is('USES') + ul button, #panel h3:text-is('Uses') + ul button").first.click()
        assert "src/billing.py" in page.inner_text("#panel")
        page.fill("#search", "plays")
        assert page.locator(".dim").count() == total - 1
        page.locator("#panel button").first.click()
        assert all(words in page.inner_text("#panel") for words in (f"{MARKUP}.py", "</script><script>alert(2)"))
        assert (page.locator("img").count(), trouble, requests) == (0, [], [(tmp_path / "map.html").as_uri()])
