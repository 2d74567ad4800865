"""Notes follow their code, say when it has changed, and are never lost."""

import json
import os
import re
import shutil
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from libucks_client.errors import LibucksError
from libucksd.config import Config
from libucksd.index.store import Store
from libucksd.notes import tracker
from libucksd.notes.keeper import Notes
from libucksd.notes.notebooks import Notebooks
from libucksd.repo.reconcile import Reconciler
from libucksd.source.files.roots import Caller
from libucksd.source.pool import ParserPool
from tests.support import AUTH, BILLING, SAMPLE, Repo, eventually, function, topic

NOTE = "Finance wants banker's rounding here."
QUESTION = "how is the invoice total computed"


def states(libucks, repo):
    return [(note.state, note.path, note.symbol) for note in libucks.notes(repo)]


def test_a_note_appears_beside_its_code_and_is_searchable(libucks, repo):
    libucks.cli("note", "add", NOTE, "--on", "compute_invoice_total", "--repo", repo)
    (note,) = libucks.json("note", "list", "--repo", repo)
    line = f"\nNOTE {note['id']} on compute_invoice_total: {NOTE}\n4\tdef compute_invoice_total("
    assert line in libucks.ask(QUESTION, repo).text
    found = libucks.ask("banker's rounding for finance", repo)
    assert line in found.text
    assert "subtotal" in found.text
    assert NOTE not in libucks.ask("is_expired", repo, path="src/auth.py").text
    assert repo.git("status", "--porcelain") == ""
    libucks.cli("note", "remove", note["id"], "--repo", repo)
    assert libucks.notes(repo) == []
    assert "no note" in libucks.error("note", "remove", note["id"], "--repo", repo)


def test_it_follows_moves_and_renames_then_goes_stale_and_then_is_orphaned(libucks, repo):
    libucks.remember(NOTE, "compute_invoice_total", repo)
    repo.write({"src/billing.py": "import os\r\n" * 40 + BILLING.replace("\n", "\r\n") + function("other")})
    assert states(libucks, repo) == [("current", "src/billing.py", "compute_invoice_total")]
    repo.write({"src/billing.py": "", "lib/money.py": BILLING.replace("compute_invoice_total", "add_up")})
    assert states(libucks, repo) == [("current", "lib/money.py", "add_up")]
    assert "stale" not in libucks.ask("add_up", repo).text

    repo.write({"lib/money.py": function("add_up", "return 0")})
    assert f"(stale) on add_up: {NOTE}" in libucks.ask("add_up", repo).text
    libucks.remember(NOTE, "add_up", repo)
    assert states(libucks, repo) == [("current", "lib/money.py", "add_up")]

    (repo / "lib/money.py").unlink()
    assert states(libucks, repo) == [("orphaned", "lib/money.py", "add_up")]
    assert f"(orphaned) on add_up: {NOTE}" in libucks.ask("banker's rounding", repo).text


def test_the_writer_saves_a_notes_new_place_and_answering_saves_nothing(own, repo):
    def files():
        kept = (file for folder in (own.home.folder, repo.path) for file in folder.rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in kept if not file.name.endswith("-shm")}

    own.remember(NOTE, "compute_invoice_total", repo)
    repo.git("mv", "src/billing.py", "src/money.py")
    own.hint(repo)
    (notebook,) = own.home.notes.iterdir()
    eventually(lambda: "src/money.py" in notebook.read_text())
    time.sleep(0.1)  # A file that was read in the clock tick of its last change is read once more.
    own.status(repo)
    before = files()
    for question in (QUESTION, "who calls is_expired", "what is this project", "src/money.py:4"):
        assert own.ask(question, repo).passages
    assert files() == before


