"""Puts a fact into a question, in many ways, and into a sentence."""

import random
from typing import NamedTuple

from libucksd.source.terms import split
from libucksd.training.facts import Fact

_EXACT_OWNER, _EXACT_SUBJECT = 0.35, 0.25  # How often a name is spelled as in the code, and not as plain words.


class Wordings(NamedTuple):
    """With {owner} for the definition's name."""

    sentence: str
    questions: tuple[str, ...]  # The first is the plainest.


WORDINGS = {
    "first parameter": Wordings(
        "Its first parameter is `{answer}`.",
        ("What is the first parameter of {owner}?", "Which argument comes first for {owner}?"),
    ),
    "last parameter": Wordings(
        "Its last parameter is `{answer}`.",
        ("What is the last parameter of {owner}?", "Name the final argument that {owner} takes."),
    ),
    "decorator": Wordings(
        "It is decorated with `{answer}`.",
        ("Which decorator does {owner} have?", "What is {owner} wrapped in?", "How is {owner} decorated?"),
    ),
    "base": Wordings(
        "It is built on `{answer}`.",
        ("Which class is the parent of {owner}?", "What is {owner} derived from?", "{owner} is a kind of what?"),
    ),
    "type": Wordings(
        "`{subject}` is declared as `{answer}`.",
        (
            "In {owner}, as which type is {subject} declared?",
            "What sort of thing is the {subject} of {owner}?",
            "How does {owner} declare {subject}?",
        ),
    ),
    "returned": Wordings(
        "It returns the result of `{answer}`.",
        (
            "Which function does {owner} call to get its return value?",
            "What does {owner} hand the work over to?",
            "Where does the result of {owner} come from?",
            "How does {owner} produce its result?",
        ),
    ),
    "raised": Wordings(
        "It raises `{answer}`.",
        (
            "Which exception does {owner} raise?",
            "What error can I expect from {owner}?",
            "If {owner} goes wrong, what is thrown?",
            "How does {owner} fail?",
        ),
    ),
    "condition": Wordings(
        "It depends on `{answer}`.",
        (
            "Which name does {owner} test in a condition?",
            "What switch does {owner} look at?",
            "On what does the outcome of {owner} depend?",
            "When does {owner} take another branch?",
        ),
    ),
    "string passed": Wordings(
        "It passes `{answer}` to `{subject}`.",
        (
            "In {owner}, which string is passed to {subject}?",
            "With what key does {owner} {subject}?",
            "Under which name does {owner} do its {subject}?",
        ),
    ),
    "passed": Wordings(
        "It passes `{answer}` to `{subject}`.",
        ("In {owner}, which name is passed to {subject}?", "What does {owner} give to {subject}?"),
    ),
    "called with": Wordings(
        "It passes `{subject}` to `{answer}`.",
        (
            "In {owner}, which function is given {subject}?",
            "What deals with the {subject} during {owner}?",
            "Which routine takes care of the {subject} for {owner}?",
            "How does {owner} process the {subject}?",
        ),
    ),
    "string": Wordings(
        "`{subject}` is set to `{answer}`.",
        (
            "In {owner}, which string is {subject} set to?",
            "What text is the {subject} of {owner}?",
            "Which {subject} does {owner} choose?",
        ),
    ),
    "number": Wordings(
        "`{subject}` is {answer}.",
        (
            "In {owner}, which number is {subject} set to?",
            "How large is the {subject} of {owner}?",
            "How much {subject} does {owner} allow?",
        ),
    ),
    "value": Wordings(
        "`{subject}` is taken from `{answer}`.",
        (
            "In {owner}, which name is {subject} set to?",
            "Where does {owner} take its {subject} from?",
            "Which {subject} does {owner} start with?",
            "How is the {subject} of {owner} filled in?",
        ),
    ),
    "computed": Wordings(
        "`{subject}` is the result of `{answer}`.",
        (
            "In {owner}, which function is called to compute {subject}?",
            "What builds the {subject} for {owner}?",
            "By which call does {owner} obtain the {subject}?",
            "How does {owner} come by the {subject}?",
        ),
    ),
    "assigned": Wordings(
        "The result of `{subject}` goes into `{answer}`.",
        (
            "In {owner}, which variable is assigned the result of {subject}?",
            "Where does {owner} keep what {subject} gives?",
        ),
    ),
}


def plainly(fact: Fact, owner: str) -> str:
    return WORDINGS[fact.kind].questions[0].format(owner=owner, subject=fact.subject)


def in_any_words(fact: Fact, owner: str, chance: random.Random) -> str:
    """People seldom know how the code spells a thing."""

    def spelled(name: str, exact: float) -> str:
        return name if chance.random() < exact else " ".join(split(name)) or name

    question = chance.choice(WORDINGS[fact.kind].questions)
    return question.format(owner=spelled(owner, _EXACT_OWNER), subject=spelled(fact.subject, _EXACT_SUBJECT))


def sentence(fact: Fact) -> str:
    return WORDINGS[fact.kind].sentence.format(subject=fact.subject, answer=fact.answer)
