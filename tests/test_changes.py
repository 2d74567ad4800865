"""What changed, which tests to run, and what breaks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucksd.changes.edits import carried, diff_of
from libucksd.changes.extent import Extent, Scope
from libucksd.changes.reach import FILES_FOR_A_NAME
from libucksd.changes.versions import MOST_FILES, FileChange
from libucksd.index.index import File
from libucksd.search.intents.changes.wordings import Want, asked_in
from libucksd.search.intents.table import intents_of
from libucksd.source.syntax.languages import TEXT
from libucksd.source.syntax.parser import parse
from tests.support import Repo, function

CART = """class Cart:
    def total(self, items):
        amount = sum(item.price for item in items)
        return round_money(amount)

    def weigh_items(self, items):
        grams = sum(item.grams for item in items)
        return grams / 1000


class GiftCart(Cart):
    def total(self, items):
        return 0


def round_money(amount):
    return round(amount, 2)
"""
TILL = """from shop.cart import Cart, round_money


def pay(items):
    return Cart().total(items)


def ship(items):
    return Cart().weigh_items(items)


def tip(amount):
    return round_money(amount / 10)
"""
WEB = """from flask import Flask

app = Flask(__name__)


@app.get("/orders/<number>")
def show_order(number):
    return number
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/till.py": TILL,
    "shop/day.py": "from shop.till import pay\n\n\ndef close_day(orders):\n    return [pay(own) for own in orders]\n",
    "shop/mail.py": 'def send_receipt():\n    return render("mail/receipt.html")\n',
    "shop/templates/mail/receipt.html": "<p>Thanks</p>\n",
    "shop/settings.py": 'PASSWORD = "hunter2-Zx81-kq0P"\n',
    "tests/test_paying.py": "from shop import till\n\n\n" + function("test_pays", "till.pay([])") + function("test_no"),
    "tests/test_letters.py": "from shop.mail import send_receipt\n\n\n" + function("test_sent", "send_receipt()"),
    "tests/test_other.py": function("test_nothing"),
    "shop/web.py": WEB,
    "tests/test_site.py": function("test_finds", 'client.get("/orders/7")'),
    "private/plans.py": function("take_over"),
    "deploy.pem": "old key material\n",
    "poetry.lock": "a = 1\n",
    ".libucks/config.toml": '[index]\nexclude = ["private/"]\n',
}
DIFF = """--- a/shop/cart.py
+++ b/shop/cart.py
@@ -90,2 +90,2 @@
-def round_money(amount):
+def round_cents(amount):
     return round(amount, 2)
"""


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("changes") / "shop", SHOP)
    repo.git("tag", "v1.0")
    repo.write({"shop/till.py": TILL.replace("/ 10", "/ 5")})
    repo.git("commit", "-am", "Tip more")
    repo.git("tag", "start")
    return repo


@pytest.fixture
def shop(origin):
    origin.git("checkout", "--force", "-B", "main", "start")
    origin.git("clean", "-fd")
    return origin


def opening(answer):
    return answer.text.partition("\n")[0]


