"""Local models: a tiny Qwen2 pair of two widths, and one real model."""

import hashlib
import json
import lzma
import os
import re
from pathlib import Path

import psutil
import pytest

from libucks_client.client import Client
from libucks_client.errors import LibucksError
from libucks_client.protocol import ARMS
from tests.support import BILLING, NO_EMBEDDINGS, Libucks, eventually, function, topic
from tests.tiny_models import make_tiny_model

pytestmark = pytest.mark.xdist_group("models")
QUESTION = "how is the invoice total computed"
WORDS = "garden violin engine saddle".split()  # The last two names are held out of training.
TEMPLATE = "def tidy_{w}(first_{w}):\n    first_{w}.cut()\n    return join_{w}(first_{w})\n"


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    encoder, receiver = (make_tiny_model(tmp_path_factory.mktemp("qwen"), width) for width in (64, 128))
    return NO_EMBEDDINGS + f'local_model = "{encoder}"\nbase_model = "{receiver}"\n'


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Libucks(tmp_path_factory.mktemp("home")) as libucks:
        libucks.cli("daemon", "start", env={"ANTHROPIC_API_KEY": "made-up"})  # A key alone must send no code.
        yield libucks


@pytest.fixture
def libucks(running, config):
    running.configure(config)
    return running


@pytest.fixture
def repo(make_repo):
    # Training takes as long as there are facts to ask about, and each of these has one.
    tidy = "def tidy_{w}():\n    return join_{w}()\n"
    return make_repo({"src/billing.py": BILLING} | {f"{word}.py": tidy.format(w=word) for word in WORDS})


def prose(libucks, repo, strategy="latent"):
    answer = libucks.ask(QUESTION, repo, strategy=strategy, max_tokens=400)
    assert answer.passages
    return answer.answer or answer.text.split("\n")[1]


def saved(trained):
    from safetensors.torch import load_file

    (file,) = Path(trained.folder).glob("*.safetensors")
    tensors = load_file(file)
    return [{n: t.tolist() for n, t in tensors.items() if n.startswith(part)} for part in ("adapter.", "lora.")]


