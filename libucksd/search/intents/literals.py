"""Leads for questions that point at a place: a path, `path:line`, a stack trace, a literal or an error message."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from libucksd.index.index import Index
from libucksd.index.symbols import find_symbols, rows_that_may_hold
from libucksd.search.intents.findings import Hit, Inquiry, Lead, Rest
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import LIBRARY_PATH, Role
from libucksd.source.syntax.languages import TEXT, language_of

_FRAME = re.compile(
    r'File "(?P<quoted>[^"\n]+)", line (\d{1,8})'
    r"|(?:(?<![^\s(\"'`=<\[*])|(?<=\w:)(?=\.?/[^/]))"
    # A folder's name may be in brackets, as a web framework's routes are.
    r"(?P<path>(?:[A-Za-z]:)?(?:[^\s:()\"'`=<>\[\]*]|(?<=/)[(\[]{1,2}[\w.-]{1,60}+[)\]]{1,2}){1,300})"
    r"(?::(?:line )?|\(|#L|,? (?:on )?line )(\d{1,8})"
)
_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"\n]{2,300}+)"|'([^'\n]{2,300}+)'|“([^“”\n]{2,300}+)”|`([^` \n]*+ [^`\n]*+)`)(?!\w)"""
)
_SOUNDS_LIKE_AN_ERROR = re.compile(r"(?:Error|Exception|Warning) ?:|(?i:\b(?:error|panic|fatal|warning) ?[:\[])")
_IS_A_QUESTION = re.compile(r"(?i)\s*(?:how|what|why|where|which|when|who)\b")
_SPELLED = re.compile(
    r"(?<![\w.-])(?:--[a-z][\w-]++|\.[a-z]{4,}+|TODO|FIXME|\w[^\W_]*+_\w++|[a-z]++[A-Z]\w++)(?![\w-])"
)
_PHRASE_CANDIDATES = 30
_SHORT, _COMMON = 12, 20  # Words in a question, and lines with one of them.


def place_lead(inquiry: Inquiry, text: str) -> Lead | None:
    return _frames(inquiry, text) or _file(inquiry, text.strip(" \n`\"'")) or _literal(inquiry, text)


def mention_lead(inquiry: Inquiry, text: str) -> Lead | None:
    """A flag, a variable of the environment or a marker such as TODO has no definition, only lines that spell it."""
    index = inquiry.index
    for word in _SPELLED.findall(text)[:_SHORT] if len(text) < 1000 and len(text.split()) <= _SHORT else ():
        if not find_symbols(index, word.lstrip(".")):
            found = lines_that_spell(inquiry, word)
            spots = [spot for spot in found if index.role_of[spot.row] == Role.SOURCE]
            is_marker = word.isupper() and word.isalpha()  # It is asked for wherever it is.
            if spots and (is_marker or len(spots) < _COMMON):
                return Lead(f"Lines with {word} come first", spots[:1], found if is_marker else spots)
    return None


def lines_that_spell(inquiry: Inquiry, word: str) -> list[Hit]:
    whole, index = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])"), inquiry.index
    found = _occurrences(inquiry, word, thorough=False)
    return [spot for spot in found if whole.search(index.excerpt(spot.row).lines[spot.line - 1])]


def _frames(inquiry: Inquiry, text: str) -> Lead | None:
    index, spots, remark, is_foreign = inquiry.index, [], "", False
    frames = [(m["quoted"] or m["path"], int(m[2] or m[4])) for m in _FRAME.finditer(text)]
    # Python prints the innermost frame last, and the others print it first.
    for written, line in list(dict.fromkeys(frames[::-1] if 'File "' in text else frames))[:50]:
        paths = _paths_like(inquiry, written)
        fitting = [path for path in paths if 0 < line <= index.chunk(int(index.rows_of(path)[-1])).end]
        if fitting:
            # Java's frames give no folder, but they name the package beside it.
            path = max(fitting, key=lambda path: sum(folder in text for folder in path.split("/")))
            spots.append(Hit(index.row_at(path, line), line, "place"))
            is_foreign = is_foreign or (written.startswith("/") and not inquiry.own_path(written))
        elif paths:
            remark = remark or f"No such line: {paths[0]} has no line {line}"
        elif len(frames) == 1:
            remark = _absence(inquiry, written)
    if not spots:
        return Lead(remark, rest=Rest.A_LITTLE) if remark else None
    name = index.chunk(spots[0].row).qualified_name
    remark = f"{index.file(spots[0].row).path}:{spots[0].line}" + (f" is in {name}" if name else "")
    remark += ", then the other frames" if spots[1:] else ""
    remark += " (the path is that of another copy, whose lines may differ)" if is_foreign else ""
    said_more = len(_FRAME.sub("", text).split()) > 2 and len(frames) == 1
    return Lead(remark, spots, spots, Rest.ALL if said_more else Rest.NOTHING)


def _paths_like(inquiry: Inquiry, written: str) -> list[str]:
    """The files whose paths end most like this one, which may come from another machine or an installed copy."""
    if exact := inquiry.own_path(written):
        return [exact] if inquiry.index.rows_of(exact).size and inquiry.within[inquiry.index.live[exact]] else []
    index, parts = inquiry.index, [part for part in re.split(r"[/\\]", written) if part not in ("", ".", "..")]
    fits: dict[str, int] = {}
    for path, number in index.live.items() if parts else ():
        if path.endswith(parts[-1]) and inquiry.within[number] and index.files[number].parsed.chunks:
            own = index.files[number].relative.split("/")
            pairs = list(zip(reversed(own), reversed(parts), strict=False))
            shared = next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
            if shared > 1 or (shared == len(pairs) and not LIBRARY_PATH.search(written)):
                fits[path] = 2 * shared + (shared == len(own))
    best = max(fits.values(), default=0)
    return sorted(path for path, fit in fits.items() if fit == best)


