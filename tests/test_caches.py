"""The cache strategy: its arithmetic on tiny models, and its life in the daemon."""

import pytest

from libucks_client.client import Client
from tests.support import NO_EMBEDDINGS, Libucks, function
from tests.tiny_models import make_tiny_model

pytestmark = pytest.mark.xdist_group("models")  # With the others that import torch.
FIRST, SECOND = "def add(a, b):\n    return a + b", "def greet(name):\n    print('hello, hello', name, name)"


@pytest.fixture(scope="module", params=["Qwen2", "Llama"])
def spec(request, tmp_path_factory):
    from libucksd.thinking.neural.messages import ModelSpec

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("torch.cpu.get_capabilities", dict)  # Exactness needs 32 bits.
        patch.setattr("os.nice", int)
        yield ModelSpec(str(make_tiny_model(tmp_path_factory.mktemp("tiny"), 32, request.param)), "cpu", "none")


def stock_logits(spec, ids):
    import torch
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(spec.name)(torch.tensor([ids])).logits[0].detach()


def test_one_cache_gives_the_logits_of_its_passage_as_text(spec, tmp_path):
    from libucksd.thinking.neural import handover, kv_store
    from libucksd.thinking.neural.messages import KvLimits

    stored = kv_store.KvStore(spec, KvLimits(tmp_path, 0, 1 << 20))
    stored.fetch(FIRST)
    context = handover.stitched(spec, [passage := stored.fetch(FIRST)])  # From disk.
    model = context.model
    asked = model.tokens("What is added?")
    expected = stock_logits(spec, model.turn()[0] + passage.ids + asked)[-len(asked) :]
    assert context.read(model.table[asked], keep=len(asked)).allclose(expected, atol=1e-4)


def test_moved_keys_equal_keys_encoded_in_place(spec):
    from libucksd.thinking.neural.context import Context, moved
    from libucksd.thinking.neural.models import language_model

    model = language_model(spec)
    ids, here, there = model.tokens(FIRST), Context(model), Context(model)
    there.position = 700
    for context in (here, there):
        context.read(model.table[ids])
    keys, wanted = here.last(len(ids))[0], there.last(len(ids))[0]
    assert not keys.allclose(wanted, atol=0.1)
    assert moved(model, keys, 700).allclose(wanted, atol=1e-3)


@pytest.mark.parametrize(
    ("family", "shape"),
    [
        ("SmolLM3", {"no_rope_layer_interval": 3, "pad_token_id": 0, "bos_token_id": 0}),
        ("StableLm", {}),  # It rotates a quarter of each key.
        ("Cohere", {"bos_token_id": 0}),  # It pairs a key's numbers otherwise.
    ],
)
def test_a_model_whose_caches_cannot_be_moved_is_refused_and_still_writes_text(libucks, repo, tmp_path, family, shape):
    model = make_tiny_model(tmp_path / "model", 32, family, **shape)
    libucks.configure(NO_EMBEDDINGS + f'local_model = "{model}"\n[text]\nmax_tokens = 8\n')
    assert "use the text strategy with it" in libucks.ask("invoice total", repo, strategy="cache").text
    assert "use the text strategy with it" in libucks.error("warm", "--repo", repo)
    assert libucks.ask("invoice total", repo, strategy="text").answer


def test_a_real_model_reads_a_moved_cache_as_it_does_the_text(monkeypatch, tmp_path):
    from libucksd.thinking.neural.exactness import cache_error
    from libucksd.thinking.neural.messages import ModelSpec
    from libucksd.thinking.neural.models import language_model

    monkeypatch.setenv("LIBUCKS_HOME", str(tmp_path))
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)  # Exactness needs 32 bits.
    monkeypatch.setattr("os.nice", int)
    model = language_model.__wrapped__(ModelSpec("HuggingFaceTB/SmolLM2-135M-Instruct", "cpu", "none"))
    assert cache_error(model) < 1e-3
    for code in (FIRST, SECOND):
        assert model.passage(code) + model.tokens("What is it?") == model.tokens(f"{code}\n\nWhat is it?")


