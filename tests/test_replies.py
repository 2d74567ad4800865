"""What an agent reads: whole units, exact answers, leads, and misses that say so."""

import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import SAMPLE, Repo, function, paths, topic

STEPS = "".join(
    f"    if stage == {n}:\n        total = adjust(\n            total, {n},\n        )\n" for n in range(150)
)
LEDGER = f"""# Copyright the shop's authors.
import os


def settle_ledger(stage, total):
{STEPS}    if overdraft_penalty(total):
        freeze_account(total)
{STEPS}    return total


def overdraft_penalty(total):
    return total < 0


class Mailer:
    RETRIES = 3

    def send(self, letter):
        return letter

    def resend(self, letter):
        return self.send(letter)
"""
FILES = SAMPLE | {
    "src/ledger.py": LEDGER,
    "src/main/java/com/example/Cart.java": "class Cart {\n  void emptyBasket() {\n  }\n}\n",
    "examples/Cart.java": "class Cart {\n  void emptyBasket() {\n  }\n}\n",
    "src/sidebar.js": "export function toggleSidebar(width) {\n  if (width) sidebar.style.width = width;\n}\n",
    "static/site.css": "body {\n  margin: 0;\n}\n\n.sidebar {\n  width: 240px;\n}\n",
    "templates/login.html": "<form>\n  <label>Forgot your password?</label>\n</form>\n",
    "db/001.sql": "CREATE TABLE invoice (\n  total numeric\n);\n",
    "package.json": '{\n  "name": "shop",\n  "scripts": {\n    "test": "vitest run"\n  }\n}\n',
    "tests/test_run.py": function("test_run_the_tests", "assert run(tests)"),
    "src/runner.py": function("run", "return tests"),
    "docs/my notes.md": "# Notes\n\nOne.\nTwo.\n",
}
LINES = LEDGER.split("\n")
PENALTY = LINES.index("def overdraft_penalty(total):") + 1


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("replies") / "repo", FILES)


def ranges(answer):
    """The quoted lines, with neighbouring passages joined."""
    joined = []
    for passage in answer.passages:
        if joined and joined[-1][::2] == (passage.path, passage.start_line - 1):
            joined[-1] = (*joined[-1][:2], passage.end_line)
        else:
            joined.append((passage.path, passage.start_line, passage.end_line))
    return joined


@pytest.mark.parametrize("budget", [120, 400, 2000])
@pytest.mark.parametrize(
    "question", ["when is an account frozen with freeze_account?", "settle_ledger", "ledger.py:607"]
)
def test_a_long_definition_is_cut_between_statements_and_every_omission_is_marked(libucks, repo, question, budget):
    answer = libucks.ask(question, repo, max_tokens=budget)
    section = answer.text.partition("## src/ledger.py\n")[2].partition("\n\n")[0]
    seen = []
    for first, last in re.findall(r"(?m)^(?:… )?(\d+)(?:-(\d+))?(?:\t| omitted)", section):
        seen += range(int(first), int(last or first) + 1)
    assert [number for number in seen if number < PENALTY - 2] == list(range(5, PENALTY - 2))
    assert section.startswith("5\tdef settle_ledger")
    assert section.count("adjust(") == section.count("\t        )")
    assert question == "settle_ledger" or "freeze_account(total)" in section


def test_a_definition_that_fits_is_whole_and_comes_without_the_licence_or_imports(libucks, make_repo):
    body = "\n    ".join(f"weight_{n} = parcel.item({n}) * scale" for n in range(70))
    text = "# Copyright the shop's authors.\nimport os\n\n\n" + function("weigh_parcel", body)
    answer = libucks.ask("how is a parcel weighed?", make_repo(SAMPLE | {"parcel.py": text}))
    assert ranges(answer) == [("parcel.py", 5, 75)]


