"""Uses and tests that no plain call leads to: those of jobs, listeners, views and components."""

import pytest

from tests.support import Repo, function

URLS = """from django.urls import path
from shop.views import CloseView

urlpatterns = [path("close", CloseView.as_view(), name="close")]
"""
VIEWS = """from django.views import View


def may_close(user):
    return True


class Confirming:
    def post(self, request):
        return 1


class CloseView(Confirming, View):
    def dispatch(self, request):
        return may_close(request.user)
"""
WORK = """def purge():
    return 1


def tell():
    return 2


class PurgeJob:
    def handle(self):
        purge()


class PaidEvent:
    pass


def on_paid(event: PaidEvent):
    tell()
"""
TILL = """from shop.work import PaidEvent, PurgeJob


def tidy(queue):
    queue.put(PurgeJob())


def pay(bus):
    bus.send(PaidEvent())
"""
TABLE = "<script setup>\nimport { useColumns } from './columns'\nconst columns = useColumns()\n</script>\n"
FILES = {
    "shop/urls.py": URLS,
    "shop/views.py": VIEWS,
    "shop/work.py": WORK,
    "shop/till.py": TILL,
    "shop/helpers.py": function("round_up"),
    "blog/helpers.py": function("shorten"),
    "blog/tests/test_helpers.py": function("test_text"),
    "shop/tests/test_helpers.py": function("test_sums"),
    "shop/tests/test_site.py": function("test_shuts", 'reverse("close")'),
    "web/columns.ts": "export function useColumns() {\n  return []\n}\n",
    "web/parts/Table.vue": TABLE.replace("./", "../"),
    "web/parts/Table.spec.ts": "it('renders', () => {})\n",
    "web/parts/Menu.spec.ts": "it('opens', () => {})\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("reach") / "shop", FILES)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what breaks if I change purge", "tidy (uses PurgeJob at 5)"),
        ("what breaks if I change tell", "pay (uses on_paid at 9)"),
        ("what breaks if I change may_close", "/close"),
        ("which tests should I run for may_close", "test_site.py: test_shuts (requests"),
        ("which tests should I run for useColumns", "Table.spec.ts (its component uses useColumns)"),
    ],
)
def test_a_change_is_followed_past_a_framework(libucks, shop, question, expected):
    assert expected in libucks.ask(question, shop).text


def test_a_namesake_in_another_package_is_not_run(libucks, shop):
    text = libucks.ask("which tests should I run for shop/helpers.py", shop).text
    assert "shop/tests/test_helpers.py" in text
    assert "blog/tests/test_helpers.py (named like" not in text


def test_a_large_change_shows_its_small_edits_and_where_new_code_is_used(libucks, make_repo):
    repo = make_repo({"gate.py": function("admit", "return False"), "till.py": function("pay")})
    steps = "\n    ".join(f"total = total + rate_of_the_day({number})" for number in range(400))
    repo.write(
        {
            "gate.py": function("admit", "return is_known"),
            "tax.py": function("levy"),
            "till.py": "from tax import levy\n" + function("pay", f"{steps}\n    return levy()"),
        }
    )
    text = libucks.ask("what changed", repo).text
    assert "+return is_known" in text.replace("+    ", "+")
    assert "\nlevy: till.py:" in text


def test_a_call_whose_arguments_changed_is_no_unchanged_use(libucks, make_repo):
    till = "from tax import levy\n\n\ndef pay():\n    return levy(\n        1,\n%s    )\n\n\ndef tip():\n    levy(3)\n"
    repo = make_repo({"tax.py": "def levy(net):\n    return net\n", "till.py": till % ""})
    repo.write({"tax.py": "def levy(net, rate):\n    return net * rate\n", "till.py": till % "        2,\n"})
    repo.commit()
    repo.write({"till.py": "import os\nimport re\n" + till % "        2,\n"})
    uses = libucks.ask("what changed in the last commit", repo).text.partition("Unchanged uses of levy")[2]
    assert "in tip:" in uses
    assert "in pay:" not in uses


def test_callers_that_are_too_many_to_quote_are_all_numbered(libucks, make_repo):
    till = "from tax import levy\n" + "".join(function(f"pay_{number}", "levy(1)") for number in range(20))
    repo = make_repo({"tax.py": "def levy(net):\n    return net\n", "till.py": till})
    repo.write({"tax.py": "def levy(net, rate):\n    return net * rate\n"})
    assert f"levy: till.py:{','.join(map(str, range(3, 42, 2)))}\n" in libucks.ask("what changed", repo).text


def test_an_edit_of_comments_is_not_followed_to_tests(libucks, make_repo):
    def tax(comment, rate):
        return function("levy", f"return {rate}") + function("waive", f"# {comment}\n    return 0")

    tests = {
        f"test_{own}.py": f"from tax import {own}\n" + function("test_it", f"{own}()") for own in ("levy", "waive")
    }
    repo = make_repo({"tax.py": tax("Seldom.", 1), **tests})
    repo.write({"tax.py": tax("Often.", 2)})
    text = libucks.ask("which tests should I run", repo).text
    assert "uses levy" in text
    assert "uses waive" not in text


def test_the_callers_of_few_callers_are_named(libucks, make_repo):
    repo = make_repo({"tax.py": function("levy") + function("total", "levy()") + function("pay", "total()")})
    assert "Uses of the callers include: total at tax.py:6\n" in libucks.ask("who calls levy", repo).text