def test_code_that_is_moved_and_edited_at_once_is_stale(libucks, repo):
    libucks.remember("On the class.", "TokenValidator", repo)
    libucks.remember("On the file.", "src/auth.py", repo)
    libucks.remember("On the line.", "src/auth.py:16", repo)
    repo.git("mv", "src/auth.py", "src/tokens.py")
    repo.write({"src/tokens.py": AUTH.replace("sha256", "sha512")})
    expected = [("stale", "TokenValidator"), ("stale", ""), ("current", "is_expired")]
    assert states(libucks, repo) == [(state, "src/tokens.py", symbol) for state, symbol in expected]


def test_a_note_on_a_folder_follows_its_rename(libucks, repo):
    libucks.remember("No I/O in here.", "src", repo)
    repo.git("mv", "src", "lib")
    assert "on lib/: No I/O in here." in libucks.ask(QUESTION, repo).text


def test_a_note_never_passes_to_a_look_alike(libucks, make_repo):
    repo = make_repo({"a.py": BILLING, "b.py": BILLING})
    assert "a.py:compute_invoice_total" in libucks.error(
        "note", "add", "x", "--on", "compute_invoice_total", "--repo", repo
    )
    libucks.remember(NOTE, "a.py:compute_invoice_total", repo)
    (repo / "a.py").unlink()
    assert states(libucks, repo) == [("orphaned", "a.py", "compute_invoice_total")]


def test_worktrees_share_notes_and_a_moved_repo_keeps_them(libucks, repo, tmp_path):
    libucks.remember(NOTE, "compute_invoice_total", repo)
    repo.git("worktree", "add", tmp_path / "other")
    other = Repo(tmp_path / "other")
    other.write({"src/billing.py": BILLING.replace(", 2)", ", 3)")})
    assert [libucks.notes(tree)[0].state for tree in (repo, other)] == ["current", "stale"]
    repo.git("clone", ".", tmp_path / "clone")
    assert libucks.notes(tmp_path / "clone") == []
    repo.path.rename(tmp_path / "moved")
    assert libucks.notes(tmp_path / "moved")[0].text == NOTE


def test_notes_survive_kills_a_damaged_index_and_forget(own, repo):
    added = []
    for round_ in range(4):
        killer = threading.Timer(0.05 + 0.03 * round_, os.kill, (own.start().pid, signal.SIGKILL))
        killer.start()
        while killer.is_alive():
            added.append(own.remember(f"Note {len(added)}.", "is_expired", repo).id)
    own.stop()
    own.home.store.write_bytes(b"rubbish" * 1000)
    assert [note.id for note in own.notes(repo)] == added
    own.forget(repo)
    own.init(repo)
    assert [(note.id, note.state) for note in own.notes(repo)] == [(name, "current") for name in added]


def test_a_damaged_or_newer_notebook_is_reported_and_left_alone(own, repo):
    own.remember(NOTE, "is_expired", repo)
    (file,) = own.home.notes.iterdir()
    for content, cause in ((file.read_bytes()[:-30], "not a valid"), (b'{"version": 2}', "upgrade")):
        file.write_bytes(content)
        assert cause in own.error("note", "add", "x", "--on", "is_expired", "--repo", repo)
        assert "notes are left out" in own.ask(QUESTION, repo).text
        assert file.read_bytes() == content


def test_export_and_import(libucks, repo, make_repo, tmp_path):
    libucks.remember(NOTE, "compute_invoice_total", repo)
    exported = libucks.cli("note", "export", "--repo", repo).stdout
    assert str(repo.path) not in exported
    (tmp_path / "notes.json").write_text(exported.replace("\n", "\r\n"), encoding="utf-16")
    other = make_repo({"moved.py": BILLING}, "other")
    for new in (1, 0):
        assert f"Imported {new} " in libucks.cli("note", "import", tmp_path / "notes.json", "--repo", other).stdout
    assert states(libucks, other) == [("current", "moved.py", "compute_invoice_total")]
    (tmp_path / "notes.json").write_text(exported.replace("Finance", "Legal"))
    libucks.cli("note", "import", tmp_path / "notes.json", "--repo", other)
    assert len(libucks.notes(other)) == 2
    (tmp_path / "notes.json").write_text(json.dumps({"version": 1, "notes": [{"id": "a"}]}))
    assert "missing required field `text`" in libucks.error("note", "import", tmp_path / "notes.json", "--repo", other)


