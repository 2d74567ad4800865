"""What models are told."""

import textwrap

from libucks_client.protocol import Passage

SYSTEM = "You answer questions about code, using only what you are shown. Be brief, and write names exactly."


def code_of(passage: Passage) -> str:
    """Without line numbers, which cost a small model a third of its time and tell it nothing."""
    return textwrap.dedent("\n".join(line.partition("\t")[2] for line in passage.text.split("\n"))).strip("\n")


def listing(passage: Passage) -> str:
    return f"# {passage.path}\n{code_of(passage)}"


def answer(question: str, material: str) -> str:
    return f"{material}\n\nQuestion: {question}"


def notes(question: str, code: str) -> str:
    return f"{code}\n\nWhat does this code say about the question? Question: {question}"


def summary(digest: str) -> str:
    return (
        f"These are the main parts of one topic in a codebase:\n\n{digest}\n\n"
        "On the first line, name the topic in 5 to 10 words. On the next, say in two sentences what this code does."
    )


def quiz(code: str) -> str:
    return (
        f"{code}\n\nWrite three questions that this function answers, each naming the function, with short answers "
        "that use names from the code. Use exactly this form:\nQ: ...\nA: ..."
    )