@pytest.mark.parametrize(
    ("question", "want", "scope"),
    [
        ("What changed?", Want.CHANGES, Scope(Extent.LATEST)),
        ("what have I changed so far", Want.CHANGES, Scope(Extent.LATEST)),
        ("review my changes", Want.CHANGES, Scope(Extent.LATEST)),
        ("uncommitted changes", Want.CHANGES, Scope(Extent.LATEST)),
        ("what could my changes break", Want.CHANGES, Scope(Extent.LATEST)),
        ("what's staged", Want.CHANGES, Scope(Extent.STAGED)),
        ("what changed (staged)", Want.CHANGES, Scope(Extent.STAGED)),
        ("git diff shop/cart.py", Want.CHANGES, Scope(Extent.LATEST)),
        ("git diff --cached", Want.CHANGES, Scope(Extent.STAGED)),
        ("show the unstaged changes", Want.CHANGES, Scope(Extent.UNSTAGED)),
        ("list untracked files", Want.CHANGES, Scope(Extent.UNTRACKED)),
        ("which functions changed on this branch", Want.CHANGES, Scope(Extent.BRANCH)),
        ("summarize this PR", Want.CHANGES, Scope(Extent.BRANCH)),
        ("what changed compared to develop", Want.CHANGES, Scope(Extent.BRANCH, "develop")),
        ("what changed on branch fix/tax", Want.CHANGES, Scope(Extent.BRANCH, new="fix/tax")),
        ("git diff main...topic", Want.CHANGES, Scope(Extent.BRANCH, "main", "topic")),
        ("what did commit 1a2b3c4 change", Want.CHANGES, Scope(Extent.COMMIT, new="1a2b3c4")),
        ("what changed in `HEAD~2`", Want.CHANGES, Scope(Extent.COMMIT, new="HEAD~2")),
        ("what changed in v1.0..v1.1", Want.CHANGES, Scope(Extent.RANGE, "v1.0", "v1.1")),
        ("changes between v1.0 and v1.1", Want.CHANGES, Scope(Extent.RANGE, "v1.0", "v1.1")),
        ("what's new since v2.3", Want.CHANGES, Scope(Extent.RANGE, "v2.3")),
        ("what changed in the last three commits", Want.CHANGES, Scope(Extent.LAST_COMMITS, commits=3)),
        ("what does the last commit do", Want.CHANGES, Scope(Extent.LAST_COMMITS, commits=1)),
        ("git log -n 2", Want.CHANGES, Scope(Extent.LAST_COMMITS, commits=2)),
        ("what changed since 2 weeks ago", Want.CHANGES, Scope(Extent.SINCE_DATE, "2 weeks ago")),
        ("what changed since the last release", Want.CHANGES, Scope(Extent.SINCE_TAG)),
        ("which tests should I run?", Want.TESTS, Scope(Extent.LATEST)),
        ("what tests are affected by my changes", Want.TESTS, Scope(Extent.LATEST)),
        ("which tests do I need to run for this branch", Want.TESTS, Scope(Extent.BRANCH)),
        ("tests to run for commit 1a2b3c4", Want.TESTS, Scope(Extent.COMMIT, new="1a2b3c4")),
        ("which tests cover the staged changes", Want.TESTS, Scope(Extent.STAGED)),
        ("what changes were made in commit 1a2b3c4", Want.CHANGES, Scope(Extent.COMMIT, new="1a2b3c4")),
        ("what changed on this branch, and who calls it?", Want.CHANGES, Scope(Extent.BRANCH)),
        ("what changed and which tests should I run", Want.BOTH, Scope(Extent.LATEST)),
        ("what changed on this branch, committed only", Want.CHANGES, Scope(Extent.BRANCH, new="HEAD")),
        ("what changed vs develop (ignoring uncommitted work)", Want.CHANGES, Scope(Extent.BRANCH, "develop", "HEAD")),
        ("committed changes on this branch", Want.CHANGES, Scope(Extent.BRANCH, new="HEAD")),
        ("what changed since v1.0, only commits", Want.CHANGES, Scope(Extent.RANGE, "v1.0", "HEAD")),
        ("what does this branch change compared to main", Want.CHANGES, Scope(Extent.BRANCH, "main")),
        ("I'm reviewing this PR. What changed, and what else uses it?", Want.CHANGES, Scope(Extent.BRANCH)),
        ("what do my staged changes do, and which routes are affected", Want.CHANGES, Scope(Extent.STAGED)),
        ("which endpoints are affected by my changes", Want.CHANGES, Scope(Extent.LATEST)),
        ("I have some local edits. Which specs need running, and will any fail?", Want.TESTS, Scope(Extent.LATEST)),
        ("which tests will fail", Want.TESTS, Scope(Extent.LATEST)),
        ("what changed on this branch? which tests cover it?", Want.BOTH, Scope(Extent.BRANCH)),
        (DIFF, Want.CHANGES, Scope(Extent.LATEST)),
        (f"Review this patch:\n```diff\n{DIFF}```", Want.CHANGES, Scope(Extent.LATEST)),
        (f"what breaks if I apply this?\n{DIFF}", Want.CHANGES, Scope(Extent.LATEST)),
        (f"{DIFF}\nWhich tests should I run for this diff?", Want.TESTS, Scope(Extent.LATEST)),
    ],
)
def test_wordings_of_changes(question, want, scope):
    assert "changes" in {intent.kind.name for intent in intents_of(question)}
    assert asked_in(question)[:2] == (want, scope)


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("what breaks if I change Cart.total", "Cart.total"),
        ("What would break if we rename `pay` to `charge`?", "pay"),
        ("what is affected if I change the signature of pay()", "pay"),
        ("if I remove pay, what breaks", "pay"),
        ("I need to add a required argument to pay. What would break?", "pay"),
        ("Suppose pay returned a list. Which callers do I have to update?", "pay"),
        ("can I delete pay? who still uses it?", "pay"),
        ("impact of changing Cart::total", "Cart::total"),
        ("is it safe to delete shop/day.py", "shop/day.py"),
    ],
)
def test_wordings_of_impact(question, subject):
    kind, subjects = next(intents_of(question))
    assert (kind.name, subjects[0]) == ("impact", subject)


