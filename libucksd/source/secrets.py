"""Replaces secret values before text is stored. Names stay, and so does every line break."""

import re
from collections.abc import Iterator

from libucksd.source.languages import DOTENV, SETTINGS, Language

REDACTED = "[redacted]"
Span = tuple[int, int]

# Tokens that announce themselves. Each begins with a literal, which `re` scans for quickly.
_TOKENS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"A(?:[KS]IA[A-Z0-9]{16}\b|Iza[\w-]{35}|GE-SECRET-KEY-1[A-Z0-9]{50,})",
        r"g(?:h[pousr]_[A-Za-z0-9]{30,}|ithub_pat_\w{30,}|l(?:pat|rt|dt)-[\w-]{20,}|sk_[A-Za-z0-9]{40,})",
        r"sk(?:-[\w-]{20,}|_(?:live|test)_[A-Za-z0-9]{16,})",
        r"rk_live_[A-Za-z0-9]{16,}",
        r"whsec_[A-Za-z0-9]{24,}",
        r"x(?:ox[abeprs]|app)-[\w-]{16,}",
        r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{10,}",
        r"hf_[A-Za-z0-9]{30,}",
        r"npm_[A-Za-z0-9]{36}",
        r"pypi-AgE[\w-]{40,}",
        r"SG\.[\w-]{20,24}\.[\w-]{39,}",
        r"GOCSPX-[\w-]{24,}",
        r"LS0tLS1CRUdJTi[A-Za-z0-9+/=]{40,}",
    )
)
# Here the value is known by what stands before it.
_IN_CONTEXT = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"""://[^\s/:@"'<>]{0,100}:([^\s/"'<>]{3,200})@[\w\[$]""",
        r"B(?:earer|asic) ((?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{16,})",
        r"/(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})",
    )
)
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
_KEY_END = re.compile(r"-----END ")
_KEY_DATA = re.compile(r"(?<!\\)[A-Za-z0-9+/]{16,}=*|(?<!\\)[A-Za-z0-9+/]{2,15}={1,2}")

# A password is secret whatever it looks like. A key or token is secret only if it looks random.
_NAME_WORDS = ("pass", "pwd", "secret", "key", "token", "auth", "credential", "salt")
_PASSWORD_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|(?:secret|api|access|private|account)[_.-]?key(?:_base)?)\d?$"
)
_KEY_NAME = re.compile(r"(?:key|token|auth|credentials?|salt|pass|pwd)s?\d?$|secret|passw")
_ASSIGNMENT = re.compile(
    r"""(?P<rest>[\w.-]{0,40})["'\]]{0,2}(?:[ \t]*:[ \t]*&?[\w\[\]| ]{1,30}(?==))?(?:[ \t]+string)?"""
    r"""(?:[ \t]*(?:=>|:=|[:=>,(]|value=)[ \t]*(?:\(?\n[ \t]*(?=["']))?|[ \t]+(?=["']))"""
    r"""(?:[bru@]?(?P<quote>["'`])(?P<quoted>(?:\\.|(?!(?P=quote))[^\\\n]){1,2000})(?P=quote)"""
    r"""|(?P<bare>[^\s"'<,;]{1,2000}))"""
)
_NAME_START = re.compile(r"[\w.-]*$")
_PLACEHOLDER = re.compile(
    r"[$%<{\[(!*#@]\W|\$\w+$|.*(?:\$\{|\{\{|#\{|%[s(]|\{\w*\}|\.\.\.)|<.*>$|(.)\1*$|[.~]{0,2}/[a-z._/-]+$|\w+://"
    r"|(?i:true|false|null|none|nil|yes|no|on|off|required|string|password|passwd|pass|secret|token)$"
)
_WORDS = re.compile(r"(?:[A-Za-z][a-z]++|[A-Z]{2,}+|[ _.:/-]|\d{1,3}+(?!\w))++")
_TOKEN_SHAPE = re.compile(r"[\w+/.~:-]{16,}=*", re.ASCII)
_RUN = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ENV_LINE = re.compile(
    r"""^[ \t]*(?:#[ \t]*)?(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*("(?:\\.|[^"\\])*"|'[^']*'|\S.*)""", re.MULTILINE
)
_HARMLESS_SETTING = re.compile(r"""["']?(?:true|false|\d{0,5})["']?\s*""", re.IGNORECASE)
_INDENTED = re.compile(r"\n([ \t]*)(.*)")
_SECRET_MANIFEST = re.compile(r"^kind: *Secret\b", re.MULTILINE)
_MANIFEST_DATA = re.compile(r"^(?:data|stringData):", re.MULTILINE)
_MAP_KEY = re.compile(r"[\w.-]+:(?: +|$)")


