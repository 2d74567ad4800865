"""A Librarian's reading of a passage: the Instruct model's hidden states."""

import torch

from libucksd.thinking.neural.messages import Encoded, ModelSpec
from libucksd.thinking.neural.models import language_model


@torch.no_grad()
def encode(spec: ModelSpec, text: str, *, with_states: bool = True) -> Encoded:
    """Passages and the question are read apart and whole, so neither can push the other out."""
    model = language_model(spec)
    ids = model.tokens(text + "\n")
    model.check_fits(len(ids) + 1)
    if not with_states:
        return Encoded(text, ids, None)
    config = model.network.config
    depth = config.num_hidden_layers
    # Early layers say what a token is in its context. Later ones say what comes next, at three times the cost.
    config.num_hidden_layers = max(depth // 3, 1)
    try:
        # The first position's state is an outlier whatever its token, so give it one that does not matter.
        embeddings = model.table[[*model.tokens("\n")[:1], *ids]]
        states = model.network.base_model(inputs_embeds=embeddings[None], use_cache=False).last_hidden_state
    finally:
        config.num_hidden_layers = depth
    return Encoded(text, ids, states[0, 1:].float().cpu().numpy())
