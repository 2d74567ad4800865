"""Tells a secret from what else is bound to such names: labels, paths, patterns and other names."""

import re

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.names import Suspicion, is_secret_word, suspicion_of
from libucksd.source.secrets.placeholders import is_placeholder, without_interpolations, without_numbered_terms
from libucksd.source.secrets.randomness import CONSTANT, PATTERN_MARK, is_noise, is_scrambled, looks_random
from libucksd.source.terms import STOP_WORDS, split


def _any_of(*patterns: str) -> re.Pattern[str]:
    return lazy_regex("|".join(patterns))


_FILE_TYPES = "json|ya?ml|txt|pem|key|crt|env|html?|php|[jt]sx?|py|rb|go|png|svg|jks|p12|conf|ini|xml|md"
_LOCATION = _any_of(
    r"[a-z][\w+.:-]{0,30}?://.*",
    r"(?:\w++=)?(?:arn|jdbc|r2dbc):.*",
    r"(?:#?/[A-Z]?[a-z_-]*+\d?(?![A-Za-z\d])|(?:\.\.?|~|[A-Z]:)[/\\])[\w./\\{}:?=&%-]*+",
    rf"[\w./-]{{1,200}}\.(?:{_FILE_TYPES})(?:#[\w.-]*+)?",
    r"[\w%-]++(?:/[a-z\d_-]++){4,}+",
)
_TECHNICAL = _any_of(
    r"0x[\da-fA-F]{1,16}",
    r"[A-Za-z_.]++\(['\"].*\)",  # A call.
    r"--?[a-z][a-z-]*+",  # A flag.
    r"[\w.+-]{1,64}@[a-z][a-z\d-]*+(?:\.[a-z]{2,10})++",  # An address.
    r"[\^~=<>v]{0,2}\d++(?:\.[\dx*]++)++(?:-[\w.]++)?",  # A version.
    r"\d{1,5}(?:(?:\.[a-z]++)++|px|r?em|ms|[smhd%])",  # A quantity.
    r"(?:[a-z_]++(?::[\w,]++)?\|)++[a-z_]++(?::[\w,]++)?|(?:min|max|size):\d++",  # Validation rules.
    r"[a-z]*+(?:[#.][A-Za-z][A-Za-z_-]*+|\[[\w-]++(?:[*^$]?=[\w\"'-]++)?\])++",  # A selector.
    r"\\(?:033|x1b|e|u001b)\[.*|<[a-z].*>",  # Markup.
)
_IDENTIFIER = _any_of(
    r"[A-Z\d]++(?:_[A-Z\d]++)++",
    r"(?:[a-z]++_)++\d",
    r"(?:[A-Z][A-Za-z]*+\d?_){3,}+[A-Z]++",
    r"[A-Za-z_-]++\d?(?:[./][A-Za-z_-]++\d?)++",
    r"\*.*\*",  # An emphasised word.
)
_FIELD_NAME = lazy_regex(r"[a-z][A-Za-z_]*+[12]?|[A-Z]\d?[A-Z_]++")
# What tests give when any password will do.
_DUMMY = lazy_regex(
    r"(?i)(?:test(?:ing)?|example|sample|dummy|some|random|wrong|invalid|incorrect|bad|different|other|new|old|foo|bar"
    r"|too|short|not|valid|another|pass(?:word)?|secret|key|token|api|private|client|signing|[ _-])++"
)
_LOGIN_NAME, _LOGIN = lazy_regex(r"(?i)(?:auth|credentials)$"), lazy_regex(r"\w{2,30}+[:/][a-z]{8,40}+")
_NUMBERED_NAME = lazy_regex(r"[A-Za-z_,-]++\d|[\w.]++:\d[\d.]*+")
_MIN_CHARS = 6


def is_secret(value: str, suspicion: Suspicion, name: str = "", *, in_code: bool = False) -> bool:
    """In code, a value that reads like its name is taken for the name of a field or a setting."""
    if not suspicion or len(value) < 4 or is_placeholder(value):
        return False
    if is_noise(value):
        return True
    if looks_random(value) and not _LOCATION.fullmatch(value):
        return True
    if suspicion is Suspicion.IF_RANDOM or _LOCATION.fullmatch(value):
        return False
    marks = len(PATTERN_MARK.findall(value))
    if _TECHNICAL.fullmatch(value) or marks > 1 or (marks and value.startswith(("^", "[", "(", "\\"))):
        return False
    if suspicion is Suspicion.IF_MIXED:
        if name and suspicion_of(name) is Suspicion.IF_MIXED and (len(value) < 8 or _NUMBERED_NAME.fullmatch(value)):
            return False  # A key or token that was issued is longer, and no word with a number.
        return _is_mixed(value) or bool(not in_code and _LOGIN_NAME.search(name) and _LOGIN.fullmatch(value))
    return not (in_code and len(value) < _MIN_CHARS) and not _is_label(value, name, in_code)


def is_unmistakable(value: str) -> bool:
    """Whether it could hardly be anything but a password, wherever it stands."""
    kinds = sum(1 for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]") if re.search(kind, without_numbered_terms(value)))
    return looks_random(value) or (len(value) >= 8 and kinds >= 3)


def _is_mixed(value: str) -> bool:
    if len(value) < _MIN_CHARS or re.search(r"\s|\\[nt]", value) or not re.search("[A-Za-z]", value):
        return False
    rest = without_numbered_terms(without_interpolations(value))
    if _IDENTIFIER.fullmatch(value) or CONSTANT.fullmatch(value) or _is_field_name(rest):
        return False
    return bool(re.search(r"\d|[A-Za-z][!@#$%^&*+~]++(?:[A-Za-z]|$)", rest)) or any(map(is_scrambled, rest.split("-")))


def _is_field_name(value: str) -> bool:
    """Such as `new_password1`."""
    return bool(_FIELD_NAME.fullmatch(value)) and any(map(is_secret_word, split(value)))


def _is_label(value: str, name: str, in_code: bool) -> bool:
    words = split(value)
    is_foreign_word = not value.isascii() and not re.match("[a-z]", value) and not re.search(r"[\d!@#$%^&*]", value)
    if not words or is_foreign_word:
        return True
    if " " in value:
        is_sentence = value[0].isupper() and (value[1].islower() or not re.search(r"\d", value))
        is_about_one = any(map(is_secret_word, words)) or bool(_DUMMY.fullmatch(value))
        if in_code:
            return is_sentence or is_about_one or not STOP_WORDS.isdisjoint(words)
        return is_sentence or (is_about_one and not re.search(r"\d", value))
    if re.fullmatch(r"[A-Z]++\d?(?:[_:][A-Z]++\d?)++|(?i:x-[a-z-]++)", value) or (in_code and _DUMMY.fullmatch(value)):
        return True
    if "_" in value and _is_field_name(value):
        return True
    own = split(name)
    if any(map(is_secret_word, words)) and all(word in own or is_secret_word(word) for word in words):
        return not re.search(r"[!@#$%^&*]|\d\d", value)
    return in_code and (_is_field_name(value) or bool(re.fullmatch(r"[A-Za-z_]++(?:[.:/\\]++[A-Za-z_-]++)++", value)))
