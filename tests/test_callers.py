"""What the graph says, and how sure it claims to be. The cases in `symbol_cases.jsonl` are model-written."""

import json
from pathlib import Path

import pytest

from tests.support import function

CASES = [json.loads(line) for line in Path(__file__).with_name("symbol_cases.jsonl").read_text().splitlines()]
DRAFT = "class Draft:\n    def save(self): pass\n    def close(self):\n        self.save()\n"


def opening(answer):
    return answer.text.partition("\n")[0].partition(" | ")[2]


def places(answer, *, sure):
    return [(match.path, match.line) for match in answer.matches if match.sure is sure]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_case(libucks, make_repo, case):
    answer = libucks.ask(case["query"], make_repo(case["files"]))
    quoted = {f"{own.path}:{line}" for own in answer.passages for line in range(own.start_line, own.end_line + 1)}
    assert quoted >= set(case["must"])
    assert {f"{own.path}:{own.line}" for own in answer.matches or () if own.sure}.isdisjoint(case["must_not"])
    assert not [words for words in case["must_not_say"] if words in opening(answer)]


def test_the_sure_come_first_and_a_few_possible_are_listed(libucks, make_repo):
    repo = make_repo({"a.py": function("keep", "row.save()"), "draft.py": DRAFT})
    answer = libucks.ask("who calls Draft.save", repo)
    assert opening(answer) == "Draft.save, callers: 1 sure and 1 possible"
    assert "in Draft.close:\n4\t        self.save()\n\nPossible:\n## a.py\nin keep:\n2\t" in answer.text
    assert (places(answer, sure=True), places(answer, sure=False)) == ([("draft.py", 4)], [("a.py", 2)])


def test_many_possible_are_counted_and_can_be_listed(libucks, make_repo):
    repo = make_repo({"a.py": "def keep(row):\n" + "    row.save()\n" * 40, "draft.py": DRAFT})
    answer = libucks.ask("who calls Draft.save", repo)
    assert "1 sure and 40 possible" in opening(answer)
    assert "row.save" not in answer.text
    assert len(places(answer, sure=False)) == 40
    assert libucks.ask("who calls Draft.save", repo, path="a.py").text.count("row.save") == 40
    assert libucks.ask("who calls Draft.save", repo, max_tokens=4000).text.count("row.save") == 40


def test_counts_and_matches_do_not_depend_on_the_budget(libucks, make_repo):
    repo = make_repo({"a.py": function("ring_bell") + "".join(function(f"f{n}", "ring_bell()") for n in range(300))})
    answer = libucks.ask("who calls ring_bell", repo, max_tokens=200)
    assert "callers: 300 | not all are shown" in opening(answer)
    assert len(answer.matches) == 300


def test_each_subclass_is_counted_once(libucks, make_repo):
    code = "class A: pass\nclass B(A): pass\nclass C(A): pass\nclass D(B, C): pass\n"
    answer = libucks.ask("subclasses of A", make_repo({"a.py": code}))
    assert opening(answer) == "A, implementations: 3"
    assert places(answer, sure=True) == [("a.py", 2), ("a.py", 3), ("a.py", 4)]


def test_namesakes_are_answered_apart_or_one_by_its_path(libucks, make_repo):
    code = function("late_fee") + function("settle", "late_fee()")
    repo = make_repo({"north/fees.py": code, "south/fees.py": code + function("renew", "late_fee()")})
    text = libucks.ask("who calls late_fee", repo).text
    assert "\nlate_fee (north/fees.py:1): 1\n## north/fees.py\n" in text
    assert "\nlate_fee (south/fees.py:1): 2\n## south/fees.py\n" in text
    assert places(libucks.ask("who calls north/fees.py:late_fee", repo), sure=True) == [("north/fees.py", 4)]


def test_overrides_and_callees_are_resolved(libucks, make_repo):
    more = "from draft import Draft\nclass Memo(Draft):\n    def save(self): pass\n"
    more += "class Photo:\n    def save(self): pass\n"
    repo = make_repo({"draft.py": DRAFT, "more.py": more + "def file(thing):\n    Photo().save()\n    thing.close()\n"})
    assert places(libucks.ask("overrides of Draft.save", repo), sure=True) == [("more.py", 3)]
    callees = libucks.ask("what does file call", repo)
    assert opening(callees).endswith("2 definitions in this repo that it calls; it may also call the repo's close")
    assert [(own.path, own.start_line) for own in callees.passages] == [("more.py", 4)]


def test_only_lists_have_matches(libucks, repo):
    assert libucks.json("query", "how is a token validated", "--repo", repo)["matches"] is None
    assert libucks.json("query", '"token.age"', "--repo", repo)["matches"] == [
        {"path": "src/auth.py", "line": 16, "sure": True}
    ]


