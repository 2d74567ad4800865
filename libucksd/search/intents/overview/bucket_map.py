"""The buckets by folder, in as many lines as a reply has room for."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import MainFile, Registry
from libucksd.search.corpus import Corpus
from libucksd.source.files.roles import Role

_LINE_CHARS = 75
_FOLDER = -1  # In place of a bucket's position, for the folder's own line.


def bucket_map(corpus: Corpus, limit: int) -> list[str]:
    """Every folder that there is room for, each with its largest buckets. The implementation gets most of the room."""
    registry, index = corpus.registry, corpus.index
    mains = [main for main in registry.main_files if corpus.within[main.file]]
    folders = _by_folder(registry, sorted(mains, key=lambda main: -main.tokens), limit // (2 * _LINE_CHARS))

    def worth(main: MainFile) -> float:
        return main.tokens * (1 if index.roles[main.file] == Role.SOURCE else 0.1)

    # Each folder's line comes before its buckets, and its first bucket before a larger folder's tenth.
    wishes = [(-sum(map(worth, own)) - 1e9, folder, _FOLDER) for folder, own in folders.items()]
    wishes += [(-worth(main) / (1 + at), folder, at) for folder, own in folders.items() for at, main in enumerate(own)]
    lines: dict[tuple[str, int], str] = {}
    for _, folder, at in sorted(wishes):
        line = _folder_line(folder, folders[folder]) if at == _FOLDER else _bucket_line(registry, folders[folder][at])
        limit -= len(line) + 1
        if limit < 0:
            break
        lines[folder, at] = line
    return [lines[key] for key in sorted(lines)]


def _by_folder(registry: Registry, mains: Sequence[MainFile], most: int) -> dict[str, list[MainFile]]:
    """As deep in the tree as gives no more than `most` folders."""
    folders: dict[str, list[MainFile]] = {}
    index, homes = registry.index, {main.bucket: registry.folder(main.bucket) for main in mains}
    for depth in range(1, 9):
        deeper = defaultdict(list)
        for main in mains:
            cut = depth if index.roles[main.file] == Role.SOURCE else min(depth, 2)
            deeper["/".join(homes[main.bucket].split("/")[:cut])].append(main)
        if folders and len(deeper) > most:
            break
        folders = deeper
    return folders


def _folder_line(folder: str, mains: Sequence[MainFile]) -> str:
    count = "1 bucket" if len(mains) == 1 else f"{len(mains)} buckets"
    return f"{folder or '.'}/ ({count}, {sum(main.tokens for main in mains):,})"


def _bucket_line(registry: Registry, main: MainFile) -> str:
    name = posixpath.basename(registry.index.files[main.file].path)
    return f"  {bucket_name(main.bucket)} {registry.bucket(main.bucket).label} ({name}, {main.tokens:,})"
