"""What else a commit's patch shows of its reason: the edits that go with this one, its tests, and its other files."""

from collections.abc import Iterator, Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import LOG, Checkout
from libucksd.history.focus import stems
from libucksd.history.likeness import key_of
from libucksd.history.messages import shortened
from libucksd.history.old_lines import lines_at, redacted_lines, written_by
from libucksd.history.patches import ID_FORMAT, Block, Line, Patch, patches_in
from libucksd.history.step import Step, has_name
from libucksd.source.files.roles import Role, role_of
from libucksd.source.names import looks_like_code
from libucksd.source.secrets import redact
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.imports import opens_an_import
from libucksd.source.syntax.languages import TEXT, language_of
from libucksd.source.syntax.statements import indent_of
from libucksd.source.terms import IDENTIFIER

_MOST_FILES = 60  # A larger commit is about much else.
_SMALL_COMMIT, _SMALL_EDIT = 12, 10  # Files, and lines.
_SECONDS, _FILES_CHARS = 1, 150
_FEW_REPLACED, _FEW_TESTS, _FEW_FILES = 2, 3, 3
_SMALL_BLOCK = 4  # In a larger one, there is no telling which line stands for which.
_MAX_LINE_CHARS, _NAME_CHARS, _MOST_ABOVE = 400, 100, 200
_PART_OF_AN_IMPORT = lazy_regex(r"\s*+export \{|[\w\s,]++$|.*\brequire\(")
_TEST = lazy_regex(
    r"""\s*+(?:(?:\w++ ){0,3}(?:def|func|function|fun|fn|void) (?:\([^()]*+\) )?(?P<name>[Tt]est\w++)\("""
    r"""|(?:[Ii]t|test|specify|scenario|t\.Run)(?:\.only)?[( ](?P<quote>["'`])(?P<title>.+?)(?P=quote)[,) ])"""
)
_FUNCTION = lazy_regex(r"^[\w\s]*\b(?:def|func|function|fun|fn) (?:\([^()]*+\) )?(?P<name>\w++)")
_TEST_MARK = lazy_regex(r"\s*+(?:(?:/?\*++ )?@(?:\w*Test|test)\b|#\[(?:\w++::)?[Tt]est\b|\[(?:Fact|Theory|Test)\b)")
_MARKED = lazy_regex(r"\s*+(?:\w++ ){1,4}(?:(?P<name>\w++)|`(?P<title>[^`]++)`)\(")


class _Test(NamedTuple):
    name: str
    path: str
    body: list[Line]


def evidence(checkout: Checkout, step: Step, name: str, words: Set[int]) -> list[str]:
    """Lines for the report. `words` are those of the question and of the code's name."""
    key = ("evidence", step.key, name, frozenset(words))
    return checkout.kept(key, lambda: _evidence(checkout.anew(_SECONDS), step, name, words))


def _evidence(checkout: Checkout, step: Step, name: str, words: Set[int]) -> list[str]:
    paths = _paths(checkout, step.commit)
    if step.path not in paths:  # The file had another name then.
        return []
    others = [path for path in paths if path not in (step.path, step.old_path)]
    others.sort(key=lambda path: (_role(path) not in (Role.SOURCE, Role.TEST), -len(stems(path) & stems(step.path))))
    if len(paths) > _MOST_FILES:
        return [f"  also changed {len(others):,} other files"]
    patches = _patches(checkout, step.commit)
    is_new = has_name(step.after, name) and not has_name(step.before, name)
    edits = list(_replaced(checkout, patches, step, name)) if is_new else []
    # One line spells a name without defining it, so its other names are as good a link.
    edits = edits or (_companion(checkout, patches, step, "") if len(step.after) == 1 else [])
    edits = edits or _companion(checkout, patches, step, name if is_new else "")
    lines = [*edits, *_tests_line(patches, name, words)]
    if not others:
        return [*lines, "  changed no other file"]
    return [*lines, *_files_line([own for own in others if f" in {own}" not in "".join(lines)])]


def _paths(checkout: Checkout, commit: str) -> list[str]:
    if commit in checkout.shallow:
        return []
    names = checkout.cached(*LOG, "--format=", "--no-walk", "--no-renames", "--name-only", "-z", commit, "--")
    return [] if names.problem else names.text.split("\0")[:-1]


def _files_line(paths: Sequence[str]) -> list[str]:
    shown = list(paths[:_FEW_FILES])
    while shown[1:] and sum(map(len, shown)) > _FILES_CHARS:
        shown.pop()
    more = f" and {len(paths) - len(shown)} more" if len(paths) > len(shown) else ""
    return [f"  also changed {', '.join(shown)}{more}"] if shown else []


def _companion(checkout: Checkout, patches: Sequence[Patch], step: Step, new_name: str) -> list[str]:
    """A small edit elsewhere that uses the new definition, or else spells a name which this edit brought in."""
    names = {new_name} if new_name else _names_in(step.after) - _names_in(step.before)
    if not new_name and len(written_by(step)) > _SMALL_EDIT:  # It has too many names for one to be the link.
        return []
    best, most = None, (False, 0)
    for patch in (own for own in patches if _role(own.path) is Role.SOURCE):
        may_be_meant = names if patch.path == step.path else set(filter(looks_like_code, names))
        for block in patch.blocks:
            is_this_edit = patch.path == step.path and not set(block.new).isdisjoint(step.after)
            uses = [line for line in block.new if _is_a_statement(line) and not is_this_edit]
            for line in uses if new_name or len(block.new) <= _SMALL_BLOCK else ():
                count = len(may_be_meant.intersection(IDENTIFIER.findall(line.text)) - _names_in(block.old))
                comment = _comment_above(block, line) if count else []
                if (bool(comment), count) > most:
                    best, most = (patch, comment, line), (bool(comment), count)
    if not best:
        return []
    patch, comment, line = best
    texts = lines_at(checkout, step.commit, patch.path, [*comment, line])
    heading = f"  with it, in {patch.path}{_function_around(checkout, patch, line)}:"
    return [heading, *(f"    {text}" for text in texts)] if texts[1:] else [f"{heading} {text}" for text in texts]


