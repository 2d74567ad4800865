"""Questions about history, put to real repos."""

import os
import re

import pytest

from libucksd.history.aspect import Aspect
from libucksd.history.checkout import Checkout
from libucksd.history.focus import stems
from libucksd.history.formatting import is_reformatted
from libucksd.history.lines import line_history
from libucksd.history.messages import telling_part
from libucksd.history.patches import Line
from libucksd.search.intents.history.wordings import asked_in
from libucksd.search.intents.table import intents_of
from tests.support import Repo, function

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOTAL = """def order_total(items, coupon):
    amount = sum(item.price for item in items)
    if coupon.kind == 'percent':
        amount -= amount * coupon.share
    return round(amount)
"""
SHIPPING = "def shipping_fee(parcel):\n    return parcel.weight * RATE_PER_KILO\n\n\n"
ROUNDING = """Keep the cents

<!-- Describe your change. -->
## Why
The tax office rejects invoices
that are rounded to whole units.

- [x] I have added tests

Signed-off-by: Bo <bo@example.invalid>
"""


class Shop(Repo):
    def __init__(self, path):
        super().__init__(path)
        self.ids = {}

    def record(self, key, author, message, files):
        self.write(files)
        self.git("add", "-A")
        date = f"2020-01-{len(self.ids) + 1:02}T12:00:00Z"
        self.git("commit", f"--author={author} <a@example.invalid>", f"--date={date}", "-m", message)
        self.ids[key] = self.git("rev-parse", "--short=8", "HEAD").strip()

    def clone(self, folder, *options):
        self.git("clone", *options, f"file://{self.path}", folder)
        return Repo(folder)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.git("init", "-b", "main")
    shop.git("config", "uploadpack.allowFilter", "true")
    settings = f'UPLOAD_TOKEN = "{TOKEN}"\nRETRY_SECONDS = 10\nLEGACY_EXPORT = True\n'
    shop.record("start", "Al", "Start the shop", {"app/cart.py": SHIPPING, "app/settings.py": settings})
    shop.record("add", "Al", "Add up an order", {"app/cart.py": SHIPPING + TOTAL})
    total = TOTAL.replace("round(amount)", "round(amount, 2)")
    shop.record("cents", "Bo", ROUNDING, {"app/cart.py": SHIPPING + total})
    shipping = SHIPPING.replace("weight", "volume")
    shop.record("volume", "Cy", "Charge by volume", {"app/cart.py": shipping + total})
    total = total.replace("'", '"').replace("sum(item", "sum(\n        item").replace("items)\n", "items\n    )\n")
    shop.record("format", "Di", "Run the formatter", {"app/cart.py": shipping + total})
    shop.record("move", "Di", "Split the cart", {"app/cart.py": shipping, "app/totals.py": "import math\n\n\n" + total})
    shop.git("mv", "app", "shop")
    shop.record("rename", "Di", "Name the package", {})
    settings = 'UPLOAD_TOKEN = environ["UPLOAD_TOKEN"]\nRETRY_SECONDS = 45\n'
    message = f"Wait longer\n\nThe bank is slow at night. The old token {TOKEN} is revoked."
    shop.record("wait", "Cy", message, {"shop/settings.py": settings})
    return shop


def line_of(text, commit):
    return next(line for line in text.split("\n") if line.startswith(commit))


@pytest.mark.parametrize(
    ("question", "subject", "aspect"),
    [
        ("history of Cart.total", "Cart.total", Aspect.STORY),
        ("What is the git history of src/cart.py?", "src/cart.py", Aspect.STORY),
        ("show me the commit history for src/", "src/", Aspect.STORY),
        ("git log -- cart.py", "cart.py", Aspect.STORY),
        ("Cart.total history", "Cart.total", Aspect.STORY),
        ("why is cart.py:10-20 like this?", "cart.py:10-20", Aspect.STORY),
        ("why was the retry loop written this way", "retry loop", Aspect.STORY),
        ("why does retry_later exist", "retry_later", Aspect.STORY),
        ("why was MAX_TRIES set to 5", "MAX_TRIES", Aspect.STORY),
        ("how has total() evolved", "total()", Aspect.STORY),
        ("which commit changed `total`", "`total`", Aspect.STORY),
        ("who changed total and why", "total", Aspect.STORY),
        ("why did we remove the cache", "cache", Aspect.STORY),
        ("why is total like this? Point me to the commit.", "total", Aspect.STORY),
        ("when did we start rounding in total, and what was the reason?", "rounding in total", Aspect.ORIGIN),
        ("who wrote total", "total", Aspect.AUTHORS),
        ("git blame cart.py:7", "cart.py:7", Aspect.AUTHORS),
        ("when was total added", "total", Aspect.ORIGIN),
        ("why was the timeout added to send", "timeout to send", Aspect.ORIGIN),
        ('which commit introduced "Try again"', '"Try again"', Aspect.ORIGIN),
        ("in which commit was dark mode first implemented?", "dark mode", Aspect.ORIGIN),
        ("who last touched cart.py", "cart.py", Aspect.LATEST),
        ("when was total last modified", "total", Aspect.LATEST),
    ],
)
def test_wordings(question, subject, aspect):
    assert asked_in(question)[:2] == (subject, aspect)
    assert next(intents_of(question)).kind.name == "history"


