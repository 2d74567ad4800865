"""Gives answers names that no model can have seen."""

import random
import re
from collections.abc import Iterable


class Renaming:
    def __init__(self, answers: Iterable[str], chance: random.Random) -> None:
        self._names = {answer: _invented(answer, chance) for answer in answers}

    def __call__(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self._names.get(word[0], word[0]), text)


def _invented(like: str, chance: random.Random) -> str:
    def syllable() -> str:
        return chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") + chance.choice("klmnprstx")

    if like.isdecimal():
        return str(chance.randrange(10 ** len(like), 10 ** (len(like) + 1)))
    first, second = syllable(), syllable()
    if like[0].isupper():
        return first.title() + second.title()
    return f"{first}_{second}" if "_" in like else first + second
