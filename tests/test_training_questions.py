"""The questions that the latent strategy is trained on."""

import random

import pytest

from libucksd.training.facts import Fact, find_facts
from libucksd.training.wordings import WORDINGS, in_any_words, plainly, sentence

PYTHON = """\
@cached
def close(self, account, notify):
    if account.frozen:
        raise Embargo("no")
    self.total = tally(entries)
    return send("receipt")

class Ledger(books.Notebook):
    limit: Amount = 250
    names = {"currency": "florin", "theme": MIDNIGHT}
"""
GO = "package a\n\nconst retries = 17\n\ntype Server struct {\n\tLogger *zap.Sugared\n}\n"
TYPESCRIPT = "class Basket extends Holder {\n  fill(user) {\n    if (!isMember(user)) throw new Refusal();\n  }\n}\n"


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "python",
            PYTHON,
            [
                (1, "decorator", "", "cached"),
                (2, "first parameter", "", "account"),
                (2, "last parameter", "", "notify"),
                (3, "condition", "", "frozen"),
                (4, "raised", "", "Embargo"),
                (5, "computed", "total", "tally"),
                (5, "assigned", "tally", "total"),
                (5, "called with", "entries", "tally"),
                (5, "passed", "tally", "entries"),
                (6, "returned", "", "send"),
                (6, "string passed", "send", "receipt"),
                (8, "base", "", "Notebook"),
                (9, "type", "limit", "Amount"),
                (9, "number", "limit", "250"),
                (10, "string", "currency", "florin"),
                (10, "value", "theme", "MIDNIGHT"),
            ],
        ),
        ("go", GO, [(3, "number", "retries", "17"), (6, "type", "Logger", "Sugared")]),
        (
            "typescript",
            TYPESCRIPT,
            [
                (1, "base", "", "Holder"),
                (2, "first parameter", "", "user"),
                (3, "called with", "user", "isMember"),
                (3, "passed", "isMember", "user"),
                (3, "raised", "", "Refusal"),
            ],
        ),
    ],
)
def test_facts(language, code, expected):
    assert sorted(find_facts(code, language)) == sorted(expected)


@pytest.mark.parametrize("kind", WORDINGS)
def test_a_fact_is_asked_in_many_ways_that_never_give_it_away(kind):
    fact, chance = Fact(1, kind, "maxSize", "florin"), random.Random(0)
    questions = {in_any_words(fact, "load_invoice", chance) for _ in range(200)}
    assert plainly(fact, "load_invoice") in questions
    assert sum("load invoice" in question for question in questions) > 1
    assert not any("florin" in question for question in questions)
    assert "florin" in sentence(fact)