@pytest.mark.parametrize(
    "question",
    [
        "why does the login fail",
        "why is the order total rounded",
        "when is the coupon added",
        "why was my order deleted",
        "why was the order total changed after I added a coupon",
        "when was the user's password last changed",
        "who can change an order",
        "where is the order history stored",
        "order history",
        "history of an order is empty",
        "history of orders is not shown",
        "history for the order page does not load",
        "History of totals\nThe page is blank since the last update.",
        "order_total",
        "why does order_total return the wrong amount",
        "why doesn't order_total apply my coupon",
        "why does order_total throw when the cart is empty",
        "why does order_total call shipping_fee",
        "order_total crashes on a gift. Which commit did that?",
    ],
)
def test_other_questions_are_not_taken_over(libucks, shop, question):
    text = libucks.ask(question, shop).text
    assert "History of" not in text
    assert "Messages with" not in text


def test_a_function_is_followed_through_a_reformat_a_move_and_a_rename(libucks, shop):
    ids, text = shop.ids, libucks.ask("why is order_total like this", shop).text
    assert text.split("\n")[:9] == [
        f"{shop.path} (main) | History of order_total, shop/totals.py:4-10: 4 commits",
        f"{ids['cents']} 2020-01-03 Bo: Keep the cents [line 10]",
        "  The tax office rejects invoices that are rounded to whole units.",
        "  was: return round(amount)",
        "  changed no other file",
        f"{ids['add']} 2020-01-02 Al: Add up an order [introduced it in app/cart.py; lines 4-9]",
        "  changed no other file",
        f"Only reformatted or moved it: {ids['move']} (moved it from app/cart.py), {ids['format']}",
        f"No message beyond the subject: {ids['add']}",
    ]
    assert "10\t    return round(amount, 2)" in text


@pytest.mark.parametrize(
    ("question", "commit", "words"),
    [
        ("who wrote totals.py:order_total", "add", "Lines by author: Al 6, Bo 1"),
        ("history of shop/totals.py:10", "cents", "was: return round(amount)"),
        ("who last changed lines 1-2 of cart.py", "volume", "[line 2]"),
        ('when was "percent" added', "add", "introduced it"),
        ("why was coupon.share added to order_total", "add", "History of shop/totals.py:9:"),
        ("history of settings.py:LEGACY_EXPORT", "wait", '"LEGACY_EXPORT" in shop/settings.py'),
        ("history of order_total and shipping_fee", "add", "ask about the others apart"),
        ("history of shop/cart.py", "start", "created it as app/cart.py"),
        ("history of shop/", "rename", "renamed it from app"),
        ("history of app/cart.py", "rename", "deleted or renamed it"),
        ("who wrote this project", "start", "Commits by author: Di 3"),
        ("when was LEGACY_EXPORT removed", "wait", "removed it from shop/settings.py"),
        ("who wrote the parcel shipping fee", "start", 'taken as the best match for "parcel shipping fee"'),
        ("which commit added the formatter", "format", "Messages with formatter: 1 commit"),
    ],
)
def test_each_kind_of_subject(libucks, shop, question, commit, words):
    text = libucks.ask(question, shop).text
    assert words in text
    assert line_of(text, shop.ids[commit])


