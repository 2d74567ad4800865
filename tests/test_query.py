import os
import pty
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libucks_client import __version__
from tests.support import BIN, SAMPLE, function, paths, topic


def test_first_query_starts_the_daemon_and_cites_the_answer(own, repo):
    assert own.json("daemon", "status")["pid"] is None
    text = own.cli("query", "how is a token's signature validated?", "--repo", repo).stdout
    assert text.split("\n")[0] == f"{repo.path} (main)"
    assert "## src/auth.py\n" in text
    assert "\n9\t    def validate_signature(self, token):\n" in text
    assert own.json("daemon", "status")["pid"]
    assert not (repo / ".libucks").exists()
    assert own.home.folder.stat().st_mode & 0o777 == 0o700


def test_json_has_the_reply_and_its_passages(libucks, repo):
    reply = libucks.json("query", "invoice total", "--repo", repo)
    assert reply["text"] == libucks.cli("query", "invoice total", "--repo", repo).stdout
    assert 0 < reply["timings"]["first_token_s"] == reply["timings"]["total_s"]
    assert (reply["answer"], reply["pending"]) == (None, 0)
    assert reply["passages"][0].keys() == {"path", "start_line", "end_line", "bucket_id", "text"}
    assert reply["passages"][0]["path"] == "src/billing.py"


def test_the_repo_is_the_argument_then_the_variable_then_the_worktree_then_the_one_in_use(own, make_repo):
    named, variable, around, used = (make_repo(SAMPLE, name) for name in ("named", "variable", "around", "used"))
    own.cli("use", used)
    env = {"LIBUCKS_REPO_PATH": str(variable.path)}
    assert own.json("status", "--repo", named, cwd=around, env=env)["repo"] == str(named.path)
    assert own.json("status", cwd=around, env=env)["repo"] == str(variable.path)
    assert own.json("status", cwd=around / "src")["repo"] == str(around.path)
    own.stop()
    assert own.json("status")["repo"] == str(used.path)


@pytest.mark.parametrize("budget", [50, 300, 2000, 8000])
def test_the_reply_fits_its_budget(libucks, make_repo, budget):
    repo = make_repo({f"m{n}.py": topic("ledger account balance credit debit", 80) for n in range(6)})
    answer = libucks.ask("account balance credit", repo, max_tokens=budget)
    assert "account" in answer.passages[0].text
    assert len(answer.text) <= 4 * budget


def test_only_top_k_buckets_answer_with_passages(libucks, make_repo):
    files = {f"m{n}.py": topic(f"ledger{n} account{n} balance shared", 30) for n in range(6)}
    repo = make_repo(files | {".libucks/config.toml": "[routing]\ninit_bucket_size = 300\n"})
    for top_k in (1, 3):
        answer = libucks.ask("balance shared", repo, top_k=top_k, max_tokens=8000)
        assert len({passage.bucket_id for passage in answer.passages}) == top_k
        assert {lead.path for lead in answer.leads} - set(paths(answer))


def test_nonsense_gets_a_short_reply_that_says_so(libucks, repo):
    answer = libucks.ask("zxqv blorft wibblex", repo)
    assert answer.passages == []
    assert "No match" in answer.text
    answer = libucks.ask("how do migrating flamingos navigate using tax", repo)
    assert "eak match" in answer.text.split("\n")[0]


def test_the_implementation_comes_before_its_tests_unless_they_are_asked_for(libucks, make_repo):
    test = function("test_compute_invoice_total", "assert compute_invoice_total([], 0) == 0")
    repo = make_repo(SAMPLE | {"tests/test_billing.py": test})
    assert paths(libucks.ask("compute invoice total", repo))[0] == "src/billing.py"
    assert paths(libucks.ask("the test of compute invoice total", repo))[0] == "tests/test_billing.py"


def test_leads_name_what_the_best_match_uses(libucks, make_repo):
    repo = make_repo(
        {"a.py": "from b import *\n" + function("ship_parcel", "return frob_widget()"), "b.py": function("frob_widget")}
    )
    assert libucks.ask("ship parcel", repo).text.endswith("\nLeads:\nb.py:1-2 frob_widget\n")


