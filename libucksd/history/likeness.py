"""Recognises the same code in two versions of a file."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from statistics import median_low

from libucksd.base.patterns import lazy_regex
from libucksd.history.patches import Line
from libucksd.source.terms import split

_LAYOUT = lazy_regex(r"[\s'\"`,;(){}\[\]\\]+")
_ALIKE = 0.5
_MAX_COMPARISONS = 20_000  # Beyond this, lines are matched only if they are equal.


@lru_cache(maxsize=4096)  # Each version repeats most lines of the last.
def key_of(text: str) -> str:
    """What a formatter leaves of a line."""
    return _LAYOUT.sub("", text)


def share_kept(lines: Sequence[Line], keys: Collection[str]) -> float:
    """How much of these lines' text is among `keys`."""
    own = [key_of(line.text) for line in lines]
    return sum(len(key) for key in own if key in keys) / max(sum(map(len, own)), 1)


def are_alike(one: Sequence[Line], other: Sequence[Line], share: float = _ALIKE) -> bool:
    """Whether one may be an edit of the other, which may have made it much longer or shorter."""
    words, others = ({word for line in lines for word in _words(line.text)} for lines in (one, other))
    return len(words & others) >= max(share * min(len(words), len(others)), 1)


def share_alike(old: Sequence[Line], new: Sequence[Line]) -> float:
    """How much of the new text is in lines that are like an old one. Long ones are not compared."""
    if len(old) * len(new) > _MAX_COMPARISONS:
        return 1
    return share_kept(new, {key for line, key in _keyed(new) if _most_alike(old, line)})


def known_stretch(lines: Sequence[Line], known: Collection[str]) -> Sequence[Line]:
    """The consecutive lines in which known text most outweighs the rest."""
    best, best_sum, start, total = slice(0), 0, 0, 0
    for at, line in enumerate(lines):
        key = key_of(line.text)
        total += len(key) if key in known else -len(key)
        if total < 0:
            start, total = at + 1, 0
        elif total >= best_sum and total:
            best, best_sum = slice(start, at + 1), total
    return lines[best]


def counterpart(old: Sequence[Line], new: Sequence[Line]) -> Sequence[Line]:
    """The stretch of `old` that became `new`, if any did."""
    places: dict[str, list[int]] = {}
    for at, line in enumerate(old):
        places.setdefault(key_of(line.text), []).append(at)
    is_small = len(old) * len(new) <= _MAX_COMPARISONS
    found = [places.get(key) or _most_alike(old, line) if is_small else places.get(key) for line, key in _keyed(new)]
    matches = [own for own in found if own]
    if not matches:
        return []
    # A common line is in many places, so the others say which of them is meant.
    middle = median_low([own[0] for own in matches if len(own) == 1] or [matches[0][0]])
    nearest = [min(own, key=lambda at: abs(at - middle)) for own in matches]
    near = [at for at in nearest if abs(at - middle) <= 2 * len(new)]
    return old[min(near) : max(near) + 1]


def _keyed(lines: Sequence[Line]) -> list[tuple[Line, str]]:
    return [(line, key) for line in lines if (key := key_of(line.text))]


def _most_alike(old: Sequence[Line], line: Line) -> list[int]:
    words = _words(line.text)
    shares = [len(words & other) / max(len(words | other), 1) for other in (_words(own.text) for own in old)]
    best = max(shares, default=0)
    return [at for at, share in enumerate(shares) if share == best] if best >= _ALIKE else []


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(split(text))
