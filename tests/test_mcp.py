import json
import subprocess

import pytest

from tests.support import BIN, function, topic

pytestmark = pytest.mark.anyio


async def call(client, tool="libucks_query", **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.structured_content is None
    (content,) = result.content
    return content.text, result.is_error


@pytest.mark.parametrize("handshake", ["auto", "legacy"])
async def test_an_agent_gets_what_the_cli_prints(own, repo, handshake):
    async with own.mcp(cwd=repo, mode=handshake) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"libucks_query", "libucks_status"} <= tools.keys()
        assert tools["libucks_query"].annotations.read_only_hint
        assert 0 < len(client.instructions) < 2048
        assert own.daemon_status().pid is None
        text, failed = await call(client, query="invoice total", max_tokens=500)
        assert not failed
        assert "compute_invoice_total" in text
        assert "buckets:" in (await call(client, "libucks_status"))[0]
        pid = own.daemon_status().pid
    assert text == own.cli("query", "invoice total", "--max-tokens", "500", "--repo", repo).stdout
    assert own.daemon_status().pid == pid


async def test_bad_calls_get_one_line_and_the_session_goes_on(libucks, repo):
    async with libucks.mcp(env={"LIBUCKS_REPO_PATH": str(repo.path)}) as client:
        for arguments in ({}, {"query": ""}, {"query": "x", "top_k": 0}, {"query": "x", "repo": "/nowhere"}):
            text, failed = await call(client, **arguments)
            assert failed
            assert "\n" not in text
        libucks.stop()
        assert "compute_invoice_total" in (await call(client, query="invoice", top_k="2"))[0]


async def test_a_folder_outside_git_needs_the_users_word(libucks, tmp_path):
    (tmp_path / "a.py").write_text(function("polish_lantern"))
    async with libucks.mcp() as client:
        text, failed = await call(client, query="lantern", repo=str(tmp_path))
        assert failed
        assert "polish_lantern" not in text
        libucks.cli("query", "lantern", "--repo", tmp_path)
        assert "polish_lantern" in (await call(client, query="lantern", repo=str(tmp_path)))[0]


def test_an_impatient_query_answers_from_what_is_current_and_counts_the_rest(own, make_repo):
    def files(word):
        return {f"m{n}.py": topic(f"{word} module{n} ledger", 150) for n in range(400)}

    repo = make_repo(files("before"))
    own.ask("ledger", repo)
    repo.write(files("afterwards"))
    answer = own.ask("ledger", repo, patience_s=0)
    assert 0 < answer.pending < 400
    assert f"{answer.pending} files pending" in answer.text.split("\n")[0]
    assert "afterwards" in answer.text
    assert own.ask("before", repo).passages == []


def test_the_shim_exits_when_its_input_closes(own):
    assert subprocess.run([BIN / "libucks", "serve"], stdin=subprocess.DEVNULL, env=own.env, timeout=60).returncode == 0


def test_the_shim_exits_quietly_when_its_host_stops_reading(own):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([BIN / "libucks", "serve"], env=own.env, **pipes) as shim:
        shim.stdout.close()
        shim.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        shim.stdin.close()
        assert (shim.stderr.read(), shim.wait(60)) == (b"", 0)


async def test_several_repos_as_a_list_or_as_its_json(libucks, repo, make_repo):
    repos = [str(repo.path), str(make_repo({"lamp.py": function("polish_lantern")}, "other").path)]
    async with libucks.mcp() as client:
        for form in (repos, json.dumps(repos)):
            assert "## [other] lamp.py" in (await call(client, query="lantern", repo=form))[0]


async def test_schemas_have_plain_types_and_calls_may_have_more_or_null(libucks, repo):
    async with libucks.mcp(cwd=repo) as client:
        for tool in (await client.list_tools()).tools:
            assert "additionalProperties" not in tool.input_schema
            assert {p["type"] for p in tool.input_schema["properties"].values()} <= {"string", "integer", "boolean"}
        plain = await call(client, query="invoice")
        nulls = dict.fromkeys(("repo", "path", "top_k", "max_tokens"))
        assert await call(client, query="invoice", wait_for_previous=True, **nulls) == plain
        misspelled = await call(client, query="invoice", max_token=50)
        assert misspelled == (f"Unknown arguments were ignored: max_token\n{plain[0]}", False)


async def test_a_long_bug_report(libucks, repo):
    report = ("the invoice total is wrong " + "\N{PILE OF POO}" * 200_000)[:200_000]
    assert "compute_invoice_total" in libucks.cli("query", "-", "--repo", repo, stdin=report.encode()).stdout
    async with libucks.mcp(cwd=repo) as client:
        assert "compute_invoice_total" in (await call(client, query=report))[0]
        assert "200,000 characters" in (await call(client, query=report + "!"))[0]
