"""`map` and `show`, and the map's page in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from libucks_client.map_page import page_of
from libucksd.buckets import map_files, map_links
from libucksd.buckets.map import detailed_map_of
from libucksd.notes.tracker import NO_NOTES
from tests.bench.common import InProcess
from tests.support import SAMPLE, Repo, function, topic

MARKUP = "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SOIL = """import till


def price_seeds(basket):
    basket.validate_signature()
    till.charge([], 0)
    return till.charge([], 1)


def gift_wrap_fee():
    return 2


"""
FILES = SAMPLE | {
    ".libucks/config.toml": "[routing]\ninit_bucket_size = 1200\n",
    "README.md": "# Shop\n\n[![badge](b.svg)](ci)\n\nA small shop that sells\n[seeds](x) by post. It is new.\n",
    "garden/__init__.py": '"""Grows what we sell."""\n\nimport os\n',
    "garden/empty.py": "",
    "garden/beds/soil.py": SOIL + topic("garden flower seed soil", 40),
    "garden/hose.py": "import garden.empty\n" + topic("garden flower seed soil", 2),
    "src/till.py": "from billing import compute_invoice_total as charge\n" + topic("invoice tax total items", 20),
    "tests/test_soil.py": "from garden.beds.soil import price_seeds\n"
    + function("gift_wrap", "price_seeds(None)")
    + topic("check garden flower seed", 200),
    "go/go.mod": "module shop\n",
    "go/pay.go": "package shop\n\nfunc Pay() {\n\t_ = Fee()\n\tonlyInTests()\n}\n",
    "go/fee.go": "package shop\n\n// Fee is what a payment costs.\nfunc Fee() int { return 1 }\n",
    "go/checks.go": "package shop\n\nvar _ = 1\n",
    "go/pay_test.go": "package shop\n\nfunc onlyInTests() {}\n",
    "web/package.json": '{\n  "name": "web",\n  "description": "The shop window.",\n  "private": true\n}\n',
    "web/Window.java": "/*\n * Copyright us.\n *\n * Use it freely.\n */\n\nimport a.B;\n\n"
    "/**\n * Shows the\n * seeds.\n * @since 1\n */\nclass Window {\n  void open() {}\n}\n",
    "web/page.html": "<p>Seeds</p>\n",
    f"{MARKUP}/{MARKUP} #&=%.py": '"""Then </script><script>alert(2)</script> plays."""\n' + topic("violin bow", 9),
    **{f"plugins/p{n // 20}/part_{n}.py": function(f"plugin_hook_{n}") for n in range(200)},
    **{f"plugins/p0/more_{n}.py": function(f"extra_{n}") for n in range(150)},
}


@pytest.fixture(scope="module")
def repo(running, tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("map") / "shop", FILES | {"old.py": function("retired")})
    running.remember(f"Water daily. {MARKUP}", "price_seeds", repo)
    running.remember("Beds are raised.", "garden/beds/", repo)
    running.remember("Prices are in pence.", ".", repo)
    running.remember("Nobody calls it.", "retired", repo)
    (repo / "old.py").unlink()
    return repo


@pytest.fixture(scope="module")
def address(running, repo):
    path = repo.path.parent / "map.html"
    running.cli("map", "--repo", repo, "--html", path)
    assert str(repo.path.parent) not in path.read_text()
    return path.as_uri()


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=os.geteuid() != 0)
        yield browser.new_page(offline=True)


@pytest.fixture
def page(tab, address):
    """Each test also shows that the page raises no error, makes no request, and turns no text into markup."""
    trouble, requests = [], set()
    listeners = dict.fromkeys(("pageerror", "dialog", "console"), lambda what: trouble.append(what))
    listeners["request"] = lambda request: requests.add(request.url.partition("#")[0])
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (tab.locator("img").count(), trouble, requests) == (0, [], {address})


def section(page, title):
    return page.locator("#panel section").filter(has=page.locator(f"h3:text-is('{title}')"))


def tile(page, name):
    return page.locator(".tile").filter(has=page.locator(f"a[title^='{name} · ']"))


def expect_title(page, title):
    expect(page.locator("h2")).to_have_text(title)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def area(locator):
    box = locator.bounding_box()
    return box["width"] * box["height"]


def test_the_tree_has_every_bucket_and_show_prints_one(libucks, repo):
    tree, found = libucks.cli("map", "--repo", repo).stdout, libucks.json("map", "--repo", repo)
    assert list(found) == ["repo", "branch", "buckets", "orphans"]
    assert len(found["buckets"]) == libucks.status(repo).buckets
    assert all(f"{b['bucket_id']}  {b['label']}  ({b['tokens']:,})" in tree for b in found["buckets"])
    assert "─ plugins/  (" in tree
    name = libucks.ask("price_seeds", repo).passages[0].bucket_id
    shown = libucks.cli("show", name[:6], "--repo", repo).stdout
    used = libucks.ask("compute_invoice_total", repo).passages[0].bucket_id
    assert all(words in shown for words in ("garden/beds/soil.py", "price_seeds", "Water daily", f"{used} ("))
    assert "libucks map" in libucks.error("show", "no such thing", "--repo", repo)


def test_links_are_sure_references_and_buckets_hold_their_folders_files(libucks, repo):
    found = libucks.map(repo, detailed=True)
    files = found.details.files
    links = {(file.path, files[own.file].path, own.count) for file in files for own in file.references or ()}
    # Not to `validate_signature`, whose receiver is unknown, nor to Go's `_`, nor from Go's source to its tests.
    assert links == {
        ("garden/beds/soil.py", "src/till.py", 1),
        ("garden/beds/soil.py", "src/billing.py", 2),
        ("garden/hose.py", "garden/__init__.py", 1),
        ("garden/hose.py", "garden/empty.py", 1),
        ("src/till.py", "src/billing.py", 1),
        ("tests/test_soil.py", "garden/beds/soil.py", 2),
        ("go/pay.go", "go/fee.go", 1),
    }
    assert all(
        f"/{file.path}".startswith(f"/{own.folder}/".replace("//", "/")) for own in found.buckets for file in own.files
    )


def test_summaries_are_whole_sentences_and_no_licence_or_code(libucks, repo):
    files = {file.path: file for file in libucks.map(repo, detailed=True).details.files}
    assert files["web/package.json"].summary == "The shop window."
    assert files["web/Window.java"].summary == "Shows the seeds."
    assert files["src/till.py"].summary == ""
    assert [own.summary for own in files["go/fee.go"].definitions] == ["Fee is what a payment costs."]


def test_a_folder_has_a_summary_and_weighted_links(page):
    expect(page.locator(".summary")).to_have_text("A small shop that sells seeds by post. README.md")
    expect(section(page, "Links inside").locator("li")).to_have_text(["garden/ → src/3compute_invoice_total"])
    tile(page, "garden/").locator("b").click()
    expect(page.locator(".summary")).to_have_text("Grows what we sell. __init__.py")
    expect(page.locator("#panel")).to_contain_text("3 references to 2 files outside it")
    expect(section(page, "Uses").locator("li")).to_have_text(["src/3compute_invoice_total"])
    expect(section(page, "Used by tests and other code").locator("li")).to_have_text(["tests/2price_seeds"])
    page.go_back()
    tile(page, "garden/").locator("b").hover()
    expect(tile(page, "tests/").locator(".used")).to_have_text("←2")


def test_back_forward_reload_and_a_copied_address_keep_the_place(page, address):
    tile(page, "garden/").locator("b").click()
    tile(page, "soil.py").click()
    section(page, "Uses").get_by_role("link", name="src/billing.py").click()
    expect_title(page, "billing.py")
    page.go_back()
    expect(page.locator(":focus")).to_have_text("src/billing.py")
    copied = page.url
    page.go_back()
    expect_title(page, "garden/")
    page.go_forward()
    for load in (page.reload, lambda: (page.goto(f"{address}#q=other"), page.goto(copied))):
        load()
        expect_title(page, "soil.py")
        expect(page.locator("#trail a")).to_have_text(["shop", "garden"])
        expect(page.locator(".chosen b")).to_have_text("soil.py")
    page.locator("#search").press_sequentially("fee")
    page.reload()
    expect(page.locator("#search")).to_have_value("fee")
    page.go_back()  # The three letters were one step.
    expect_title(page, "soil.py")
    page.goto(f"{address}#file=gone.py&skip=x")
    expect(page.locator(".caveat")).to_have_text("This map has no “gone.py”.")


def test_search_ranks_source_first_and_the_keys_reach_results_links_and_tiles(page):
    press(page, "/")
    page.keyboard.type("giftWrap")
    # The test has the very name, and the source only begins with it.
    assert page.locator("#panel li a").all_text_contents()[:2] == ["gift_wrap_fee", "gift_wrap"]
    expect(section(page, "Source")).to_contain_text("def gift_wrap_fee():garden/beds/soil.py:10")
    expect(page.locator("#panel mark").first).to_have_text("gift_wrap")
    press(page, "ArrowDown", "ArrowDown", "Enter")
    expect_title(page, "gift_wrap")
    press(page, "/")
    page.keyboard.type("soil.py")
    press(page, "Enter")
    expect_title(page, "soil.py")
    press(page, "ArrowDown", "ArrowRight", "Enter")  # Past the notes, to what it uses most.
    expect_title(page, "billing.py")
    press(page, "ArrowLeft")
    expect(page.locator(":focus b")).to_have_text("billing.py")
    press(page, "ArrowUp", "Enter")
    expect_title(page, "till.py")
    press(page, "Escape")
    expect_title(page, "src/")
    press(page, "Escape")
    expect_title(page, "shop")
    assert page.locator("#map a[tabindex='0']").count() == 1


def test_a_list_that_is_cut_says_so(page):
    page.fill("#search", "plugin_hook")
    source = section(page, "Source")
    expect(source.locator("li")).to_have_count(12)
    source.get_by_role("button", name="Showing 12 of 200").click()
    source.get_by_role("button", name="Showing 112 of 200").click()
    expect(source.get_by_role("button")).to_be_hidden()
    source.locator("li a").last.click()
    expect_title(page, "plugin_hook_199")
    page.go_back()
    expect(page.locator(":focus")).to_have_text("plugin_hook_199")


@pytest.mark.parametrize("width", [1280, 380])
def test_many_files_show_as_labelled_folders_and_the_implementation_gets_the_room(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.reload()
    labels = page.locator(".tile b").evaluate_all("all => all.map(b => [b.textContent, b.clientWidth, b.clientHeight])")
    assert 3 < len(labels) < 60
    assert all(text and wide >= 20 and tall >= 12 for text, wide, tall in labels)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert tile(page, "tests/").locator("a").evaluate("a => getComputedStyle(a).borderTopStyle") == "solid"
    assert area(tile(page, "tests/")) < area(page.locator("#map")) / 5
    page.get_by_role("link", name="To scale").click()
    expect(page.locator("#tokens")).to_have_attribute("aria-current", "true")
    assert area(tile(page, "tests/")) > area(page.locator("#map")) / 3


def test_every_file_of_a_crowded_folder_can_be_reached(page, address):
    page.goto(f"{address}#in=plugins/p0")
    expect_title(page, "plugins/p0/")
    names = page.locator(".file b").all_text_contents()
    while page.locator(".rest").count():
        expect(page.locator(".rest b")).to_have_text(f"{170 - len(names)} more")
        page.locator(".rest").click()
        expect(page.locator("#trail")).to_contain_text(f"past the {len(names)} largest")
        names += page.locator(".file b").all_text_contents()
    assert sorted(names) == sorted(path.removeprefix("plugins/p0/") for path in FILES if path.startswith("plugins/p0/"))


@pytest.mark.parametrize("tiles", ["files", "buckets"])
def test_a_file_is_drawn_only_inside_its_own_folders(page, tiles):
    page.click(f"#{tiles}")
    expect(page.locator(f".tile.{tiles[:-1]}").first).to_be_visible()
    # For each tile: the deepest folder whose frame it lies in on the screen, and the files that it stands for.
    drawn = page.evaluate(
        """() => drawn.tiles.filter((tile) => !tile.isOpen).map((tile) => {
          const { x, y, width, height } = tile.node.getBoundingClientRect();
          const under = document.elementsFromPoint(x + width / 2, y + height / 2);
          const frame = drawn.tiles.findLast((other) => other.isOpen && under.includes(other.node));
          return [frame ? `${frame.thing.path}/` : "", tile.parts.map((part) => part.file.path)];
        })"""
    )
    assert any(folder for folder, _ in drawn)
    assert all(path.startswith(folder) for folder, paths in drawn for path in paths)
    assert {path for _, paths in drawn for path in paths} >= {path for path in FILES if path.startswith("plugins/")}


def test_notes_link_to_their_code_and_text_stays_text(page):
    notes, places = section(page, "Notes"), ["the whole repo", "garden/beds/", "price_seeds · garden/beds/soil.py:4"]
    expect(notes.locator("li").last).to_have_text("retired · old.pyits code is goneNobody calls it.")
    expect(notes.get_by_role("link")).to_have_text(places)
    notes.get_by_role("link").last.click()
    expect(page.locator("pre")).to_contain_text("7    return till.charge([], 1)")
    expect(page.locator(".note p")).to_have_text(f"Water daily. {MARKUP}")
    expect(page.locator(".chosen.noted b")).to_have_text("soil.py")
    section(page, "In").get_by_role("link").last.click()
    expect(section(page, "Files")).to_contain_text("garden/beds/soil.py")
    page.fill("#search", "plays")
    press(page, "Enter")
    page.reload()
    expect_title(page, f"{MARKUP} #&=%.py")
    expect(page.locator(".summary")).to_have_text("Then </script><script>alert(2)</script> plays.")


def test_the_page_admits_to_its_limits(tab, make_repo, monkeypatch, tmp_path):
    repo = make_repo({path: FILES[path] for path in ("src/billing.py", "src/till.py", "tests/test_soil.py")})
    monkeypatch.setattr(map_links, "MOST_TOKENS", 1000)
    monkeypatch.setattr(map_files, "MOST_DEFINITIONS", 50)
    indexer = InProcess(tmp_path)
    found = detailed_map_of(repo.path, indexer.registry(repo.path), NO_NOTES, indexer.tables, lambda progress: None)
    indexer.pool.trim(0)
    (tmp_path / "map.html").write_bytes(page_of(found))
    tab.goto((tmp_path / "map.html").as_uri())
    expect(tab.locator(".caveat")).to_contain_text("at most 1,000 tokens of code. References from 1 file (tests: 1)")
    expect(section(tab, "Links inside")).to_contain_text("till.py → billing.py")
    tab.fill("#search", "gift_wrap")
    expect(tab.locator(".caveat")).to_contain_text("at most 50 definitions, and leaves out those of 1 file")