@pytest.mark.parametrize(
    "question",
    [
        "why does order_total keep the cents",
        "When did we start keeping cents in order_total, and why?",
        "The order_total function keeps cents. What's the story there?",
        "history of the cents in order_total",
        "order_total keeps cents, which commit did that?",
    ],
)
def test_the_words_of_a_question_choose_the_commit(libucks, shop, question):
    text = libucks.ask(question, shop).text
    assert "The tax office" in text
    assert f"Also: {shop.ids['add']} 2020-01-02 Al: Add up an order [introduced it" in text
    assert "Not listed" not in text
    assert "\tdef order_total" in text


def test_a_changelog_gives_the_reason_and_noise_is_left_out(libucks, tmp_path):
    repo, code = Shop(tmp_path), "def send():\n" + "".join(f"    step_{n}()\n" for n in range(30))
    log = "# Changes\n\n- First release\n"
    repo.git("init")
    repo.record("add", "Al", "Add", {"a.py": code, "CHANGELOG.md": log})
    code, log = code + "    pause(seconds=45)\n", log + f"- Sending now waits, since the bank\n  refused {TOKEN}\n"
    message = "Pause after sending\n\n* Pauses after a send\n\n* Update changelog"
    repo.record("pause", "Bo", message, {"a.py": code, "CHANGELOG.md": log})
    repo.record("lint", "Cy", "Lint with ruff", {"a.py": code.replace("step_3()", "_ = step_3()")})
    text = libucks.ask("history of send", repo).text
    assert "[line 32]\n  changelog: Sending now waits, since the bank refused [redacted]\n" in text
    assert f"Formatting or lint, by their subjects: {repo.ids['lint']} [line 5]" in text
    assert "32\t    pause(seconds=45)" in text
    focused = libucks.ask("when did we start to wait 45 seconds in `send`", repo).text
    assert "32\t    pause(seconds=45)" in focused
    assert f"Also: {repo.ids['add']}" in focused


def test_what_does_not_fit_is_counted(libucks, shop):
    text = libucks.ask("history of shop/", shop, max_tokens=170).text
    listed = len(re.findall(r"(?m)^\w{8} 2020", text))
    assert "8 commits" in text
    assert f"Not listed: {8 - listed} commits" in text
    assert "created it" in line_of(text, shop.ids["start"])


def test_messages_and_old_code_are_redacted(libucks, shop):
    text = libucks.ask("history of UPLOAD_TOKEN", shop).text
    assert 'was: UPLOAD_TOKEN = "[redacted]"' in text
    assert "The old token [redacted] is revoked" in text
    assert TOKEN[4:] not in text


def test_edits_and_a_rename_that_are_not_committed(libucks, shop, tmp_path):
    copy = shop.clone(tmp_path / "copy")
    code = "import os\n" + (copy / "shop/totals.py").read_text().replace("    if ", "    audit(items)\n    if ")
    code += "\n\n" + function("brand_new")
    copy.write({"shop/totals.py": "\ufeff" + code.replace("\n", "\r\n"), "shop/fresh.py": function("untracked")})
    for _ in range(2):
        text = libucks.ask("history of order_total", copy).text
        assert "Not committed yet: line 9\n" in text
        assert line_of(text, shop.ids["cents"]).endswith("[line 12]")
        assert line_of(text, shop.ids["add"]).endswith("lines 5-8,10-11]")
        if (copy / "shop/totals.py").exists():
            (copy / "shop/totals.py").rename(copy / "shop/sums.py")
    assert "rename from shop/totals.py is not committed yet" in text
    assert "Not committed yet: lines 15-16" in libucks.ask("who wrote brand_new", copy).text
    copy.write({"shop/cart.py": function("stand_in")})
    assert "no commit found\nNot committed yet: lines 1-2\n" in libucks.ask("history of stand_in", copy).text
    for subject in ("untracked", "shop/fresh.py"):
        assert "not committed yet" in libucks.ask(f"history of {subject}", copy).text
    copy.commit()
    assert "ot committed" not in libucks.ask("history of order_total", copy).text


def test_a_note_stands_beside_the_code(libucks, shop, tmp_path):
    copy = shop.clone(tmp_path / "copy")
    libucks.cli("note", "add", "--on", "order_total", "Finance signs off on this.", cwd=copy)
    for question in ("when was order_total added", "history of shop/totals.py"):
        assert re.search(r"NOTE .*Finance signs off on this.\n4\tdef order_total", libucks.ask(question, copy).text)
    libucks.cli("note", "add", "--on", "shop/", "All prices are in euros.", cwd=copy)
    assert "All prices are in euros." in libucks.ask("history of shop/", copy).text