def _comment_above(block: Block, line: Line) -> list[Line]:
    """One that was written with the line often has the reason that the message lacks."""
    at = line.number - block.new[0].number
    above = block.new[max(at - _SMALL_BLOCK, 0) : at]
    comment = list(takewhile(lambda own: is_comment(own.text), reversed(above)))
    return comment[::-1] if len(comment) < _SMALL_BLOCK else []


def _function_around(checkout: Checkout, patch: Patch, line: Line) -> str:
    """The nearest declaration above that is indented less."""
    above = checkout.blob(patch.commit, patch.path).text.split("\n")[: line.number - 1]
    depth = indent_of(line.text)
    for text in reversed(above[-_MOST_ABOVE:]):
        if len(text) <= _MAX_LINE_CHARS and IDENTIFIER.search(text) and indent_of(text) < depth:
            if found := _FUNCTION.search(text):
                return f" ({found['name']})"
            depth = depth if text.lstrip().startswith(")") else indent_of(text)
    return ""


def _names_in(lines: Sequence[Line]) -> set[str]:
    code = (line.text for line in lines if _is_a_statement(line))
    return {word for text in code for word in IDENTIFIER.findall(text) if looks_like_code(word)}


def _patches(checkout: Checkout, commit: str) -> list[Patch]:
    output = checkout.cached(*LOG, ID_FORMAT, "--no-walk", "-M", "-U0", commit, "--")
    return [] if output.problem else [patch for patch in patches_in(output) if patch.path]


def _role(path: str) -> Role:
    return role_of(path, language_of(path), False)


def _replaced(checkout: Checkout, patches: Sequence[Patch], step: Step, name: str) -> Iterator[str]:
    """Where a use of the new name took a line's place. In another file, a plain word may mean something else."""
    found: dict[str, tuple[str, Line]] = {}
    for patch in patches:
        may_use_it = patch.path == step.path or looks_like_code(name)
        if may_use_it and patch.old_path and _role(patch.old_path) is Role.SOURCE:
            for line in filter(None, (_line_replaced(block, name) for block in patch.blocks)):
                if patch.path != step.path or line not in step.before:
                    found.setdefault(key_of(line.text), (patch.old_path, line))
    for path, line in list(found.values())[:_FEW_REPLACED]:
        for text in redacted_lines(checkout, step.commit, path, [line]):
            yield f"  a use of it replaced, in {path}: {text}"


def _line_replaced(block: Block, name: str) -> Line | None:
    if max(len(block.old), len(block.new)) > _SMALL_BLOCK or has_name(block.old, name):
        return None
    uses = [line for line in block.new if has_name([line], name) and _is_a_statement(line)]
    kept = {key_of(line.text) for line in block.new}
    old = [line for line in block.old if _is_a_statement(line) and key_of(line.text) not in kept]
    if not uses or not old:
        return None
    words = stems(uses[0].text)
    best = max(old, key=lambda line: len(words & stems(line.text)))
    # The use may be a line of its own, above an edit of the old one.
    successor = max(block.new, key=lambda line: len(stems(best.text) & stems(line.text)))
    return best if successor in uses and words & stems(best.text) else None


def _is_a_statement(line: Line) -> bool:
    if len(line.text) > _MAX_LINE_CHARS or is_comment(line.text):
        return False
    return not opens_an_import(line.text) and not _PART_OF_AN_IMPORT.match(line.text)


def _tests_line(patches: Sequence[Patch], name: str, words: Set[int]) -> list[str]:
    """Those of one file. Of many tests, only those that use the name or have one of the words."""
    own = [patch for patch in patches if _role(patch.path) is Role.TEST or patch.path.endswith(".rs")]
    old = {test.name for patch in own for block in patch.blocks for test in _tests_in(patch.path, block.old)}
    added = [test for patch in own for block in patch.blocks for test in _tests_in(patch.path, block.new)]
    added = [test for test in added if test.name not in old]

    def bearing(test: _Test) -> int:
        return 2 * has_name(test.body, name) + len(words & stems(test.name))

    best = sorted(filter(bearing, added), key=bearing, reverse=True)
    if not best and len(added) <= _FEW_TESTS and len(patches) <= _SMALL_COMMIT:
        best = added
    if not best:
        return []
    names = list(dict.fromkeys(test.name for test in best if test.path == best[0].path))[:_FEW_TESTS]
    shown = ", ".join(shortened(redact(own, TEXT), _NAME_CHARS) for own in names)
    return [f"  tests added in {best[0].path}: {shown}" + (", among others" if len(added) > len(names) else "")]


def _tests_in(path: str, lines: Sequence[Line]) -> list[_Test]:
    tests, is_marked = list[_Test](), False
    for line in (own for own in lines if len(own.text) <= _MAX_LINE_CHARS):
        found = _TEST.match(line.text) or (_MARKED.match(line.text) if is_marked else None)
        if found:
            tests.append(_Test(found["name"] or f'"{found["title"]}"', path, []))
        elif tests:
            tests[-1].body.append(line)
        is_marked = not found and (is_marked or _TEST_MARK.match(line.text) is not None)
    return tests