def test_a_librarys_name_is_matched_by_spelling_and_never_sure(libucks, repo):
    answer = libucks.ask("who calls hashlib.sha256", repo)
    assert opening(answer).startswith("No such symbol")
    assert (places(answer, sure=True), places(answer, sure=False)) == ([], [("src/auth.py", 11)])


def test_a_call_through_one_long_line_of_exports_is_found(libucks, make_repo):
    names = [f"endpoint{number}" for number in range(500)]
    files = {
        "api/sdk.ts": "".join(f"export function {name}() {{}}\n" for name in names),
        "api/index.ts": f"export {{ {', '.join(names)} }} from './sdk';\n",
        "page.ts": "import { endpoint499 } from './api';\nendpoint499();\n",
    }
    assert places(libucks.ask("who calls endpoint499", make_repo(files)), sure=True) == [("page.ts", 2)]


def test_a_call_at_the_end_of_a_long_line_is_found(libucks, make_repo):
    repo = make_repo({"a.py": function("ring_bell") + f"sounds = [{'1, ' * 1000}ring_bell()]\n" + function("f") * 9})
    assert places(libucks.ask("who calls ring_bell", repo), sure=True) == [("a.py", 3)]


@pytest.mark.parametrize(
    "code",
    [
        "from flask_login import current_user\ncurrent_user.save()\n",
        "from django.http import HttpRequest\ndef view(request: HttpRequest): request.draft.save()\n",
        "from django.db import models\nclass Post(models.Model):\n    draft = models.ForeignKey('Draft')\n"
        "    def publish(self): self.draft.save()\n",
        "from library import View\nclass Mixin(View):\n    def post(self): self.save()\n",
    ],
)
def test_a_library_may_hand_over_one_of_the_repos_objects(libucks, make_repo, code):
    answer = libucks.ask("who calls Draft.save", make_repo({"a.py": code, "draft.py": DRAFT}))
    assert places(answer, sure=False) == [("a.py", code.count("\n"))]


def test_a_go_type_implements_with_the_help_of_what_it_embeds(libucks, make_repo):
    silo = "package silo\n\ntype Silo interface {\n\tAerate()\n\tFill()\n}\n\ntype vent struct{}\n\n"
    silo += "func (v *vent) Aerate() {}\n\ntype Tower struct {\n\tvent\n}\n\nfunc (t *Tower) Fill() {}\n"
    answer = libucks.ask("what implements Silo", make_repo({"silo.go": silo}))
    assert [(own.line, own.sure) for own in answer.matches] == [(12, True)]


def test_a_type_that_nothing_calls_does_not_hide_the_function_of_its_name(libucks, make_repo):
    files = {
        "go.mod": "module shop\n",
        "rules/parse_rules.go": "package rules\n\n// ParseRules parses rules.\ntype ParseRules func(string)\n",
        "text/a.go": 'package text\n\nfunc ParseRules(s string) {}\n\nfunc load() { ParseRules("") }\n',
    }
    answer = libucks.ask("who calls ParseRules", make_repo(files))
    assert [(own.path, own.line) for own in answer.matches if own.sure] == [("text/a.go", 5)]


def test_a_private_method_is_asked_for_as_javascript_spells_it(libucks, make_repo):
    repo = make_repo({"a.js": "class Router {\n  #addPath() {}\n  add() {\n    this.#addPath()\n  }\n}\n"})
    assert [own.line for own in libucks.ask("who calls Router.#addPath", repo).matches if own.sure] == [4]


def test_imports_that_read_alike_are_quoted_once(libucks, make_repo):
    users = {f"user{n}.py": "from ledger import post\n" for n in range(5)}
    repo = make_repo({"ledger.py": "def post():\n    pass\n", "other.py": "import ledger\n", **users})
    answer = libucks.ask("who imports ledger.py", repo)
    assert answer.text.count("from ledger import post") == 1
    assert "1\timport ledger" in answer.text
    assert "The same as user0.py:1:\nuser1.py:1\nuser2.py:1\nuser3.py:1\nuser4.py:1\n" in answer.text
    assert len(answer.matches) == 6


def test_a_call_over_several_lines_comes_with_its_arguments(libucks, make_repo):
    repo = make_repo(
        {"a.py": function("ring_bell") + "def go():\n    ring_bell(\n        'loud',\n    )\n    rest()\n"}
    )
    answer = libucks.ask("who calls ring_bell", repo)
    assert "4\t    ring_bell(\n5\t        'loud',\n" in answer.text
    assert "rest()" not in answer.text
    assert places(answer, sure=True) == [("a.py", 4)]