def test_a_shallow_clone_claims_no_origin_until_it_is_deepened(libucks, shop, tmp_path):
    copy = shop.clone(tmp_path / "copy", "--depth=2")
    for subject in ("order_total", "shop/cart.py"):
        text = libucks.ask(f"when was {subject} added", copy).text
        assert "shallow clone" in text
        assert not re.search("introduced it|created it", text)
    copy.git("fetch", "--unshallow")
    assert "introduced it" in line_of(libucks.ask("when was order_total added", copy).text, shop.ids["add"])


def test_a_partial_clone_fetches_nothing_and_gives_the_commits_of_the_file(libucks, shop, tmp_path):
    copy = shop.clone(tmp_path / "copy", "--filter=blob:none")
    objects = copy.git("count-objects", "-v")
    text = libucks.ask("history of RETRY_SECONDS", copy).text
    assert "commits of the whole file | this partial clone lacks old versions" in text
    assert line_of(text, shop.ids["wait"])
    assert copy.git("count-objects", "-v") == objects


def test_a_plain_folder_an_empty_repo_and_a_submodule(libucks, shop, tmp_path):
    outer = Repo(tmp_path / "outer")
    outer.write({"a.py": function("alone")})
    text = libucks.ask("history of alone", outer).text
    assert "not a git repository" in text
    assert "1\tdef alone" in text
    outer.git("init")
    assert "no commits yet" in libucks.ask("history of alone", outer).text
    outer.git("submodule", "add", shop.path, "inner")
    text = libucks.ask("history of order_total", outer).text
    assert "the commits are those of inner/" in text
    assert line_of(text, shop.ids["cents"])
    (outer / "link").symlink_to(shop.path)
    assert shop.ids["wait"] not in libucks.ask("history of link/", outer).text


def test_two_repos_asked_together(libucks, shop, repo):
    text = libucks.query("history of order_total", [repo, shop]).text
    assert line_of(text, shop.ids["cents"])
    assert "Messages with bank: 1" in libucks.query("who added the bank", [shop, repo], path="shop").text
    assert "only the commits of [repo] were read" in libucks.query("history of LEGACY_EXPORT", [repo, shop]).text


def test_a_definition_is_followed_through_a_new_name_and_a_rewrapped_signature(libucks, tmp_path):
    repo = Shop(tmp_path)
    repo.git("init")
    repo.record("add", "Al", "Add", {"a.py": TOTAL.replace("order_total", "add_up")})
    repo.record("name", "Bo", "Name it", {"a.py": TOTAL})
    repo.record(
        "wrap", "Cy", "Annotate", {"a.py": TOTAL.replace("(items, coupon)", "(\n    items: List[Item], coupon\n)")}
    )
    repo.record("join", "Cy", "Shorten", {"a.py": TOTAL.replace("(items, coupon)", "(basket, code)")})
    text = libucks.ask("when was order_total added", repo).text
    assert line_of(text, repo.ids["name"]).endswith("[first has `order_total`]")
    assert line_of(text, repo.ids["add"]).endswith("[introduced it; lines 2-5]")


def test_a_definition_is_followed_into_another_language(libucks, tmp_path):
    repo, comment = Shop(tmp_path), "/**\n * Finds the first widget.\n * @param {Element} element\n */\n"
    old = "export function firstWidget(element, name) {\n  const widgets = registry.get(element) || {};\n"
    old += "  return widgets[name] || null;\n}\n"
    new = old.replace("element, name)", "element: HTMLElement, name: string)").replace("registry", "store.registry")
    repo.git("init")
    repo.record("add", "Al", "Add", {"a.js": comment + old})
    repo.git("rm", "a.js")
    repo.record("port", "Bo", "Port", {"b.ts": "".join(f"let v{n} = {n};\n" for n in range(60)) + comment + new})
    assert "introduced it in a.js" in line_of(libucks.ask("history of firstWidget", repo).text, repo.ids["add"])