@pytest.mark.parametrize(
    "question",
    [
        "how are changes to a cart saved",
        "what changes when the user logs out",
        "where is the diff computed",
        "which tests cover parse_args",
        "how do I run the tests",
        "which files are modified by installer.py",
        "review this project",
        "staged",
        "today",
        "what is the current branch",
        "what is the working directory",
        "show the patch",
        "The total changed since yesterday and is now wrong",
        "Totals are wrong since the upgrade. What changed?",
        "why are the totals saved for committed work only",
        "which users are affected by the rate limit",
        "what do the schema changes do",
        "what breaks the line in a long label",
        f"Totals are off by a cent\nThis seems to mend it:\n{DIFF}",
    ],
)
def test_other_questions_are_not_taken_over(question):
    assert not {"changes", "impact"} & {intent.kind.name for intent in intents_of(question)}


def test_an_edit_is_shown_under_its_definition_with_its_callers(libucks, shop):
    shop.write({"shop/cart.py": "\n" + CART.replace("weigh_items(self, items)", "weigh_items(self, items, unit)")})
    answer = libucks.ask("what changed", shop)
    assert "Uncommitted (1 unstaged): 1 file, +2 -1" in opening(answer)
    assert "@@ Cart.weigh_items 7-9 (signature)\n-def weigh_items(self, items):\n+" in answer.text
    assert [(own.path, own.start_line) for own in answer.passages] == [("shop/till.py", 9)]


def test_what_is_gone_and_still_referred_to_comes_first(libucks, shop):
    shop.write({"shop/cart.py": "\n\n" + CART.replace("def round_money", "def round_cents")})
    answer = libucks.ask("what changed", shop)
    assert "Still referred to, though it is gone: round_money" in opening(answer)
    assert "round_cents 18-19 (renamed from round_money)" in answer.text
    assert {(own.path, own.line) for own in answer.matches} == {
        ("shop/cart.py", 6),
        ("shop/till.py", 1),
        ("shop/till.py", 13),
    }

    shop.write({name: SHOP[name].replace("round_money", "round_cents") for name in ("shop/cart.py", "shop/till.py")})
    assert "no reference found to what is gone" in opening(libucks.ask("what changed", shop))


def test_a_moved_definition_is_missed_only_by_those_who_look_in_the_old_place(libucks, shop):
    kept, _, moved = CART.partition("def round_money")
    shop.write(
        {"shop/money.py": f"def round_money{moved}", "shop/cart.py": f"from shop.money import round_money\n{kept}"}
    )
    answer = libucks.ask("what changed", shop)
    assert "(moved to shop/money.py)" in answer.text
    assert "no reference found" in opening(answer)

    shop.git("checkout", "shop/cart.py")
    (shop / "shop/till.py").rename(shop / "shop/desk.py")
    answer = libucks.ask("what changed", shop)
    assert "shop/desk.py (was shop/till.py)" in answer.text
    assert ("shop/day.py", 1) in {(own.path, own.line) for own in answer.matches}


def test_a_lost_overload_is_a_change_of_signature(libucks, make_repo):
    till = "class Till {\n  void pay() {\n  }\n%s}\n"
    repo = make_repo({"Till.java": till % "  void pay(int cents) {\n  }\n"})
    repo.write({"Till.java": till % ""})
    assert "@@ pay 2-3 (signature)" in libucks.ask("what changed", repo).text


