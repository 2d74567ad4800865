"""The lines that say what a command runs: those of its task, and of the tasks that this one calls."""

from collections.abc import Iterator, Sequence
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command
from libucksd.search.overview.tasks import tasks_in

_MOST_TASKS = 4  # For one command.
_FEW_CALLED = 3  # A task that calls more, such as one for each platform, is told well enough by their names.
_CALL = lazy_regex(
    r"(?:\b(?:npm|pnpm|yarn|bun|composer|make|just|task|rake)|\(MAKE\)|\bnode --run)(?: run)? ([\w:-]++)"
)


def recipe_of(area: Area, command: Command) -> list[tuple[str, range]]:
    """Only tasks with a usual name are known."""
    tasks = [own for own in tasks_in(area, command.folder) if own.body]
    return [(task.path, task.body) for task in islice(_reached(area, command, tasks), _MOST_TASKS)]


def _reached(area: Area, command: Command, tasks: Sequence[Command]) -> Iterator[Command]:
    typed = command.text.replace(" run ", " ")
    waiting = [own for own in tasks if own.text.replace(" run ", " ") == typed][:1]
    for task in waiting:
        yield task
        names = _called(area, task)
        called = [own for own in tasks if own.path == task.path and own.text.split()[-1] in names]
        waiting += [own for own in called if own not in waiting and len(names) <= _FEW_CALLED]


def _called(area: Area, task: Command) -> set[str]:
    lines = area.lines(task.path)[task.body.start - 1 : task.body[-1]]
    has_prerequisites = task.text.startswith(("make ", "just "))
    prerequisites = lines[0].partition("#")[0].partition(":")[2].split() if has_prerequisites else []
    return {*prerequisites, *(name for line in lines for name in _CALL.findall(line))}
