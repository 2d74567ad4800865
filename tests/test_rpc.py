import contextlib
import socket

import msgspec
import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

from libucks_client import calls, protocol
from libucks_client.client import Client
from libucks_client.errors import LibucksError
from tests.properties import check_frame
from tests.support import topic

encode = msgspec.msgpack.encode


def frame(call, request_id=1, **envelope):
    return encode(protocol.Request(request_id, msgspec.Raw(encode(call)), **envelope))


VALID = frame(calls.Query(protocol.Target(b"/a", b"/"), "why"), deadline_s=3.0)
VALUES = st.recursive(
    st.none() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary() | st.just("Query"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "call", "type", "version", "x"]), inner),
)
MUTATED = st.builds(
    lambda at, new: VALID[:at] + new + VALID[at + 1 :], st.integers(0, len(VALID)), st.binary(max_size=3)
)


@settings(max_examples=500)
@given(st.binary() | VALUES.map(encode) | MUTATED)
def test_any_frame_is_accepted_or_refused(data):
    check_frame(data)


@pytest.fixture
def dealer(libucks):
    libucks.start()
    with zmq.Context.instance().socket(zmq.DEALER) as connection:
        connection.linger, connection.rcvtimeo = 0, 30_000
        connection.connect(f"ipc://{libucks.home.socket}")
        yield connection


def final_reply(dealer):
    while not (reply := msgspec.msgpack.decode(dealer.recv(), type=protocol.Reply)).final:
        pass
    return reply


def test_garbage_on_the_socket_leaves_the_daemon_up(libucks, dealer):
    pid = libucks.start().pid
    for garbage in (b"", b"\xff" * 100, b"\x81\xa1x" + b"\x91" * 100_000, frame({"type": "Explode"})):
        dealer.send(garbage)
        assert "malformed" in final_reply(dealer).error
    dealer.send(b"x" * (protocol.MAX_MESSAGE_BYTES + 1))
    with socket.socket(socket.AF_UNIX) as raw, contextlib.suppress(BrokenPipeError):
        raw.connect(str(libucks.home.socket))
        raw.sendall(b"GET / HTTP/1.1\r\n\r\n" * 100)
    assert libucks.start().pid == pid


def test_other_versions_are_told_apart(dealer):
    dealer.send(frame(calls.ListRepos(), protocol=protocol.PROTOCOL_VERSION + 1))
    assert final_reply(dealer).outdated
    dealer.send(frame(calls.ListRepos(), version="99.0.0"))
    assert final_reply(dealer).outdated
    dealer.send(frame(calls.ListRepos(), protocol=0))
    assert "restart this client" in final_reply(dealer).error


@pytest.fixture
def large(make_repo, tmp_path):
    return make_repo({f"m{n}.py": topic(f"{tmp_path.name} module{n} ledger", 200) for n in range(300)})


def test_a_request_can_be_cancelled_by_its_id(dealer, large):
    dealer.send(frame(calls.Query(protocol.Target(bytes(large.path), b"/"), "ledger"), 7))
    dealer.send(frame(calls.Cancel(7), 8))
    reply = final_reply(dealer)
    assert (reply.id, reply.error) == (7, "cancelled")


def test_a_deadline_ends_the_request_and_long_work_reports_progress(libucks, large):
    with pytest.raises(LibucksError, match="no answer within"):
        Client(libucks.home.folder, deadline_s=0.01).query("ledger", large)
    seen = []
    assert Client(libucks.home.folder, on_progress=seen.append).query("ledger", large).passages
    assert any(progress and progress.total == 300 for progress in seen)