def test_the_repos_config_runs_nothing_and_changes_nothing(libucks, shop, tmp_path):
    copy, ran = shop.clone(tmp_path / "copy"), tmp_path / "ran"
    (tmp_path / "tool").write_text(f"#!/bin/sh\ntouch {ran}\n")
    (tmp_path / "tool").chmod(0o755)
    signed = copy.git("cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\n", 1)
    (tmp_path / "signed").write_text(signed)
    head = copy.git("hash-object", "-w", "-t", "commit", tmp_path / "signed").strip()
    copy.git("update-ref", "HEAD", head)
    commands = (
        "core.pager pager.log pager.blame diff.external diff.x.command diff.x.textconv filter.x.clean gpg.program"
    )
    settings = dict.fromkeys(commands.split(), tmp_path / "tool")
    settings |= dict.fromkeys(["blame.ignoreRevsFile", "diff.orderFile"], "missing")
    settings |= dict.fromkeys(["log.showSignature", "log.follow", "diff.noprefix", "diff.suppressBlankEmpty"], "true")
    settings |= {"color.ui": "always", "i18n.logOutputEncoding": "UTF-16", "format.pretty": "oneline"}
    settings |= {"diff.renames": "false", "log.showRoot": "false", "grep.patternType": "fixed", "diff.context": "9"}
    for key, value in settings.items():
        copy.git("config", key, value)
    copy.write({".git/info/attributes": "* diff=x filter=x\n"})
    for subject in ("order_total", "RETRY_SECONDS", "shop/cart.py", "LEGACY_EXPORT", "shop/"):
        own, clean = (libucks.ask(f"history of {subject}", repo).text.partition("|")[2] for repo in (copy, shop))
        assert own == clean.replace(shop.ids["wait"], head[:8])
    for subject in (f'"--output={ran}"', f"--output={ran}", f"cart.py --output={ran}"):
        libucks.ask(f"git history of {subject}", copy)
    assert not ran.exists()


def test_odd_names_and_encodings(libucks, make_repo):
    names = ["-x.py", ":(top)a*.py", 'sp ace "q".py', os.fsdecode(b"caf\xe9.py")]
    files = {name: function(f"odd_{at}") for at, name in enumerate(names)}
    repo = make_repo(files | {"wide.py": function("in_utf16").encode("utf-16")})
    repo.write({name: code.replace("return 1", "return 2") for name, code in files.items()})
    repo.commit()
    for at in range(len(names)):
        text = libucks.ask(f"history of odd_{at}", repo).text
        assert "[line 2]\n  was: return 1\n" in text
        assert "[introduced it; line 1]" in text
    assert "1 commit of the whole file" in libucks.ask("history of in_utf16", repo).text


def test_neighbours_are_left_out_after_a_change_to_the_whole_file(libucks, tmp_path):
    repo = Shop(tmp_path)
    repo.git("init")
    repo.record("start", "Al", "Start", {"a.py": SHIPPING})
    repo.record("add", "Al", "Add", {"a.py": SHIPPING + TOTAL})
    code = SHIPPING.replace("weight", "volume") + TOTAL
    repo.record("neighbour", "Bo", "Charge by volume", {"a.py": code})
    repo.record("crlf", "Bo", "Save on Windows", {"a.py": code.replace("\n", "\r\n").replace("    ", "\t")})
    text = libucks.ask("history of order_total", repo).text
    assert line_of(text, repo.ids["add"]).endswith("[introduced it; lines 5-9]")
    assert f"Only reformatted or moved it: {repo.ids['crlf']}" in text
    assert "2 commits" in text


def test_long_code_is_blamed_past_a_reformat(libucks, tmp_path):
    repo, code = Shop(tmp_path), "def long_one():\n" + "".join(f"    step_{n}('go')\n" for n in range(400))
    repo.git("init")
    repo.record("add", "Al", "Add", {"a.py": code})
    repo.record("edit", "Bo", "Stop", {"a.py": (code := code.replace("step_399('go')", "halt()"))})
    repo.record("format", "Di", "Quotes", {"a.py": code.replace("'", '"')})
    for subject in ("long_one", "a.py"):
        text = libucks.ask(f"who wrote {subject}", repo).text
        assert "Lines by author: Al 400, Bo 1\n" in text
        assert f"Only reformatted or moved it: {repo.ids['format']}" in text


