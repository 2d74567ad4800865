"""An agent lists, replaces and removes notes, and sees one only where it bears on the question."""

import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from libucksd.notes.notebook import Notebook
from libucksd.notes.notebooks import Notebooks
from libucksd.search.intents.notes import recognize
from tests.support import SAMPLE, Repo, function
from tests.test_mcp import call

NOTES = {
    "rounding": ("compute_invoice_total", "Finance wants banker's rounding. Every user gets the email too."),
    "clock": ("is_expired", "The clocks of the two servers drift, so keep max_skew generous."),
    "folder": ("mail", "Nothing in here may block."),
    "repo": (".", "Deploy only on Tuesdays. The tests need a database."),
}
MAIL = {
    f"mail/{verb}.py": function(f"{verb}_email", f"return user.{verb}(email, is_expired(token), max_skew)")
    for verb in ("change", "verify", "resend", "block")
}


@pytest.fixture(scope="module")
def noted(running, tmp_path_factory):
    """A repo, and the name of each of its notes by id."""
    repo = Repo.create(tmp_path_factory.mktemp("noted") / "shop", SAMPLE | MAIL)
    return repo, {running.remember(text, on, repo).id: name for name, (on, text) in NOTES.items()}


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("how is the invoice total computed", "rounding"),
        ("why do the clocks drift", "clock"),
        ("Clocks drift\nWe saw it when a customer with an unusual locale opened several tabs overnight.", "clock"),
        ("can I deploy on Tuesdays", "repo"),
        ("what is this project", "repo"),
        ("how do I build and test this", "repo"),
        ("who calls is_expired", "clock"),
        ("everywhere max_skew appears", "clock"),
        ("verify_email", "folder"),
        ("how does a user verify the email", "folder"),
        ('"subtotal"', ""),
        ('"user."', ""),
        ("list the notes", "clock folder repo rounding"),
        ("stale notes", ""),
        ("notes on src/", "clock rounding"),
        ("notes on billing.py", "rounding"),
        ("notes on verify_email", "folder"),
        ("any notes about the servers?", "clock"),
    ],
)
def test_which_notes_appear(libucks, noted, question, shown):
    repo, names = noted
    ids = re.findall(r"(?m)^NOTE (\w+)", libucks.ask(question, repo).text)
    assert sorted(names[own] for own in ids) == shown.split()


def test_common_words_in_a_note_do_not_put_its_code_first(libucks, noted):
    assert libucks.ask("user email", noted[0]).passages[0].path.startswith("mail/")
    assert "NOTE" not in libucks.ask("banker's rounding", noted[0], path="src/auth.py").text


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("List the notes.", ["", ""]),
        ("show me all saved notes for this repo", ["", ""]),
        ("what notes are there?", ["", ""]),
        ("which notes are stale", ["stale", ""]),
        ("are there any notes on `Cart.save`", ["", "Cart.save"]),
        ("what do you remember about billing", ["", "billing"]),
        ("note 1a2b3c4d", ["id", "1a2b3c4d"]),
        ("release notes", []),
        ("how are notes stored", []),
        ("note editor", []),
        ("notes are lost after a restart", []),
    ],
)
def test_wordings(question, subjects):
    assert recognize(question) == subjects


@pytest.mark.anyio
async def test_an_agent_keeps_its_notes(libucks, repo):
    async with libucks.mcp(cwd=repo / "src") as client:

        async def edit(**arguments):
            return await call(client, "libucks_edit_note", **arguments)

        await call(client, "libucks_remember", text="Be gentle.", on=".")
        listed, _ = await call(client, query="list the notes")
        (name,) = re.findall(r"NOTE (\w+) on the repo: Be gentle.", listed)
        for unclear in ({}, {"text": ""}, {"text": "x", "remove": True}):
            assert (await edit(id=name, **unclear))[1]
        text, _ = await edit(id=name, text="Be firm.", on="is_expired")
        assert text == f"Replaced note {name} on src/auth.py:15 is_expired. It was on ./. It said: Be gentle."
        text, _ = await edit(id=name[:5], remove=True)
        assert text == f"Removed note {name} on src/auth.py:15 is_expired. It said: Be firm."
        text, failed = await edit(id=name, remove=True)
        assert text.startswith("Nothing was changed: there is no note")
        assert not failed
    assert libucks.notes(repo) == []


