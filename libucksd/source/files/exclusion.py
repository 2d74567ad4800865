"""Says why a file is not among those that count."""

import os
from pathlib import Path

from libucks_client.git import run_git
from libucksd.config import Indexing
from libucksd.source.files.roots import is_sparse

MISSING = "there is no such file or folder"


def why_left_out(root: Path, path: str, config: Indexing) -> str:
    from pathspec import GitIgnoreSpec

    full = root / path
    if (
        os.path.realpath(full.parent) != os.path.normpath(full.parent)
        or not full.is_relative_to(root)
        or ".." in full.parts
    ):
        return "it is outside the repo, or behind a symbolic link"
    if not os.path.lexists(full):
        is_tracked = is_sparse(root) and run_git(root, "--literal-pathspecs", "ls-files", "--", path)
        return "it is outside the sparse checkout, so it is not on disk" if is_tracked else MISSING
    if own := {".git", ".libucks"}.intersection(Path(path).parts):
        return f"{min(own)} is never indexed"
    found = GitIgnoreSpec.from_lines(config.exclude).check_file(f"{path}/" if full.is_dir() else path)
    if found.include and found.index is not None:
        return f"index.exclude has {config.exclude[found.index]}"
    inner = next((folder for folder in full.parents if (folder / ".git").exists() or folder == root), root)
    rule = run_git(inner, f"--work-tree={inner}", "check-ignore", "--verbose", "--", f"./{full.relative_to(inner)}")
    source = (rule or "").partition("\t")[0]
    if source and ":!" not in source:
        return f"git ignores it ({source}); index.include can bring it back"
    if inner != root:
        return f"it is in another repository, {inner}"
    return "it holds no file that counts" if full.is_dir() else "an ignore rule leaves it out"