def test_each_scope_has_its_own_changes(libucks, shop):
    assert "Nothing is uncommitted. The last commit" in opening(libucks.ask("what changed", shop))
    shop.git("checkout", "-B", "topic")
    shop.write({"shop/a.py": function("on_the_branch")})
    shop.commit()
    shop.write({"shop/b.py": function("is_staged", "pass")})
    shop.git("add", "shop/b.py")
    shop.write(
        {
            "shop/b.py": function("is_staged", "pass") + "\n" * 5 + function("is_unstaged"),
            "shop/c.py": function("is_untracked"),
        }
    )
    names = {"tip", "on_the_branch", "is_staged", "is_unstaged", "is_untracked"}
    for question, expected in {
        "what changed": "is_staged is_unstaged is_untracked",
        "what's staged": "is_staged",
        "unstaged changes": "is_unstaged",
        "untracked files": "is_untracked",
        "what changed on this branch": "on_the_branch",
        "what changed on this branch, including uncommitted work": "on_the_branch is_staged is_unstaged is_untracked",
        "what changed in topic": "on_the_branch",
        "what changed in HEAD~1": "tip",
        "what changed in the last 2 commits": "tip on_the_branch",
        "what changed in v1.0..main": "tip",
        "what changed in shop/till.py": "tip",
        "what changed in shop/a.py since v1.0": "on_the_branch",
        "what changed since yesterday": " ".join(names),
    }.items():
        text = libucks.ask(question, shop).text.partition("Uncommitted too")[0]
        assert {name for name in names if f" {name} " in text} == set(expected.split()), text
    assert "Tip more" in libucks.ask("what changed in tip", shop).text
    assert "is_staged" not in libucks.ask("what changed", shop, path="shop/c.py").text


def test_a_merge_is_compared_with_its_first_parent(libucks, shop):
    shop.git("checkout", "-B", "side", "v1.0")
    shop.write({"shop/a.py": function("from_the_side")})
    shop.commit()
    shop.git("checkout", "main")
    shop.git("merge", "side", "-m", "Merge")
    answer = libucks.ask("what changed in the last commit", shop)
    assert "a merge, against its first parent): 1 file" in opening(answer)
    assert "from_the_side" in answer.text


def test_old_secrets_and_files_that_are_left_out_stay_unseen(libucks, shop):
    shop.write({"shop/settings.py": "DEBUG = True\n", "poetry.lock": "a = 2\n"})
    shop.git("rm", "-q", "deploy.pem")
    shop.git("mv", "private/plans.py", "private/later.py")
    text = libucks.ask("what changed", shop).text
    assert '-PASSWORD = "[redacted]"' in text
    assert "Lock file: poetry.lock" in text
    assert "Left out of the index: 1 file" in text
    assert not any(word in text for word in ("hunter2", "key material", "take_over", "plans", "later"))


def test_nothing_that_the_config_or_the_question_names_is_run(libucks, make_repo, tmp_path):
    repo, mark = make_repo({"a.py": function("first"), ".gitattributes": "* filter=x diff=x\n"}), tmp_path / "ran"
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external", "core.pager"):
        repo.git("config", key, f"touch {mark}")
    repo.write({"a.py": function("other")})
    assert "other 1-2" in libucks.ask("what changed", repo).text
    assert "Cannot answer" in libucks.ask(f"what changed in commit --output={mark}", repo).text
    assert not mark.exists()


def test_what_git_lacks_is_said(libucks, shop, tmp_path):
    assert "knows no commit, branch or tag v9.9" in libucks.ask("what changed since v9.9", shop).text
    shop.git("clone", "--depth=1", f"file://{shop.path}", tmp_path / "shallow")
    assert "git fetch --unshallow" in libucks.ask("what changed in the last commit", tmp_path / "shallow").text
    folder = Repo(tmp_path / "folder")
    folder.write({"a.py": function("first")})
    assert "not a git repository" in libucks.ask("what changed", folder).text
    folder.git("init")
    assert "No commits yet" in opening(libucks.ask("what changed on this branch", folder))


def test_a_huge_change_says_what_was_not_read(libucks, shop):
    shop.write({f"many/part_{number}.py": function(f"part_{number}") for number in range(MOST_FILES + 9)})
    assert "Not read, being over the limit: 9 files" in libucks.ask("what changed", shop).text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_pasted_diff_is_found_whether_or_not_it_is_applied(libucks, shop, line_end):
    diff = DIFF.replace("\n", line_end)
    answer = libucks.ask(diff, shop)
    assert "(not applied)" in opening(answer)
    assert ("shop/till.py", 13) in {(own.path, own.line) for own in answer.matches}
    shop.write({"shop/cart.py": CART.replace("def round_money", "def round_cents").replace("\n", line_end)})
    assert "(applied): 1 file, +1 -1 | Still referred to" in opening(libucks.ask(diff, shop))
    drifted = diff.replace("-def", f" # since removed{line_end} {line_end}-def")
    assert "(applied)" in opening(libucks.ask(drifted, shop))
    assert "does not match" in opening(libucks.ask(diff.replace("amount", "sum"), shop))


