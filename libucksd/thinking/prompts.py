"""What models are told."""

SYSTEM = "You answer questions about code, using only what you are shown. Be brief, and write names exactly."
REPEAT = "Repeat the code exactly."


def listing(path: str, code: str) -> str:
    return f"# {path}\n{code}"


def asking(question: str) -> str:
    # A small model that looks for a line to quote finds the name on it, where it would otherwise guess.
    return f"{question} Quote the line of code that shows it."


def answer(question: str, material: str) -> str:
    return f"{material}\n\n{asking(question)}"


def notes(question: str, code: str) -> str:
    return f"{code}\n\nWhat does this code say about the question? Question: {question}"


def summary(outline: str) -> str:
    return (
        f"These are the main parts of one topic in a codebase:\n\n{outline}\n\n"
        "On the first line, name the topic in 5 to 10 words. On the next, say in two sentences what this code does."
    )


def quiz(code: str) -> str:
    return (
        f"{code}\n\nWrite three questions that this function answers, each naming the function, with short answers "
        "that use names from the code. Use exactly this form:\nQ: ...\nA: ..."
    )
