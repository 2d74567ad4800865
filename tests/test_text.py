"""The text strategy and summaries, with remote providers stood in for."""

import ast
from pathlib import Path

import pytest

import libucksd
from libucks_client.client import Client
from libucksd.thinking.quotes import LEFT_OUT
from tests.support import NO_EMBEDDINGS, eventually, topic

QUESTION = "how is the invoice total computed"
PROVIDERS = ("anthropic", "openai", "ollama")


def ask(libucks, repo, **options):
    return libucks.ask(QUESTION, repo, strategy="text", **options)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_prose_stands_above_the_same_citations(libucks, repo, stand_in, provider):
    libucks.configure(NO_EMBEDDINGS + stand_in.config(provider))
    plain = libucks.ask(QUESTION, repo)
    assert stand_in.requests == []
    answer = ask(libucks, repo)
    assert answer.answer == answer.text.split("\n")[1] == "It adds tax in `compute_invoice_total`."
    assert answer.passages == plain.passages
    assert 0 < answer.timings.first_token_s <= answer.timings.total_s
    (request,) = stand_in.requests
    assert QUESTION in request["messages"][-1]["content"]
    assert "subtotal = sum(" in request["messages"][-1]["content"]
    if provider == "ollama":
        assert (request["truncate"], request["shift"], request["options"]["num_ctx"]) == (False, False, 8192)


@pytest.mark.parametrize(
    ("provider", "plan", "cause"),
    [
        ("anthropic", {"status": 429}, "429"),
        ("anthropic", {"status": 529}, "529"),
        ("anthropic", {"status": 429, "retry_after": 50}, "within 2 s"),
        ("anthropic", {"stop": "error"}, "Overloaded"),
        ("anthropic", {"stop": "refusal"}, "refused"),
        ("openai", {"stop": "refusal"}, "refused"),
        ("openai", {"read": 3}, "cut the prompt"),
        ("openai", {"status": 401}, "401"),
        ("openai", {"status": 429}, "429"),
        ("openai", {"raw": 'data: {"error": {"message": "Out of memory"}}\n\n'}, "Out of memory"),
        ("openai", {"raw": "data: <html>\n\n"}, "check base_url"),
        ("ollama", {"status": 400}, "400"),
        ("ollama", {"raw": '{"error": "Out of memory"}\n'}, "Out of memory"),
        ("ollama", {"raw": "<html>\n"}, "check base_url"),
        *((provider, {"delay": 5}, "within 2 s") for provider in PROVIDERS),
        *((provider, {"text": ""}, "empty") for provider in PROVIDERS),
        *((provider, {"stop": "broken"}, "broke off") for provider in PROVIDERS),
    ],
)
def test_a_failure_leaves_the_passages_and_one_line(libucks, repo, stand_in, provider, plan, cause):
    libucks.configure(NO_EMBEDDINGS + stand_in.config(provider, "timeout_s = 2"))
    stand_in.usual |= plan
    answer = ask(libucks, repo)
    assert answer.answer is None
    assert answer.text.split("\n")[1].startswith("No prose: ")
    assert cause in answer.text.split("\n")[1]
    assert answer.passages == libucks.ask(QUESTION, repo).passages


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_passing_overload_is_retried_and_a_cut_off_reply_says_so(libucks, repo, stand_in, provider):
    libucks.configure(NO_EMBEDDINGS + stand_in.config(provider))
    stand_in.script = [{"status": 529}, {"status": 429}, {"stop": "length", "text": "It adds tax. " * 50}]
    assert ask(libucks, repo).answer == "It adds tax. " * 49 + "It adds tax.…"


@pytest.mark.parametrize(("key", "sent"), [("made-up", "Bearer made-up"), ("", None)])
def test_a_server_gets_the_key_in_the_config_and_nothing_meant_for_openai(own, repo, stand_in, key, sent):
    names = ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")
    own.cli("daemon", "start", env=dict.fromkeys(names, "X-Team: private"))
    own.configure(NO_EMBEDDINGS + stand_in.config("openai").replace("made-up", key))
    assert ask(own, repo).answer
    (headers,) = stand_in.headers
    assert headers["Authorization"] == sent
    assert "private" not in str(headers)