def test_no_note_is_lost_by_accident(libucks, repo):
    first = libucks.remember("First.", "is_expired", repo)
    libucks.replace_note(first.id, "Second.", repo)
    assert libucks.remember("First.", "is_expired", repo).id != first.id
    note = libucks.export_notes(repo)[0]
    libucks.import_notes([replace(note, id=name) for name in ("twin-1", "twin-2")], repo)
    assert "could mean 2 notes" in libucks.error("note", "remove", "twin", "--repo", repo)
    assert [own.text for own in libucks.notes(repo)] == ["Second.", "First.", "Second.", "Second."]


def test_replacing_confirms_a_stale_note_and_rehomes_an_orphan(libucks, repo):
    on_repo, note = libucks.remember("Mind.", ".", repo), libucks.remember("Old.", "compute_invoice_total", repo)
    repo.write({"src/billing.py": function("compute_invoice_total")})
    assert "(stale) on compute_invoice_total: Old." in libucks.ask("what changed", repo).text
    replaced = libucks.json("note", "replace", note.id, "New.", "--repo", repo)
    assert [(own["state"], own["text"]) for own in replaced.values()] == [("stale", "Old."), ("current", "New.")]
    (repo / "src/billing.py").unlink()
    assert libucks.replace_note(note.id, "Newer.", repo).new.state == "orphaned"
    libucks.replace_note(note.id, repo=repo, on="src/auth.py")
    kept = [(own.id, own.state, own.text) for own in libucks.notes(repo)]
    assert kept == [(on_repo.id, "current", "Mind."), (note.id, "current", "Newer.")]


def test_long_notes_are_cut_so_that_all_are_listed(libucks, repo):
    names = [libucks.remember(f"{n}{' word' * 700} end", ".", repo).id for n in range(12)]
    assert sorted(re.findall(r"(?m)^NOTE (\w+)", libucks.ask("list the notes", repo).text)) == sorted(names)
    assert libucks.ask(f"note {names[0]}", repo).text.endswith(" word end\n")
    assert "more notes left out" in libucks.ask("what is this project", repo).text


def test_an_export_to_a_folder_goes_inside_it(libucks, noted, repo, tmp_path):
    libucks.cli("note", "export", "new/", "--repo", noted[0], cwd=tmp_path)
    assert len(json.loads((tmp_path / "new/notes.json").read_text())["notes"]) == len(NOTES)
    libucks.cli("note", "import", "new/", "--repo", repo, cwd=tmp_path)
    assert f"on the repo: {NOTES['repo'][1]}" in libucks.ask("notes", repo).text


def test_a_repo_with_no_notes_does_not_look_at_the_others_again(tmp_path, monkeypatch):
    notebooks = Notebooks(tmp_path / "notes")
    for name in ("noted", "plain"):
        (tmp_path / name).mkdir()
    other = notebooks.book_of(tmp_path / "noted", to_write=True)
    looked_at, read = [], Notebook.read
    monkeypatch.setattr(Notebook, "read", lambda book: looked_at.append(book) or read(book))
    assert notebooks.book_of(tmp_path / "plain") is None
    assert other not in looked_at


def test_the_manifest_names_each_kind_of_question_within_the_hosts_limit():
    manifest = json.loads((Path(__file__).parents[1] / "mcp_shim/tools_v1.json").read_text())
    query = manifest["tools"][0]
    assert max(len(manifest["instructions"].encode()), len(query["description"].encode())) < 2048
    kinds = (
        *("who calls X", "what changed", "which tests should I run", "what breaks if I change X", "history of X"),
        *("how does A reach B", "what happens when", "list the routes", "everywhere X appears", "list the notes"),
        *("what is this project", "how do I build and test this"),
    )
    # Some hosts show the agent only the tools, and some only the instructions until a tool is loaded.
    assert [kind for kind in kinds if kind not in manifest["instructions"] or kind not in query["description"]] == []
