"""Which two states of a repo a question compares, and the files that differ between them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from libucks_client.errors import as_unicode
from libucks_client.words import counted
from libucksd.changes.extent import Extent, Scope
from libucksd.changes.repository import CannotCompareError, Delta, Repository
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import TEXT

_SUBJECT_CHARS = 100
_MOST_SUBJECTS = 8
_SHALLOW = "this clone is shallow; `git fetch --unshallow` brings the rest"


class Comparison(NamedTuple):
    title: str
    deltas: Sequence[Delta] = ()
    commits: Sequence[str] = ()  # A line for each of the newest.
    marks: Mapping[str, str] = {}  # By path, where commits and uncommitted work are compared together.
    left_out: Sequence[Delta] = ()  # What is uncommitted, where only this branch's commits are compared.


class UnknownRevisionError(CannotCompareError):
    pass


def compare(git: Repository, scope: Scope, paths: Sequence[str] = (), *, prefers_commits: bool = False) -> Comparison:
    """`paths` are those that the question is about. They only decide what the latest change is."""
    if not git.exists:
        raise CannotCompareError(
            "this folder is not a git repository, so it has no earlier state. Paste a diff instead"
        )
    if scope.extent is Extent.LATEST:
        return _latest(git, paths)
    if scope.extent in (Extent.STAGED, Extent.UNSTAGED, Extent.UNTRACKED):
        return _part_of_uncommitted(git, scope.extent)
    if not git.head:
        return _uncommitted(git)
    match scope.extent:
        case Extent.BRANCH:
            found = _branch(git, scope.old, scope.new, prefers_commits=prefers_commits)
            return found or _without_a_branch(git, scope.new, paths)
        case Extent.COMMIT:
            return _commit(git, _known(git, scope.new))
        case Extent.LAST_COMMITS:
            return _last_commits(git, git.head, scope.commits)
        case Extent.SINCE_DATE:
            return _since_date(git, git.head, scope.old)
        case Extent.SINCE_TAG:
            if not (tag := git.last_tag(git.head)):
                raise CannotCompareError(_lacking(git, "no tag comes before HEAD"))
            return _range(git, f"Since {tag}", _known(git, f"refs/tags/{tag}"), "")
    old = _known(git, scope.old)
    if scope.new:
        return _range(git, f"From {scope.old} to {scope.new}", old, _known(git, scope.new))
    # What another branch has gained since they parted is no change of this one's.
    fork = git.merge_base(old, git.head) or old
    return _range(git, f"Since {scope.old}" if fork == old else f"Since it left {scope.old}", fork, "")


def scope_named(git: Repository, revision: str) -> Scope:
    """What is "in" a branch is its own commits, and in a tag those since the tag before."""
    if git.commit(f"refs/heads/{revision}") or git.commit(f"refs/remotes/{revision}"):
        return Scope(Extent.BRANCH, new=revision)
    if (tagged := git.commit(f"refs/tags/{revision}")) and (earlier := git.last_tag(f"{tagged}^")):
        return Scope(Extent.RANGE, earlier, revision)
    return Scope(Extent.COMMIT, new=revision)


def is_under(path: str, folders: Sequence[str]) -> bool:
    return any(own in (path, ".") or path.startswith(f"{own}/") for own in folders)


def _latest(git: Repository, paths: Sequence[str]) -> Comparison:
    def bears_on_paths(comparison: Comparison) -> bool:
        return any(not paths or is_under(own.path, paths) for own in comparison.deltas)

    uncommitted = _uncommitted(git)
    if bears_on_paths(uncommitted) or not git.head:
        return uncommitted
    found = _branch(git, "", "")
    if not found or not bears_on_paths(found):
        last = git.ancestors(git.head, 1, paths=tuple(paths))
        if not last:
            return uncommitted
        try:
            found = _commit(git, last[0], "The last commit")
        except CannotCompareError as error:
            found = Comparison(str(error))
    where = " there" if paths else " outside submodules" if git.has_submodules else ""
    return found._replace(title=f"Nothing is uncommitted{where}. {found.title}")


def _uncommitted(git: Repository) -> Comparison:
    title = "Uncommitted" if git.head else "No commits yet, so all is new"
    return Comparison(title + _states(git), _to_working_tree(git, git.head or git.empty_tree))


def _part_of_uncommitted(git: Repository, extent: Extent) -> Comparison:
    if extent is Extent.STAGED:
        deltas = git.staged(git.head or git.empty_tree)
    else:
        deltas = git.unstaged() if extent is Extent.UNSTAGED else git.untracked()
    return Comparison(extent.name.capitalize() + _states(git, "of "), deltas)


def _states(git: Repository, lead_in: str = "") -> str:
    counts = [f"{len(paths):,} {state}" for state, paths in git.status._asdict().items() if paths]
    if git.has_submodules:
        counts.append("not looking inside submodules")
    return f" ({lead_in}{', '.join(counts)})" if counts else ""


def _to_working_tree(git: Repository, old: str) -> list[Delta]:
    deltas = {own.path: own for own in git.to_working_tree(old)}
    for new in git.untracked():
        # After `git rm --cached` a file is both deleted and untracked.
        deltas[new.path] = deltas.get(new.path, new)._replace(new_path=new.path)
    return list(deltas.values())


def _branch(git: Repository, base: str, branch: str, *, prefers_commits: bool = False) -> Comparison | None:
    """None if it has no commits of its own, and no base was named."""
    tip = _known(git, branch or "HEAD")
    bases = {base: _known(git, base)} if base else {name: git.commit(name) for name in git.default_branches()}
    forks = {name: fork for name, commit in bases.items() if commit and (fork := git.merge_base(commit, tip))}
    if bases and not forks and (base or git.is_shallow):
        raise CannotCompareError(_lacking(git, f"{branch or 'HEAD'} has no commit in common with {next(iter(bases))}"))
    # On the default branch itself, what is not pushed is the branch's own.
    is_default = len(forks) > 1 and next(iter(bases.values())) == tip
    ahead = {name: git.count(fork, tip) for name, fork in list(forks.items())[1 if is_default else 0 :]}
    name = min(ahead, key=ahead.__getitem__, default="")
    if not base and not ahead.get(name):
        return None
    is_this = branch in ("", "HEAD")
    title = f"{'This branch' if is_this else branch} since it left {name}"
    if not branch and not (prefers_commits and ahead[name]):
        return _range(git, title, forks[name], "")
    return _range(git, title, forks[name], tip)._replace(left_out=_to_working_tree(git, tip) if is_this else ())


def _without_a_branch(git: Repository, branch: str, paths: Sequence[str]) -> Comparison:
    names = git.default_branches()
    reason = (
        f"{branch or 'This branch'} has no commits that {names[0]} lacks" if names else "No default branch is known"
    )
    if branch:
        return Comparison(reason)
    latest = _latest(git, paths)
    return latest._replace(title=f"{reason}. {latest.title}")


def _commit(git: Repository, commit: str, title: str = "Commit") -> Comparison:
    title += f" {_described(git, commit)}"
    if git.parents(commit)[1:]:
        title += " (a merge, against its first parent)"
    return Comparison(title, git.between(_parent(git, commit), commit))


def _last_commits(git: Repository, head: str, count: int) -> Comparison:
    commits = git.ancestors(head, count)
    if len(commits) == 1:
        return _commit(git, head, "The last commit")
    title = f"The last {len(commits):,} commits"
    if len(commits) < count and not git.is_shallow:
        title = f"All {len(commits):,} commits"
    return Comparison(title, git.between(_parent(git, commits[-1]), head), _subjects(git, commits, len(commits)))


def _since_date(git: Repository, head: str, date: str) -> Comparison:
    if before := git.ancestors(head, 1, before=date):
        return _range(git, f"Since {date}", before[0], "")
    if git.is_shallow:
        raise CannotCompareError(_lacking(git, f"no commit is as old as {date}"))
    return Comparison(f"Since {date}, which is before the first commit", _to_working_tree(git, git.empty_tree))


def _range(git: Repository, title: str, old: str, new: str) -> Comparison:
    tip = new or _known(git, "HEAD")
    count = git.count(old, tip)
    title += f" ({counted(count, 'commit')}{' and uncommitted work' if not new and git.status.paths else ''})"
    newest = [own for own in git.ancestors(tip, min(count, _MOST_SUBJECTS)) if git.merge_base(own, old) != own]
    deltas = git.between(old, new) if new else _to_working_tree(git, old)
    marks = _uncommitted_marks(git, old, tip) if count and not new else {}
    return Comparison(title, deltas, _subjects(git, newest, count), marks)


def _uncommitted_marks(git: Repository, old: str, tip: str) -> dict[str, str]:
    committed = {own.path for own in git.between(old, tip)} if git.status.paths else set()
    return {path: "partly uncommitted" if path in committed else "uncommitted" for path in git.status.paths}


def _parent(git: Repository, commit: str) -> str:
    parents = git.parents(commit)
    if parents and not git.commit(parents[0]):
        raise CannotCompareError(f"What came before {commit[:7]} is missing: {_SHALLOW}")
    return parents[0] if parents else git.empty_tree


def _subjects(git: Repository, commits: Sequence[str], count: int) -> list[str]:
    lines = [_described(git, commit) for commit in commits[:_MOST_SUBJECTS]]
    return [*lines, f"and {counted(count - len(lines), 'more commit')}"] if count > len(lines) else lines


def _described(git: Repository, commit: str) -> str:
    subject = redact(as_unicode(git.message(commit).partition("\n")[0]), TEXT)
    return f'{commit[:7]} "{subject[:_SUBJECT_CHARS]}"'


def _known(git: Repository, written: str) -> str:
    if not (commit := git.commit(written)):
        raise UnknownRevisionError(_lacking(git, f"git knows no commit, branch or tag {written}"))
    return commit


def _lacking(git: Repository, message: str) -> str:
    return f"{message}: {_SHALLOW}" if git.is_shallow else message
