"""Questions about symbols, in every language."""

import pytest

from libucksd.search.weights import SHIPPED
from tests.support import Repo, function, paths, topic

# Each has a base type, a subtype, and a caller of `pay`. DECOY marks lines that only mention a name in passing.
SOURCES = {
    "a.py": "class Base:\n    pass\nclass Cart(Base):\n    pass\ndef pay():\n    pass\n"
    "def buy():\n    # pay() Base DECOY\n    s = 'pay() DECOY'\n    pay()\n",
    "a.js": "class Base {\n}\nclass Cart extends Base {\n}\nfunction pay() {\n}\n"
    "function buy() {\n  // pay() DECOY\n  return `${pay()}`;\n}\n",
    "a.ts": "interface Base {\n}\nclass Cart implements Base {\n}\nfunction pay<T>() {\n}\n"
    "function buy(b: Base) {\n  /* pay() DECOY */\n  pay<number>();\n}\n",
    "a.tsx": "class Base {\n}\nclass Cart extends Base {\n}\nfunction pay() {\n}\n"
    "function buy() {\n  return <b onClick={() => pay()}>\n  pay DECOY\n  </b>;\n}\n",
    "a.go": "package a\ntype Base interface {\n\tTotal() int\n}\ntype Cart struct {\n}\n"
    "func (c Cart) Total() int {\n}\n"
    "func pay() {\n}\nfunc buy(b Base) {\n\t// pay() DECOY\n\tpay()\n}\n",
    "a.rs": "trait Base {\n}\nimpl Base for Cart {\n}\nfn pay() {\n}\n"
    'fn buy(b: &dyn Base) {\n    // pay() DECOY\n    println!("{}", pay());\n}\n',
    "A.java": "interface Base {\n}\nclass Cart implements Base {\n  void pay() {\n  }\n"
    "  void buy(Base b) {\n    // pay() DECOY\n    this.pay();\n  }\n}\n",
    "a.c": "void pay(void) {\n}\nvoid buy(void) {\n  /* pay() DECOY */\n  pay();\n}\n",
    "a.cpp": "class Base {\n};\nclass Cart : public Base {\n};\nvoid pay() {\n}\n"
    "void buy(Base b) {\n  // pay() DECOY\n  ::pay();\n}\n",
    "a.cs": "interface Base {\n}\nclass Cart : Base {\n  void pay() {\n  }\n"
    "  void buy(Base b) {\n    // pay() DECOY\n    pay();\n  }\n}\n",
    "a.rb": "module Base\nend\nclass Cart\n  include Base\nend\ndef pay(n)\nend\n"
    "def buy\n  # pay DECOY\n  pay 1\nend\n",
    "a.php": "<?php\ninterface Base {\n}\nclass Cart implements Base {\n}\nfunction pay() {\n}\n"
    "function buy(Base $b) {\n  // pay() DECOY\n  pay();\n}\n",
    "a.kt": "open class Base {\n}\nclass Cart : Base() {\n}\nfun pay() {\n}\n"
    "fun buy(b: Base) {\n  // pay() DECOY\n  pay()\n}\n",
    "a.swift": "protocol Base {\n}\nclass Cart: Base {\n}\nfunc pay() {\n}\n"
    "func buy(b: Base) {\n  // pay() DECOY\n  pay()\n}\n",
    "a.scala": "trait Base {\n}\nclass Cart extends Base {\n}\ndef pay() = {\n  1\n}\n"
    "def buy(b: Base) = {\n  // pay() DECOY\n  pay()\n}\n",
    "a.sh": "pay() {\n  :\n}\nbuy() {\n  # pay DECOY\n  pay now\n}\n",
    "a.lua": "local function pay()\nend\nlocal function buy()\n  -- pay() DECOY\n  pay()\nend\n",
    "a.ex": "defprotocol Base do\nend\ndefimpl Base, for: Cart do\nend\ndefmodule Shop do\n  def pay(n) do\n  end\n"
    "  def buy(n) do\n    # pay(n) DECOY\n    n |> pay()\n  end\nend\n",
}
SESSIONS = '''from .wire import encode_frame


def early_user(session):
    return Session.send(session, 1)


class Session:
    def __init__(self):
        self.retry_limit = 3

    def send(self, frame):
        """Put a frame on the wire."""
        self.check_open()
        return encode_frame(frame)

    def check_open(self):
        raise RuntimeError(f"The session for {self.host} was closed by its peer")

    def resend(self):
        return self.send(2)


class Mailer:
    def send(self, letter):
        return letter

    def remind(self):
        return self.send("mailer")


class Pooled(Session):
    pass


class Tuned(Pooled):
    pass
'''
FILES = {
    "net/sessions.py": SESSIONS,
    "net/wire.py": "def encode_frame(frame):\n    return pad_frame(frame)\n\n\n"
    "def pad_frame(frame):\n    return b'=> ~'\n",
    "tests/test_wire.py": "from net.wire import *\n" + function("test_round_trip", "assert encode_frame(1)"),
    "README.md": "# Wire\n\n[![badge](x)](y)\n\nWire moves frames between two peers.\n",
    ".gitignore": "build/\n",
    "build/out.py": function("built_thing"),
    "logo.png": b"\0",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("graph") / "repo", FILES)