def test_a_sure_answer_is_short_and_a_larger_budget_gets_more(libucks, make_repo):
    files = {f"m{n}.py": topic(f"ledger account{n} balance credit debit", 40) for n in range(6)}
    repo = make_repo(SAMPLE | files)
    assert len(libucks.ask("how is the invoice total computed with tax?", repo).text) < 600
    sizes = [len(libucks.ask("ledger balance credit", repo, max_tokens=budget).text) for budget in (50, 2000, 8000)]
    assert sizes[0] < sizes[1] < sizes[2] / 2
    assert "Unsure" in libucks.ask("ledger balance credit", repo).text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("src/ledger.py:500-560", [("src/ledger.py", 500, 560)]),
        ("ledger.py#L7-L8", [("src/ledger.py", 7, 8)]),
        ("show lines 7 to 8 of src/ledger.py", [("src/ledger.py", 7, 8)]),
        (
            "ledger.py:1-2,7-8 src/auth.py:3-3",
            [("src/ledger.py", 1, 2), ("src/ledger.py", 7, 8), ("src/auth.py", 3, 3)],
        ),
        ("src/billing.py:6-900", [("src/billing.py", 6, 7)]),
        ("docs/my notes.md:3-4", [("docs/my notes.md", 3, 4)]),
        ("docs/my notes.md:3-4 Notes", [("docs/my notes.md", 3, 4)]),
        ("is_expired src/billing.py:1-1", [("src/auth.py", 15, 16), ("src/billing.py", 1, 1)]),
        ("is_expired, compute_invoice_total", [("src/auth.py", 15, 16), ("src/billing.py", 4, 7)]),
        ("src/auth.py:is_expired billing.py:1-1", [("src/auth.py", 15, 16), ("src/billing.py", 1, 1)]),
        ("overdraft_penalty", [("src/ledger.py", PENALTY, PENALTY + 1)]),
        ("Mailer", [("src/ledger.py", PENALTY + 4, PENALTY + 11)]),
        ("Mailer.RETRIES", [("src/ledger.py", PENALTY + 5, PENALTY + 5)]),
    ],
)
def test_an_exact_question_gets_those_lines_and_no_others(libucks, repo, question, expected):
    assert ranges(libucks.ask(question, repo)) == expected


def test_a_range_that_does_not_fit_says_where_to_go_on(libucks, repo):
    answer = libucks.ask("src/ledger.py:1-1000", repo, max_tokens=300)
    ((_, first, last),) = ranges(answer)
    assert first == 1
    assert "not all are shown" in answer.text
    assert answer.text.endswith(f"… {last + 1}-1000 omitted\n")


def test_a_lead_can_be_asked_as_it_stands(libucks, repo):
    reply = libucks.json("query", "is_expired", "--repo", repo)
    lead = {"path": "src/auth.py", "start_line": 9, "end_line": 12, "name": "TokenValidator.validate_signature"}
    assert reply["leads"] == [lead]
    assert ranges(libucks.ask(reply["text"].split("\n")[-2], repo)) == [("src/auth.py", 9, 12)]


def test_a_literal_gives_every_line_once_under_its_functions_name(libucks, repo):
    line = PENALTY + 7
    assert libucks.ask('"send"', repo).text.split("\n")[1:] == [
        "",
        "## src/ledger.py",
        "in Mailer:",
        f"{line}\t    def send(self, letter):",
        f"{line + 3}\t    def resend(self, letter):",
        f"{line + 4}\t        return self.send(letter)",
        "",
    ]
    assert "in settle_ledger:\n607\t        freeze_account(total)\n" in libucks.ask('"eze_acc"', repo).text
    many = libucks.ask('"adjust"', repo, max_tokens=200).text.split("\n")[0]
    assert "| 300 lines | not all are shown" in many


def test_any_part_of_a_line_is_found_wherever_it_is(libucks, make_repo):
    files = SAMPLE | {"names.py": "# Größe: naïve_café.résumé(HTTPServer2, 令牌验证)\n"}
    repo, lines = make_repo(files), [(path, *line) for path in files for line in enumerate(files[path].split("\n"), 1)]

    @given(st.sampled_from([text for _, _, text in lines if text]), st.integers(0, 60), st.integers(1, 40))
    def check(line, start, size):
        literal = line[start : start + size]
        assume(literal.strip())
        answer = libucks.ask(f'where is "{literal}"', repo)
        quoted = {(path, number) for path, first, last in ranges(answer) for number in range(first, last + 1)}
        assert quoted >= {(path, number) for path, number, text in lines if literal in text}

    check()


