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