def test_a_deadline_is_reported_and_its_result_is_not_kept(shop, tmp_path):
    copy = shop.clone(tmp_path / "copy")
    os.mkfifo(copy / ".mailmap")  # git waits for it for ever.
    checkout = Checkout.around(copy.path, "")
    checkout.blob(checkout.head, "shop/totals.py")
    story = line_history(checkout.anew(0.2), "shop/totals.py", range(4, 11))
    assert story.remarks == ["Incomplete: git was stopped after 0.2 s"]
    (copy / ".mailmap").unlink()
    story = line_history(checkout.anew(60), "shop/totals.py", range(4, 11))
    assert (len(story.entries), story.remarks) == (4, [])


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.js", "f('a', b)", 'f(\n  "a",\n  b,\n);', True),
        ("a.py", "x = a + \\\n  b", "x = (\n    a + b\n)", True),
        ("a.py", "if a:\n  b()", "if a:\n    b()", True),
        ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()", False),
        ("a.py", "x = (a + b) * c", "x = a + b * c", False),
        ("a.py", "x = (a,)", "x = (a)", False),
        ("a.go", "if a < b {", "if a <= b {", False),
        ("a.go", 'join(a, " ")', 'join(a, "")', False),
    ],
)
def test_only_a_change_of_layout_is_a_reformat(path, before, after, expected):
    old, new = ([Line(*line) for line in enumerate(text.split("\n"))] for text in (before, after))
    assert is_reformatted(path, old, new) == expected


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Co-authored-by: A <a@example.invalid>\nChange-Id: I12\n(cherry picked from commit abc)", ""),
        ("* fix the cart\n\n* Round last\n\n---------\n", "Round last"),
        ("".join(f"* Step {n}\n" for n in range(20)) + "* Let order_total skip gifts", "Let order_total skip gifts"),
        ("Other words. " * 20 + "\n\nIn order_total, gifts are free.", "… In order_total, gifts are free."),
        ("It was slow on a large cart. " * 9 + "\n\nFixes #12", "It was slow on a large cart. " * 3 + "… Fixes #12"),
    ],
)
def test_the_telling_part_of_a_message(body, reason):
    assert telling_part(f"Fix the cart\n\n{body}", {"order_total"}, 100) == ("Fix the cart", reason)


def test_only_the_squashed_steps_with_the_questions_words_are_kept():
    body = "".join(f"* {step}\n\n" for step in ("Bump styles", "Retry when locked", "Sort tags", "Rebuild docs"))
    assert telling_part(f"Go faster (#7)\n\n{body}", (), 200, stems("the lock")).reason == "Retry when locked"


def test_the_patch_speaks_for_a_commit_with_no_reason(libucks, tmp_path):
    repo, view = Shop(tmp_path), f'def edit(a, b):\n    if a.gym != b.gym or a.key == "{TOKEN}":\n        deny()\n'
    old_test = "def test_same_gym_may_edit():\n    pass\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"views.py": view, "tests/test_views.py": old_test})
    files = {
        "gyms.py": "def is_same_gym(a, b):\n    return a.gym and a.gym == b.gym\n",
        "views.py": "def edit(a, b):\n    if not is_same_gym(a, b):\n        deny()\n",
        "tests/test_views.py": old_test.replace("()", "(db)") + "def test_no_gym_is_denied():\n    pass\n",
    }
    repo.record("check", "Bo", "Check better", files)
    text = libucks.ask("why is is_same_gym like this", repo).text
    assert '  a use of it replaced, in views.py: if a.gym != b.gym or a.key == "[redacted]":\n' in text
    assert "  tests added in tests/test_views.py: test_no_gym_is_denied\n" in text
    repo.git("commit", "--amend", "-m", "Check better\n\nTwo users with no gym passed as members of one.")
    assert "passed as members of one.\n  a use of it" in libucks.ask("why is is_same_gym like this", repo).text


