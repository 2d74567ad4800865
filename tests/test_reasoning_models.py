"""Servers whose models think. Each stand-in behaves as its provider's documentation says."""

import pytest

from libucksd.thinking.providers.thoughts import ThoughtFilter, without_thoughts
from tests.support import NO_EMBEDDINGS, topic

ANSWER = "It adds tax in `compute_invoice_total`."
THOUGHT_TOKENS = 900


def limit_of(request):
    return request.get("max_completion_tokens") or request.get("max_tokens") or request["options"]["num_predict"]


def refusal(message):
    return {"status": 400, "error": message}


def thinks_unseen(request):
    return {} if limit_of(request) > THOUGHT_TOKENS else {"text": "", "stop": "length"}


def thinks_aloud(request):
    thought = "<think>\nLet me look at the invoice."
    if limit_of(request) > THOUGHT_TOKENS:
        return {"text": f"{thought}\n</think>\n\n{ANSWER}"}
    return {"text": thought, "stop": "length"}


def can_stop_thinking(request):
    switches = (request.get("think"), request.get("chat_template_kwargs", {}).get("enable_thinking"))
    return {} if False in switches or request.get("thinking") == {"type": "disabled"} else thinks_unseen(request)


def plain_openai(request):
    unknown = sorted(request.keys() & {"chat_template_kwargs", "reasoning_effort"})
    return refusal(f"Unrecognized request argument supplied: {unknown[0]}") if unknown else {}


def reasoning_openai(request):
    if "chat_template_kwargs" in request:
        return refusal("Unknown parameter: 'chat_template_kwargs'.")
    if "max_tokens" in request:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in request:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    return thinks_unseen(request)


def always_thinking_claude(request):
    if "thinking" in request:
        return refusal('"thinking.type.disabled" is not supported for this model.')
    return thinks_unseen(request)


@pytest.mark.parametrize(
    ("provider", "model", "requests", "has_room"),
    [
        ("anthropic", can_stop_thinking, 1, False),
        ("openai", can_stop_thinking, 1, False),
        ("ollama", can_stop_thinking, 1, False),
        ("openai", plain_openai, 2, False),
        ("openai", reasoning_openai, 4, True),
        ("anthropic", always_thinking_claude, 2, True),
        ("ollama", thinks_unseen, 2, True),
        ("openai", thinks_aloud, 2, True),
    ],
)
def test_the_prose_is_the_answer_and_the_way_to_ask_is_learned_once(
    libucks, repo, stand_in, provider, model, requests, has_room
):
    libucks.configure(NO_EMBEDDINGS + stand_in.config(provider))
    stand_in.usual["model"] = model
    for asked in range(2):
        assert libucks.ask("how is the invoice total computed", repo, strategy="text").answer == ANSWER
        assert len(stand_in.requests) == requests + asked
    assert (limit_of(stand_in.requests[-1]) > 200) == has_room


def test_an_error_that_only_names_an_option_is_reported(libucks, repo, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    stand_in.usual |= refusal("'max_tokens' is too large for this model's context")
    assert "is too large" in libucks.ask("invoice total", repo, strategy="text").text
    assert len(stand_in.requests) == 1


def test_room_to_think_does_not_lengthen_the_prose(libucks, repo, stand_in):
    libucks.configure(NO_EMBEDDINGS + stand_in.config("ollama", "max_tokens = 10"))
    stand_in.usual |= {"model": thinks_unseen, "text": "word " * 100}
    assert libucks.ask("invoice total", repo, strategy="text").answer == "word " * 7 + "word…"


def test_thinking_cannot_pass_the_cap_on_summaries(own, make_repo, stand_in):
    repo = make_repo({"a.py": topic("invoice total", 12)})
    own.configure(NO_EMBEDDINGS + stand_in.config("ollama"))
    stand_in.usual |= {"model": thinks_unseen, "text": "Title: Adding up invoices\nIt adds."}
    assert "tokens are spent" in own.cli("init", repo, "--wait", "--summaries", "--summary-tokens", "2000").stderr
    assert max(map(limit_of, stand_in.requests)) < 2000
    own.cli("init", repo, "--wait", "--summaries")
    assert own.status(repo).largest_buckets[0].label == "Adding up invoices"


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("\n<think>Hm.</think> Yes.", "Yes."),
        ("<thinking>Hm.</thinking>\nYes.", "Yes."),
        ("<think>Hm, and so on", ""),
        ("It strips `<think>` and `</think>`.", "It strips `<think>` and `</think>`."),
    ],
)
def test_no_thought_is_streamed(text, prose):
    pieces = []
    heard = ThoughtFilter(pieces.append)
    for letter in text:
        heard(letter)
    assert "".join(pieces) == without_thoughts(text) == prose


def test_a_thought_that_the_prompt_opened():
    assert without_thoughts("Hm.\n</think>\n\nYes.") == "Yes."
