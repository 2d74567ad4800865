"""A downloaded model loads with no network, at the revision that it was first used at."""

import shutil

import pytest

from libucksd.thinking.neural import hub

OLD, NEW = "a" * 40, "b" * 40


class Cache:
    """The hub's cache, as its library lays it out."""

    def __init__(self, folder):
        self.folder, self.downloads = folder / "models--team--model", []

    def add(self, revision):
        snapshot = self.folder / "snapshots" / revision
        snapshot.mkdir(parents=True, exist_ok=True)
        for name in ("config.json", "model.safetensors", "tokenizer.json"):
            (snapshot / name).touch()
        return snapshot

    def set_main(self, revision):
        self.add(revision)
        (self.folder / "refs").mkdir(exist_ok=True)
        (self.folder / "refs/main").write_text(revision)

    def download(self, model, revision, **_):
        self.downloads.append((model, revision))
        return self.add(revision or NEW)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    cache = Cache(tmp_path / "hub")
    monkeypatch.setenv("LIBUCKS_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub, "snapshot_download", cache.download)
    return cache


def test_it_is_downloaded_once(cache):
    assert hub.model_folder("team/model").name == hub.model_folder("team/model").name == NEW
    assert cache.downloads == [("team/model", None)]


def test_a_second_download_that_was_interrupted_is_finished(cache):
    folder = hub.model_folder("team/model")
    (folder / "tokenizer.json").unlink()
    assert (hub.model_folder("team/model") / "tokenizer.json").exists()


def test_it_keeps_its_revision_when_another_program_updates_or_clears_the_cache(cache):
    cache.set_main(OLD)
    assert hub.model_folder("team/model").name == OLD
    cache.set_main(NEW)
    assert hub.model_folder("team/model").name == OLD
    shutil.rmtree(cache.folder)
    assert hub.model_folder("team/model").name == OLD
    assert cache.downloads == [("team/model", OLD)] * 2
    assert hub.model_folder(f"team/model@{NEW}").name == NEW
