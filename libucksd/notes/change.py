"""What differs between two indexes of a repo, as far as notes care."""

from collections import defaultdict
from functools import cached_property

from libucks_client.errors import as_unicode
from libucks_client.protocol import Place
from libucksd.index.index import Index
from libucksd.notes.subjects import Subject, Subjects, folders_of, name_of


class Change:
    def __init__(self, before: Subjects, now: Subjects) -> None:
        self.before, self.now = before, now
        self._swaps: dict[str, dict[Place, Place]] = {}
        old, new = (_contents(before.index), _contents(now.index)) if before is not now else ({}, {})
        self._left = {path: key for path, key in old.items() if new.get(path) != key}
        self._arrived = {path: key for path, key in new.items() if old.get(path) != key}

    @cached_property
    def paths(self) -> set[str]:
        """The files that differ and their folders, as places spell them."""
        files = {as_unicode(path) for path in (*self._left, *self._arrived)}
        return files.union(*map(folders_of, files))

    @cached_property
    def new_places(self) -> list[Place]:
        """The definitions, files and folders that were not there. With no earlier index, none is known to be new."""
        places = []
        for path in self._arrived if self.before.index.live else ():
            places += _only_in(self.now, self.before, path)
            if path not in self._left:
                places += [Place(as_unicode(path)), *map(Place, folders_of(path))]
        return [p for p in dict.fromkeys(places) if not (p.path.endswith("/") and self.before.paths_in(p))]

    def is_new(self, place: Place, home: Place) -> bool:
        """Whether it was not there before, and has not come from anywhere but `home`."""
        if self.before.at(place):
            return False
        if not place.symbol:
            return self._former_paths.get(place.path, home.path) == home.path
        return self._vanished.get(place.symbol, set()) <= {home}

    def vanished_from(self, path: str) -> list[Place]:
        return _only_in(self.before, self.now, path)

    @cached_property
    def _former_paths(self) -> dict[str, str]:
        return {as_unicode(new): as_unicode(old) for old, new in self._renamed.items()}

    @cached_property
    def _vanished(self) -> dict[str, set[Place]]:
        found = defaultdict(set)
        for path in self._left:
            for place in self.vanished_from(path):
                found[place.symbol].add(place)
        return found

    @cached_property
    def new_names(self) -> set[str]:
        return {name for place in self.new_places for name in (place.symbol, name_of(place))}

    def successor(self, subject: Subject) -> Place | None:
        """Where a subject went, if exactly one with its text vanished and exactly one appeared."""
        place, path = subject.place, self._renamed.get(subject.path)
        if not path:
            return self._renamed_inside(subject.path).get(place) if place.symbol else None
        if not place.path.endswith("/"):
            return Place(as_unicode(path), place.symbol)
        inner = subject.path.removeprefix(place.path)
        return Place(path.removesuffix(inner)) if path.endswith(f"/{inner}") else None

    @cached_property
    def _renamed(self) -> dict[str, str]:
        went, came = defaultdict(list), defaultdict(list)
        for path, key in self._left.items():
            went[key].append(path)
        for path, key in self._arrived.items():
            came[key].append(path)
        return {paths[0]: came[key][0] for key, paths in went.items() if len(paths) == len(came[key]) == 1}

    def _renamed_inside(self, path: str) -> dict[Place, Place]:
        if path not in self._swaps:
            went = _by_digest(self.before, self.vanished_from(path))
            came = _by_digest(self.now, _only_in(self.now, self.before, path))
            pairs = [(old[0], came[digest][0]) for digest, old in went.items() if len(old) == len(came[digest]) == 1]
            # A name that the repo had already belongs to other code, which has moved here.
            self._swaps[path] = {
                old: new for old, new in pairs if all(p.symbol != new.symbol for p in self.before.namesakes(new))
            }
        return self._swaps[path]


def _contents(index: Index) -> dict[str, str]:
    """A file whose parser failed has the same key once it has been parsed."""
    files = (index.files[number] for number in index.live.values())
    return {file.path: file.key + file.parsed.fallback for file in files}


def _only_in(one: Subjects, other: Subjects, path: str) -> list[Place]:
    """The definitions of a file that it lacks in `other`."""
    names = one.symbols(path).keys() - other.symbols(path).keys()
    return [Place(as_unicode(path), name) for name in sorted(names)]


def _by_digest(subjects: Subjects, places: list[Place]) -> dict[str, list[Place]]:
    found = defaultdict(list)
    for place in places:
        for subject in subjects.at(place):
            found[subject.digest].append(subject.place)
    return found
