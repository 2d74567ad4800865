"""No quote in prose is invented, and each has its citation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucksd.thinking.fact_questions import asks_for_a_fact
from libucksd.thinking.likely_lines import likely_lines
from libucksd.thinking.quotes import LEFT_OUT, Line, QuoteCheck, keeps_to, lines_keep_to, whole_lines

CODE = """def adapter_for(url):
    if url not in ADAPTERS:

        raise InvalidSchema(f"No adapter for {url}")
    return ADAPTERS[url]"""
OTHER = "const greeting = `hello ${name}`\nreturn ADAPTERS[url] || null"
CHECK = QuoteCheck(
    [
        Line(path, number, text)
        for path, code in (("b.js", OTHER), ("a.py", CODE))
        for number, text in enumerate(code.split("\n"), 10)
    ]
)
RAISE = 'raise InvalidSchema(f"No adapter for {url}")'


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        (f"It does `{RAISE}`.", f"It does `{RAISE}` (a.py:13)."),
        ('It does `raise ValueError("No adapter")`.', f"It does {LEFT_OUT}."),
        ("It tests `url not  in ADAPTERS`.", "It tests `url not in ADAPTERS` (a.py:11)."),
        ('It says "limit = fetch(url)" there.', f"It says {LEFT_OUT} there."),
        (f"So:\n```python\n    {RAISE}\n```\nDone.", f"So:\n`{RAISE}` (a.py:13)\nDone."),
        (f"```\nif url not in ADAPTERS:\n    {RAISE}\n```", f"`if url not in ADAPTERS:`\n`{RAISE}` (a.py:11-13)"),
        (
            "~~~\ndef adapter_for(url):\n    # ...\n    x = 1\n    y = 2\n~~~",
            f"`def adapter_for(url):` (a.py:10)\n{LEFT_OUT}",
        ),
        ("So:\n\n    return None\n\nDone.", f"So:\n\n{LEFT_OUT}\n\nDone."),
        ("```\nreturn ADAPTERS[url]\n```", "`return ADAPTERS[url]` (a.py:14)"),
        ("```js\nconst greeting = `hello ${name}`\n```", "`` const greeting = `hello ${name}` `` (b.js:10)"),
        ("Cut off:\n```\nraise InvalidSch", "Cut off:\n`raise`… (a.py:13)"),
        ("```\nnot in\n```", "…`not in`… (a.py:11)"),
        ("It does `raise Invalid`.", f"It does {LEFT_OUT}."),
        ("Cut off: `raise KeyError(ur", f"Cut off: {LEFT_OUT}"),
    ],
)
def test_quotes(prose, expected):
    assert CHECK.cited(prose) == expected


@pytest.mark.parametrize(
    "prose",
    [
        "See `adapter_for()`, `Session.send`, `src/a.py` and `'utf-8'`.",
        'It maps "http" (see lookup(x)) to "the adapter".',
        "Steps:\n\n    - it looks\n    1. it raises",
    ],
)
def test_names_and_words_are_no_quotes(prose):
    assert CHECK.cited(prose) == prose


@pytest.mark.parametrize(
    ("text", "is_allowed"),
    [
        ("It raises anything", True),
        ("It raises `", True),
        ("It raises `Invalid", True),
        ("It raises `InvalidSchema` if `url not in", True),
        ("It raises `Invalid`", False),
        ("It raises `Schema", False),
        ("It raises `Value", False),
        ("It does `ADAPTERS:\n", False),
        ("It does ``", False),
    ],
)
def test_what_a_local_model_may_write(text, is_allowed):
    assert keeps_to(CODE, text) == is_allowed


@pytest.mark.parametrize(
    ("question", "is_a_fact"),
    [
        ("which settings key does load_invoice read?", True),
        ("If the file is missing, what is raised?", True),
        ("how many retries are there", True),
        ("what does load_invoice do?", False),
        ("what happens when the file is missing", False),
        ("how is the invoice total computed", False),
        ("The total is wrong\nwhich started yesterday", False),
    ],
)
def test_which_questions_a_line_alone_answers(question, is_a_fact):
    assert asks_for_a_fact(question) == is_a_fact


@given(st.lists(st.sampled_from(["`", "```", "\n", "\n\n    ", " ", "url", "forged(1)", "return ADAPTERS[url]"])))
def test_no_invented_code_is_ever_cited(pieces):
    for line in CHECK.cited("".join(pieces)).split("\n"):
        assert "forged(1)` (" not in line
        assert "forged(1) `` (" not in line


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("return ADAPTERS[url]\n if url not in ADAPTERS:\n", ["return ADAPTERS[url]", "if url not in ADAPTERS:"]),
        ("InvalidSchema\nInvalidSchema\nreturn ADAP", ["InvalidSchema", "return"]),
        ("return ADAP\n", None),
        ("raise ValueError", None),
        ("return\n\n", None),
    ],
)
def test_the_lines_that_a_receiver_may_write(text, lines):
    assert (whole_lines(CODE, text) if lines_keep_to(CODE, text) else None) == lines


@pytest.mark.parametrize(
    ("parts", "lines"),
    [
        ([{"a": 0.1, "b": 0.9}], ["b"]),
        ([{"a": 0.3, "b": 0.4, "c": 0.2}], ["b", "a"]),
        ([{"a": 0.5, "b": 0.4}, {"c": 0.2, "a": 0.1}], ["a", "c", "b"]),
        ([{}], []),
    ],
)
def test_each_part_of_a_question_gets_its_best_line_first(parts, lines):
    assert likely_lines(parts) == lines
