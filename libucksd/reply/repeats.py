"""Keeps the answers to the questions of one call from repeating each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from libucks_client.protocol import Answer, Lead

_LEAST_REPEAT = 4  # Fewer lines cost about what the mark does, and are easier to read in place.


class Line(NamedTuple):
    text: str
    number: int = 0  # 0 for a line that is not code.


@dataclass(frozen=True)
class Given:
    """What the earlier answers hold. A line that was cut short there has another text, and is given again."""

    lines: frozenset[tuple[str | None, str, str]]  # By repo and path.
    numbers: frozenset[tuple[str | None, str, int]]
    leads: Sequence[Lead]

    @classmethod
    def in_answers(cls, answers: Sequence[Answer]) -> "Given":
        passages = [passage for answer in answers for passage in answer.passages]
        return cls(
            frozenset((own.repo, own.path, text) for own in passages for text in own.text.split("\n")),
            frozenset((own.repo, own.path, n) for own in passages for n in range(own.start_line, own.end_line + 1)),
            [lead for answer in answers for lead in answer.leads],
        )

    def has_lead(self, lead: Lead) -> bool:
        numbers = range(lead.start_line, lead.end_line + 1)
        return lead in self.leads or all((lead.repo, lead.path, number) in self.numbers for number in numbers)

    def folded(self, repo: str | None, path: str, lines: Sequence[Line]) -> Iterator[Line]:
        """With a mark in place of each run of lines that was given."""

        def key(at: int) -> int | None:
            return lines[at].number - at if lines[at].number and (repo, path, lines[at].text) in self.lines else None

        for offset, places in groupby(range(len(lines)), key):
            run = [lines[at] for at in places]
            if offset is not None and len(run) >= _LEAST_REPEAT:
                yield Line(f"… {run[0].number}-{run[-1].number} quoted above")
            else:
                yield from run
