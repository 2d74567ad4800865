import base64
import json
import shutil

import numpy as np
import pytest

from tests.support import AUTH, BILLING, eventually, function, topic

GARDEN = "garden flower seed soil water bloom"
ENGINE = "engine piston valve fuel spark exhaust"
VIOLIN = "violin bow string melody chord tempo"


@pytest.fixture
def repo(make_repo):
    config = "[routing]\ninit_bucket_size = 1000\nmitosis_threshold = 2000\n"
    return make_repo({"garden.py": topic(GARDEN, 20), "engine.py": topic(ENGINE, 20), ".libucks/config.toml": config})


def homes(libucks, repo):
    """The ids of the buckets that hold each file."""
    libucks.init(repo)
    found = {}
    for bucket_id, bucket in repo.buckets().items():
        for chunk in bucket["chunks"]:
            found.setdefault(chunk["source_file"], set()).add(bucket_id)
    return found


def test_the_view_describes_each_bucket_and_leaves_git_clean(libucks, repo):
    libucks.cli("init", "--local", repo)
    buckets = repo.buckets()
    assert buckets.keys() == json.loads((repo / ".libucks/registry.json").read_text())["buckets"].keys()
    assert sorted(bucket["domain_label"].split(":")[0] for bucket in buckets.values()) == ["Engine", "Garden"]
    for bucket in buckets.values():
        assert np.linalg.norm(np.frombuffer(base64.b64decode(bucket["centroid_embedding"]), "<f4")) == pytest.approx(1)
        assert bucket["token_count"] == sum(chunk["token_count"] for chunk in bucket["chunks"])
        assert "- `def " in (repo / f".libucks/buckets/{bucket['bucket_id']}.md").read_text()
    for path, _, _, blob in repo.chunks():
        assert blob == repo.git("hash-object", path).strip()
    assert repo.git("status", "--porcelain") == ""


def test_the_view_follows_queries_and_is_never_read(libucks, repo):
    libucks.init(repo)
    shutil.rmtree(repo / ".libucks/buckets")
    repo.write({".libucks/registry.json": "garbage", "violin.py": topic(VIOLIN, 10)})
    assert libucks.ask("violin", repo).passages
    eventually(lambda: "Violin" in (repo / ".libucks/registry.json").read_text())
    assert len(repo.buckets()) == 3


def test_new_code_joins_its_file_or_its_topic_or_starts_a_bucket(libucks, repo):
    before = homes(libucks, repo)
    repo.write({"garden.py": topic(GARDEN, 20) + function("tune_violin")})
    repo.write(
        {"motor.py": topic("valve fuel piston spark", 6), "violin.py": topic(VIOLIN, 10), "__init__.py": "x = 1"}
    )
    after = homes(libucks, repo)
    assert after["garden.py"] == before["garden.py"]
    assert after["motor.py"] == after["engine.py"] == before["engine.py"]
    assert not after["violin.py"] & (before["garden.py"] | before["engine.py"])
    assert len(repo.buckets()) == 3


def test_the_novelty_threshold_decides(libucks, repo):
    repo.write({".libucks/config.toml": "[routing]\nnovelty_threshold = 0.95\ninit_bucket_size = 1000\n"})
    before = homes(libucks, repo)
    repo.write({"violin.py": topic(VIOLIN + " fuel spark", 10)})
    assert homes(libucks, repo)["violin.py"] == before["engine.py"]


def test_a_large_bucket_splits_by_topic_and_loses_nothing(libucks, repo):
    before = homes(libucks, repo)
    repo.write({"garden.py": topic(GARDEN, 45) + topic(VIOLIN, 45)})
    after = homes(libucks, repo)
    assert after["engine.py"] == before["engine.py"]
    assert len(repo.chunks()) == len(set(repo.chunks())) == 110
    halves = [repo.buckets()[bucket_id] for bucket_id in after["garden.py"]]
    assert sorted(len(half["chunks"]) for half in halves) == [45, 45]
    assert sorted(any(word in half["domain_label"] for word in VIOLIN.split()) for half in halves) == [False, True]
    repo.write({"garden.py": topic(GARDEN, 45) + topic(VIOLIN, 45) + "# note\n"})
    assert homes(libucks, repo) == after


def test_a_lower_threshold_splits_what_is_now_too_large(libucks, repo):
    libucks.init(repo)
    repo.write({".libucks/config.toml": "[routing]\nmitosis_threshold = 200\n"})
    libucks.init(repo)
    assert max(bucket["token_count"] for bucket in repo.buckets().values()) <= 200
    assert len(repo.chunks()) == 40


