"""Passwords that are known by their place in a command, with no name beside them."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import REACH, Document, Span
from libucksd.source.secrets.names import Suspicion
from libucksd.source.secrets.values import is_secret

_VALUE = (
    r"""(?:"(?P<double>[^"\n]{1,200}+)"|'(?P<single>[^'\n]{1,200}+)'"""
    r"""|(?P<bare>[^\s"'`;|<>\\,-][^\s"'`;|<>\\]{0,200}+))"""
)
_ALSO_IN_PROSE = ("identified ", "auth-pass ")
_PIPED_TO_A_PROMPT = r"(?=[^\n|]{1,200}+\|[^\n|]{0,200}?(?:passwd|password-stdin|sudo -S))"
_COMMAND = r"(?:[^\n|;&]|&(?!&)|(?<=\\)\n){0,300}?"


def _flag(flag: str) -> re.Pattern[str]:
    """It may also stand in a list of arguments."""
    return lazy_regex(rf"""{_COMMAND}(?<=[\s"']){flag}{_VALUE}""")


_APART = r"""(?:["'], ?|[ =]?)"""
_AFTER = {
    command: pattern
    for commands, pattern in {
        ("mysql", "mariadb", "7z"): _flag("-p"),
        ("sshpass", " login ", "mongo"): _flag(rf"-p{_APART}(?!\d++[:\s])"),
        ("redis-cli", "valkey-cli"): _flag(f"-a{_APART}"),
        ("sqlcmd", "mosquitto_", "ipmitool", "zip "): _flag(f"-P{_APART}"),
        ("sqlplus",): lazy_regex(rf"(?: -\w{{1,10}}+){{0,3}} \w{{1,40}}+/(?=\S{{1,100}}@){_VALUE}"),
        (" /user:",): lazy_regex(rf"\S{{1,100}}+ (?!/){_VALUE}"),
        ("auth-pass ",): lazy_regex(rf"\S{{1,100}}+ {_VALUE}"),
        (" pass:",): lazy_regex(_VALUE),  # openssl
        ("signtool",): _flag("/p "),
        ("user = ",): lazy_regex(rf'"[\w.@-]{{1,60}}+:{_VALUE}'),  # .curlrc
        ("ldap",): _flag(f"-w{_APART}"),
        ("curl",): _flag(rf"""(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user){_APART}["']?[^\s:"']{{0,100}}+:"""),
        ("htpasswd",): lazy_regex(rf" -\w{{0,5}}b\w{{0,5}}(?: [^\s|>]{{1,200}}+){{1,2}} {_VALUE}"),
        ("rabbitmqctl",): lazy_regex(rf" (?:add_user|change_password) \S{{1,100}}+ {_VALUE}"),
        ("convertto-securestring",): lazy_regex(rf"(?i) (?:-AsPlainText |-Force |-String ){{0,3}}{_VALUE}"),
        ("identified ",): lazy_regex(
            rf"(?i)(?<=IDENTIFIED )(?:(?:WITH|VIA) \S{{1,40}}+ )?(?:BY|AS)\s{{1,40}}+{_VALUE}"
        ),
        ("echo ",): lazy_regex(rf"""{_PIPED_TO_A_PROMPT}(?:-n )?(?:["']?\w{{1,40}}+:)?{_VALUE}"""),
    }.items()
    for command in commands
}


def command_passwords(document: Document) -> Iterator[Span]:
    text = document.text
    for command, at in document.find_all(_AFTER):
        end = at + len(command)
        if match := _AFTER[command].match(text, end, end + 2 * REACH):
            group = next(group for group in ("double", "single", "bare") if match[group])
            may_be_prose = group == "bare" and command in _ALSO_IN_PROSE
            if text.startswith("identified", at) and "user" not in document.before(at).lower():
                may_be_prose = True
            if is_secret(match[group], Suspicion.IF_MIXED if may_be_prose else Suspicion.ANY_VALUE):
                yield match.span(group)
