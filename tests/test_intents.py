"""From a question's text to what it asks. No repo is needed."""

import pytest

from libucksd.search.form import is_a_description, is_keywords
from libucksd.search.intents.table import intents_of
from libucksd.search.question import Question
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code, name_parts

TRACEBACK = 'Traceback:\n  File "app/main.py", line 3, in run\n  File "app/db.py", line 9, in load\nKeyError: 7'


@pytest.mark.parametrize(
    ("question", "kind", "subjects"),
    [
        ("What is this project?", "overview", ["What is this project?"]),
        ("how is the repo laid out", "overview", ["how is the repo laid out"]),
        ("src/app.py:12", "frames", ["src/app.py:12"]),
        ("see src/app.py#L12", "frames", ["src/app.py:12"]),
        (TRACEBACK, "frames", ["app/db.py:9", "app/main.py:3"]),
        ("at load (lib/db.js:9:4)\nat run (lib/main.js:3:1)", "frames", ["lib/db.js:9", "lib/main.js:3"]),
        ("`src/app.py`", "outline", ["src/app.py"]),
        ('"connection refused"', "literal", ["connection refused"]),
        ('where is "retry" printed', "literal", ["retry"]),
        ("ValueError: no adapter was found", "message", ["no adapter was found"]),
        ("which tests cover parse_args?", "tests", ["parse_args"]),
        ("who calls send", "callers", ["send"]),
        ("Who   calls the function `Foo::bar()`?", "callers", ["Foo::bar"]),
        ("send callers", "callers", ["send"]),
        ("where is MAX_SIZE used in this repo", "uses", ["MAX_SIZE"]),
        ("who imports logging", "importers", ["logging"]),
        ("what does main call", "callees", ["main"]),
        ("what extends Handler", "implementations", ["Handler"]),
        ("Router", "definition", ["Router"]),
        ("where is $config defined", "definition", ["$config"]),
        ("function definition", "definition", ["definition", "function"]),
        ("how is --dry-run handled", "mention", ["--dry-run"]),
        ("a.py:1-5, b.py:7 Foo.bar", "places", ["a.py:1-5", "b.py:7", "Foo.bar"]),
        ("show send, close", "places", ["send", "close"]),
        ("do the tests pass?", "beyond", ["do the tests pass?"]),
    ],
)
def test_the_first_reading(question, kind, subjects):
    first = next(intents_of(question))
    assert (first.kind.name, first.subjects) == (kind, subjects)


@pytest.mark.parametrize(
    ("question", "kinds"),
    [
        ("how are sessions signed?", []),
        ("who calls the shots around here", []),
        ('how does the "retry" logic decide when to give up on a request', []),
        ("Session.send", ["outline", "definition"]),
        ("subclasses of Handler", ["implementations"]),
        ("is the class Router tested", ["tests", "message"]),
        ("TODO", ["mention", "definition"]),
        ("why does a.py:12 fail when the cart is empty", ["outline"]),
        ("how does `send` use `close`", []),
        ("what changed in version 2 of the format", []),
        (f"Loading fails\nIt used to work:\n{TRACEBACK}", []),
        ('The page says "connection refused" after a restart\nIt should retry.', []),
        ("who calls " + "x" * 300, []),
    ],
)
def test_every_reading_in_order(question, kinds):
    assert [intent.kind.name for intent in intents_of(question)] == kinds


@pytest.mark.parametrize(
    ("question", "names", "roles"),
    [
        ("send", ["send"], set()),
        ("How does send work", [], set()),
        ("How does Router use `send`, close() and max_size", ["Router", "send", "close", "max_size"], set()),
        ("an example of the tests", [], {Role.EXAMPLE}),
        ("what is in the changelog", [], {Role.HISTORY}),
        ("which style sets the sidebar's width", [], {Role.STYLE}),
        ("which template engine is used", [], set()),
        ("how do we run the tests?", [], {Role.MANIFEST}),
        ("how are redirects tested?", [], {Role.TEST}),
    ],
)
def test_names_and_kinds_of_file_that_a_question_asks_for(question, names, roles):
    parsed = Question.parse(question)
    assert (list(parsed.names), parsed.kinds.asked) == (names, roles)


def test_what_looks_like_code():
    words = "max_size maxSize HTTPServer close() os.path send Router URLs e.g. I/O".split()
    assert list(filter(looks_like_code, words)) == words[:5]


@pytest.mark.parametrize("name", ["A.b", "A::b", "A#b", "A:b", "$A->b", "\\A\\b", "A::$b"])
def test_every_languages_separator(name):
    assert name_parts(name) == ["A", "b"]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("csv import row error", is_keywords),
        ("login form submit, throttle 429", is_keywords),
        ("Import fails on empty rows", None),
        (
            "When I paste my weight history from a spreadsheet, the preview lists some empty rows as errors.",
            is_a_description,
        ),
        ("Why does the preview list empty rows as errors after I paste my weight history from a spreadsheet?", None),
    ],
)
def test_the_form_of_a_question_in_words(text, form):
    assert [own for own in (is_keywords, is_a_description) if own(Question.parse(text))] == ([form] if form else [])
