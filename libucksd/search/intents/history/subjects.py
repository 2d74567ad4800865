"""Works out which code a question about history means."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.index.symbols import Symbol, definition_range, line_range, own_lines, parts_of, symbol_at
from libucksd.search.intents import places
from libucksd.search.intents.definitions import look_up, symbol_lead
from libucksd.search.intents.findings import Hit, Lead
from libucksd.search.intents.literals import lines_that_spell, lines_with_text
from libucksd.search.paths import absence, paths_like
from libucksd.search.question import Question
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import relative_path
from libucksd.source.names import last_part, looks_like_code
from libucksd.source.syntax.languages import TEXT, language_of

_FEW_OTHERS, _ALL_OTHERS = 3, 6  # Up to the second, lines are listed and not cut short.
_NOT_CODE = ("..", ".git")
_NOUN = (
    "(?:function|method|class|type|interface|struct|module|constant|variable|field|file|folder|directory|package"
    "|helper|component|string|text|message|literal|flag|option|setting|parameter|param|argument|column|key)"
)
_WHY_DOES = "why does "
_KINDS = (" function", " method", " class", " type", " struct", " interface", " helper")
_NAMED = lazy_regex(
    rf"(?i)(?:the )?(?:{_NOUN} )?(?P<name>.+?)(?: {_NOUN})?(?: in (?:this|the) (?:repo|project|codebase))?"
)
_QUOTED = lazy_regex(r"\"(.+)\"|'(.+)'|“(.+)”|`([^` ]*+ [^`]*+)`")
PART_OF = lazy_regex(r"(?i)(?P<part>.+) (?:in|inside|of|to|into|from) (?P<whole>(?:the )?\S+(?: \w+)?)")
_LINES = lazy_regex(r"(?i).+(?::|#| lines? )L?\d[\dL ,.\u2013-]*(?: \S+)?|lines? \d.* (?:of|in|from) \S+")
_LINE_OF = lazy_regex(r"(?i)^line (\d+) (?:of|in|from) (\S+)")
_ALL = lazy_regex(r"(?i)\.|(?:th(?:is|e) )?(?:repo|repository|project|codebase)")
_MENTION = lazy_regex(rf"(?P<mark>`)?(?P<name>[\w$][\w$./:-]*+)(?P<call>\(\))?`?(?=(?P<noun> {_NOUN}\b)?)")
_HERE = lazy_regex(rf"(?i)it|th(?:is|at|ese)(?: code| lines?| {_NOUN})?")


class Form(Enum):
    LINES = auto()
    PATH = auto()
    GONE = auto()  # Text that the code no longer has, or never had.
    UNKNOWN = auto()


class Subject(NamedTuple):
    form: Form
    title: str
    path: str = ""  # As the index has it, so with its repo's prefix.
    lines: range = range(0)
    declaration: int = 0
    name: str = ""  # A word or text by which the code is known.
    remark: str = ""
    others: Sequence[Lead] = ()  # What else may have been meant.
    description: str = ""  # The words that it was chosen for, if it was not named.


def named_subject(search: Search, written: str, *, is_gone: bool = False) -> Subject | None:
    """A literal, lines, a path, a symbol, or one of these inside another."""
    match = _NAMED.fullmatch(written)
    name = match["name"] if match else written
    if _ALL.fullmatch(written) or (_HERE.fullmatch(written) and search.corpus.narrowing):
        path = narrowed_path(search)
        return Subject(Form.PATH, path if search.corpus.narrowing else "the repo", path)
    if _HERE.fullmatch(written):
        return Subject(Form.UNKNOWN, "", remark="Name the code: a symbol, `path:lines`, a file or a quoted literal")
    if quoted := _QUOTED.fullmatch(name):
        text = "".join(quoted.groups(""))
        return _of_path(search, text) if text in search.index.live else _of_text(search, text, is_gone=is_gone)
    bare = name.replace("`", "").removesuffix("()")
    if subject := (_of_lines(search, bare) if _LINES.fullmatch(bare) else None) or _of_path(search, bare):
        return subject
    if " " in bare:
        return _of_first(search, bare) or _of_part(search, written, is_gone=is_gone)
    is_code = bare != name or looks_like_code(bare) or bare.startswith("--")
    symbols = [own for own in look_up(search, bare).symbols if search.corpus.allows(own.row)]
    if symbols and (is_code or name != written or symbols[0].kind is not Kind.VARIABLE):
        return _of_symbols(search, symbols)
    if "/" in bare or language_of(bare.partition(":")[0]) is not TEXT:
        return _of_absent(search, bare, is_gone=is_gone)
    return _of_word(search, bare, is_gone=is_gone) if is_code else None


def mentioned_subjects(search: Search, sentence: str) -> list[Subject]:
    """The definitions and files that it names, but for those around another. A plain word must stand as a name."""
    subjects: dict[str, Subject] = {}
    for found in _MENTION.finditer(sentence):
        name = found["name"].rstrip(".:")
        is_a_path = "/" in name or language_of(name) is not TEXT
        is_marked = found["mark"] or found["call"] or found["noun"] in _KINDS
        is_capitalised = found.start() > 0 and name.istitle() and sentence[found.start() - 2] not in ".?"
        is_the_doer = found.start() == len(_WHY_DOES) and sentence.lower().startswith(_WHY_DOES)
        if is_a_path and (paths := paths_like(search.corpus, name)):
            subjects[paths[0]] = Subject(Form.PATH, paths[0], paths[0])
        elif is_marked or is_capitalised or is_the_doer or looks_like_code(name):
            symbols = [own for own in look_up(search, name).symbols if search.corpus.allows(own.row)]
            if symbols and (is_marked or looks_like_code(name) or symbols[0].kind is not Kind.VARIABLE):
                subjects[name] = _of_symbols(search, symbols)
    found_subjects = list(subjects.values())
    return [own for own in found_subjects if not any(_holds(own, other) for other in found_subjects)]


def _holds(outer: Subject, inner: Subject) -> bool:
    is_around = not outer.lines or (inner.lines.start in outer.lines and len(inner.lines) < len(outer.lines))
    return outer is not inner and outer.path == inner.path and is_around


def described_subject(search: Search, words: str) -> Subject | None:
    """The ranker's best passage, unless the repo most likely has nothing of the kind."""
    index, ranking = search.index, rank(replace(search, question=Question.parse(words)), search.closeness)
    if ranking.is_weak:
        return None
    rows = list(dict.fromkeys([ranking.best_row(next(iter(ranking.of_files))), *list(ranking.of_rows)[:10]]))
    subject, *others = {own.title: own for own in (_of_row(search, row) for row in rows)}.values()
    leads = [Lead(index.row_at(own.path, own.lines.start), own.lines, own.name, "Or ask about") for own in others]
    remark = f'taken as the best match for "{words}"'
    return subject._replace(remark=remark, others=leads[:_FEW_OTHERS], description=words)