def test_recomputing_all_of_a_seam_gives_the_text_again(spec):
    from libucksd.thinking.neural import handover, kv_store
    from libucksd.thinking.neural.models import language_model

    model = language_model(spec)
    passages = [kv_store.read_alone(spec, model.passage(text)) for text in (FIRST, SECOND, "x", FIRST)]
    expected = stock_logits(spec, [*model.turn()[0], *(token for own in passages for token in own.ids), 7])[-1:]
    whole, none = (handover.stitched(spec, passages, seam).read(model.table[[7]]) for seam in (1000, 0))
    assert whole.allclose(expected, atol=1e-4)
    assert not none.allclose(expected, atol=1e-4)


@pytest.mark.parametrize("question", ["Who?", "Who is it that adds, " * 30])
def test_caches_that_are_questioned_apart_are_read_as_each_passage_alone(spec, question):
    from libucksd.thinking.neural import kv_store, pointing
    from libucksd.thinking.neural.apart import held_whole
    from libucksd.thinking.neural.context import Context
    from libucksd.thinking.neural.models import language_model

    model, codes, held = language_model(spec), [FIRST, SECOND], []
    before, own = model.turn()[0], model.tokens(f"Question: {question}")
    for code in codes:
        ids, states = kv_store.read_alone(spec, model.passage(code))
        held.append(held_whole(states, pointing.hashes_of_tokens(model, code, ids), len(before)))
    attentions, likelihoods = pointing.attention_apart(model, kv_store.prefix_of(spec), question, codes, held)
    for code, attention, likelihood in zip(codes, attentions, likelihoods, strict=True):
        context, ids = Context(model), model.passage(code)
        context.read(model.table[before + ids])
        expected = pointing.attention_to_lines(context, question, [pointing.Passage(code, ids, len(before))])
        assert expected.shares.all()
        assert attention.lines == expected.lines
        assert attention.shares.allclose(expected.shares, atol=1e-4)
        logs = stock_logits(spec, before + ids + own)[-len(own) : -1].log_softmax(-1)
        assert float(likelihood) == pytest.approx(float(logs[range(len(logs)), own[1:]].sum()), rel=1e-4)


def test_a_cartridge_that_keeps_every_slot_is_the_caches(spec, monkeypatch, tmp_path):
    from libucksd.thinking.neural import cartridge, handover, kv_store
    from libucksd.thinking.neural.context import Context
    from libucksd.thinking.neural.models import language_model
    from libucksd.thinking.neural.pointing import Passage, attention_apart, attention_to_lines
    from libucksd.training.neural import compaction

    model, codes = language_model(spec), [FIRST, SECOND * 5]  # The second is longer than a window.
    first, second = (kv_store.read_alone(spec, model.passage(code)) for code in codes)
    small, (_, unfitted, fitted) = compaction.compact(spec, codes[1], 4)
    assert 4 * (small.keys.nbytes + small.values.nbytes) < second.states.nbytes
    assert fitted < unfitted
    monkeypatch.setattr(compaction, "_SHRINK", 1)
    cartridge.save(tmp_path / "both", {code: compaction.compact(spec, code, 1).cache for code in codes})
    loaded = list(cartridge.load(tmp_path / "both", model, [*codes, "another"]).values())
    prefix = kv_store.prefix_of(spec)
    start = prefix.shape[-2]

    expected = attention_to_lines(handover.stitched(spec, [second]), "Who?", [Passage(codes[1], second.ids, start)])
    attentions, _ = attention_apart(
        model, prefix, "Who?", codes, [cartridge.held(model, [one], start) for one in loaded]
    )
    assert expected.shares.all()
    assert attentions[1].shares.allclose(expected.shares, atol=1e-3)

    plain, packed = handover.stitched(spec, [first, second], seam=0), Context(model, prefix)
    packed.slots, packed.position = cartridge.held(model, loaded, start)
    assert packed.read(model.table[[7, 8]]).allclose(plain.read(model.table[[7, 8]]), atol=1e-3)


