"""What must hold for any input. The property tests and the fuzzers both check these."""

import msgspec

from libucks_client.protocol import Reply
from libucksd.rpc.wire import Accepted, decode
from libucksd.source.syntax.parser import parse
from tests.support import lines_of


def check_chunks(data, language):
    parsed = parse(data, language)
    msgspec.msgpack.encode(parsed)
    if parsed.skipped:
        assert not parsed.chunks
        return
    lines = parsed.lines()
    actual = lines_of(data)
    assert len(lines) == len(actual)
    for kept, line in zip(lines, actual, strict=True):
        assert kept == line or "[redacted]" in kept or kept.endswith("…")
    covered = [number for chunk in parsed.chunks for number in range(chunk.start, chunk.end + 1)]
    assert covered == sorted(set(covered))
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= set(covered) <= set(range(1, len(lines) + 1))
    for chunk in parsed.chunks:
        assert all(0 <= line <= len(lines) for line in (chunk.line, chunk.scope_line))
        assert all(chunk.start <= member.line <= chunk.end for member in chunk.members)


def check_frame(frame):
    outcome = decode(frame)
    if not isinstance(outcome, Accepted):
        reply = msgspec.msgpack.decode(msgspec.msgpack.encode(outcome), type=Reply)
        assert reply.final
        assert "\n" not in reply.error
