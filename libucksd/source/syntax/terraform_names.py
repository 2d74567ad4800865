"""Respells Terraform's blocks with the prefixes that expressions name them by, such as `var` and `data.aws_ami`."""

import re

_RESPELLINGS = (
    (re.compile(rb"(?m)^variable(?=[ \t]+[\"\w])"), rb"var"),
    (re.compile(rb"(?m)^locals(?=[ \t]*\{)"), rb"local"),
    (re.compile(rb'(?m)^(data|ephemeral)[ \t]+"'), rb'\1 "\1.'),
    # A module's source stands both for what the module is given and for what it gives.
    (re.compile(rb'(?m)^([ \t]++source[ \t]*+=[ \t]*+)("\.\.?(?:/[^"\n]*+)?")'), rb"\1[\2.var, \2.output]"),
)


def respell(source: bytes) -> bytes:
    for pattern, replacement in _RESPELLINGS:
        source = pattern.sub(replacement, source)
    return source
