"""Questions that make a model look things up in a few lines of code, in any language."""

import random
import re
from collections.abc import Iterable

from libucksd.source.terms import split

_WORDINGS = (
    "Which name is used for {}?",
    "What does the code use for the {}?",
    "How is the {} set?",
    "What is called to get the {}?",
    "Which value does {} have by default?",
    "What happens when {}?",
)
_MOST_WORDS = 5


def study_questions(lines: Iterable[str], count: int) -> list[tuple[str, str]]:
    """Each with its answer, which is one name on a line. The question is made from the line's other names."""
    chance = random.Random(0)
    names_of_lines = [re.findall(r"\w{3,40}", line) for line in dict.fromkeys(lines)]
    usable = [names for names in names_of_lines if names[1:]] or [["code", "text"]]
    questions = []
    for number in range(count):
        names = list(chance.choice(usable))
        answer = names.pop(chance.randrange(len(names)))
        about = " ".join(split(" ".join(names))[:_MOST_WORDS])
        questions.append((_WORDINGS[number % len(_WORDINGS)].format(about), answer))
    return questions