def test_the_tests_to_run_are_those_that_reach_the_change(libucks, shop):
    def listed(question):
        return libucks.ask(question, shop).text.splitlines()[1:]

    shop.write({"shop/cart.py": CART.replace("item.price", "item.cost")})
    expected = "tests/test_paying.py: test_pays (uses pay, which leads to Cart.total)"
    for question in ("which tests should I run", "which tests should I run if I change Cart.total"):
        assert listed(question)[0] == expected
        assert "test_other" not in "".join(listed(question))
    assert expected in listed("what changed, and which tests should I run?")
    assert listed("which tests cover Cart.total")[0] == expected
    assert listed("which tests cover show_order")[0] == "tests/test_site.py: test_finds (requests GET /orders/{number})"
    assert listed("which tests cover shop/till.py")[0].startswith("tests/test_paying.py: test_pays")
    assert listed("which tests should I run for shop/templates/mail/receipt.html")[0].startswith(
        "tests/test_letters.py"
    )


def test_the_tests_to_run_come_with_the_change_and_the_calls_that_it_breaks(libucks, shop):
    shop.write({"shop/till.py": "import math\n" + TILL.replace("def pay(items)", "def pay(items, card)")})
    answer = libucks.ask("which tests should I run", shop)
    assert "+def pay(items, card):" in answer.text
    assert "import math" not in answer.text
    assert "all changed lines shown but imports" in answer.text
    assert "till.pay([])" in answer.text.partition("Unchanged tests of pay, whose signature changed:")[2]

    shop.git("checkout", ".")
    shop.write({"shop/web.py": "import math\n" + WEB})
    assert "+import math" in libucks.ask("what changed", shop).text


def test_the_routes_that_lead_to_a_change_are_named(libucks, shop):
    shop.write({"shop/web.py": "from shop.till import pay\n" + WEB.replace("return number", "return pay(number)")})
    shop.commit()
    shop.write({"shop/cart.py": CART.replace("item.price", "item.cost")})
    for question in ("what changed", "what breaks if I change Cart.total"):
        assert "Routes found to lead there: GET /orders/{number}\n" in libucks.ask(question, shop).text
    assert "Routes" not in libucks.ask("what breaks if I change ship", shop).text


def test_a_test_reaches_a_view_by_its_name_in_a_namespace(libucks, shop):
    urls = "from django.urls import include, path\nfrom shop.day import close_day\n\n"
    urls += 'own = [path("close", close_day, name="day.close")]\nurlpatterns = [path("", include((own, "shop")))]\n'
    shop.write({"shop/urls.py": urls, "tests/test_view.py": function("test_shuts", 'reverse("shop:day.close")')})
    text = libucks.ask("which tests should I run for pay", shop).text
    assert "tests/test_view.py: test_shuts (requests ANY …/close, which leads to pay)" in text


def test_a_component_is_used_by_its_tag_and_not_by_other_constructors(libucks, shop):
    badge = "@Component({\n  selector: 'x-badge'\n})\nexport class Badge {\n  constructor() {\n    go(1);\n  }\n}\n"
    page, other = "<x-badge-list></x-badge-list>\n<x-badge></x-badge>\n", "export const f = (x) => x.constructor;\n"
    shop.write({"ui/badge.ts": badge, "ui/page.html": page, "ui/other.ts": other})
    shop.commit()
    shop.write({"ui/badge.ts": badge.replace("go(1)", "go(2)")})
    text = libucks.ask("what changed", shop).text
    assert "<x-badge> is in ui/page.html:2" in text
    assert "other.ts" not in text
    assert [(own.path, own.line) for own in libucks.ask("who uses Badge", shop).matches] == [("ui/page.html", 2)]


def test_many_calls_in_tests_are_given_by_their_numbers(libucks, shop):
    shop.write({"tests/test_many.py": "from shop.till import pay\n" + "pay([])\n" * 6})
    for question in ("who calls pay", "what breaks if I change pay"):
        answer = libucks.ask(question, shop)
        assert "are in tests" in answer.text
        assert "2,3,4,5,6,7\ntests/test_paying.py:5\n" in answer.text
        assert {own.path for own in answer.passages} - {"shop/till.py", "shop/cart.py"} == {"shop/day.py"}
    assert len(libucks.ask("who calls pay", shop).matches) == 8
    assert "pay([])" in libucks.ask("who calls pay", shop, path="tests").text


