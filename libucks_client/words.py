"""Whole words and plurals."""

import re


def whole_word(word: str, letters: str = r"\w") -> re.Pattern[str]:
    """`letters` are the characters that would make it part of another, as in a character class."""
    return re.compile(rf"(?<![{letters}]){re.escape(word)}(?![{letters}])")


def has_word(text: str, word: str) -> bool:
    return whole_word(word).search(text) is not None


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
