"""What the first release stored opens whole, and none of the text that it failed to redact survives."""

import json
import os
import sqlite3
from pathlib import Path

import pytest

from libucksd.config import Config
from libucksd.repo.shared import Shared
from libucksd.repo.upgrade import upgrade
from libucksd.source.files.roots import lasting_name
from libucksd.thinking.context import cartridge_file
from tests.bench.common import InProcess
from tests.support import NO_EMBEDDINGS, SAMPLE

SECRET = "MadeUp53pw"
DATABASE = f'import os\n\n\ndef open_database():\n    return connect(os.getenv("DB_PASSWORD", "{SECRET}"))\n'
NOTE = {
    "id": "c1177b17",
    "text": "Rotate it.",
    "written": "2027-01-04T16:53:56+00:00",
    "anchor": {
        "places": [{"path": "src/db.py", "symbol": "open_database"}],
        "digest": "4bd0f9a79e997d356a8873b12276bd36",
        "words": ["def", "return", "connect", "os", "getenv", "DB_PASSWORD", SECRET],
        "twins": [],
    },
}


@pytest.fixture
def released(own, make_repo, stand_in):
    """A repo with a note, a view and summaries, and a home as release 0.1.0 left it."""
    repo = make_repo(SAMPLE | {"src/db.py": DATABASE})
    repo.write({".libucks/.gitignore": "*\n", ".libucks/buckets/c177dc56.md": SECRET})
    restore(own, repo, "index_format_4.sql", [NOTE])
    own.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    return repo


def restore(own, repo, dump, notes):
    db = sqlite3.connect(own.home.store)
    db.executescript(Path(__file__).with_name(dump).read_text().replace("@ROOT@", os.fsencode(repo).hex()))
    db.close()
    files = {
        f"notes/{lasting_name(repo.path)}.json": {"version": 1, "notes": notes, "repo": str(repo.path)},
        "repos.json": {"version": 1, "repos": {str(repo.path): {"view": True, "summary_tokens": 5000}}},
        "index.damaged": SECRET,
        "caches/0.safetensors": SECRET,
    }
    for name, content in files.items():
        (own.home.folder / name).parent.mkdir(exist_ok=True)
        (own.home.folder / name).write_text(json.dumps(content))


def test_old_text_is_gone_before_any_repo_is_asked(own, released):
    assert "def open_database" in own.everything_kept(released)
    own.start()
    kept = own.everything_kept(released)
    assert SECRET not in kept
    assert "def open_database" not in kept


def test_notes_stay_current_and_summaries_are_not_bought_again(own, released, stand_in):
    assert [(note.text, note.state) for note in own.notes(released)] == [("Rotate it.", "current")]
    for _ in range(2):
        own.init(released, wait=True)
        assert {(b.label, b.prose) for b in own.map(released, detailed=True).buckets} == {
            ("The shop", "It logs in with [redacted].")
        }
        own.stop()
        own.home.store.write_bytes(b"damage" * 1000)
    assert stand_in.requests == []


def test_an_upgrade_that_ends_as_the_index_is_replaced_leaves_no_old_text(own, released, monkeypatch):
    replace = os.replace

    def replace_and_end(source, target):
        replace(source, target)
        if target == own.home.store:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "replace", replace_and_end)
        upgrade(Shared(own.home, None))
    own.start()
    assert SECRET not in own.everything_kept(released)


def test_notes_summaries_and_cartridges_follow_files_that_are_now_cut_otherwise(own, make_repo, stand_in):
    tab = "<template>\n  <p>Tab</p>\n</template>\n<script>\nfunction settleTab() {\n  return 1;\n}\n</script>\n"
    hive = "class Hive\n  LIMIT = 3\n  def queen=(bee)\n    @queen = bee\n  end\nend\n"
    repo = make_repo({"Tab.vue": tab, "hive.rb": hive})
    anchor = {"places": [{"path": "hive.rb", "symbol": "Hive.queen"}], "digest": "ebeded085a13aac27b2618319d55aacc"}
    restore(own, repo, "index_format_4_recut.sql", [NOTE | {"anchor": NOTE["anchor"] | anchor}])
    own.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    cartridge = cartridge_file(own.home, Config(), "51852114e92ea87ad043198d415966c8d1477342c805faf371c3a86983fd5198")
    cartridge.parent.mkdir()
    cartridge.write_text("trained")

    own.init(repo, wait=True)
    assert [(note.symbol, note.line, note.state) for note in own.notes(repo)] == [("Hive.queen=", 3, "current")]
    assert [bucket.prose[:11] for bucket in own.map(repo, detailed=True).buckets] == ["It adds tax"]
    assert stand_in.requests == []
    own.stop()
    registry = InProcess(own.home.folder).registry(repo.path)
    assert not cartridge.exists()
    assert [cartridge_file(own.home, Config(), registry.fingerprint(n)).read_text() for n in registry.members] == [
        "trained"
    ]
