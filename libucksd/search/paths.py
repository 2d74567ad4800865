"""Finds the file that a path in a question means."""

import re
from dataclasses import replace

from libucksd.search.corpus import Corpus
from libucksd.source.files.roles import LIBRARY_PATH
from libucksd.source.syntax.languages import TEXT, language_of


def paths_like(corpus: Corpus, written: str) -> list[str]:
    """The files whose paths end most like this one, which may come from another machine or an installed copy."""
    index = corpus.index
    # With several repos, a reply writes the repo before each path.
    if exact := corpus.exact_path(written) or (written if written[:1] == "[" and written in index.live else None):
        return [exact] if index.rows_of(exact).size and corpus.within[index.live[exact]] else []
    parts = [part for part in re.split(r"[/\\]", written) if part not in ("", ".", "..")]
    fits: dict[str, tuple[int, bool]] = {}
    for number in index.by_file_name.get(parts[-1], ()) if parts else ():
        if corpus.within[number] and index.files[number].parsed.chunks:
            own = index.files[number].relative.split("/")
            pairs = list(zip(reversed(own), reversed(parts), strict=False))
            shared = next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
            if shared > 1 or (shared == len(pairs) and not LIBRARY_PATH.search(written)):
                fits[index.files[number].path] = (shared, shared == len(own))
    best = max(fits.values(), default=None)
    return sorted(path for path, fit in fits.items() if fit == best)


def absence(corpus: Corpus, written: str) -> str:
    """The remark for a path that names no indexed file, or "" if it may be no path at all."""
    if paths_like(replace(corpus, within=corpus.index.live_files), written):
        return f"{written} is outside the path that was given"
    reason = corpus.why_absent(written)
    if not reason and language_of(written) is not TEXT:
        reason = "there is no such file"
    return f"Not indexed: {written}: {reason}" if reason else ""
