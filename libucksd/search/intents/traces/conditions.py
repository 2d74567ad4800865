"""What must hold for a line to run: the blocks that it is in, and the exits before it."""

from collections.abc import Collection, Iterator, Sequence

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.traces.key_lines import Statement, is_plumbing, numbered, parents_of

_MOST_EXITS, _MOST_SOURCES = 4, 2
_EXIT = r"(?:return|raise|throw|continue|break|abort)\b"
_EXITS = lazy_regex(rf"{_EXIT}|(?:if|unless)\b.*[):] \{{? ?{_EXIT}")
_BRANCHES = lazy_regex(r"(?:\} ?)?(?:if|unless|else|elif|elsif|elseif|guard)\b")
_FRAMES = lazy_regex(r"try\b")
_DECIDES = lazy_regex(r"(?i:valid|check|auth|permi|verif|allow)|\b[cC]an[A-Z]")
_THROWS = lazy_regex(r"\b(?:raise|throw)\b")
_VARIABLE = lazy_regex(r"(?<![\w.>])\$?([a-z_]\w*+)(?![(.\[]|->)")
_COMPUTES = lazy_regex(r" (?:[-+*/<>]|&&|\|\||and|or) ")
_ASSIGNS = lazy_regex(r"(?:(?:const|let|var|val) )?\$?(\w++)(?:, \w++)? :?= ")


def lines_leading_to(body: Sequence[Statement], lines: Collection[int]) -> list[str]:
    """The statements on those lines under their conditions."""
    return numbered(body, deciding(body, lines))


def deciding(body: Sequence[Statement], lines: Collection[int]) -> set[int]:
    """The positions of the statements on those lines, of their conditions, and of the nearest exits before them."""
    parents, chosen = parents_of(body), set[int]()
    for at in (at for at, own in enumerate(body) if any(line in own.lines for line in lines)):
        around = list(_outward(parents, at))
        exits = list(_exits_before(body, parents, at, around))
        sources = (_outward(parents, own) for own in _sources(body, around[1:]))
        chosen.update(around, *exits[-_MOST_EXITS:], *sources)
        chosen.update(own[-1] - 1 for own in exits[-_MOST_EXITS:] if _tests_the_last_result(body, own[-1]))
    return {at for at in chosen if not _FRAMES.match(body[at].text)}


def _tests_the_last_result(body: Sequence[Statement], guard: int) -> bool:
    """The statement just before it calls something and sets what it tests, so the guard says little alone."""
    if not guard or body[guard - 1].indent != body[guard].indent or "(" not in body[guard - 1].text:
        return False
    assigned = _ASSIGNS.match(body[guard - 1].text)
    return bool(assigned and has_word(body[guard].text, assigned[1]))


def _outward(parents: Sequence[int], at: int) -> Iterator[int]:
    while at >= 0:
        yield at
        at = parents[at]


def _exits_before(
    body: Sequence[Statement], parents: Sequence[int], call: int, around: Collection[int]
) -> Iterator[list[int]]:
    """Each with the branches that it is in. One in a loop or a callback of its own does not skip the call."""
    for at in range(call):
        if not _EXITS.match(body[at].text):
            continue
        guards = [own for own in _outward(parents, parents[at]) if own not in around]
        is_bare = not guards and not _BRANCHES.match(body[at].text)
        only_fails = guards and is_plumbing(body, parents, at) and "err" in body[guards[0]].text
        if is_bare or (only_fails and not _DECIDES.search(body[guards[0]].text)):
            continue
        is_caught = _THROWS.search(body[at].text) and any(_FRAMES.match(body[own].text) for own in guards)
        if not is_caught and all(_BRANCHES.match(body[own].text) or _FRAMES.match(body[own].text) for own in guards):
            yield [at, *guards]


def _sources(body: Sequence[Statement], heads: Sequence[int]) -> list[int]:
    """Where the variables that the conditions test were last set."""
    found, waiting = list[int](), [own for own in heads if _BRANCHES.match(body[own].text)]
    while waiting and len(found) < _MOST_SOURCES:
        user = waiting.pop(0)
        used = set(_VARIABLE.findall(body[user].text))
        setters = {match[1]: at for at in range(user) if (match := _ASSIGNS.match(body[at].text))}
        new = [at for name, at in reversed(setters.items()) if name in used and name != "err" and at not in found]
        found += new
        # A value that is worked out from others says little without them.
        waiting += [at for at in new if _COMPUTES.search(body[at].text)]
    return found[:_MOST_SOURCES]