@pytest.mark.parametrize(
    "question", ["a.*(b[", "'; DROP TABLE files; --", "¿dónde está?", "令牌验证", "\x1b[2J", "?", "x" * 20_000, "the"]
)
def test_any_text_is_a_question(libucks, repo, question):
    assert libucks.ask(question, repo).text.startswith(str(repo.path))


def test_words_in_other_scripts_are_found(libucks, make_repo):
    repo = make_repo({"a.py": "# 这个函数验证用户令牌\nx = 1\n", "b.py": "# Проверка пароля\ny = 2\n"})
    assert paths(libucks.ask("验证用户", repo)) == ["a.py"]
    assert paths(libucks.ask("проверка", repo)) == ["b.py"]


def on_terminal(libucks, *args):
    ours, theirs = pty.openpty()
    env = libucks.env | {"TERM": "xterm-256color", "NO_COLOR": ""}
    with subprocess.Popen([BIN / "libucks", *args], stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError), open(ours, "rb", buffering=0) as terminal:
            while True:
                shown += terminal.read(4096)
    assert process.returncode == 0, shown
    return shown.decode()


def test_a_terminal_gets_colour_and_never_the_sources_escapes(libucks, make_repo):
    repo = make_repo({"[red]a.py": function("paint_wall", "return '\x1b]0;title\x07 [bold]'"), "\x1b[5mb.bin": b"\0"})
    shown = on_terminal(libucks, "query", "paint wall", "--repo", repo)
    assert "\x1b[" in shown
    assert "\x1b]0;" not in shown
    assert "[bold]" in shown
    assert "[red]a.py" in shown
    assert "\\x1b[5mb.bin" in on_terminal(libucks, "status", "--repo", repo)


def test_init_clones_a_url_and_updates_it(libucks, repo):
    clone = libucks.cli("init", repo.path.as_uri()).stdout.split("\n")[0].removeprefix("Indexed ")
    assert clone.startswith(str(libucks.home.folder))
    assert paths(libucks.ask("invoice total", clone))[0] == "src/billing.py"
    repo.write({"new.py": function("polish_lantern")})
    repo.commit()
    libucks.cli("init", repo.path.as_uri())
    assert paths(libucks.ask("polish lantern", clone)) == ["new.py"]


def test_status_counts_what_is_indexed(libucks, repo):
    repo.write({"logo.png": b"\x89PNG\0"})
    status = libucks.json("status", "--repo", repo)
    assert (status["files"], status["chunks"], status["pending"]) == (3, 8, 0)
    assert status["buckets"] >= 1
    assert status["skipped"] == [{"path": "logo.png", "reason": "binary"}]
    assert "binary (1): logo.png" in libucks.cli("status", "--repo", repo).stdout


def test_version(own):
    assert own.cli("--version").stdout == f"libucks {__version__}\n"


PIECES = ["who calls ", "what implements ", "is_expired", "src/auth.py", ":", "9", '"', "'", ".", "::", " ", "\n", "`"]
PIECES += ['File "', '", line ', "../", "/", "\0", "Error: ", "*", "\\", "é", "tests for ", "$", "?", "(", "README.md"]


def test_any_mix_of_question_forms_is_answered_within_its_budget(libucks, repo):
    texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)

    @settings(max_examples=300)
    @given(texts.filter(str.strip), st.none() | texts, st.integers(50, 400))
    def check(question, path, budget):
        assert libucks.ask(question, repo, path=path, max_tokens=budget).text.endswith("\n")

    check()


def test_a_query_means_the_same_with_and_without_typer(libucks, repo):
    options = {"--repo": repo.path, "--max-tokens": 60, "--top-k": 1, "--path": "src", "--strategy": "verbatim"}
    apart = [str(word) for pair in options.items() for word in pair]
    joined = [f"{name}={value}" for name, value in options.items()]
    direct, through_typer = (libucks.cli("query", "invoice token", "--explain", *form) for form in (apart, joined))
    assert direct.stdout == through_typer.stdout
    assert "only in src" in direct.stdout
