"""Names each package of a monorepo, however small."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from libucksd.search.overview.area import Area
from libucksd.search.overview.manifests import Manifest

_LEAST_PACKAGES, _MOST_PACKAGES = 3, 40
_DESCRIPTION_CHARS, _MOST_DESCRIBED = 60, 16


def packages_line(area: Area, manifests: Sequence[Manifest]) -> list[str]:
    """The folders with a manifest of a kind that is also at the top."""
    kinds = {posixpath.basename(own.path) for own in manifests if own.folder == area.folder}
    folders = {posixpath.dirname(path) for kind in kinds for path in area.named(kind) if path in area.paths}
    folders.discard(area.folder)
    # Not the examples and fixtures, unless they are beside real packages.
    parents = {posixpath.dirname(own.folder) for own in manifests if own.folder in folders}
    packages = sorted(own for own in folders if posixpath.dirname(own) in parents)
    if len(packages) < _LEAST_PACKAGES:
        return []
    described = {own.folder: own.description for own in manifests if len(own.description) <= _DESCRIPTION_CHARS}
    inside = defaultdict[str, list[str]](list)
    for folder in packages[:_MOST_PACKAGES]:
        parent, name = posixpath.split(folder)
        said = described.get(folder) if len(packages) <= _MOST_DESCRIBED else ""
        inside[parent].append(f'{name}/ "{said}"' if said else f"{name}/")
    groups = [(f"in {parent}/ " if parent else "") + " ".join(names) for parent, names in sorted(inside.items())]
    more = f"; and {len(packages) - _MOST_PACKAGES} more" if packages[_MOST_PACKAGES:] else ""
    return [f"Packages: {'; '.join(groups)}{more}"]