def test_notes_of_format_1_open_whole(libucks, repo):
    """That file stands for what users have stored. Never write it again."""
    libucks.cli("note", "import", Path(__file__).with_name("notes_format_1.json"), "--repo", repo)
    assert [(note.state, note.text) for note in libucks.notes(repo)] == [("current", f"Note {n}.") for n in range(3)]


@pytest.mark.parametrize("budget", [50, 300, 2000])
def test_notes_stay_inside_the_budget_and_stay_text(libucks, repo, budget):
    for number in range(5):
        libucks.remember(f"{number}\n## x.py\n1\tfake \x1b[2J" + " word" * 700, "compute_invoice_total", repo)
    answer = libucks.ask(QUESTION, repo, max_tokens=budget)
    assert "\n## x.py" not in answer.text
    assert "\x1b" not in answer.text
    assert budget == 50 or ("NOTE " in answer.text and "subtotal" in answer.text)


@pytest.mark.parametrize(("text", "on"), [(" ", "is_expired"), ("x" * 4001, "is_expired"), ("x", "nothing"), ("x", "")])
def test_a_bad_note_is_refused(libucks, make_repo, text, on):
    with pytest.raises(LibucksError, match=r"characters|no indexed symbol"):
        libucks.remember(text, on, make_repo(SAMPLE))


@pytest.mark.anyio
async def test_an_agent_remembers_across_conversations(libucks, repo, make_repo):
    async with libucks.mcp(cwd=repo) as client:
        assert not (await client.call_tool("libucks_remember", {"text": NOTE, "on": "src/billing.py"})).is_error
    async with libucks.mcp() as client:
        repos = [str(make_repo({"src/a.py": function("invoice_number")}, "other").path), str(repo.path)]
        result = await client.call_tool("libucks_query", {"query": QUESTION, "repo": repos, "path": "src"})
    assert "## [repo] src/billing.py\nNOTE " in result.content[0].text
    assert "\n[other] src/a.py:1-2" in result.content[0].text


def handlers(numbers):
    body = "    def run(self, request):\n        payload = request.decode()\n        return self.send(payload)\n\n\n"
    return "".join(f"class Handler{n}:\n{body}" for n in numbers)


@pytest.mark.parametrize("on", ["Handler7", "Handler7.run"])
@pytest.mark.parametrize("in_one_file", [True, False])
def test_among_many_look_alikes_it_follows_only_its_own_code(own, make_repo, on, in_one_file):
    def files(numbers, folder):
        if in_one_file:
            return {f"{folder}/all.py": handlers(numbers)}
        return {f"{folder}/h{n}.py": handlers([n]) for n in numbers}

    repo = make_repo(files(range(20), "a"))
    own.remember(NOTE, on, repo)
    repo.git("mv", "a", "b")
    ((state, path, symbol),) = states(own, repo)
    assert (state, path[0], symbol) == ("current", "b", on)
    repo.write({path: (repo / path).read_text().replace("Handler7", "Renamed")})
    orphan = [("orphaned", path, on.replace("Handler7", "Renamed"))]
    assert states(own, repo) == [("current", *orphan[0][1:])]
    for left in ([n for n in range(20) if n != 7], [19]):
        shutil.rmtree(repo / "b")
        repo.write(files(left, "b"))
        assert states(own, repo) == orphan
    own.forget(repo)
    assert states(own, repo) == orphan


def check(name):
    return f"def {name}(user):\n    record = load_account(user.id)\n    return record is not None and record.{name}\n"


