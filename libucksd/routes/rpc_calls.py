"""Calls on a generated gRPC or Connect client, whose methods have the names of the server's handlers."""

from collections.abc import Iterator
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File, Index, lines_of
from libucksd.routes.candidates import files_with
from libucksd.source.syntax.comments import is_comment

_CALL = lazy_regex(r"\b(\w{0,60}?)_?(?:[cC]lient|[sS]tub)\.(\w++)\(")
_DECLARED = lazy_regex(r"//.*|\bservice\s++(\w++)|\brpc\s++(\w++)")


class RpcCall(NamedTuple):
    line: int
    proto: File
    rpc: str


def rpc_calls(index: Index, file: File, lines: range) -> Iterator[RpcCall]:
    """The client must be named after the service, since any library's may have a method of the same name."""
    text = lines_of(file.parsed.text)
    for number, line in enumerate(text[lines.start - 1 : lines.stop - 1], lines.start):
        for client, method in () if is_comment(line) else _CALL.findall(line):
            rpc = method[0].upper() + method[1:]
            protos = [own for own in files_with(index, f"rpc {rpc}") if own.path.endswith(".proto")]
            for proto in protos:
                if _stem(client) in map(_stem, _services_with(proto, rpc)):
                    yield RpcCall(number, proto, rpc)


def _services_with(proto: File, rpc: str) -> Iterator[str]:
    service = ""
    for found in _DECLARED.finditer(proto.parsed.source().decode()):
        service = found[1] or service
        if found[2] == rpc:
            yield service


def _stem(name: str) -> str:
    return name.replace("_", "").lower().removesuffix("service")