def test_a_long_line_leaves_room_for_the_other_part_of_a_question(spec):
    from libucksd.thinking.neural import answering
    from libucksd.thinking.neural.models import language_model

    long, short = "total = add(" + "a, " * 60 + "b)", "return a"
    written = answering.from_shares(language_model(spec), "Which?", [{long: 1}, {short: 1}], [], None, 40)
    first, second = written.text.strip("`\n").split("\n")
    assert first.startswith("total = add(a, a,")
    assert long.startswith(first)
    assert second == short


def test_text_and_caches_quote_whole_real_lines(spec):
    from libucksd.thinking.neural import answering, handover
    from libucksd.thinking.neural.messages import Handed
    from libucksd.thinking.prompts import Listing

    lines = [line.strip() for line in f"{FIRST}\n{SECOND}".split("\n")]
    from_text = answering.from_text(spec, "Why?", [Listing("a.py", FIRST), Listing("b.py", SECOND)], 120)
    from_caches = handover.answer(spec, None, "Why?", [Handed(SECOND), Handed(FIRST)], 120)
    for written in (from_text, from_caches):
        quoted = written.text.split("```")[1].strip().split("\n")
        assert 1 <= len(quoted) <= 2
        assert set(quoted) <= set(lines)
        assert not written.text.endswith("```")
    assert answering.from_text(spec, "Which is added?", [Listing("a.py", FIRST)], 120).text.endswith("```")