def _absence(inquiry: Inquiry, written: str) -> str:
    reason = inquiry.why_absent(written)
    if not reason and language_of(written) is not TEXT:
        reason = "there is no such file"
    return f"Not indexed: {written}: {reason}" if reason else ""


def _file(inquiry: Inquiry, written: str) -> Lead | None:
    """A path alone asks for the file's outline."""
    index = inquiry.index
    if len(written) > 300 or not re.search(r"[./]", written) or (" " in written and written not in index.live):
        return None
    paths = _paths_like(inquiry, written)
    if not paths:
        # `response.json` may be a method.
        remark = _absence(inquiry, written) if "/" in written or inquiry.why_absent(written) else ""
        return Lead(remark, rest=Rest.NOTHING) if remark else None
    rows = [row for path in paths for row in index.rows_of(path).tolist()]
    outline = [Hit(row, line, "outline") for row in rows if (line := index.chunk(row).line)]
    return Lead(f"Outline of {', '.join(paths[:3])}", [Hit(row, 0, "place") for row in rows], outline, Rest.NOTHING)


def _literal(inquiry: Inquiry, text: str) -> Lead | None:
    literal = max(("".join(groups) for groups in _QUOTED.findall(text)), key=len, default="")
    aside = len(text.replace(literal, "").split()) if literal else 0
    # In a longer question, a quoted word is only a word, or the part of a message that varies.
    if literal.strip() and (aside <= 1 or len(literal.split()) > 2 or (aside <= 6 and _IS_A_QUESTION.match(text))):
        if spots := list(_occurrences(inquiry, literal, thorough=aside <= 1)):
            partial = len(spots) >= inquiry.most
            remark = f"Lines with the quoted text: {len(spots)}{'+' * partial}"
            return Lead(remark, spots[:2], spots, Rest.NOTHING if aside <= 6 else Rest.ALL, False, partial)
        if aside <= 1:
            return _message(inquiry, literal) or Lead("No exact match; near matches follow", rest=Rest.A_LITTLE)
    return _message(inquiry, text)


def _occurrences(inquiry: Inquiry, literal: str, *, thorough: bool) -> Iterator[Hit]:
    index, found = inquiry.index, 0
    likely = np.unique(index.file_of[rows_that_may_hold(index, literal)])
    # Text that begins or ends inside a word is not in the index's words.
    for numbers in (likely, np.flatnonzero(index.live_files))[: 1 + thorough]:
        numbers = numbers[inquiry.within[numbers]]
        for _, path, number in sorted((index.roles[n], index.files[n].path, n) for n in numbers.tolist()):
            if literal.encode() in (parsed := index.files[number].parsed).source():
                for line in (line for line, code in enumerate(parsed.lines(), 1) if literal in code):
                    yield Hit(index.row_at(path, line), line, "literal")
                    if (found := found + 1) >= inquiry.most:
                        return
        if found:
            return


def _message(inquiry: Inquiry, text: str) -> Lead | None:
    """A message has parts that vary, so look for the code with the longest runs of its words."""
    is_error = bool(_SOUNDS_LIKE_AN_ERROR.search(text))
    words = _words(text.strip().rpartition("\n")[2] if "Traceback" in text else text)[:80]
    if len(words) < 3 or (_IS_A_QUESTION.match(text) and not is_error):
        return None
    index = inquiry.index
    rows = index.best(inquiry.ranking.signals["text"] * inquiry.ranking.priors, _PHRASE_CANDIDATES).tolist()
    found = [(*_shared_run(index, row, words), row) for row in rows if index.kinds[row] != Kind.SECTION]
    enough = 3 if is_error else min(max(4, 0.7 * len(words)), 7)
    rated = [
        (size * (1 if index.role_of[row] == Role.SOURCE else 0.6), Hit(row, line, "message"))
        for size, line, row in found
        if size >= enough
    ]
    spots = [spot for size, spot in rated if size == max(rated)[0]]
    return Lead("The message's words are in the first passage", spots[:2], spots, Rest.A_LITTLE) if spots else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _shared_run(index: Index, row: int, words: list[str]) -> tuple[int, int]:
    """How many of the words stand in order in a chunk's string literals, and the line of the longest run."""
    excerpt = index.excerpt(row)
    own = [
        (word, number)
        for number, line in enumerate(excerpt.body, excerpt.chunk.start)
        if (opening := re.search(r"""(?<!["'])["'`](?!["']{2})""", line)) and not re.match(r"\s*(?:#|//|/?\*|--)", line)
        for word in _words(line[opening.end() :])
    ]
    runs = SequenceMatcher(None, [word for word, _ in own], words, False).get_matching_blocks()
    longest = max(runs, key=lambda run: run.size)
    near = [run.size for run in runs if run.size and abs(run.a - longest.a) < len(words) + 8]
    return (sum(near), own[longest.a][1]) if longest.size > 1 else (0, 0)
