"""Respells Terraform's blocks with the prefixes that expressions name them by, such as `var` and `data.aws_ami`."""

from libucksd.base.patterns import lazy_regex

_RESPELLINGS = (
    (lazy_regex(rb"(?m)^variable(?=[ \t]+[\"\w])"), rb"var"),
    (lazy_regex(rb"(?m)^locals(?=[ \t]*\{)"), rb"local"),
    (lazy_regex(rb'(?m)^(data|ephemeral)[ \t]+"'), rb'\1 "\1.'),
    # A module's source stands both for what the module is given and for what it gives.
    (lazy_regex(rb'(?m)^([ \t]++source[ \t]*+=[ \t]*+)("\.\.?(?:/[^"\n]*+)?")'), rb"\1[\2.var, \2.output]"),
)


def respell(source: bytes) -> bytes:
    for pattern, replacement in _RESPELLINGS:
        source = pattern.sub(replacement, source)
    return source
