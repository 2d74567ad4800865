"""A function in brief: the statements that call, write or end it, each on one line, under their conditions."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range
from libucksd.source.chunk import Kind
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.statements import indent_of

_MAX_CHARS, _MAX_LINES = 150, 40  # Of one statement.
_MAX_RECORD_CHARS, _MOST_FIELDS = 280, 30  # Of one that fills in the fields of a record, which is often what was asked.
PLAIN, RETURNS, CHECKING, _WORK, _FETCHING, _WRITING, _CALLS = range(1, 8)  # What a statement weighs.
_STRING = lazy_regex(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
_PADDING = lazy_regex(r": {2,}")  # It lines up the values of fields.
_UNFINISHED = ("=", ".", "&&", "||")
_ONLY_BRACKETS = lazy_regex(r"[)\]};,]*|end|\{|\}\(\)")
_OPENS_A_BLOCK = lazy_regex(r"(?:\)[\w\s:<>*.\[\]]{0,60}|=>|->)\s?\{$")
_OPENS_A_VALUE = lazy_regex(r"(?:[\w\]]|[=:] |return )\{$")
_FRAMES = lazy_regex(r"(?:\} ?)?(?:try|catch|except|finally|rescue)\b")  # Shown only for what is under them.
_OTHERWISE = lazy_regex(r"(?:\} ?)?else\b(?! if\b)")  # One with a condition of its own can be read alone.
_ENDS = lazy_regex(r"(?i)^(?:raise|throw)\b|\b(?:abort|panic|redirect)|^return\b.*(?:error|forbid|\b4\d\d\b)")
_CHECKS = lazy_regex(r"(?i)(?:\b|_)(?:check|validate|authori[sz]e|verify|compare|is_valid|bind)\w*\(")
_WRITES = lazy_regex(
    r"(?i)(?:\.|->|::)(?:bulk_?)?(?:save|create|insert|upsert|update|delete|destroy|remove|exec|commit|emit|send"
    r"|publish|dispatch|enqueue|notify)\w*\(|\bwrite(?!byte|string|rune|header)\w*\(|\w <- |= <-"
    r"|(?:\.|->)(?:post|put|patch|persist|flush)\(|\binsert (?:or \w+ )?into\b|\bdelete from\b|\bupdate \S+ set\b"
)
_FETCHES = lazy_regex(r"(?i)(?:\.|->|::)(?:(?:fetch|download)\w*+|request|urlopen)\(|\bfetch\(")
# Go hands every error up in the same words.
_PASSES_AN_ERROR = lazy_regex(r"if err != nil \{|return(?: (?:\S+, )*err)?;?|\w+\(err\)")
_ON_AN_ERROR = lazy_regex(r"if (?:.*; )?\w*[eE]rr != nil \{")
_CATCHES = lazy_regex(r"(?:\} ?)?(?:catch|except|rescue)\b")
_AFTERWARDS = lazy_regex(r"(?:\} ?)?(?:catch|except|rescue|finally|defer)\b")
_REPORTS = lazy_regex(r"^return\b|^panic\(|(?i:error)\w*\(")
_TIDIES = lazy_regex(r"(?i)(?:rollback|cleanup|close)\w{0,20}\(")
_LEAVES = lazy_regex(r"(?:return(?: (?:null|nil|None))?|continue|break);?")
_RETHROWS = lazy_regex(r"raise|throw \$?\w+;?")
_HOOK = lazy_regex(r"const [^=]{1,100}= use[A-Z]\w*+[(<]")
_LOGS = lazy_regex(
    r"(?i)(?:(?:this|self|\w)\.|\$this->)?(?:log|logger|logging|console)(?:\.|::|->)(?:debug|info|warn|err|exc|crit|trace|log|print|fatal|with|v\()"
)


_MEASURES = lazy_regex(
    r"(?:defer )?\w*[sS]pan\.(?:End|end|[sS]et|[rR]ecord|[aA]dd_?[eE]vent)|(?:\w+, )?\w*[sS]pan :?= |record\w*Span\w*\("
)
_FIELD = lazy_regex(r"\b(\w++)(?:: |=(?!=)|' => )|[.>][sS]et([A-Z]\w*+)")
_MANY_FIELDS, _MOST_UNSEEN = 4, 6


class Statement(NamedTuple):
    lines: range
    text: str
    indent: int
    record: str = ""  # More of its text, if it was cut and fills in many fields.


class Brief(NamedTuple):
    lines: list[str]
    is_whole: bool  # Only logging and the handing on of errors were left out.
    statements: list[Statement]


def body_of(index: Index, symbol: Symbol) -> list[Statement]:
    """Without the signature, unless that is all of it."""
    lines = range(symbol.line, definition_range(index, symbol).stop)
    found = list(statements(lines_of(index.file(symbol.row).parsed.text), lines))
    return found[1:] or found


def builder_lines(index: Index, symbol: Symbol) -> list[str]:
    """The chain of calls that wraps a function, as in `const save = client.use(limit).action(async () => {`."""
    lines = index.excerpt(symbol.row).lines
    body = body_of(index, symbol) if symbol.kind is Kind.VARIABLE else []
    head = range(symbol.line + 1, body[0].lines.start if body else 0)
    return [f"{own} {_cut(text, _MAX_CHARS)}" for own in head if (text := lines[own - 1].strip()).startswith(".")]


def writes(body: Sequence[Statement]) -> bool:
    return any(_WRITES.search(own.text) for own in body)


def refuses(body: Sequence[Statement]) -> bool:
    return any(_ENDS.search(own.text) for own in body)


def last_return(body: Sequence[Statement]) -> list[int]:
    """The line of what it gives when all goes well, if it ends in one."""
    return [own.lines.start for own in body[-1:] if own.text.startswith("return") and own.indent == body[0].indent]


def plumbing_lines(body: Sequence[Statement]) -> set[int]:
    """Those that only log, deal with a call that broke down, or tidy up."""
    parents, aside = parents_of(body), set[int]()
    for at, parent in enumerate(parents):
        if parent >= 0 and (parent in aside or _AFTERWARDS.match(body[parent].text)):
            aside.add(at)
    aside.update(at for at in range(len(body)) if is_plumbing(body, parents, at))
    return {line for at in aside for line in body[at].lines}


def statements(lines: Sequence[str], numbers: range) -> Iterator[Statement]:
    """Told by brackets alone, so that it works in any language. Comments and docstrings are left out."""
    parts, depth, start, is_in_docstring = list[str](), 0, 0, False
    markup: int | None = None  # The indent of the statement that it is in.
    for number in numbers:
        text = lines[number - 1].strip()
        if markup is not None and (not text or indent_of(lines[number - 1]) > markup):
            continue
        markup = None
        if is_in_docstring or (not parts and text.startswith('"""')):
            is_in_docstring ^= text.count('"""') % 2 == 1
            continue
        if not text or is_comment(text) or (not parts and _ONLY_BRACKETS.fullmatch(text)):
            continue
        if parts[:1] == ["return ("] and text.startswith("<"):  # JSX, whose brackets do not tell its statements.
            yield Statement(range(start, number + 1), f"return {text[:_MAX_CHARS]}…", indent_of(lines[start - 1]))
            markup, parts, depth = indent_of(lines[start - 1]), [], 0
            continue
        start = start if parts else number
        parts.append(text)
        code = _STRING.sub("", text[: 4 * _MAX_CHARS])
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        opens_a_value = len(parts) > 1 or _OPENS_A_VALUE.search(code) or "({" in code[-2:]
        is_a_block = _OPENS_A_BLOCK.search(code) or (code.endswith("{") and not opens_a_value)
        following = lines[number].lstrip() if number + 1 in numbers else ""
        goes_on = depth > 0 or following.startswith((".", "->", "?", "&&", "||")) or code.endswith(_UNFINISHED)
        if is_a_block or not goes_on or len(parts) == _MAX_LINES or number == numbers[-1]:
            whole = _joined(parts)
            yield Statement(
                range(start, number + 1), _cut(whole, _MAX_CHARS), indent_of(lines[start - 1]), _record(whole)
            )
            parts, depth = [], 0


