"""Notes stay with their repo wherever it goes, and never pass to another."""

import json
import shutil
import time
from pathlib import Path

import pytest

from libucksd.source.files.roots import lasting_name
from tests.support import SAMPLE, Repo

NOTE = "Finance wants banker's rounding here."


def texts(libucks, repo):
    return [note.text for note in libucks.notes(repo)]


def moved(repo, name):
    return Repo(repo.path.rename(repo.path.with_name(name)))


def cloned(repo, name, *options):
    repo.git("clone", *options, repo.path.as_uri(), repo.path.with_name(name))
    return Repo(repo.path.with_name(name))


def copied(repo, name):
    return Repo(shutil.copytree(repo.path, repo.path.with_name(name)))


def note_checks(libucks, repo):
    return [(check.state, check.remedy) for check in libucks.examine(repo) if check.name == "notes"]


def test_a_clone_of_the_same_template_takes_nothing(libucks, repo):
    first, second = cloned(repo, "first"), cloned(repo, "second")
    libucks.remember(NOTE, "is_expired", first)
    first = moved(first, "elsewhere")
    assert (texts(libucks, second), texts(libucks, first), texts(libucks, second)) == ([], [NOTE], [])


@pytest.mark.parametrize("successor", ["clone", "unrelated"])
def test_a_new_repo_at_the_old_path_takes_nothing(libucks, repo, make_repo, successor):
    libucks.remember(NOTE, "is_expired", repo)
    old = moved(repo, "old")
    new = cloned(old, "repo") if successor == "clone" else make_repo(SAMPLE)
    assert texts(libucks, new) == []
    libucks.remember("Another.", "is_expired", new)
    assert (texts(libucks, old), texts(libucks, new)) == ([NOTE], ["Another."])


@pytest.mark.parametrize("history", ["amended", "unshallowed", "begun later", "none"])
def test_they_move_with_it_whatever_its_history(own, repo, history):
    if history == "unshallowed":
        repo.commit()
        repo = cloned(repo, "shallow", "--depth=1")
    elif history != "amended":
        shutil.rmtree(repo / ".git")
    own.remember(NOTE, "is_expired", repo)
    if history == "amended":
        repo.git("commit", "--amend", "-m", "amended")
    elif history == "unshallowed":
        repo.git("fetch", "--unshallow")
    elif history == "begun later":
        repo.git("init")
        repo.commit()
        assert ".libucks" not in repo.git("ls-files")
    repo = moved(repo, "elsewhere")
    assert texts(own, repo) == [NOTE]
    assert note_checks(own, repo) == [("ok", "")]


def test_a_link_left_at_the_old_path(libucks, repo):
    libucks.remember(NOTE, "is_expired", repo)
    new = moved(repo, "elsewhere")
    repo.path.symlink_to(new.path)
    assert texts(libucks, new) == texts(libucks, repo) == [NOTE]


def test_a_copy_gets_its_own_copy_of_them(own, repo):
    note = own.remember(NOTE, "is_expired", repo)
    copy, unseen = copied(repo, "copy"), copied(repo, "unseen")
    assert texts(own, copy) == [NOTE]
    own.remove_note(note.id, copy)
    own.remember("Only in the copy.", "is_expired", copy)
    assert texts(own, repo) == [NOTE]
    shutil.rmtree(repo)
    assert (texts(own, unseen), texts(own, copy)) == ([NOTE], ["Only in the copy."])
    assert note_checks(own, unseen) == [("ok", "")]


def test_notes_that_lost_their_repo_are_named_and_can_be_adopted(own, repo, make_repo):
    own.remember(NOTE, "is_expired", repo)
    again, away = cloned(repo, "again"), moved(repo, "away")
    assert [state for state, _ in note_checks(own, make_repo({"a.py": "x = 1"}, "unrelated"))] == ["off"]
    listed = own.cli("note", "list", "--repo", again).stdout
    assert f"1 note was written in a repo that is no longer at {repo.path}" in listed
    assert own.json("note", "list", "--repo", again) == []
    ((state, remedy),) = note_checks(own, again)
    assert state == "fault"
    assert remedy in listed
    own.cli(*remedy.split("`")[1].split()[1:], "--repo", again)
    assert (texts(own, again), note_checks(own, again)) == ([NOTE], [("ok", "")])
    assert texts(own, away) == [NOTE]
    assert "no unclaimed notes" in own.error("note", "adopt", "nothing", "--repo", again)


def write_format_1(libucks, repo):
    """As the first release kept a repo's notes: under its path, with its first commit."""
    file = json.loads(Path(__file__).with_name("notes_format_1.json").read_text())
    file |= {"repo": str(repo.path), "origin": repo.git("rev-list", "--max-parents=0", "HEAD").strip()}
    libucks.home.notes.mkdir(exist_ok=True)
    (libucks.home.notes / f"{lasting_name(repo.path)}.json").write_text(json.dumps(file))
    return file["notes"]


@pytest.mark.parametrize("since", ["nothing", "amended", "linked"])
def test_format_1_opens_whole_and_then_moves_with_the_repo(own, repo, since):
    stored = write_format_1(own, repo)
    if since == "amended":
        repo.git("commit", "--amend", "-m", "amended")
    elif since == "linked":
        link, repo = repo.path, moved(repo, "behind")
        link.symlink_to(repo.path)
    own.start()
    repo = moved(repo, "elsewhere")
    assert json.loads(own.cli("note", "export", "--repo", repo).stdout)["notes"] == stored
    assert {note.state for note in own.notes(repo)} == {"current"}
    assert len(list(own.home.notes.iterdir())) == 1


@pytest.mark.parametrize("successor", ["clone", "unrelated"])
def test_format_1_whose_repo_has_gone_waits_to_be_adopted(own, repo, make_repo, successor):
    stored = write_format_1(own, repo)
    old = moved(repo, "old")
    time.sleep(0.05)  # A tick of the file system's clock.
    assert (
        texts(own, cloned(old, "repo") if successor == "clone" else make_repo({"a.py": "x = 1"}))
        == texts(own, old)
        == []
    )
    assert own.adopt_notes(str(repo.path), old) == len(stored)