def opening(answer):
    return answer.text.split("\n")[0]


@pytest.mark.parametrize("path", SOURCES)
def test_calls_and_inheritance_come_from_the_syntax(libucks, make_repo, path):
    repo = make_repo({path: SOURCES[path]})
    callers = libucks.ask("who calls pay?", repo)
    assert opening(callers).endswith("callers: 1")
    assert "buy" in callers.text
    assert "the 1 definition in this repo that it calls" in opening(libucks.ask("what does buy call?", repo))
    if "Base {" in SOURCES[path] or "Cart" in SOURCES[path]:
        heirs = libucks.ask("what implements Base?", repo)
        assert opening(heirs).endswith("implementations: 1")
        assert "Cart" in heirs.text.partition("\nDefined:")[0]


@pytest.mark.parametrize("question", ["Session.send", "`Session::send()`", "where is sessions.Session.send defined?"])
def test_a_symbol_gives_its_definition_and_then_its_users(libucks, repo, question):
    answer = libucks.ask(question, repo)
    assert answer.passages[0].text.startswith("12\t    def send(self, frame):")
    assert [lead.name for lead in answer.leads] == ["early_user"]


def test_an_attribute_is_a_symbol(libucks, repo):
    assert "self.retry_limit = 3" in libucks.ask("Session.retry_limit", repo).passages[0].text


def test_callers_of_a_method_leave_out_those_of_its_namesake(libucks, repo):
    text = libucks.ask("callers of Session.send", repo).text
    assert "self.send(2)" in text
    assert "Session.send(session, 1)" in text
    assert "mailer" not in text


def test_callees_subclasses_importers_and_tests(libucks, repo):
    callees = libucks.ask("what does Session.send call", repo).text
    assert "def check_open" in callees
    assert "def encode_frame" in callees
    assert "def pad_frame" not in callees
    assert "class Tuned(Pooled)" in libucks.ask("subclasses of Session", repo).text
    assert libucks.ask("who imports wire", repo).passages[0].text == "1\tfrom .wire import encode_frame"
    assert paths(libucks.ask("which tests cover encode_frame?", repo))[0] == "tests/test_wire.py"
    indirect = libucks.ask("which tests cover pad_frame?", repo)
    assert "No test names it" in opening(indirect)
    assert paths(indirect)[0] == "tests/test_wire.py"


def test_a_list_that_does_not_fit_says_so(libucks, make_repo):
    repo = make_repo({"a.py": function("ring_bell") + "".join(function(f"f{n}", "ring_bell()") for n in range(300))})
    assert "not all are shown" in opening(libucks.ask("who calls ring_bell", repo, max_tokens=400))
    assert "not all" not in opening(libucks.ask("who calls ring_bell", repo, max_tokens=8000))


@pytest.mark.parametrize(
    "question",
    [
        "net/sessions.py:18",
        "sessions.py:18:9",
        'Traceback (most recent call last):\n  File "/usr/lib/python3.11/site-packages/other/wire.py", line 2, in go\n'
        '  File "/srv/app/net/wire.py", line 2, in encode_frame\n'
        '  File "/srv/app/net/sessions.py", line 18, in check_open',
        "Error: closed\n    at check (C:\\app\\net\\sessions.py:18:9)\n    at go (C:\\app\\net\\wire.py:2:1)",
        "RuntimeError: The session for example.invalid was closed by its peer",
        "was closed by its peer",
        '"The session for example.invalid was closed by its peer"',
    ],
)
def test_a_place_gives_its_line_and_enclosing_function(libucks, repo, question):
    first = libucks.ask(question, repo).passages[0]
    assert (first.path, first.start_line, first.end_line) == ("net/sessions.py", 17, 18)


def test_a_literal_needs_no_words(libucks, repo):
    assert "in pad_frame:\n6\t" in libucks.ask('"=> ~"', repo).text


@pytest.mark.parametrize("question", ["bucket map", "show me the buckets"])
@pytest.mark.parametrize("budget", [100, 2000])
def test_the_bucket_map_fits_the_budget(libucks, repo, question, budget):
    text = libucks.ask(question, repo, max_tokens=budget).text
    assert "\nnet/ (" in text
    if budget > 100:
        assert "Wire moves frames" in text
        assert all(bucket.label in text for bucket in libucks.map(repo).buckets)


