"""Names where many lines are in few words: by their numbers if there is room, else by their files or folders."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from libucks_client.words import counted
from libucksd.graph.links import Link
from libucksd.search.spellings import Occurrence


def count_of(found: Sequence[Occurrence]) -> str:
    files = len({own.file.path for own in found})
    return counted(len(found), "line") + (f" in {files:,} files" if files > 1 else "")


def folded(title: str, found: Sequence[Occurrence], room: int) -> str:
    """The fullest account that fits. The count is always whole."""
    numbers = defaultdict(list)
    for own in found:
        numbers[own.file.path].append(own.number)
    opening = f"{title}, {count_of(found)}: "
    return opening + next(_accounts(numbers, room - len(opening)))


def line_places(links: Iterable[Link]) -> str:
    """Such as `shop/{cart.py:3,9 till.py:5}`."""
    numbers = defaultdict(set)
    for link in links:
        numbers[link.file.path].add(link.line)
    return _by_folder({path: f":{ranges(sorted(own))}" for path, own in numbers.items()})


def some_paths(paths: Sequence[str], most: int = 3) -> str:
    """Files of one folder and kind are given as a pattern."""
    groups = defaultdict(list)
    for path in paths:
        groups[posixpath.dirname(path), posixpath.splitext(path)[1]].append(path)
    named = [f"{_pattern(own).lstrip('/')} ({len(own):,})" if own[1:] else own[0] for own in groups.values()]
    return ", ".join(named[:most]) + (" and more" if named[most:] else "")


def _accounts(numbers: Mapping[str, list[int]], room: int) -> Iterator[str]:
    by_line = _by_folder({path: f":{ranges(own)}" for path, own in numbers.items()})
    by_file = _by_folder({path: f" ({len(own):,})" if own[1:] else "" for path, own in numbers.items()})
    yield from (account for account in (by_line, by_file) if len(account) <= room)
    for depth in range(max(path.count("/") for path in numbers), 0, -1):
        places = _places(numbers, depth)
        if len(account := ", ".join(places)) <= room:
            yield account
    places = _places(numbers, 1)
    while len(places) > 1 and len(", ".join(places)) > room:
        places = places[: len(places) // 2]
    left = len(_places(numbers, 1)) - len(places)
    yield ", ".join(places) + (f" and {counted(left, 'more place')}" if left else "")


def _by_folder(suffixes: Mapping[str, str]) -> str:
    folders = defaultdict(list)
    for path, suffix in suffixes.items():
        name = posixpath.basename(path)
        folders[path.removesuffix(name)].append(name + suffix)
    return " ".join(
        f"{folder}{{{' '.join(names)}}}" if folder and names[1:] else folder + " ".join(names)
        for folder, names in folders.items()
    )


def _places(numbers: Mapping[str, list[int]], depth: int) -> list[str]:
    """Folders down to a depth, each with its count of lines, the fullest first. One with a single file names it."""
    paths, counts = defaultdict(list), Counter[str]()
    for path, own in numbers.items():
        folder = "/".join(path.split("/")[:-1][:depth]) or path
        paths[folder].append(path)
        counts[folder] += len(own)
    return [f"{_pattern(paths[folder])} ({count:,})" for folder, count in counts.most_common()]


def _pattern(paths: list[str]) -> str:
    """Such as `lang/*/errors.php`. It can be given as a question's `path`."""
    if len(paths) == 1:
        return paths[0]
    folder = posixpath.commonprefix(paths).rpartition("/")[0]
    names, suffixes = {posixpath.basename(path) for path in paths}, {posixpath.splitext(path)[1] for path in paths}
    if len(names) == 1:
        return f"{folder}/*/{names.pop()}"
    return f"{folder}/*{suffixes.pop() if len(suffixes) == 1 else ''}"


def ranges(numbers: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ",".join("-".join(map(str, run)) for run in runs)
