"""What models are told."""

from collections.abc import Sequence
from typing import NamedTuple

SYSTEM = "You answer questions about code, using only what you are shown. Be brief, and write names exactly."
REPEAT = "Repeat the code exactly."
BEFORE_THE_ANSWER = "The answer is `"


class Listing(NamedTuple):
    path: str
    code: str


def heading(path: str) -> str:
    return f"# {path}\n"


def listed(listings: Sequence[Listing]) -> str:
    return "\n\n".join(heading(path) + code for path, code in listings)


def asking(question: str) -> str:
    """For a local model."""
    return f"Question: {question}"


def quote(lines: Sequence[str]) -> str:
    return "```\n" + "".join(f"{line}\n" for line in lines) + "```\n" if lines else ""


def answer(question: str, material: str) -> str:
    return f"{material}\n\n{question}\n\nAnswer first. Then copy the deciding line exactly, in backticks."


def notes(question: str, code: str) -> str:
    return f"{code}\n\nWhat does this code say about the question? Question: {question}"


def from_notes(question: str, material: str) -> str:
    return f"{material}\n\nAnswer from these notes. Question: {question}"


def summary(outline: str) -> str:
    return (
        f"These are the main parts of one topic in a codebase:\n\n{outline}\n\n"
        "On the first line, name the topic in 5 to 10 words. On the next, say in two sentences what this code does."
    )


def quiz(code: str) -> str:
    return (
        f"{code}\n\nWrite three questions that this code answers, in the plain words of someone who has not seen it. "
        "Answer each in one sentence that uses names from the code. Use exactly this form:\nQ: ...\nA: ..."
    )
