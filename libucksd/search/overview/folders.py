"""Names the folders that have no line of their own, so that nobody needs to list them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence

from libucks_client.words import counted
from libucksd.buckets.labels import shortened
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.manifests import Manifest
from libucksd.search.overview.parts import LEAST_SHARE, Part

MOST_SMALLER_CHARS = 260
_MOST_AT_THE_TOP, _DESCRIPTION_CHARS = 16, 50


def smaller_line(parts: Sequence[Part], start: str) -> str:
    """Those of one folder stand together, after its path."""
    inside, size, count = defaultdict[str, list[str]](list), 0, 0
    # The folders at the top have a line of their own.
    parts = [part for part in parts if part.place.count("/") > 1 or not part.place.endswith("/")]
    for part in (own for own in parts if not own.place.endswith("*")):
        place = part.place.removeprefix(start)
        folder = posixpath.dirname(place.rstrip("/"))
        name = place.removeprefix(f"{folder}/")
        size += len(name) + 1 + (0 if folder in inside else len(folder) + 6)
        if part.share < LEAST_SHARE / 10 or size > MOST_SMALLER_CHARS - 30:
            break
        inside[folder].append(name)
        count += 1
    if not count:
        return f"  And {counted(len(parts), 'smaller part')}" if parts else ""
    groups = [
        f"in {folder}/ {' '.join(names)}"
        if folder and names[1:]
        else " ".join(posixpath.join(folder, n) for n in names)
        for folder, names in inside.items()
    ]
    return f"  Smaller: {'; '.join(groups)}" + (f"; and {len(parts) - count} more" if len(parts) > count else "")


@by_paths
def _top_folders(area: Area) -> Counter[str]:
    start = len(posixpath.join(area.folder, ""))
    return Counter(path[start:end] for path in area.paths if (end := path.find("/", start)) > 0)


def top_folders_line(area: Area, manifests: Sequence[Manifest], parts: Sequence[Part]) -> list[str]:
    """All but hidden ones, and those that hold one of `parts`."""
    start = posixpath.join(area.folder, "")
    counts = _top_folders(area)
    known = {part.place.removeprefix(start).partition("/")[0] for part in parts}
    names = [name for name, _ in counts.most_common() if name not in known and not name.startswith(".")]
    described = {own.folder.removeprefix(start): own.description for own in manifests}
    shown = []
    for name in names[:_MOST_AT_THE_TOP]:
        said = shortened(described.get(name, ""), _DESCRIPTION_CHARS)
        shown.append(f"{name}/ ({counts[name]:,})" + (f' "{said}"' if said else ""))
    more = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
    return [f"Other top-level folders: {', '.join(shown)}{more}"] if shown else []
