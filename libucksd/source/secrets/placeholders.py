"""Values that stand for a secret which is kept elsewhere, or which the reader is to fill in."""

import re

from libucksd.base.patterns import lazy_regex

_EXPRESSION = r"""[\w .:,|$@?!=*/+\[\]()'"-]{0,200}+"""
_INTERPOLATION = lazy_regex(
    "|".join(
        (
            r"\$?\{\{" + _EXPRESSION + r"\}\}",
            r"[$#%]\{" + _EXPRESSION + r"\}|\$\{\w{1,80}+:\?.*",
            r"\$\((?:[\w.]{1,60}+\)|[a-z]{2,20}+(?: " + _EXPRESSION + "|$))",
            r"""\{(?:\$?[A-Za-z_][\w.>\[\]()'"-]{0,100}+|\d?)(?:![rs])?\}""",
            r"\{%[^%]{0,200}+%\}|<(?:%|\?php|\?=)[^<>]{0,200}+>|<[\w .:/|-]{1,60}+>",
            r"%\(\w{1,60}+\)[sd]|%(?:\d?\$?|\.\*)[csdvq@](?![A-Za-z])|%(?:[A-Z\d_]{3,60}+|[a-z][\w():.]{2,60}+)%",
            r"@(?:[A-Z_]{3,60}+|[a-z._]{3,60}+)@|\\\([\w.]{1,60}+\)|__[A-Za-z_]{3,60}__",
            # A variable. With both lower case and digits, it is more likely a password that begins with a dollar.
            r"(?<![\w$])\$\$?(?:env:)?(?:[A-Z_][A-Z\d_]{0,60}+|[A-Za-z_]{1,60}+|\d)(?!\w)"
            r"(?:(?:->|\.)[A-Za-z_]{1,60}+|\[\w{1,30}+\]){0,5}+",
            r"""["'] ?[+.&] ?[$\w.\[\]()>-]{1,100} ?[+.&] ?["']""",
        )
    )
)
_STAND_IN = lazy_regex(
    r"(?i)(?:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|string!?|str|text|bool(?:ean)?|number"
    r"|basic|digest|any|hidden|hashed|encrypted|empty|unset|todo|redacted|filtered|masked|changeme|placeholder|value)"
    r"|\[[a-z_ -]{1,40}\]|(?:(?:enter|insert|replace|put|paste|change)[ _-]|your)[a-z _-]{0,60}"
    r"|[\w-]{0,12}?(?:x{5,}+|[*•]{3,}+|\.\.\.|…)"
)
# Such as sha256, whose digits are no sign of a password.
_NUMBERED_TERM = lazy_regex(
    r"(?i)(?:sha|(?<![a-z])(?:md|base|utf|aes|rsa|pbkdf|argon|oauth|u?int|float|[hre]s|x|v|ipv|tls|http|pkcs|ed|ec|iso))"
    r"-?\d{1,5}(?!\d)|2fa|a11y|i18n|k8s|\bs3\b"
)
_PLAIN = lazy_regex(r"[A-Za-z _.:/,=&?;-]*+")


def is_placeholder(value: str) -> bool:
    """Whether all of `value` stands for something else. A secret may well have a `%s` or a `$` in it."""
    if len(set(value)) == 1 or _STAND_IN.fullmatch(value):
        return True
    rest = without_interpolations(value)
    if rest == value:
        return False
    if not re.search(r"\w", rest):
        return True
    return bool(_PLAIN.fullmatch(without_numbered_terms(rest))) and not _has_odd_capitals(rest)


def without_interpolations(value: str) -> str:
    return _INTERPOLATION.sub("", value)


def without_numbered_terms(value: str) -> str:
    return _NUMBERED_TERM.sub("", value)


def _has_odd_capitals(text: str) -> bool:
    too_many = len(re.findall("[a-z][A-Z]", text)) > len(text) / 6
    return too_many or bool(re.search("[A-Z]{2}[a-z][A-Z]|^[a-z][A-Z]{2}", text))