def test_a_long_line_is_not_cut_before_the_literal(libucks, make_repo):
    repo = make_repo({"a.py": f"x = 1\ny = '{'ab ' * 300}needle{' cd' * 100}'\n"})
    assert "needle" in libucks.ask('"needle"', repo).passages[0].text


def test_an_outline_has_definitions_with_their_ranges(libucks, repo):
    answer = libucks.ask("src/ledger.py", repo)
    assert answer.passages == []
    assert [lead.name for lead in answer.leads] == "settle_ledger overdraft_penalty Mailer RETRIES send resend".split()
    assert f"\n5-{PENALTY - 3} settle_ledger\n" in answer.text
    assert f"\n  {PENALTY + 7}-{PENALTY + 8} send\n" in answer.text
    assert ranges(libucks.ask("package.json", repo)) == [("package.json", 1, 6)]


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("which style sets the sidebar's width", "static/site.css"),
        ("how is the sidebar toggled?", "src/sidebar.js"),
        ("how do I run the tests", "package.json"),
        ("forgot your password label", "templates/login.html"),
        ("which migration creates the invoice table?", "db/001.sql"),
        ("how is the basket emptied", "src/main/java/com/example/Cart.java"),
    ],
)
def test_the_kind_of_file_follows_the_question(libucks, repo, question, path):
    assert paths(libucks.ask(question, repo))[0] == path


@pytest.mark.parametrize(
    "aside",
    [
        'It printed "Forgot your password?" once.',
        'Traceback (most recent call last):\n  File "src/runner.py", line 2, in run\nValueError: no\nOnce.',
        "See also docs/my notes.md and src/runner.py:2.",
    ],
)
def test_what_a_report_mentions_in_passing_does_not_take_it_over(libucks, repo, aside):
    report = f"Invoice total has the wrong tax\nThe subtotal of the items is right, but not the tax rate.\n{aside}"
    assert paths(libucks.ask(report, repo))[0] == "src/billing.py"


def test_a_frame_in_a_report_decides_between_equals(libucks, make_repo):
    repo = make_repo({f"{name}.py": function("load_page", "return fetch(page)") for name in ("one", "two")})
    for name in ("one", "two"):
        report = f'Loading a page fails\nIt used to work.\nNow I get:\n  File "{name}.py", line 2, in load_page'
        assert paths(libucks.ask(report, repo))[0] == f"{name}.py"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("what changed since v9.9?", "Cannot answer"),
        ("who wrote unheard_of_name", "no commit found"),
        ("do the tests pass?", "does not run code"),
        ("how does the kafka consumer rebalance its total partitions", "Weak match"),
        ('"no such words anywhere"', "No exact match"),
    ],
)
def test_a_miss_says_so_in_a_few_lines(libucks, repo, question, words):
    text = libucks.ask(question, repo).text
    assert words in text.split("\n")[0]
    assert len(text) < 750


def test_a_folder_of_dependencies_is_vendored_only_if_it_has_its_own_licence(libucks, make_repo):
    code = function("resolve")
    repo = make_repo(
        {"deps/zip/a.py": code, "deps/zip/LICENSE": "Free.\n", "deps/graph/a.py": code, "pods/api/a.py": code}
    )
    for path, role in {"deps/zip/a.py": "foreign", "deps/graph/a.py": "source", "pods/api/a.py": "source"}.items():
        assert f"ranked as {role}" in libucks.why(path, repo).reason


def test_a_trace_from_another_version_goes_by_its_functions_name(libucks, repo):
    for frame in ('  File "/srv/src/auth.py", line 3, in is_expired', "    at is_expired (/srv/src/auth.py:900:1)"):
        answer = libucks.ask(f"Error: no\n{frame}", repo)
        assert ranges(answer) == [("src/auth.py", 15, 16)]
        assert "is not in is_expired here" in answer.text


