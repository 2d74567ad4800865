"""The one decoding loop, for text prompts and for latent ones."""

import torch
from transformers import GenerationConfig, TextStreamer

from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model
from libucksd.thinking.prompts import SYSTEM
from libucksd.thinking.strategy import Completion
from libucksd.worker import emit

_PLACEHOLDER = "\0"
_LOOP_TOKENS = 16


class _Streamer(TextStreamer):
    def on_finalized_text(self, text: str, stream_end: bool = False) -> None:
        emit(text)


def chat(spec: ModelSpec, prompt: str, max_tokens: int) -> Completion:
    model = language_model(spec)
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": _PLACEHOLDER}]
    template = model.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    # Tokenized apart, so that source code cannot close the turn and speak as someone else.
    before, after = (model.tokenizer(part, add_special_tokens=False).input_ids for part in template.split(_PLACEHOLDER))
    return generate(model, model.table[[*before, *model.tokens(prompt), *after]], max_tokens)


@torch.inference_mode()
def generate(model: LanguageModel, embeddings: torch.Tensor, max_tokens: int, stop: int | None = None) -> Completion:
    """Greedy, so that one question has one answer."""
    model.check_fits(len(embeddings) + max_tokens)
    own = model.network.generation_config.eos_token_id
    ends = {
        end
        for end in (model.tokenizer.eos_token_id, stop, *(own if isinstance(own, list) else [own]))
        if end is not None
    }
    config = GenerationConfig(
        max_new_tokens=max_tokens,
        do_sample=False,
        repetition_penalty=1.0,
        eos_token_id=list(ends),
        pad_token_id=min(ends),
    )
    ids = model.network.generate(
        inputs_embeds=embeddings[None],
        attention_mask=torch.ones(1, len(embeddings), dtype=torch.long, device=embeddings.device),
        generation_config=config,
        stopping_criteria=[_is_looping],
        streamer=_Streamer(model.tokenizer, skip_special_tokens=True),
    )[0].tolist()
    text = model.tokenizer.decode(ids, skip_special_tokens=True)
    return Completion(text, ids[-1] not in ends, len(embeddings) + len(ids))


def _is_looping(ids: torch.Tensor, _scores: object, **_: object) -> torch.Tensor:
    """A small model that has begun to repeat itself never stops."""
    if ids.shape[1] < 2 * _LOOP_TOKENS:
        return torch.zeros(1, dtype=torch.bool, device=ids.device)
    earlier = ids[:, :-_LOOP_TOKENS].unfold(1, _LOOP_TOKENS, 1)
    return (earlier == ids[:, None, -_LOOP_TOKENS:]).all(2).any(1)