def test_small_similar_buckets_merge_and_empty_ones_go(libucks, repo):
    repo.write({"violin.py": topic(VIOLIN, 20)})
    before = homes(libucks, repo)
    repo.write({"violin.py": topic(ENGINE, 2)})
    (repo / "garden.py").unlink()
    assert homes(libucks, repo) == {"violin.py": before["engine.py"], "engine.py": before["engine.py"]}
    assert len(repo.buckets()) == 1


def test_labels_and_prose_follow_the_content(libucks, repo):
    (bucket_id,) = homes(libucks, repo)["garden.py"]
    before = repo.buckets()[bucket_id]
    repo.write({"garden.py": topic(VIOLIN, 20)})
    libucks.init(repo)
    assert repo.buckets()[bucket_id]["centroid_embedding"] != before["centroid_embedding"]
    text = (repo / f".libucks/buckets/{bucket_id}.md").read_text()
    assert "violin" in text
    assert "flower" not in text


def test_ids_survive_renames_restarts_and_new_worktrees(own, repo, tmp_path):
    before = homes(own, repo)
    repo.git("mv", "garden.py", "yard.py")
    repo.commit()
    own.stop()
    expected = {"yard.py": before["garden.py"], "engine.py": before["engine.py"]}
    assert homes(own, repo) == expected
    repo.git("worktree", "add", tmp_path / "second")
    assert homes(own, type(repo)(tmp_path / "second")) == expected


def test_unlike_files_stay_apart_however_they_arrive(libucks, make_repo):
    script = "export function water(seed, soil) { return garden.flower(seed, soil); }\n"
    repo = make_repo(
        {
            "examples/one/LICENSE": GARDEN,
            "examples/one/Makefile": f"all:\n\techo {GARDEN}\n",
            "api/beds/soil.py": topic(GARDEN, 3),
            "api/pots/clay.py": topic(GARDEN, 4),
            "api/water.js": script,
            "jobs/soil.py": topic(GARDEN, 5),
        }
    )

    def groups():
        libucks.init(repo)
        return sorted(sorted({c["source_file"] for c in bucket["chunks"]}) for bucket in repo.buckets().values())

    apart = [["api/water.js"], ["examples/one/LICENSE"], ["examples/one/Makefile"]]
    assert groups() == [["api/beds/soil.py", "api/pots/clay.py"], *apart, ["jobs/soil.py"]]
    repo.write({"tests/test_soil.py": topic(GARDEN, 2), "jobs/__init__.py": "x = 1"})
    repo.git("mv", "api/pots/clay.py", "jobs/clay.py")
    jobs = ["jobs/__init__.py", "jobs/clay.py", "jobs/soil.py"]
    assert groups() == [["api/beds/soil.py"], *apart, jobs, ["tests/test_soil.py"]]
    before = repo.buckets().keys()
    repo.git("mv", "jobs", "tasks")
    libucks.init(repo)
    assert repo.buckets().keys() == before


def test_code_goes_with_what_it_calls_though_their_words_differ(libucks, make_repo):
    def source(words, name, called):
        body = "".join(f"\t{word}.{word}({word})\n" for word in words.split() * 12)
        return f"package app\n\nfunc {name}() {{\n\t{called}()\n{body}}}\n"

    files = {
        "a.go": source(GARDEN, "plantBed", "startMotor"),
        "b.go": source(VIOLIN, "playTune", "bakeLoaf"),
        "c.go": source(ENGINE, "startMotor", "panic"),
        "d.go": source("oven flour yeast dough crust salt", "bakeLoaf", "print"),
    }
    found = homes(libucks, make_repo(files | {".libucks/config.toml": "[routing]\ninit_bucket_size = 1000\n"}))
    assert found["a.go"] == found["c.go"] != found["b.go"] == found["d.go"]


def test_a_label_names_the_place_and_its_central_definitions(libucks, make_repo):
    zones = "ZONES = [\n" + '    "Atlantic/Azores", "Asia/Ashkhabad",\n' * 40 + "]\n"
    repo = make_repo({"migrations/0001_zones.py": zones, "auth/tokens.py": AUTH, "src/billing.py": BILLING})
    assert sorted(bucket.label for bucket in libucks.map(repo).buckets) == [
        "Billing: compute_invoice_total - Add up an invoice, with tax",
        "Migrations: 0001_zones.py",
        "Tokens: TokenValidator - Validates signed session tokens",
    ]