def redact(text: str, language: Language) -> str:
    pieces, position = [], 0
    for start, end in sorted(_secrets(text, language), key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], re.sub(r"[^\n]+", REDACTED, text[start:end])]
        elif end > position:
            pieces.append("\n" * text.count("\n", position, end))
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _secrets(text: str, language: Language) -> Iterator[Span]:
    for pattern in _TOKENS:
        for match in pattern.finditer(text):
            glued = re.search(r"(?<!\\)[A-Za-z]$", text[max(match.start() - 2, 0) : match.start()])
            # "sk-" also begins ordinary names, such as CSS classes.
            if not glued and not (match[0].startswith("sk-") and _WORDS.fullmatch(match[0]) and "-" in match[0][8:]):
                yield match.span()
    for pattern in _IN_CONTEXT:
        yield from (match.span(1) for match in pattern.finditer(text) if not _PLACEHOLDER.match(match[1]))
    yield from _private_keys(text)
    yield from _named_values(text, language)
    if language is DOTENV:
        yield from (match.span(1) for match in _ENV_LINE.finditer(text) if not _HARMLESS_SETTING.fullmatch(match[1]))
    if language is SETTINGS and _SECRET_MANIFEST.search(text):
        for match in _MANIFEST_DATA.finditer(text):
            yield from _block_below(text, match.start())


def _private_keys(text: str) -> Iterator[Span]:
    position = 0
    while begin := _KEY_BLOCK.search(text, position):
        end = _KEY_END.search(text, begin.end(), begin.end() + 20_000)
        position = end.start() if end else begin.end() + 20_000
        # Code that merely mentions the markers has words between them, and no long run of base64.
        runs = list(_KEY_DATA.finditer(text, begin.end(), position))
        if any(len(run[0]) >= 24 and not _WORDS.fullmatch(run[0]) for run in runs):
            yield from (run.span() for run in runs)


def _named_values(text: str, language: Language) -> Iterator[Span]:
    # Lowering the bytes keeps every offset, which str.lower does not.
    lowered = text.encode("ascii", "replace").lower().decode()
    for word in _NAME_WORDS:
        position = 0
        while (at := lowered.find(word, position)) >= 0:
            position = at + len(word)
            match = _ASSIGNMENT.match(text, position)
            if match is None:
                continue
            name = _NAME_START.findall(lowered[max(at - 20, 0) : match.end("rest")])[0]
            group = "quoted" if match["quote"] else "bare"
            joint = text[match.end("rest") : match.start(group)]
            if group == "bare" and language is SETTINGS and re.fullmatch(r"[|>][+-]?", match[group]):
                if _PASSWORD_NAME.search(name):
                    yield from _block_below(text, text.rfind("\n", 0, at) + 1)
            elif _is_secret(name, match[group], joint, language, quoted=group == "quoted"):
                start, end = match.span(group)
                if group == "bare" and language is SETTINGS and ">" not in joint:
                    end = start + len(re.split(r"\n| #", text[start : start + 2000])[0])
                position = end
                yield start, end


def _is_secret(name: str, value: str, joint: str, language: Language, *, quoted: bool) -> bool:
    if _PLACEHOLDER.match(value) or not _KEY_NAME.search(name):
        return False
    if joint == ">" and name == "key":  # In XML this holds the name of a setting.
        return False
    assigned = "," not in joint and "(" not in joint
    if not quoted and language is not SETTINGS:
        # In code a bare value is an expression, except in NAME=value as a shell has it.
        is_literal = joint == "=" or not language.grammar
        if not (assigned and is_literal) or re.search(r"[()\[\]{}]|^[\w.]+\.\w+$", value):
            return False
        if language.grammar and language.name != "bash" and value.isidentifier():
            return False
    if assigned and _PASSWORD_NAME.search(name):
        if language is SETTINGS:
            is_label = quoted and " " in value and bool(_WORDS.fullmatch(value)) and not value.islower()
            return len(value) >= 4 and not is_label and not re.match(r"[\^~=<>]*\d+\.\d|[\[{&*]", value)
        if not _WORDS.fullmatch(value):
            return len(value) >= 6 and " " not in value
        is_label = bool(re.search(r"(?i)pass|secret|key|[ ./:]", value)) or value.isupper()
        return ((quoted and len(value) >= 12) or (bool(re.search(r"\d", value)) and len(value) >= 6)) and not is_label
    return _looks_random(value)


def _looks_random(value: str) -> bool:
    """Whether `value` is one long token that switches between digits and cases more often than words do."""
    if not _TOKEN_SHAPE.fullmatch(value):
        return False
    return any(
        len(run) >= 12 and len(_RUN.findall(run)) >= len(run) / (4 if re.search(r"\d", run) else 2.5)
        for run in (value.replace("-", ""), *re.split(r"[-_.:/]", value))
        if not _WORDS.fullmatch(run) or not re.search("[a-z]{4}", run)
    )


def _block_below(text: str, line_start: int) -> Iterator[Span]:
    """The values on the lines indented under the YAML line that starts at `line_start`."""
    header = text[line_start : line_start + 200]
    indent = len(header) - len(header.lstrip(" \t"))
    position = text.find("\n", line_start)
    while position >= 0 and (line := _INDENTED.match(text, position)) and (len(line[1]) > indent or not line[2]):
        key = _MAP_KEY.match(line[2])
        yield line.start(2) + (key.end() if key else 0), line.end(2)
        position = line.end()