def test_a_rule_steers_the_text_and_a_loop_ends_it(spec):
    from libucksd.thinking.neural.context import Context
    from libucksd.thinking.neural.generation import generate
    from libucksd.thinking.neural.models import language_model

    model = language_model(spec)
    prompt = model.table[model.tokens(SECOND)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("libucksd.thinking.neural.generation._CHOICES", len(model.table))
        written = generate(Context(model), prompt, 200, allows=lambda text: text == "x" * (len(text) or 1))
    assert set(written.text) == {"x"}
    assert len(written.text) <= 16


def test_guessing_ahead_changes_no_token(spec):
    from libucksd.thinking.neural.context import Context
    from libucksd.thinking.neural.generation import generate
    from libucksd.thinking.neural.models import language_model

    model = language_model(spec)
    ids = model.tokens(SECOND)
    written = []
    for _ in range(24):
        written.append(int(stock_logits(spec, ids + written)[-1].argmax()))
    expected = generate(Context(model), model.table[ids], 24).text
    assert expected == model.tokenizer.decode(written, skip_special_tokens=True)
    for quotable in (written, [*written[:9], 5, *written[9:]]):
        assert generate(Context(model), model.table[ids], 24, quotable=quotable).text == expected


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    model = make_tiny_model(tmp_path_factory.mktemp("tiny"), 32)
    with Libucks(tmp_path_factory.mktemp("home")) as libucks:
        libucks.usual = NO_EMBEDDINGS + f'strategy = "cache"\nlocal_model = "{model}"\n[text]\nmax_tokens = 96\n'
        yield libucks


@pytest.fixture
def libucks(running):
    running.configure(running.usual)
    return running


def module(word):
    return "".join(
        function(f"{word}_{n}", f"part = cut_{word}{n}(size)\n    return join_{word}(part)") for n in range(3)
    )


def test_caches_are_filled_on_use_kept_by_content_and_capped(libucks, make_repo):
    def stored():
        return {file.name: file.stat().st_ino for file in (libucks.home.folder / "caches").glob("*")}

    repo = make_repo({"garden.py": module("garden")})
    before = stored()
    prose = libucks.ask("what does garden_1 cut?", repo).answer
    assert prose
    assert len(stored()) == len(before) + 1
    assert libucks.json("warm", "--repo", repo)["chunks"] == 3
    warmed = stored()
    assert len(warmed) == len(before) + 3

    libucks.stop()
    repo.git("mv", "garden.py", "moved.py")
    repo.write(
        {
            "moved.py": module("garden").replace("garden2", "edited"),
            ".libucks/config.toml": "[routing]\nmitosis_threshold = 1",
        }
    )
    prose = prose.replace("garden.py", "moved.py")
    assert libucks.ask("what does garden_1 cut?", repo).answer == prose
    assert libucks.status(repo).buckets == 3
    libucks.warm(repo)
    assert len(stored().items() - warmed.items()) == 1

    libucks.configure(libucks.usual + "[cache]\ndisk_mb = 1\nmemory_mb = 0\n")
    repo.write({f"m{n}.py": module(f"word{n}") for n in range(40)})
    assert "raise cache.disk_mb" in libucks.cli("warm", "--repo", repo).stdout
    files = list((libucks.home.folder / "caches").iterdir())
    assert sum(file.stat().st_size for file in files) <= 1 << 20
    for file in files:
        file.write_bytes(b"damaged")
    assert libucks.ask("what does garden_1 cut?", repo).answer == prose


def test_cartridges_resume_and_a_changed_bucket_falls_back(libucks, make_repo):
    files = {f"{word}.py": module(word) for word in ("violin", "engine", "river")}
    repo = make_repo(files | {".libucks/config.toml": "[routing]\ninit_bucket_size = 70\n"})

    def prose(*, cartridges):
        libucks.configure(libucks.usual + f"[cache]\ncartridges = {str(cartridges).lower()}\n")
        return libucks.ask("the part that violin_1 cuts", repo).answer

    def interrupt(progress):
        if progress and progress.label == "Training cartridges":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Client(libucks.home.folder, on_progress=interrupt).train_cartridges(repo, epochs=6)
    done = libucks.json("train-adapter", "--cartridges", "--epochs", "6", "--repo", repo)
    assert (done["buckets"], done["resumed"]) == (3, True)
    assert done["held_out_loss"] < done["held_out_loss_before"]
    assert libucks.train_cartridges(repo).trained == 0
    assert prose(cartridges=True) != prose(cartridges=False)
    repo.write({"violin.py": module("violin").replace("violin2", "edited")})
    assert prose(cartridges=True) == prose(cartridges=False)
    assert libucks.status(repo).models[-1].name == "2 of 3 buckets"


def test_arms_can_be_judged_on_what_retrieval_finds(libucks, make_repo, stand_in):
    body = (
        "part = cut_{0}(size)\n"
        + "    size += 1  # Filler, to reach a function's usual length.\n" * 10
        + "    return join_{0}(part)"
    )
    repo = make_repo(
        {"a.py": "".join(function(f"tune_{word}", body.format(word)) for word in ("harp", "flute", "drum"))}
    )
    scores = libucks.json("eval", "--repo", repo, "--arms", "text,selected,cold,cache", "--retrieval", "--count", "4")
    assert [(score["arm"], score["questions"]) for score in scores] == [
        (arm, 4) for arm in ("text", "selected", "cold", "cache")
    ]

    def right(reply):
        libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
        stand_in.script = [{"text": text} for text in reply]
        (score,) = libucks.compare_arms(repo, ["text"], 4, retrieval=True)
        return score.right, score.accuracy

    assert right(["No idea."] * 4) == ([False] * 4, 0)
    # Each answer is in the code that was shown, under a name that the repo does not have.
    shown = [request["messages"][-1]["content"].rpartition("\n\n")[0] for request in stand_in.requests]
    assert right(shown) == ([True] * 4, 1)
    assert right([shown[0], (repo / "a.py").read_text(), "No idea.", shown[3]]) == ([True, False, False, True], 0.5)
    questions = repo.path.with_name("questions.jsonl")
    questions.write_text('{"query": "which function joins the part of the harp?", "keywords": ["join_harp"]}')
    stand_in.script = [{"text": "It is `return join_harp(part)`."}]
    (score,) = libucks.json("eval", "--repo", repo, "--arms", "text", "--questions", questions)
    assert (score["right"], score["reachable"], score["invented"]) == ([False], 1, 1)
    questions.write_text('{"query": "which function?", "keywords": ["two words"]}')
    assert "one name or number" in libucks.error("eval", "--repo", repo, "--arms", "text", "--questions", questions)
    assert "leave those out" in libucks.error("eval", "--repo", repo, "--arms", "latent", "--retrieval")