def _joined(parts: Sequence[str]) -> str:
    text = parts[0]
    for part in parts[1:]:
        is_tight = text.endswith(("(", "[", ".")) or part.startswith((")", "]", ".", "->"))
        text += part if is_tight else f" {part}"
    return _PADDING.sub(": ", text) if parts[1:] else text


def _record(text: str) -> str:
    fields = list(_FIELD.finditer(text[: _MAX_LINES * _MAX_CHARS]))
    if len(fields) < _MANY_FIELDS:
        return ""
    rest = [own for own in fields if own.start() > _MAX_RECORD_CHARS]
    if not rest:
        return _cut(text, 2 * _MAX_RECORD_CHARS)
    names = ", ".join(own[1] or own[2] for own in rest[:_MOST_FIELDS])
    return f"{text[: rest[0].start()]}… (and {names}{', …' if rest[_MOST_FIELDS:] else ''})"


def _cut(text: str, most_chars: int) -> str:
    return text if len(text) <= most_chars else f"{text[:most_chars]}…"


def key_lines(
    body: Sequence[Statement], calls: Collection[int], most_chars: float, least: int, work: Collection[int] = ()
) -> Brief:
    """The statements that weigh at least `least` and fit, the heaviest first.

    `calls` are lines that must be shown, and `work` those that call other logic of the repo.
    """
    parents, chosen, size = parents_of(body), set[int](), 0
    plumbing = {at for at in range(len(body)) if is_plumbing(body, parents, at)}
    weights = [0 if at in plumbing else _weight(own, calls, work) for at, own in enumerate(body)]
    for at, parent in enumerate(parents):
        if parent >= 0 and parent not in plumbing and _LEAVES.fullmatch(body[at].text):
            weights[parent] = max(weights[parent], _WORK)  # What follows would seem always to run.
        elif parent >= 0 and weights[at] == RETURNS and body[parent].text.endswith(("=> {", "-> {")):
            weights[at] = PLAIN  # It only gives a callback's value.
        elif parent >= 0 and weights[at] == _WORK and _ON_AN_ERROR.fullmatch(body[parent].text):
            weights[at] = PLAIN
    heads = set(parents)  # Alone, a condition says least.
    for at in sorted(range(len(body)), key=lambda at: (-weights[at], at in heads)):
        needed, outer = list[int](), at
        while outer >= 0 and outer not in chosen:
            needed.append(outer)
            outer = parents[outer]
        cost = sum(len(body[own].text) + 6 for own in needed)
        is_a_call = any(line in calls for line in body[at].lines)
        if is_a_call or (weights[at] >= least and size + cost <= most_chars):
            chosen.update(needed)
            size += cost
    left_out = (own for at, own in enumerate(body) if at not in chosen and at not in plumbing)
    lines = numbered(body, chosen)
    # A list of writes that just stopped would seem to be all of them.
    if unseen := [str(body[at].lines.start) for at, own in enumerate(weights) if own == _WRITING and at not in chosen]:
        lines.append(f"… more writes at {', '.join(unseen[:_MOST_UNSEEN])}{', …' if unseen[_MOST_UNSEEN:] else ''}")
    return Brief(lines, all(_FRAMES.match(own.text) for own in left_out), [body[at] for at in sorted(chosen)])