def test_a_message_that_wraps_another_goes_to_the_code_that_prints_it(libucks, make_repo):
    repo = make_repo(
        SAMPLE | {"batch.py": function("flush", 'log("error adding invoice batch (%s): %s", name, error)')}
    )
    answer = libucks.ask("error adding invoice batch (May): tax rate total was not a number at all", repo)
    assert paths(answer) == ["batch.py"]


def test_a_file_outside_the_given_path_is_not_said_to_be_missing(libucks, repo):
    assert "src/auth.py is outside the path" in libucks.ask("src/auth.py:1-3", repo, path="tests").text


def test_a_method_ends_before_its_class_does(libucks, repo):
    assert ranges(libucks.ask("Cart#emptyBasket(int)", repo)) == [("src/main/java/com/example/Cart.java", 2, 3)]


def test_a_folder_gives_its_files(libucks, repo):
    assert [lead.path for lead in libucks.ask("static/", repo).leads] == ["static/site.css"]


def test_a_description_that_fits_many_places_gets_lines_and_leads(libucks, make_repo):
    body = "parcel = scan_label(courier)\n" + "    step(1)\n" * 30 + "    return deliver(parcel, depot)"
    body = "# The van leaves early if delivery fails twice.\n    " + body
    repo = make_repo(
        {f"{name}.py": function(f"{name}_round", body) for name in "ash elm fir oak yew bay box fig".split()}
    )
    told = "When the courier scans a parcel label at the depot twice, delivery fails and the van leaves early"
    described, asked = libucks.ask(told, repo), libucks.ask(f"Why? {told}", repo)
    assert "scan_label(courier)" in described.text
    assert "step(1)" not in described.text
    assert len({own.path for own in (*described.passages, *described.leads)}) == 8
    assert "step(1)" in asked.text
    assert "step(1)" in libucks.ask(told, repo, max_tokens=8000).text


def test_generated_code_gives_way_to_its_source_unless_it_is_named(libucks, make_repo):
    client = "// Code generated by a tool. DO NOT EDIT.\nexport function listPantryEntriesByExpiry(pantry, entries) {\n"
    client += "  return sorted(pantry, entries, 'expiry');\n}\n"
    view = "def list_entries(pantry):\n    return pantry.entries.order_by('expiry')\n"
    repo = make_repo({"web/pantry_entries.js": client, "server/views.py": view})
    assert libucks.ask("list pantry entries sorted expiry", repo).passages[0].path == "server/views.py"
    assert libucks.ask("how listPantryEntriesByExpiry sorts", repo).passages[0].path == "web/pantry_entries.js"


def test_keywords_get_the_lines_around_a_name_in_a_long_function(libucks, make_repo):
    steps = [f"    total = total + fetch_part({number}, total)\n" for number in range(300)]
    steps[200] = "    purge_day(\n        parse_utc(stamp),\n    )\n"
    files = {
        "calendar.py": "def draw_month(total, stamp):\n" + "".join(steps),
        "days.py": function("purge_day", "return forget_everything"),
    }
    text = libucks.ask("month calendar delete purge_day", make_repo(files)).text
    assert "1\tdef draw_month(total, stamp):" in text
    assert "203\t        parse_utc(stamp)," in text
    assert "forget_everything" in text
    assert text.count("fetch_part") < 40


def test_keywords_in_a_table_of_strings_are_no_message(libucks, make_repo):
    table = "ROUTES = [\n    'POST accept terms',\n    'POST verify totp',\n    'GET pending token',\n]\n"
    text = libucks.ask("accept terms totp pending token", make_repo({"routes.py": table})).text
    assert "accept terms" in text
    assert "The message's words" not in text


def test_a_name_is_found_without_its_exclamation_mark(libucks, make_repo):
    repo = make_repo({"search.rb": "class Search\n  def perform_now!\n    42\n  end\nend\n"})
    text = libucks.ask("Search#perform_now", repo).text
    assert "No such symbol" not in text
    assert "3\t    42" in text