def test_what_breaks_is_followed_outward(libucks, shop):
    answer = libucks.ask("what breaks if I change Cart.total", shop)
    places = [(own.path, own.start_line) for own in answer.passages]
    assert places == [("shop/cart.py", 2), ("shop/cart.py", 16), ("shop/till.py", 5), ("shop/cart.py", 12)]
    assert "return round_money(amount)" in answer.text
    assert "1 more definition through those" in opening(answer)
    assert "shop/day.py:4-5 close_day (uses pay at 5)" in answer.text
    of_a_type = libucks.ask("what breaks if I change Cart", shop).text
    assert "class GiftCart(Cart)" in of_a_type.partition("subtypes:\n")[2]
    of_a_file = libucks.ask("what breaks if I delete shop/till.py", shop)
    assert {own.path for own in of_a_file.matches} == {"shop/day.py", "tests/test_paying.py"}


def test_a_common_name_is_not_followed_and_the_reply_says_so(libucks, make_repo):
    files = {f"part_{number}.py": "from core import relay\n\nrelay()\n" for number in range(FILES_FOR_A_NAME + 1)}
    repo = make_repo(files | {"core.py": function("spark") + function("relay", "spark()")})
    assert "the uses of relay were not followed" in opening(libucks.ask("what breaks if I change spark", repo))


@given(st.lists(st.sampled_from("abc"), min_size=1), st.lists(st.sampled_from("abc"), min_size=1))
def test_a_line_that_a_change_keeps_is_carried_to_its_new_number(old, new):
    sides = [File("a.txt", "id:text", parse("\n".join(lines).encode(), TEXT)) for lines in (old, new)]
    rows = diff_of([FileChange("a.txt", "a.txt", *sides)]).files[0].rows
    kept = {line: to for line in range(1, len(old) + 1) if (to := carried(rows, line))}
    assert len(kept) == len(old) - sum(row.sign == "-" for row in rows)
    for line, to in kept.items():
        assert old[line - 1] == new[to - 1]
        assert carried(rows, to, is_forward=False) == line


def test_a_test_that_spells_a_removed_name_or_a_changed_string_is_listed(libucks, shop):
    beans = "def cookie_name():\n    return 1\n\n\ndef greet():\n    return 'Dear guest'\n"
    tests = {"tests/test_a.py": "def test_a(cookie_name):\n    pass\n", "tests/test_b.py": "X = 'Dear guest'\n"}
    shop.write({"shop/beans.py": beans, "Makefile": "test:\n\tnpm test\n", **tests})
    shop.write({"pyproject.toml": "[project]\nname = 'shop'\n[tool.pytest.ini_options]\n"})
    shop.git("add", ".")
    shop.git("commit", "-m", "Greet")
    shop.write({"shop/beans.py": "def greet():\n    return 'Hello'\n"})
    answer = libucks.ask("which tests should I run", shop)
    assert "tests/test_a.py (spells cookie_name at 1)" in answer.text
    assert 'spells "Dear guest" at 1)' in answer.text
    assert "a test command here: `pytest`" in opening(answer)


def test_the_way_to_run_a_test_is_one_that_runs_it(libucks, make_repo):
    repo = make_repo(
        {
            "package.json": '{"scripts": {"test": "vitest"}}',
            "web/package.json": '{"scripts": {"e2e": "playwright test"}}',
            "web/cart.ts": "export function addUp() {\n  return 1\n}\n",
            "web/cart.test.ts": "import { addUp } from './cart'\naddUp()\n",
            "AGENTS.md": "Plain `go test` does not work. Never run `go test -race`, use `mage test:all`.\n",
            "store.go": "package shop\n\nfunc OpenStore() {}\n",
            "store_test.go": "//go:build sqlite\n\npackage shop\n\nfunc TestOpen() { OpenStore() }\n",
        }
    )
    assert "(package.json:1)" in opening(libucks.ask("which tests should I run for web/cart.ts", repo))
    text = libucks.ask("which tests should I run for store.go", repo).text
    assert "a test command here: `mage test:all`" in text
    assert "runs only with build tags `sqlite`" in text


def test_a_branch_sets_uncommitted_files_apart(libucks, shop):
    shop.git("checkout", "-B", "apart")
    shop.write({"shop/a.py": function("first"), "shop/b.py": function("second")})
    shop.git("add", ".")
    shop.git("commit", "-m", "Add two")
    shop.write({"shop/b.py": function("third"), "shop/c.py": function("fourth")})
    text = libucks.ask("what changed on this branch", shop).text
    committed, _, uncommitted = text.partition("Uncommitted too, and not counted above: 2 files")
    assert "fourth" not in committed
    assert "+def fourth" in uncommitted
    text = libucks.ask("what changed against main", shop).text
    for head in ("a.py (new) +", "b.py (new) (partly uncommitted) +", "c.py (new) (uncommitted) +"):
        assert head in text