def numbered(body: Sequence[Statement], chosen: Collection[int]) -> list[str]:
    """The statements at those positions, indented by their levels."""
    parents, levels = parents_of(body), sorted({body[at].indent for at in chosen})
    shown = []
    for at in sorted(chosen):
        text = body[at].text
        is_a_header = at + 1 < len(body) and parents[at + 1] == at
        if is_a_header and at + 1 not in chosen:  # What follows is not the start of its block.
            first = body[at + 1].text
            text += f" {first if _only_leaves(first) else '…'}"
        elif is_a_header and _only_leaves(body[at + 1].text):
            text += f" {body[at + 1].text}"
        elif at - 1 in chosen and parents[at] == at - 1 and _only_leaves(text):
            continue  # It is on the line of its condition.
        shown.append(f"{body[at].lines.start} {' ' * levels.index(body[at].indent)}{text}")
    return shown


def _only_leaves(text: str) -> bool:
    return bool(_LEAVES.fullmatch(text) or (text.startswith("return") and _PASSES_AN_ERROR.fullmatch(text)))


def with_records(body: Sequence[Statement]) -> list[Statement]:
    return [own._replace(text=own.record or own.text) for own in body]


def is_plumbing(body: Sequence[Statement], parents: Sequence[int], at: int) -> bool:
    text, condition = body[at].text, body[parents[at]].text if parents[at] >= 0 else ""
    if _PASSES_AN_ERROR.fullmatch(text) or _LOGS.match(text) or _MEASURES.match(text):
        return True
    if _ON_AN_ERROR.fullmatch(condition):
        return bool(_REPORTS.search(text) or _TIDIES.search(text))
    return bool(_CATCHES.match(condition) and _RETHROWS.fullmatch(text))


def _weight(statement: Statement, calls: Collection[int], work: Collection[int]) -> int:
    text = statement.text
    if any(line in calls for line in statement.lines):
        return _CALLS
    if _HOOK.match(text) or _FRAMES.match(text):
        return 0
    if _WRITES.search(text) or text == statement.record:
        return _WRITING
    if _FETCHES.search(text):
        return _FETCHING
    if any(line in work for line in statement.lines):
        return _WORK
    if _ENDS.search(text) or _CHECKS.search(text):
        return CHECKING
    return RETURNS if text.startswith("return") else PLAIN


def parents_of(body: Sequence[Statement]) -> list[int]:
    """For each, the statement without which it would be misread: the one that it is under, or an `else`'s `if`."""
    parents, open_ones = list[int](), list[int]()
    for at, own in enumerate(body):
        deepest = own.indent if _OTHERWISE.match(own.text) else own.indent - 1
        while open_ones and body[open_ones[-1]].indent > deepest:
            open_ones.pop()
        parents.append(open_ones[-1] if open_ones else -1)
        open_ones.append(at)
    return parents