def test_training_gives_each_repo_its_own_weights_without_a_restart(libucks, repo, make_repo, config):
    assert "no trained weights" in prose(libucks, repo)
    assert "no trained weights" in libucks.error("train-adapter", "--repo", repo, "--receiver-only")
    pid = libucks.start().pid
    assert "Held-out loss" in libucks.cli("init", "--local", repo, "--train", "--no-teacher", "--epochs", "1").stdout
    first = prose(libucks, repo)
    assert not first.startswith("No prose")

    # So few steps can teach only what the answers have in common.
    body = '"""Puts all the things back in their places."""\n    shelf.fill()'
    other = make_repo({f"{word}.py": function(f"total_{word}", body) for word in [*WORDS, "invoice"]}, "other")
    trained = libucks.train(other, epochs=3)
    assert trained.held_out_loss < trained.held_out_loss_before
    assert bool(trained.warnings) == (trained.separation < 0.01)
    assert prose(libucks, other) != first
    assert prose(libucks, repo) == first
    assert libucks.start().pid == pid
    assert [(m.role, m.state) for m in libucks.status(repo).models[1:]] == [
        ("language", "loaded"),
        ("receiver", "loaded"),
    ]

    scores = libucks.json("eval", "--repo", repo, "--arms", "all", "--count", "2")
    assert [score["arm"] for score in scores] == list(ARMS)

    libucks.forget(repo)
    assert prose(libucks, repo) == first
    libucks.configure(config + "lora_rank = 8\n")
    assert "trained with lora_rank 16, not 8" in prose(libucks, repo)
    libucks.configure(config)
    manifest = Path(trained.folder, "manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"receiver_width": 48}))
    assert "other widths" in prose(libucks, other)


def test_each_phase_trains_its_own_part(libucks, repo):
    adapter, lora = saved(libucks.train(repo, receiver=False, epochs=1))
    assert {name.split(".")[-3] for name in lora} == {"q_proj", "v_proj"}
    assert not any(any(map(any, values)) for name, values in lora.items() if "lora_B" in name)
    adapter_after, lora_after = saved(libucks.train(repo, adapter=False, epochs=1))
    assert adapter_after == adapter
    assert lora_after != lora


def test_interrupted_training_resumes_to_the_same_weights_and_queries_go_on(libucks, repo):
    whole = libucks.train(repo, epochs=1)

    def interrupt(progress):
        if progress and "Phase 2" in progress.note:
            assert libucks.ask(QUESTION, repo).passages
            raise KeyboardInterrupt

    expected = saved(whole)
    with pytest.raises(KeyboardInterrupt):
        Client(libucks.home.folder, on_progress=interrupt).train(repo, epochs=1)
    eventually(Path(whole.folder, "checkpoint.safetensors").exists)
    resumed = libucks.train(repo, epochs=1)
    assert (whole.resumed, resumed.resumed) == (False, True)
    assert saved(resumed) == expected


def test_only_a_teacher_that_the_user_names_sees_the_code(libucks, repo, stand_in, config):
    stand_in.usual["text"] = "Q: Which helper cuts the part?\nA: the cutter"
    libucks.configure(config + stand_in.config("anthropic"))
    plain = libucks.train(repo, receiver=False, epochs=1)
    libucks.configure(config + '[training]\nteacher = "anthropic"\n' + stand_in.config("anthropic"))
    libucks.cli("train-adapter", "--repo", repo, "--no-teacher", "--epochs", "1")
    assert stand_in.requests == []
    taught = libucks.train(repo, receiver=False, epochs=1)
    assert taught.examples == plain.examples + len(stand_in.requests) > plain.examples


def test_weights_and_a_cartridge_of_format_1_are_found_and_used(libucks, make_repo, tmp_path):
    """Release 0.1.0 trained them on this repo. Each large tensor repeats its first values, so that it compresses."""
    sample, home = Path(__file__).with_name("format_1"), libucks.home.folder
    encoder, receiver = make_tiny_model(tmp_path / "encoder", 16), make_tiny_model(tmp_path / "receiver", 32)
    repo = make_repo({"shed.py": "\n\n".join(TEMPLATE.format(w=word) for word in WORDS)})
    manifest = (sample / "manifest.json").read_text().replace("@MODELS@", str(tmp_path))
    weights = home / "weights" / f"repo-{hashlib.sha256(os.fsencode(repo)).hexdigest()[:12]}"
    key = f"{encoder}\0" + "1d5fd66436c1a57a978c4b6e06a4ca442e66d70b72f03ab7a1b85f7fc558114c"
    cartridge = home / "cartridges" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
    for file, content in (
        (weights / "manifest.json", manifest.encode()),
        (weights / json.loads(manifest)["file"], lzma.decompress((sample / "weights.safetensors.xz").read_bytes())),
        (cartridge, (sample / "cartridge.safetensors").read_bytes()),
    ):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    models = f'local_model = "{encoder}"\nbase_model = "{receiver}"\nlora_rank = 2\n'
    libucks.configure(NO_EMBEDDINGS + models + 'strategy = "cache"\n[text]\nmax_tokens = 12\n')
    question = "which shed function joins the violin?"
    assert libucks.ask(question, repo, strategy="latent").answer
    assert libucks.status(repo).models[-1].name == "1 of 1 buckets"
    assert libucks.ask(question, repo).answer
    cartridge.write_bytes(b"damaged")
    assert "cannot read the cartridge" in libucks.ask(question, repo).text


def test_too_little_to_train_on(libucks, make_repo):
    with pytest.raises(LibucksError, match="too little"):
        libucks.train(make_repo({"a.md": "# Nothing"}))


def test_a_prompt_that_does_not_fit_is_refused_whole(libucks, make_repo):
    repo = make_repo({"a.py": topic("invoice total", 400)})
    answer = libucks.ask("invoice total", repo, strategy="text", max_tokens=20_000)
    assert "No prose: the prompt needs" in answer.text


@pytest.mark.parametrize("bits", ["8bit", "4bit"])
def test_quantized_models_write(libucks, repo, config, bits):
    libucks.configure(config + f'quantization = "{bits}"\n')
    assert not prose(libucks, repo, "text").startswith("No prose")


def test_the_separation_loss_is_a_divergence_with_gradients_on_both_paths():
    import torch

    from libucksd.training.neural.losses import separation

    correct, wrong = (torch.tensor(logits, requires_grad=True) for logits in ([2.0, 0.0], [0.0, 2.0]))
    assert separation(correct, correct).item() == pytest.approx(0, abs=1e-6)
    assert separation(50 * correct, 50 * wrong).item() == pytest.approx(0.6931, abs=1e-4)
    separation(correct, wrong).backward()
    assert correct.grad.any()
    assert wrong.grad.any()


@pytest.mark.parametrize("librarians", [1, 3])
def test_soft_tokens_differ_however_many_librarians_there_are(librarians):
    import torch

    from libucksd.thinking.neural.adapter import CommunicationAdapter, States

    torch.manual_seed(0)
    adapter = CommunicationAdapter(16, 24)
    adapter.fit_alignment(torch.randn(100, 16), torch.randn(100, 24))
    question, *passages = (States(torch.randn(50, 16), torch.randn(50, 16)) for _ in range(librarians + 1))
    held, wanted = [[passage] for passage in passages], [50 * librarians - 1, *range(31)]
    soft = adapter(held, adapter.scored(held, question), wanted)
    assert soft.vectors.shape == soft.vectors.unique(dim=0).shape == (32, 24)
    assert soft.sources.tolist() == wanted


def test_latents_are_anchored_at_the_likeliest_lines_and_a_long_one_is_cut_at_words(monkeypatch, tmp_path):
    import torch

    from libucksd.thinking.neural.anchors import choose_anchors
    from libucksd.thinking.neural.encoder import encode
    from libucksd.thinking.neural.messages import ModelSpec
    from libucksd.thinking.neural.models import language_model

    monkeypatch.setattr("os.nice", int)
    spec = ModelSpec(str(make_tiny_model(tmp_path, 16)), "cpu", "none")  # Each byte is a token.
    long = "send(the_first_one, the_second_one, florin, the_last_but_one, the_last)"
    codes = ["if a:\n\n    b = 1", f"c = 2\n{long}"]
    passages, text = [encode(spec, code, with_states=False) for code in codes], "\n".join(codes) + "\n"
    logits = torch.full([len(text)], -4.0)
    logits[text.index("florin")] = 0

    def chosen(shares):
        places, lines = choose_anchors(language_model(spec), passages, [shares], logits)
        assert "".join(text[place] for place in places).split() == " ".join(lines).split()
        return lines

    assert chosen({"b = 1": 0.4, "c = 2": 0.5, "if a:": 0.1}) == ["c = 2", "b = 1"]
    assert chosen({"b = 1": 0.5, long: 0.4}) == chosen({}) == [", florin,"]


def test_a_real_model_answers_stops_when_cancelled_and_unloads_when_idle(own, repo):
    config = NO_EMBEDDINGS + 'strategy = "text"\nlocal_model = "HuggingFaceTB/SmolLM2-135M-Instruct"\n'
    own.configure(config + "[text]\nmax_tokens = 40\n")
    assert "No prose: the model is still loading" in own.ask(QUESTION, repo, prose_patience_s=2).text
    reply = own.json("query", QUESTION, "--repo", repo)
    assert any(word in reply["answer"].lower() for word in ("invoice", "total", "tax"))
    quote, number = re.match(r"`(.+)`(?:\n`.+`)? \(src/billing.py:(\d+)", reply["answer"]).groups()
    assert quote == BILLING.split("\n")[int(number) - 1].strip()
    assert reply["timings"]["first_token_s"] < reply["timings"]["total_s"]

    def interrupt(progress):
        if progress and progress.label == "Thinking":
            raise KeyboardInterrupt

    repo.write({"src/billing.py": topic("invoice total", 200)})
    with pytest.raises(KeyboardInterrupt):
        Client(own.home.folder, on_progress=interrupt).query("total invoice", repo, max_tokens=3000)
    worker = max(psutil.Process(own.start().pid).children(), key=lambda child: child.memory_info().rss)
    eventually(lambda: worker.cpu_percent(0.3) == 0, seconds=5)
    own.configure(config + "[daemon]\nidle_minutes = 0.01\n")
    eventually(lambda: not worker.is_running())
    assert own.status(repo).models[1].state == "not loaded"
