"""The question "how does A reach B": the shortest chain of calls, each with what must hold for it to be made."""

from collections.abc import Sequence

from libucks_client.words import counted
from libucksd.graph.calls import How
from libucksd.search.intents.findings import Findings, Match
from libucksd.search.intents.listing import undefined
from libucksd.search.intents.traces.citations import goal_hits, path_hits
from libucksd.search.intents.traces.ends import end_named, goal_named
from libucksd.search.intents.traces.gaps import across_the_gap
from libucksd.search.intents.traces.hops import Hop, arrows, end_in_brief, heading, with_short_paths
from libucksd.search.intents.traces.path_search import PathSearch
from libucksd.search.intents.traces.phrases import is_code
from libucksd.search.search import Search

_SURE = (How.CALLED, How.PASSED, How.REQUESTED)


def resolve(search: Search, names: Sequence[str]) -> Findings | None:
    start = end_named(search, names[0])
    goal = goal_named(search, names[1], start)
    if missing := [own.name for own in (start, goal) if not own.symbols]:
        return undefined(search, missing[0]) if all(map(is_code, missing)) else None
    readings = [own.reading for own in (start, goal) if own.reading]
    finder = PathSearch(search, start.symbols, goal)
    outcome = finder.likeliest()
    if not outcome.paths:
        findings = across_the_gap(search, start, goal, finder, outcome)
        return findings._replace(preface=[*readings, *with_short_paths(findings.preface)])
    shortest, hops = outcome.paths[0], list(dict.fromkeys(hop for path in outcome.paths for hop in path))
    verb = "reaches" if all(hop.step.how in _SURE for hop in shortest) else "may reach"
    remark = f"{start.name} {verb} {goal.name} in {counted(len(shortest), 'call')}; other paths are not all listed"
    lines = [*readings, arrows(shortest), *(_other(path, shortest) for path in outcome.paths[1:])]
    hits, end = path_hits(search.index, hops), shortest[-1].step.callee
    if not goal.is_foreign:
        brief = end_in_brief(search, finder.calls, end)
        hits += goal_hits(search.index, end, brief.statements)
        if not brief.is_whole:
            lines.append(f"Only the main lines are quoted of {heading(search.index, end)}")
    matches = [Match(search.index.file(caller.row), step.line, step.how in _SURE) for caller, step in hops]
    return Findings(remark, hits=hits, preface=lines, matches=matches)


def _other(path: Sequence[Hop], shortest: Sequence[Hop]) -> str:
    """From where it parts from the shortest."""
    if arrows(path) == arrows(shortest):
        return "or through other definitions of the same names"
    shared = next((at for at, (own, other) in enumerate(zip(path, shortest, strict=False)) if own != other), 0)
    return f"{'or … ' if shared else 'or '}{arrows(path[shared:])}"