@pytest.mark.parametrize("path", ["tests", "./tests/", "tests/test_wire.py", "**/test_*.py", "ABSOLUTE"])
def test_a_path_narrows_the_search(libucks, repo, path):
    path = path.replace("ABSOLUTE", str(repo / "tests"))
    for question in ("encode frame", "encode_frame", "who calls encode_frame"):
        assert paths(libucks.ask(question, repo, path=path)) == ["tests/test_wire.py"]


def test_the_ways_of_finding_nothing_are_told_apart(libucks, repo):
    for question, options, words in (
        ("Session.transmit", {}, "No such symbol"),
        ("who calls built_thing", {}, "No such symbol"),
        ("build/out.py:1", {}, "Not indexed: build/out.py: git ignores it (.gitignore:1:build/)"),
        ("frames", {"path": "build"}, "Not indexed: build: git ignores it"),
        ("frames", {"path": "../.."}, "Not indexed"),
        ("logo.png", {}, "Not indexed: logo.png: binary"),
        ("net/wire.py:900", {}, "No such line"),
        ("how do migrating flamingos navigate using a letter", {}, "Weak match"),
    ):
        line = opening(libucks.ask(question, repo, **options))
        assert words in line
        assert sum(kind in line for kind in ("No such", "Not indexed", "Weak match")) == 1


def test_explain_accounts_for_each_score(libucks, repo):
    reply = libucks.json("query", "pad a frame", "--repo", repo, "--explain")
    best = reply["explanations"][0]
    assert best["name"] == "pad_frame"
    assert 0.5 < best["score"] <= 1
    model = SHIPPED.by_words.question
    assert best["signals"].keys() == {
        *model.chunk,
        *(f"file: {name}" for name in (*model.file, "generated or vendored")),
    }
    assert best["signals"]["name"] > 0
    assert libucks.cli("query", "pad a frame", "--repo", repo, "--explain").stdout.startswith(reply["text"] + "\nplace")


def test_a_long_docstring_gives_way_to_the_code(libucks, make_repo):
    docstring = '"""Fold the laundry.\n\n' + "    More words about towels.\n" * 50 + '    """'
    text = libucks.ask(
        "laundry", make_repo({"a.py": function("fold", f"{docstring}\n    return stack()")}), max_tokens=200
    ).text
    assert "Fold the laundry" in text
    assert "return stack()" in text
    assert "towels" not in text


def test_several_repos_share_one_ranking(libucks, repo, make_repo):
    other = make_repo({"net/wire.py": function("decode_frame", "return pad_frame(0)")}, "b/repo")
    reply = libucks.json("query", "decode a frame", "--repo", repo, "--repo", other, "--repo", other)
    assert (reply["passages"][0]["repo"], reply["passages"][0]["path"]) == (str(other.path), "net/wire.py")
    assert {p["repo"] for p in reply["passages"] + reply["leads"]} == {str(repo.path), str(other.path)}
    assert "\n## [b/repo] net/wire.py\n1\tdef decode_frame():\n" in reply["text"]
    matches = libucks.query("who calls pad_frame", [repo, other]).matches
    assert [(match.repo, match.sure) for match in matches] == [(str(repo.path), True), (str(other.path), False)]
    other.write({"net/wire.py": function("polish_lantern")})
    assert "decode_frame" not in libucks.query("decode a frame", [repo, other]).text


@pytest.mark.parametrize("question", ["NO_TINT", "where is NO_TINT handled", "what does --no-tint do"])
def test_a_word_with_no_definition_gives_the_lines_that_spell_it(libucks, make_repo, question):
    start = function("start", 'return "NO_TINT" in environ or "--no-tint" in argv')
    repo = make_repo({"tint.py": topic("tint shade hue", 30), "main.py": start})
    assert paths(libucks.ask(question, repo))[0] == "main.py"


def test_rusts_inline_tests_count_as_tests(libucks, make_repo):
    code = "fn pay() {\n}\nfn buy() {\n    pay();\n}\n"
    code += "mod tests {\n    use super::*;\n    fn pays_once() {\n        pay();\n    }\n}\n"
    answer = libucks.ask("which tests cover pay", make_repo({"lib.rs": code}))
    assert "uses in tests: 1" in opening(answer)
    assert "in tests.pays_once:" in answer.text


@pytest.mark.parametrize("budget", [150, 200, 300])
def test_a_place_deep_in_a_long_function_keeps_its_surroundings(libucks, make_repo, budget):
    repo = make_repo({"a.py": f"def tally({'argument, ' * 8}):\n" + "    total += 1\n" * 120})
    assert "99\t    total += 1\n100\t    total += 1\n" in libucks.ask("a.py:100", repo, max_tokens=budget).text