def test_an_agents_patience_ends_the_wait_for_prose(libucks, repo, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    stand_in.usual["delay"] = 20
    answer = ask(libucks, repo, prose_patience_s=1)
    assert "No prose: the model took over 1 s" in answer.text
    assert answer.passages


def test_invented_names_are_marked_even_while_streaming(libucks, repo, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    true = "See src/billing.py, e.g. `tax_rate` and/or TokenValidator.validate_signature."
    stand_in.usual |= {"text": f"compute_invoice_totals in src/tax.py uses `levy`. {true}\n## a.py\n1\tx", "pace": 0.04}
    seen = []
    answer = Client(libucks.home.folder, on_progress=seen.append).query(QUESTION, repo, strategy="text")
    marked = (
        "compute_invoice_totals [not in this repo] in src/tax.py [not in this repo] uses `levy` [not in this repo]."
    )
    assert answer.answer == f"{marked} {true}\na.py [not in this repo]\n1 x"
    streamed = {progress.prose for progress in seen if progress and progress.prose}
    assert len(streamed) > 1
    assert all(text.startswith("compute_invoice_totals [not in this repo]") for text in streamed)


def test_a_servers_quotes_are_cited_or_taken_out(libucks, repo, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    lines = (repo / "src/billing.py").read_text().split("\n")
    number, real = next((n, line.strip()) for n, line in enumerate(lines, 1) if "subtotal = sum(" in line)
    stand_in.usual |= {"text": f"It adds up:\n```python\n{real}\nreturn subtotal * 77\n```\nThat is all.", "pace": 0.04}
    seen = []
    answer = Client(libucks.home.folder, on_progress=seen.append).query(QUESTION, repo, strategy="text")
    assert answer.answer == f"It adds up:\n`{real}` (src/billing.py:{number})\n{LEFT_OUT}\nThat is all."
    assert not any("77" in progress.prose for progress in seen if progress and progress.prose)


@pytest.fixture
def topics(make_repo):
    files = {f"m{n}.py": topic(f"invoice total word{n} other{n}", 12) for n in range(6)}
    return make_repo(files | {".libucks/config.toml": "[routing]\ninit_bucket_size = 500\n"})


@pytest.mark.parametrize("budget", [120, 300, 2000])
def test_long_prose_stays_inside_the_budget(libucks, topics, stand_in, budget):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    stand_in.usual["text"] = "word " * 3000
    assert any("return" in passage.text for passage in ask(libucks, topics, max_tokens=budget).passages)


def test_librarians_write_their_notes_at_once(libucks, topics, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai", "librarian_notes = true"))
    stand_in.script = [{"text": "A note.", "delay": 1}] * 3
    assert ask(libucks, topics, max_tokens=8000).answer
    assert (len(stand_in.requests), stand_in.most_at_once) == (4, 3)
    assert stand_in.requests[-1]["messages"][-1]["content"].count("A note.") == 3


def test_a_repo_cannot_send_its_code_anywhere(libucks, repo, stand_in):
    repo.write({".libucks/config.toml": '[training]\nteacher = "openai"\n' + stand_in.config("openai")})
    libucks.configure(NO_EMBEDDINGS + 'local_model = "/nowhere"\n')
    libucks.cli("init", "--local", repo, "--trust")
    assert "No prose: /nowhere cannot be loaded" in ask(libucks, repo).text
    assert stand_in.requests == []


def test_summaries_are_opt_in_capped_and_cached(own, topics, stand_in):
    own.configure(NO_EMBEDDINGS + stand_in.config("anthropic", "concurrency = 2"))
    stand_in.usual |= {"text": "Title: Adding up invoices\nIt uses `made_up_name`.", "delay": 0.2}

    def titled():
        return sum(bucket["domain_label"] == "Adding up invoices" for bucket in topics.buckets().values())

    own.cli("init", "--local", topics, "--wait")
    assert (stand_in.requests, titled()) == ([], 0)
    assert "tokens are spent" in own.cli("init", topics, "--wait", "--summaries", "--summary-tokens", "800").stderr
    assert 0 < titled() < 6
    assert 120 * len(stand_in.requests) <= 800
    own.cli("init", "--local", topics, "--wait", "--summaries")
    assert (titled(), len(stand_in.requests), stand_in.most_at_once) == (6, 6, 2)
    assert all("`made_up_name` [not in" in file.read_text() for file in (topics / ".libucks/buckets").iterdir())

    own.stop()
    topics.write({"m0.py": topic("violin melody chord bow", 12)})
    own.ask("violin", topics)
    eventually(lambda: own.status(topics).largest_buckets[0].label == "Adding up invoices" and stand_in.requests[6:])
    own.cli("init", "--local", topics, "--wait")
    assert (titled(), len(stand_in.requests)) == (6, 7)
    assert "violin" in stand_in.requests[-1]["messages"][-1]["content"]


def test_only_the_translator_decodes():
    """A strategy's `decode` is the only one that is awaited."""
    callers = [
        file.name
        for file in Path(libucksd.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if (isinstance(node, ast.Await) and getattr(getattr(node.value, "func", None), "attr", "") == "decode")
        or (isinstance(node, ast.Attribute) and node.attr == "decode" and "strategy" in ast.unparse(node.value))
    ]
    assert set(callers) == {"translator.py"}