def narrowed_path(search: Search) -> str:
    """The file or folder that holds all that the caller's `path` allows, in the first repo that it allows any of."""
    index = search.index
    if not search.corpus.narrowing:
        return f"{search.corpus.repos[0][0]}."
    files = [index.files[number] for number in np.flatnonzero(search.corpus.within).tolist()]
    common = os.path.commonpath([file.relative for file in files if file.repo == files[0].repo])
    return files[0].path.removesuffix(files[0].relative) + (common or ".")


def _of_symbols(search: Search, symbols: Sequence[Symbol]) -> Subject:
    first = symbols[0]
    path, lines = search.index.file(first.row).path, definition_range(search.index, first)
    title = f"{'.'.join(first.qualified_name.split('.')[-2:])}, {_place(path, lines)}"
    others = [symbol_lead(search.index, own, "Also defined") for own in symbols[1 : _FEW_OTHERS + 1]]
    remark = f"{counted(len(symbols) - 1, 'other definition')} of that name not answered" if others else ""
    return Subject(Form.LINES, title, path, lines, first.line, first.name, remark, others)


def _of_row(search: Search, row: int) -> Subject:
    index = search.index
    if index.kinds[row] < Kind.VARIABLE:
        return _at(index.file(row).path, line_range(index, [row]))
    symbol = symbol_at(index, row)
    subject, lines = _of_symbols(search, [symbol]), own_lines(index, parts_of(index, row))
    # The methods of a class are passages of their own.
    return subject if subject.lines == lines else _at(subject.path, lines)


def _of_lines(search: Search, written: str) -> Subject | None:
    own = replace(search, question=Question.parse(written))
    # To `places`, one line alone is a frame of a stack trace, so it gives no items.
    findings = places.resolve(own, places.recognize(written) or [_LINE_OF.sub(r"\2:\1", written)])
    if not findings or not findings.spans:
        return findings and Subject(Form.UNKNOWN, "", remark=findings.remark)
    span = findings.spans[0]
    remarks = [findings.remark, "only the first range is answered" if findings.spans[1:] else ""]
    return _at(search.index.file(span.row).path, span.lines)._replace(remark=" | ".join(filter(None, remarks)))


def _of_path(search: Search, written: str) -> Subject | None:
    corpus, index = search.corpus, search.index
    if paths := sorted(paths_like(corpus, written), key=lambda path: index.roles[index.live[path]]):
        remark = f"{len(paths)} files fit {written}, such as {paths[1]}" if paths[1:] else ""
        return Subject(Form.PATH, paths[0], paths[0], remark=remark)
    if "/" not in written and look_up(search, written).symbols:
        return None
    for prefix, snapshot in corpus.repos:
        path = relative_path(snapshot.root, written.removeprefix(prefix), corpus.caller)
        if prefix + path in index.live and not corpus.within[index.live[prefix + path]]:
            return Subject(Form.UNKNOWN, "", remark=absence(corpus, written))
        if path.split("/")[0] not in _NOT_CODE and os.path.lexists(snapshot.root / path):
            is_folder = os.path.isdir(snapshot.root / path)
            return Subject(Form.PATH, prefix + path + ("/" if is_folder else ""), prefix + path)
    return None