def test_the_key_commit_comes_with_its_edit_and_its_other_files(libucks, tmp_path):
    steps = "".join(f"    step_{n}()\n" for n in range(30))
    save, scan = f"def save(book):\n{steps}    book.store()\n", "def scan(fields):\n    if fields:\n        queue()\n"
    repo = Shop(tmp_path)
    repo.git("init")
    repo.record("start", "Al", "Start", {"books.py": save, "signals.py": scan, "docs/books.md": "# Books\n"})
    files = {
        "books.py": save.replace("book.store()", 'only = ["edition_rank"]\n    book.store(only)'),
        "signals.py": scan.replace("if fields", f'if "edition_rank" not in fields or key == "{TOKEN}"'),
        "docs/books.md": "# Books\n\nRanks are cheap.\n",
    }
    repo.record("rank", "Bo", "Scan less", files)
    text = libucks.ask("history of save", repo).text
    assert text.split("\n")[2:5] == [
        "  was: book.store()",
        '  with it, in signals.py (scan): if "edition_rank" not in fields or key == "[redacted]":',
        "  also changed docs/books.md",
    ]
    assert '32\t    only = ["edition_rank"]\n33\t    book.store(only)' in text


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    repo = Shop(tmp_path_factory.mktemp("teams"))
    view = "class TeamView:\n    def show(self):\n        return render(self.team)\n"
    guard = f'@permission_required("view_team", key="{TOKEN}")\n'
    worker = "const OFFLINE = '/offline';\n\nprecache(OFFLINE);\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"views.py": guard + view, "web/service-worker.js": worker})
    repo.record("open", "Bo", "Release 2", {"views.py": view})
    repo.git("mv", "views.py", "teams.py")
    repo.record("rename", "Bo", "Rename", {})
    worker += "\nconst SKIPPED = ['accounts/'];\nexclude(SKIPPED);\n"
    repo.record("skip", "Cy", "Leave logins alone\n\nSafari drops their cookies.", {"web/service-worker.js": worker})
    return repo


@pytest.mark.parametrize(
    "question",
    [
        "did TeamView ever have a permission check",
        "Did teams.py use to have a permission check, and which commit took it out?",
        "was there ever a permission check on TeamView",
        "which commit removed the permission check from teams.py",
        "when was the permission check removed from TeamView",
    ],
)
def test_what_is_no_longer_there(libucks, teams, question):
    text = libucks.ask(question, teams).text
    assert teams.ids["open"] in text
    assert '  was: @permission_required("view_team", key="[redacted]")\n' in text


def test_what_never_was_is_not_denied_outright(libucks, teams):
    text = libucks.ask("did TeamView ever have a captcha", teams).text
    assert "no edit that was read has your words" in text.split("\n")[0]
    text = libucks.ask("did TeamView ever have a captcha permission", teams).text
    assert text.split("\n")[0].endswith("the best commit's edit does not spell: captcha")


def test_a_why_in_plain_words_gets_the_code_and_its_commit(libucks, teams):
    text = libucks.ask("why does the service worker exclude accounts", teams).text
    assert line_of(text, teams.ids["skip"]).endswith("Leave logins alone [introduced it; lines 5-6]")
    assert "Safari drops their cookies." in text
    assert "6\texclude(SKIPPED);" in text
    assert teams.ids["start"] not in text
    assert teams.ids["skip"] not in libucks.ask("why does the service worker fail on accounts", teams).text


def test_code_in_a_question_chooses_its_line_and_comments_are_quoted(libucks, tmp_path):
    repo, steps = Shop(tmp_path), "".join(f"\tstep{n}()\n" for n in range(30))
    head = "package db\n\n// Open tunes both pools,\n// since the defaults starve readers.\nfunc Open() {\n"
    limit = "\t// More would find the file locked.\n\twriter.SetMaxConns(1)\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"db.go": f"{head}\treader.SetMaxConns(8)\n{steps}}}\n"})
    repo.record("limit", "Bo", "Limit it", {"db.go": f"{head}\treader.SetMaxConns(8)\n{steps}{limit}}}\n"})
    for question in ("history of SetMaxConns(1) sqlite", "when was SetMaxConns for the writer added"):
        text = libucks.ask(question, repo).text
        assert "37\t\t// More would find the file locked.\n38\t\twriter.SetMaxConns(1)" in text
        assert repo.ids["limit"] in text
        assert repo.ids["start"] not in text
    assert "4\t// since the defaults starve readers.\n" in libucks.ask("history of db.go:Open", repo).text
    repo.record("driver", "Cy", "Name the driver", {"driver.go": "package db\n\nvar flavor = builder.SQLite\n"})
    assert "History of driver.go:3: 1 commit\n" not in libucks.ask("when was SQLite support added", repo).text