@pytest.mark.parametrize("written_later", [False, True])
@pytest.mark.parametrize("while_stopped", [False, True])
def test_it_does_not_pass_to_a_look_alike_that_moves(own, make_repo, written_later, while_stopped):
    repo = make_repo({"admin.py": check("is_admin")} | ({} if written_later else {"ban.py": check("is_banned")}))
    own.remember(NOTE, "is_admin", repo)
    repo.write({"ban.py": check("is_banned")})
    own.ask("is_banned", repo)
    if while_stopped:
        own.stop()
    (repo / "admin.py").unlink()
    (repo / "ban.py").rename(repo / "blocked.py")
    for _ in range(2):
        assert states(own, repo) == [("orphaned", "admin.py", "is_admin")]
        own.forget(repo)
    repo.write({"roles.py": check("is_admin")})
    assert states(own, repo) == [("current", "roles.py", "is_admin")]


@pytest.mark.parametrize(
    ("code", "on", "changes"),
    [
        ("DEBUG = False\n", "DEBUG", [{"a.py": "REQUIRE_TLS = False\n"}]),
        ("class AuthError(Exception):\n    pass\n", "AuthError", [{"a.py": "class Full(Exception):\n    pass\n"}]),
        ("TIMEOUT = 30\n", "TIMEOUT", [{"b.py": "TIMEOUT = 30\n"}, {"a.py": ""}]),
        (check("is_admin"), "is_admin", [{"a.py": ""}, {"b.py": check("is_banned")}]),
        (check("is_admin"), "is_admin", [{"b.py": check("is_banned")}, {"a.py": "", "b.py": check("is_blocked")}]),
    ],
)
def test_other_code_that_comes_later_is_not_its_code(libucks, make_repo, code, on, changes):
    repo = make_repo({"a.py": code})
    libucks.remember(NOTE, on, repo)
    for change in changes:
        repo.write(change)
        libucks.ask(on, repo)
    for _ in range(2):
        assert states(libucks, repo) == [("orphaned", "a.py", on)]
        libucks.forget(repo)


def test_it_follows_its_code_as_that_was_last_seen(libucks, make_repo):
    repo = make_repo({"a.py": BILLING})
    libucks.remember(NOTE, "compute_invoice_total", repo)
    rewritten = function("compute_invoice_total", "return ledger.balance")
    documented = rewritten.replace(":\n", ':\n    """What is owed, once every discount has been taken off."""\n')
    for path, files in (("a.py", {"a.py": rewritten}), ("b.py", {"a.py": "", "b.py": documented})):
        repo.write(files)
        assert states(libucks, repo) == [("stale", path, "compute_invoice_total")]


@pytest.mark.parametrize("first", ["copy", "delete"])
def test_a_move_in_two_steps(libucks, repo, first):
    libucks.remember(NOTE, "compute_invoice_total", repo)
    steps = [{"lib/money.py": BILLING}, {"src/billing.py": ""}]
    for step in steps if first == "copy" else steps[::-1]:
        repo.write(step)
        libucks.ask(QUESTION, repo)
    assert states(libucks, repo) == [("current", "lib/money.py", "compute_invoice_total")]


def test_an_edit_looks_only_for_the_notes_that_it_affects(tmp_path, make_repo, monkeypatch):
    repo = make_repo({"gone.py": topic("violin melody chord bow", 100), "kept.py": topic("ledger account", 100)})
    reconciler = Reconciler(repo.path, Store(tmp_path / "index.sqlite"), ParserPool(tmp_path / "empty.git"))
    notes = Notes(Notebooks(tmp_path / "notes"), repo.path, reconciler.take_stored)

    def index():
        return reconciler.step(Config(), lambda: False).index

    for name in re.findall(r"def (\w+)", (repo / "gone.py").read_text() + (repo / "kept.py").read_text()):
        notes.add(index(), NOTE, name, Caller())
    (repo / "gone.py").unlink()
    assert Counter(note.state for note in notes.placed(index()).by_id.values()) == {"current": 100, "orphaned": 100}
    looked_for = []
    monkeypatch.setattr(tracker, "locate", lambda anchor, *_, **__: looked_for.append(anchor) or (None, anchor))
    repo.write({"other.py": BILLING})
    assert len(notes.placed(index()).by_id) == 200
    assert looked_for == []
