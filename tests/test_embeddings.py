"""With the real default model."""

import base64
import shutil
import sqlite3

import numpy as np
import psutil
import pytest

from libucksd.embeddings.onnx_model import OnnxModel
from tests.support import SAMPLE, eventually, function, paths


def embedded(libucks):
    return sqlite3.connect(libucks.home.store).execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_meaning_is_found_once_embedded_and_each_text_is_embedded_once(own, make_repo):
    own.configure("")
    files = SAMPLE | {"src/pets.py": function("feed_puppy", "return dog.eat(kibble)")}
    repo = make_repo(files)
    assert paths(own.ask("hungry canine meal", repo)) == []
    own.cli("init", "--local", repo, "--wait")
    status = own.status(repo)
    assert (status.pending_embeddings, status.models[0].state) == (0, "loaded")
    assert paths(own.ask("hungry canine meal", repo))[0] == "src/pets.py"
    assert paths(own.ask("zxqv blorft wibblex", repo)) == []
    for bucket in repo.buckets().values():
        assert bucket["centroid_model"] == "all-MiniLM-L6-v2"
        assert np.frombuffer(base64.b64decode(bucket["centroid_embedding"]), "<f4").shape == (384,)

    count = embedded(own)
    copy = make_repo({f"moved/{path}": text for path, text in files.items()}, "copy")
    copy.write({"moved/src/billing.py": "\n\n" + files["src/billing.py"] + function("polish_lantern")})
    assert paths(own.ask("polish lantern", copy))[0] == "moved/src/billing.py"
    eventually(lambda: own.status(copy).pending_embeddings == 0)
    assert embedded(own) == count + 3  # The new function, and the descriptions of its file and of the moved README.

    daemon = psutil.Process(own.start().pid)
    for worker in daemon.children():
        worker.suspend()
    copy.write({"lamp.py": function("trim_wick")})
    eventually(lambda: own.status(copy).pending_embeddings == 0)

    own.configure("[daemon]\nmemory_mb = 1\n")
    eventually(lambda: own.status(copy).models[0].state == "not loaded")
    assert own.daemon_status().repos == [str(copy.path)]
    assert all(child.memory_info().rss < 200 << 20 for child in daemon.children())


def test_an_idle_model_does_not_change_the_answer_and_a_missing_one_is_named(own, make_repo, tmp_path):
    own.configure("")
    repo = make_repo(SAMPLE | {"src/pets.py": function("feed_puppy", "return dog.eat(kibble)")})
    own.init(repo, wait=True)
    before = own.ask("hungry canine meal", repo).text
    own.stop()
    assert own.ask("hungry canine meal", repo).text == before
    own.stop()
    shutil.rmtree(own.home.folder / "embedders")
    own.cli("daemon", "start", env={"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"})
    assert "ranked by words alone" in own.ask("how is the invoice total computed", repo).text
    assert "words alone" not in own.ask("feed_puppy", repo).text


def test_with_no_network_and_no_model_queries_work_and_status_says_why(own, repo, tmp_path, monkeypatch):
    own.configure("")
    for name, value in {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
        own.env[name] = value
    assert paths(own.ask("invoice total", repo))[0] == "src/billing.py"
    assert "unavailable" in own.cli("init", "--local", repo, "--wait").stderr
    (model,) = own.status(repo).models
    assert model.state == "unavailable"
    assert model.reason
    assert paths(own.ask("invoice total", repo))[0] == "src/billing.py"


def assert_it_agrees(libucks, stock):
    (folder,) = (libucks.home.folder / "embedders").iterdir()
    model = OnnxModel(folder)
    for text in ("where is the config loaded", "x", "retry the request after a pause " * 80):
        assert model(text) @ stock.encode(text, normalize_embeddings=True) > 0.97


@pytest.mark.xdist_group("models")
def test_the_published_build_agrees_with_sentence_transformers(own, repo):
    from sentence_transformers import SentenceTransformer

    own.configure("")
    own.init(repo, wait=True)
    assert_it_agrees(own, SentenceTransformer("all-MiniLM-L6-v2", device="cpu"))


@pytest.mark.xdist_group("models")
def test_an_exported_model_agrees_too_and_its_high_cosines_do_not_match_everything(own, repo, tmp_path):
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer("intfloat/e5-small-v2", device="cpu")
    stock.save(str(tmp_path / "other"))
    own.configure(f'[model]\nembedding_model = "{tmp_path / "other"}"\n')
    own.init(repo, wait=True)
    assert paths(own.ask("bill amount", repo))[0] == "src/billing.py"
    assert " match" in own.ask("migrating flamingos navigate by starlight", repo).text.split("\n")[0]
    assert_it_agrees(own, stock)
