"""Scores replies against a file of questions."""

import math
import re
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import webencodings

from libucks_client.errors import LibucksError
from libucks_client.protocol import Answer, Lead, Passage
from libucks_client.words import has_word

_READABLE_LINES = 4
_RANKS = 10
_LEAD_LINES = 200  # A lead this long saves little reading.
_CHARS_PER_TOKEN = 4


class Question(msgspec.Struct):
    """`keywords` that a good reply holds, `files` that it should name first, or `lines` that it should quote."""

    query: str
    keywords: list[str] = []
    files: list[str] = []
    lines: list[tuple[str, int, int]] = []  # Each a path, a first line and a last.


class Result(msgspec.Struct):
    query: str
    grounded: bool | None
    missing: list[str]
    ndcg: float | None
    readable: float | None
    seconds: float
    tokens: float
    first_file: bool | None = None
    top_5: bool | None = None
    shown: bool | None = None
    reached: bool | None = None


class Report(msgspec.Struct):
    questions: int
    grounding: float | None
    ndcg_at_10: float | None
    first_file: float | None
    top_5: float | None
    shown: float | None
    reached: float | None
    mean_tokens: float
    readable: float | None
    median_seconds: float
    results: list[Result]


def read_questions(path: Path) -> list[Question]:
    questions = []
    for number, line in enumerate(re.split(r"\r\n?|\n", webencodings.decode(path.read_bytes(), "utf-8")[0]), 1):
        if not line.strip():
            continue
        try:
            question = msgspec.json.decode(line, type=Question)
        except msgspec.DecodeError as error:
            raise LibucksError(f"{path}, line {number}: {error}; each line must be one JSON object") from None
        if not question.query.strip() or not (question.keywords or question.files or question.lines):
            raise LibucksError(f"{path}, line {number}: a question needs a `query`, and `keywords`, `files` or `lines`")
        if any(not 0 < first <= last for _, first, last in question.lines):
            raise LibucksError(f"{path}, line {number}: each of `lines` is a path, a first line and a last")
        questions.append(question)
    if not questions:
        raise LibucksError(f"{path} has no questions")
    return questions


def evaluate(questions: Iterable[Question], ask: Callable[[str], Answer]) -> list[Result]:
    results = []
    for question in questions:
        started = time.perf_counter()
        answer = ask(question.query)
        results.append(score(question, answer, time.perf_counter() - started))
    return results


def score(question: Question, answer: Answer, seconds: float) -> Result:
    missing = missing_keywords(question.keywords, answer.text)
    grounded = 2 * len(missing) <= len(question.keywords) if question.keywords else None
    paths = list(dict.fromkeys([*(passage.path for passage in answer.passages), *(lead.path for lead in answer.leads)]))
    ranking = ndcg(paths, question.files) if question.files else None
    tokens = len(answer.text) / _CHARS_PER_TOKEN
    result = Result(question.query, grounded, missing, ranking, _readable_share(answer), seconds, tokens)
    if question.lines:
        wanted = {path for path, _, _ in question.lines}
        near = [lead for lead in answer.leads if lead.end_line - lead.start_line + 1 < _LEAD_LINES]
        result.first_file, result.top_5 = bool(wanted.intersection(paths[:1])), wanted.issubset(paths[:5])
        result.shown = _has_any(answer.passages, question.lines)
        result.reached = result.shown or _has_any(near, question.lines)
    return result


def _has_any(places: Iterable[Passage | Lead], lines: list[tuple[str, int, int]]) -> bool:
    return any(
        place.path == path and place.start_line <= last and first <= place.end_line
        for place in places
        for path, first, last in lines
    )


def summarize(results: list[Result]) -> Report:
    return Report(
        len(results),
        _mean(result.grounded for result in results),
        _mean(result.ndcg for result in results),
        _mean(result.first_file for result in results),
        _mean(result.top_5 for result in results),
        _mean(result.shown for result in results),
        _mean(result.reached for result in results),
        statistics.fmean(result.tokens for result in results),
        _mean(result.readable for result in results),
        statistics.median(result.seconds for result in results),
        results,
    )


def missing_keywords(keywords: list[str], text: str) -> list[str]:
    return [keyword for keyword in keywords if not has_word(text, keyword)]


def ndcg(paths: list[str], relevant: list[str]) -> float:
    """NDCG@10 over the distinct paths, in order of first appearance."""
    gains = [1 / math.log2(rank + 2) for rank in range(_RANKS)]
    found = sum(gain for gain, path in zip(gains, dict.fromkeys(paths), strict=False) if path in relevant)
    return found / sum(gains[: len(set(relevant))])


def _readable_share(answer: Answer) -> float | None:
    """The share of quoted characters that stand in passages of several lines."""
    total = sum(len(passage.text) for passage in answer.passages)
    long = sum(len(p.text) for p in answer.passages if p.text.count("\n") + 1 >= _READABLE_LINES)
    return long / total if total else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None
