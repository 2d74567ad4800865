import pytest

from tests.support import NO_EMBEDDINGS, paths

EVERY_KEY = """
[model]
strategy = "latent"
anthropic_model = "claude-haiku-4-5-20251001"
embedding_model = "none"
local_model = "Qwen/Qwen2.5-3B-Instruct"
base_model = "Qwen/Qwen2.5-0.5B"
quantization = "none"
device = "auto"
[routing]
novelty_threshold = 0.35
top_k = 3
mitosis_threshold = 20000
init_bucket_size = 2000
[paths]
bucket_dir = ".libucks/buckets"
registry_file = ".libucks/registry.json"
pending_events = ".libucks/pending_events.jsonl"
log_file = ".libucks/libucks.log"
grammar_cache = "~/.libucks/grammars"
repo_cache = "~/.libucks/repos"
"""


def test_every_key_loads_and_unused_ones_are_reported(libucks, repo):
    libucks.configure(EVERY_KEY)
    repo.write({".libucks/config.toml": EVERY_KEY})
    warnings = "\n".join(libucks.status(repo).warnings)
    assert "paths.grammar_cache" in warnings
    assert "paths.pending_events" in warnings
    assert f"paths.log_file in {repo / '.libucks/config.toml'} is ignored" in warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[routing\n", "line 1"),
        ("[routing]\ntopk = 3\n", "routing.topk; did you mean routing.top_k?"),
        ("top_k = 3\n", "did you mean routing.top_k?"),
        ('[routing]\ntop_k = "three"\n', "routing.top_k"),
        ("[routing]\nnovelty_threshold = 7\n", "routing.novelty_threshold"),
        ('[paths]\nbucket_dir = ".libucks/../src"\n', "inside .libucks/"),
        ('[paths]\nregistry_file = ".libucks/config.toml"\n', "inside .libucks/"),
    ],
)
def test_a_malformed_config_is_named_until_it_is_mended(libucks, repo, text, cause):
    repo.write({".libucks/config.toml": text})
    message = libucks.error("query", "invoice", "--repo", repo)
    assert cause in message
    assert str(repo / ".libucks/config.toml") in message
    repo.write({".libucks/config.toml": ""})
    libucks.configure(text)
    assert str(libucks.home.config) in libucks.error("query", "invoice", "--repo", repo)
    libucks.configure(NO_EMBEDDINGS)
    assert libucks.ask("invoice", repo).passages


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(libucks, repo, encoding):
    repo.write({".libucks/config.toml": '[index]\r\nexclude = ["billing.py"]\r\n'.encode(encoding)})
    assert "src/billing.py" not in paths(libucks.ask("invoice", repo))


def test_a_repo_cannot_lift_the_users_exclusions_or_include_ignored_files(libucks, repo):
    libucks.configure(NO_EMBEDDINGS + '[index]\nexclude = ["billing.py"]\n')
    repo.write({".gitignore": "private.txt", "private.txt": "invoice"})
    repo.write({".libucks/config.toml": '[index]\nexclude = ["!billing.py"]\ninclude = ["private.txt"]\n'})
    assert paths(libucks.ask("invoice", repo)) == []


def test_a_repos_models_count_only_while_that_content_is_trusted(own, repo):
    repo.write({".libucks/config.toml": '[model]\nstrategy = "text"\n'})
    assert "ignored" in own.ask("invoice", repo).text.split("\n")[0]
    assert 'strategy = "text"' in own.cli("init", "--local", repo).stderr
    assert own.status(repo).strategy == "verbatim"
    own.cli("init", "--local", repo, "--trust")
    own.stop()
    assert own.status(repo).strategy == "text"
    repo.write({".libucks/config.toml": '[model]\nstrategy = "text"\nlocal_model = "other"\n'})
    status = own.status(repo)
    assert status.strategy == "verbatim"
    assert "--trust" in status.warnings[0]
