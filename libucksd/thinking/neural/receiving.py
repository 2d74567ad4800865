"""The latent answer: the lines that the receiver reads from the latents and, if it is to explain, sentences."""

from collections.abc import Sequence
from functools import partial

import torch

from libucksd.base.worker import emit
from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural import answering
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.encoder import encode
from libucksd.thinking.neural.generation import generate
from libucksd.thinking.neural.heads import line_shares
from libucksd.thinking.neural.messages import Channels, LatentHandover, Pair
from libucksd.thinking.neural.receiver import Reading, Receiver, serving
from libucksd.thinking.quotes import lines_keep_to, whole_lines
from libucksd.thinking.weights import TrainedWeights


@torch.no_grad()
def receive(
    pair: Pair, weights: TrainedWeights, question: str, handover: LatentHandover, channels: Channels, max_tokens: int
) -> Completion:
    receiver, codes = serving(pair, weights), [listing.code for listing in handover.listings]
    reading, encoders_context = Reading(question, handover.librarians), None
    if channels.latent:
        reading, encoders_context = _reading(pair, receiver, question, handover)
    # With the passages in view, it strays from the lines that the latents stand for.
    prompt = receiver.prompt(reading, text=channels.text and not channels.latent)
    lines, is_cut = _quoted(Context(receiver.model), prompt, "\n".join(codes), max_tokens)
    quote, written = prompts.quote(lines), receiver.quoting(lines)
    emit(quote)
    room = max_tokens - len(written)
    if lines and not answering.wants_sentences(question, room):
        return Completion(quote.strip(), is_cut)
    if encoders_context and channels.text:  # The receiver knows only the forms of its training's sentences.
        said = answering.sentences(encoders_context, receiver.encoder.asked(question), codes, room)
    else:
        context = Context(receiver.model)
        context.read(prompt)
        said = answering.sentences(context, receiver.read_back(written), lines or codes, room)
    return said._replace(text=quote + said.text)


def _reading(pair: Pair, receiver: Receiver, question: str, handover: LatentHandover) -> tuple[Reading, Context]:
    """The encoder's attention follows any wording, which an adapter cannot learn from one repo."""
    encoder, (librarians, listings) = receiver.encoder, handover
    context, passages = answering.read_listings(encoder, listings, len(encoder.asked(question)))
    shares = line_shares(pair.encoder, context, question, passages)
    scored = receiver.scored(librarians, encode(pair.encoder, question))
    return receiver.reading(question, librarians, scored, shares), context


def _quoted(context: Context, prompt: torch.Tensor, code: str, max_tokens: int) -> tuple[Sequence[str], bool]:
    rule, quotable = partial(lines_keep_to, code), context.model.tokens(code)
    written = generate(context, prompt, max_tokens, quotable=quotable, allows=rule, quietly=True)
    return whole_lines(code, written.text), written.cut_off