def _of_absent(search: Search, written: str, *, is_gone: bool) -> Subject:
    """A file may have been deleted, and so may a definition in one that is still there."""
    path, _, name = written.partition(":")
    if name and (paths := paths_like(search.corpus, path)):
        return _of_word(inside(search, paths[0]), name.lstrip(":"), is_gone=is_gone)
    prefix, snapshot = search.corpus.repos[0]
    path = relative_path(snapshot.root, written, search.corpus.caller)
    if path.split("/")[0] in _NOT_CODE or lines_with_text(search, [written]).matches:
        return _of_text(search, written, is_gone=is_gone)
    return Subject(Form.PATH, written, prefix + path, remark="there is no such path now")


def _of_word(search: Search, written: str, *, is_gone: bool) -> Subject:
    hits, matches, _ = lines_that_spell(search, written)
    subject = subject_of_hits(search, written, [] if is_gone else hits, len(matches))
    # A member's declaration does not spell its owner.
    owner = written.rpartition(".")[0]
    is_member = subject.form is Form.GONE and owner and (not matches or look_up(search, owner).symbols)
    return subject_of_hits(search, last_part(written), [], -1) if is_member else subject


def _of_text(search: Search, text: str, *, is_gone: bool) -> Subject:
    found = lines_with_text(search, [text])
    return subject_of_hits(search, text, [] if is_gone else found.hits, len(found.matches or ()))


def subject_of_hits(search: Search, text: str, hits: Sequence[Hit], count: int) -> Subject:
    """`count` is how many lines have the text, or negative if that is not known."""
    index = search.index
    hits = [hit for hit in hits if index.role_of[hit.row] != Role.HISTORY]
    if not hits:
        remark = (
            f"it is on {counted(count, 'indexed line')} now"
            if count > 0
            else ""
            if count
            else "no indexed line has it now"
        )
        path = narrowed_path(search)
        title = f'"{text}" in {path}' if search.corpus.narrowing else f'"{text}"'
        return Subject(Form.GONE, title, path, name=text, remark=remark)
    others = hits[1:] if len(hits[1:]) <= _ALL_OTHERS else hits[1 : _FEW_OTHERS + 1]
    leads = [Lead(own.row, range(own.line, own.line + 1), "", "Also in") for own in others]
    subject = _at(index.file(hits[0].row).path, range(hits[0].line, hits[0].line + 1))
    remark = f"{counted(count - 1, 'other line')} with that text not answered" if count > 1 else ""
    return subject._replace(name=text, remark=remark, others=leads)


def _of_first(search: Search, written: str) -> Subject | None:
    """Of a list of names or paths."""
    first, *others = items = re.split(r", (?:and )?| and ", written)
    if not others or any(" " in item or not (looks_like_code(item) or "/" in item) for item in items):
        return None
    subject = named_subject(search, first)
    return subject and subject._replace(remark=" | ".join(filter(None, [subject.remark, "ask about the others apart"])))


def _of_part(search: Search, written: str, *, is_gone: bool) -> Subject | None:
    """As in "the timeout in send" and "send in sessions.py"."""
    match = PART_OF.fullmatch(written)
    whole = named_subject(search, match["whole"]) if match and not PART_OF.fullmatch(match["whole"]) else None
    if not match or not whole or whole.form is Form.GONE or not whole.path:
        return None
    inner = inside(search, whole.path)
    if not inner.corpus.within.any():
        return whole
    if whole.form is Form.PATH:
        return named_subject(inner, match["part"], is_gone=is_gone) or described_subject(inner, match["part"]) or whole
    named = _NAMED.fullmatch(match["part"])
    text = (named["name"] if named else match["part"]).strip("`\"'")
    hits = [hit for hit in lines_that_spell(inner, text).hits if hit.line in whole.lines]
    if is_gone and not hits and " " not in text:
        return subject_of_hits(inner, text, [], -1)
    return subject_of_hits(inner, text, hits, len(hits)) if hits else whole


def inside(search: Search, path: str) -> Search:
    index, within = search.index, np.zeros_like(search.corpus.within)
    folder = path.removesuffix(".") if path.rpartition(" ")[2] == "." else f"{path}/"
    within[[number for own, number in index.live.items() if own == path or own.startswith(folder)]] = True
    return replace(search, corpus=replace(search.corpus, within=within & search.corpus.within, narrowing=path))


def _at(path: str, lines: range) -> Subject:
    return Subject(Form.LINES, _place(path, lines), path, lines, lines.start)


def _place(path: str, lines: range) -> str:
    return f"{path}:{lines.start}" + (f"-{lines[-1]}" if len(lines) > 1 else "")
