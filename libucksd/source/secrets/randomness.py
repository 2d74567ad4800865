"""Tells text that a generator made from words."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.placeholders import without_interpolations

CONSTANT = lazy_regex(r"[A-Z]{2,12}+\d{0,2}+(?:[_-](?:[A-Z]{1,12}+\d{0,4}+|\d{1,3}+[A-Z]{0,4}+)){2,}+|[\d.]++e[+-]\d++")
# What regular expressions have, and random text only now and then.
PATTERN_MARK = lazy_regex(r"\\[dswbDSW.]|\(\?[:=!P<i]|[aA0]-[zZ9fF]|\[\^|\.[*+]|\{\d+,\d*\}")
_WORDS = lazy_regex(r"(?:[A-Z]?[a-z]{1,15}+(?![a-z])|[A-Z]{2,15}(?![a-z])|[ _.:/-]|\d{1,3}+(?![A-Za-z\d]))++")
_TOKEN = lazy_regex(r"[\w+/.~:|-]{16,}+=*+", re.ASCII)
_RUN = lazy_regex(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\w\s]")


def looks_random(value: str) -> bool:
    """Whether `value` is one long token that switches between digits and cases more often than words do."""
    if not _TOKEN.fullmatch(value) or CONSTANT.fullmatch(value):
        return False
    runs = (value.replace("-", "").partition(".")[0], *re.split(r"[-_.:/|]", value))
    return any(_switches_often(run) for run in runs if len(run) >= 12 and not is_words(value) and not is_words(run))


def is_words(text: str) -> bool:
    return bool(_WORDS.fullmatch(text)) and 3 * len(_RUN.findall(re.sub(r"\W", " ", text))) <= len(text)


def _switches_often(run: str) -> bool:
    if re.fullmatch(r"[\da-f]++|[\dA-F]++", run):
        return not run.isdigit()
    letters_and_digits = re.sub(r"\W", "", run)
    return len(_RUN.findall(letters_and_digits)) >= len(run) / (4 if re.search(r"\d", run) else 2.5)


def is_noise(value: str) -> bool:
    """Random printable characters, as Django's and WordPress's keys are."""
    if len(value) < 32 or not value.isascii() or _TOKEN.fullmatch(value) or value.count(" ") > len(value) / 12:
        return False
    varied = len(set(value)) >= 0.45 * min(len(value), 64) and len(_RUN.findall(value)) >= 0.45 * len(value)
    if len(re.findall(r"\d++", value)) < 2 and len(re.findall("[A-Z]++", value)) < 6:
        return False  # Code has as many symbols, and few digits or capitals.
    is_template = ("{{" in value or "${" in value) and len(without_interpolations(value)) < 0.7 * len(value)
    return varied and not is_template and len(PATTERN_MARK.findall(value)) < 3 and "://" not in value


def is_scrambled(word: str) -> bool:
    if len(word) < 6 or not word.isalpha():
        return False
    return 2 * len(_RUN.findall(word)) >= len(word)