def test_a_worded_why_tells_a_move_from_the_first_writing(libucks, tmp_path):
    repo, steps = Shop(tmp_path), "".join(f"    install_step_{n}(app)\n" for n in range(60))
    hook = "    register_redirect(app, subdirectory)\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"hooks.py": f"def set_up(app):\n{steps}"})
    repo.record("add", "Al", "Serve below the root", {"hooks.py": f"def set_up(app):\n{steps}{hook}"})
    comment = "    # This comes first, since any later handler would wipe the session cookie of the visitor.\n"
    repo.record("move", "Bo", "Keep cookies", {"hooks.py": f"def set_up(app):\n{comment}{hook}{steps}"})
    text = libucks.ask("why is the subdirectory redirect registered first", repo).text
    assert "[moved it from what was line 62 of this file; line 2]" in text
    assert re.search(rf"{repo.ids['add']} .*\[introduced it; line 3\]", text)
    assert "install_step_30" not in text


def test_a_block_is_not_an_edit_of_the_unlike_one_that_stood_there(libucks, tmp_path):
    repo = Shop(tmp_path)
    old = "    title = page.title or fetched.title or None\n    if title:\n        self.clean(title, page.type)\n"
    new = (
        "    with self.guard() as trouble:\n        warn('lost while loading page', trouble.type)\n    fetched = None\n"
    )
    repo.git("init")
    repo.record("old", "Al", "Clean titles", {"a.py": f"def load(self):\n{old}    return 1\n"})
    repo.record("new", "Bo", "Report trouble", {"a.py": f"def load(self):\n{new}    return 1\n"})
    text = libucks.ask("history of a.py:2-4", repo).text
    assert "introduced it" in line_of(text, repo.ids["new"])
    assert repo.ids["old"] not in text


def test_names_that_a_file_spells_find_their_line(libucks, tmp_path):
    repo = Shop(tmp_path)
    text = "DEBUG = True\nif not DEBUG:\n    cache()\nSTORE = {{\n    'POOL_MAX_AGE': {},\n}}\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"conf/settings.py": text.format("120")})
    repo.record("off", "Bo", "Spare local connections", {"conf/settings.py": text.format("0 if DEBUG else 120")})
    reply = libucks.ask("history of POOL_MAX_AGE DEBUG in conf/settings.py", repo).text
    assert "History of conf/settings.py:5" in reply
    assert "[line 5]" in line_of(reply, repo.ids["off"])


def test_the_comment_on_a_new_constant_comes_with_its_use(libucks, tmp_path):
    repo = Shop(tmp_path)
    client = "connect({{\n  host: 'db',\n{}}});\n"
    constant = "// An idle socket would stay dead for hours\nexport const PING_MS = 30;\n"
    repo.git("init")
    repo.record("start", "Al", "Start", {"a.js": client.format(""), "b.js": "start();\n"})
    repo.record("ping", "Bo", "Ping", {"a.js": client.format("  keepAlive: PING_MS,\n"), "b.js": constant})
    assert "An idle socket would stay dead for hours" in libucks.ask("history of keepAlive", repo).text


def test_a_why_lands_on_neither_imports_nor_a_migration(libucks, tmp_path):
    repo = Shop(tmp_path)
    files = {
        "board.py": "from cache import scoreboard_standings\n\nshown = cache(scoreboard_standings)\n",
        "migrations/0001_cache_scoreboard_standings.py": "def upgrade():\n    add('cache scoreboard standings')\n",
    }
    repo.git("init")
    repo.record("start", "Al", "Start", files)
    assert "commits behind board.py:3," in libucks.ask("why do we cache the scoreboard standings", repo).text


def test_a_move_leaves_out_the_code_between_its_lines_and_a_far_copy_of_one(libucks, tmp_path):
    repo, rates = Shop(tmp_path), "".join(f"RATE_{number} = {number}\n" for number in range(30))
    repo.git("init", "-b", "main")
    rounding = "def rounded(amount):\n    return round(amount)\n\n\n"
    total = TOTAL.replace("round(amount)", "0")
    repo.record("start", "Al", "Start", {"cart.py": f"{total}\n\n{rates}{rounding}"})
    rates = rates.replace("= 15", "= 99")
    repo.record("rate", "Bo", "Raise a rate", {"cart.py": f"{total}\n\n{rates}{rounding}"})
    repo.record("move", "Cy", "Split the cart", {"cart.py": rates, "totals.py": TOTAL})
    text = libucks.ask("history of order_total", repo).text
    assert ": 2 commits" in text
    assert "introduced it in cart.py" in line_of(text, repo.ids["start"])
