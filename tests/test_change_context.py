"""What a reply shows around a use and around a changed line, so that nobody has to fetch it."""

import pytest

from libucksd.changes.brackets import argument_count
from libucksd.changes.reach import FILES_FOR_A_NAME
from libucksd.changes.surroundings import surroundings
from libucksd.source.syntax.statements import statements_in
from tests.support import function

PYTHON = """def upload(request):
    image = request.read()
    unused = 1
    try:
        picture, kind = probe(image)
    except ValueError:
        return None
    log("picture")
    if picture is None:
        return None
    picture = default()
    save(picture)"""
GO = """func find(text string) {
	digits := trim(text)
	if ready {
		id, ok := probe(digits)
		count++
		if ok {
			show(id)
		}
	} else {
		show(id)
	}
}"""
PHP = """function rate($entry) {
    $currency = null;
    if ($entry) {
        $currency = $entry->currency();
    }
    $total = probe(
        $currency,
    );
    return $total;
}"""
RATES = """class Mode:
    def rate(self, hours, currency=None):
        raise NotImplementedError


class Flat(Mode):
    def rate(self, hours, currency=None):
        return hours


def bill(mode: Mode):
    total = mode.rate(1)
    print("done")
    return total + 1
"""
URLS = (
    'from django.urls import path\nfrom views import close\n\nurlpatterns = [path("tills/close", close, name="shut")]\n'
)


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [(PYTHON, 5, {2, 4, 5, 6, 7, 9, 10}), (GO, 4, {2, 3, 4, 6, 7, 8}), (PHP, 6, {6, 7, 8, 9})],
)
def test_a_use_comes_with_its_inputs_its_handlers_and_what_reads_its_result(code, line, expected):
    lines = code.split("\n")
    found = surroundings(lines, statements_in(lines, range(1, len(lines) + 1)), line)
    assert {*found.statement, *found.handlers, *found.inputs, *(at for own in found.results for at in own)} == expected


@pytest.mark.parametrize(
    ("code", "count"),
    [("f()", 0), ('g(f(a, [1, 2], "x,y"), 3)', 3), ("f(\n  a,\n  b,\n)", 2), ("f(a) + f(b)", None), ("f(a,", None)],
)
def test_arguments_are_counted(code, count):
    assert argument_count(code.split("\n"), "f") == count


def test_calls_of_an_implementation_break_with_its_interface(libucks, make_repo):
    calls = "Flat().rate(1)\n" * 3 + "Flat().rate(1, 'EUR')\n" * 3
    repo = make_repo({"rates.py": RATES, "tests/test_flat.py": f"from rates import Flat\n{calls}"})
    text = libucks.ask("what breaks if I change Mode.rate", repo).text
    assert "with 1 argument: tests/test_flat.py:2-4\nwith 2 arguments: tests/test_flat.py:5-7\n" in text
    assert "12\t    total = mode.rate(1)\n14\t    return total + 1\n" in text
    assert "total + 1" not in libucks.ask("what breaks if I rename Mode.rate", repo).text


def test_a_hunk_says_what_encloses_it_and_a_cut_diff_says_what_it_lacks(libucks, make_repo):
    body = "if is_open:\n        a = 1\n        b = 2\n        c = 3\n        d = %d"
    repo = make_repo({"till.py": function("pay", body % 4), "tax.py": "def levy(a):\n    pass\n"})
    repo.write({"till.py": function("pay", body % 5)})
    text = libucks.ask("what changed", repo).text
    assert "under `if is_open:`" in text
    assert "all changed lines shown" in text
    repo.write({"tax.py": "def levy(a, b):\n" + "".join(f"    total_of_the_day = {at}\n" for at in range(400))})
    text = libucks.ask("what changed", repo).text
    assert "showing only its declaration\n-def levy(a):\n+def levy(a, b):\n" in text
    assert "changed lines not shown" in text
    budget = int(text.partition("max_tokens of about ")[2].partition(")")[0])
    assert "all changed lines shown" in libucks.ask("what changed", repo, max_tokens=budget).text


def test_a_route_is_requested_by_a_constant_but_not_by_data(libucks, make_repo):
    repo = make_repo(
        {
            "urls.py": URLS,
            "views.py": "def close(request):\n    return 1\n",
            "tests/test_a.py": 'URL = "api:shut"\n\n\n' + function("test_shuts", "client.post(reverse(URL))"),
            "tests/test_b.py": function("test_ids", 'make(remote_id="https://example.com/tills/close")'),
        }
    )
    text = libucks.ask("which tests should I run for close", repo).text
    assert "test_a.py: test_shuts (requests" in text
    assert "test_b.py (may request" not in text


def test_a_method_with_a_common_name_is_followed_where_its_type_is_spelled(libucks, make_repo):
    files = {f"part_{number}.py": "thing.create()\n" for number in range(FILES_FOR_A_NAME + 1)}
    files["editor.py"] = function("pick") + "\n\nclass Editor:\n    def create(self):\n        pick()\n"
    files["tests/test_making.py"] = "from editor import Editor\n" + function("test_makes", "Editor().create()")
    text = libucks.ask("which tests should I run for pick", make_repo(files)).text
    assert "test_makes (uses Editor.create, which leads to pick)" in text


def test_of_many_tests_that_reach_a_change_the_closest_is_named(libucks, make_repo):
    names = ("sums", "rounds", "prints", "saves", "loads", "gives_a_discount")
    tests = "".join(function(f"test_{name}", "pay()") for name in names)
    repo = make_repo({"till.py": function("pay"), "tests/test_till.py": f"from till import pay\n{tests}"})
    repo.write({"till.py": function("pay", "return discount")})
    assert "closest in wording: test_gives_a_discount)" in libucks.ask("which tests should I run", repo).text
