"""The compressor and the CommunicationAdapter: any number of Librarians' states in, K soft tokens out.

A vector that averages a passage keeps its topic and loses its names. So each output here is anchored at one
position of one passage, chosen for the question: its residual is that position's input state, and attention
adds its context.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

K = 32
_WIDTH = 128
_HEADS = 8
_GAPS = (1, 2, 4)


class States(NamedTuple):
    """One row a token."""

    inputs: Tensor  # The encoder's embeddings.
    hidden: Tensor


class Scored(NamedTuple):
    """Every token of every passage, in the light of the question."""

    features: Tensor
    scores: Tensor  # Two logits: worth passing on, and part of the answer.


class SoftPrompt(NamedTuple):
    vectors: Tensor  # K x the receiver's width.
    sources: Tensor  # Each vector's anchor, counted through all passages in order.
    candidates: Tensor  # The tokens that the Librarians passed on...
    rescored: Tensor  # ...and their logits once they have been compared.


class Compressor(nn.Module):
    """Attentive pooling of one Librarian's tokens to K vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.1), nn.Linear(width, _WIDTH))
        self.echo = nn.Linear(4, _WIDTH)
        self.ask = nn.MultiheadAttention(_WIDTH, _HEADS, batch_first=True)
        self.intent = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 2 * _WIDTH))
        self.nearby = nn.ModuleList(nn.Conv1d(_WIDTH, _WIDTH, 3, padding=gap, dilation=gap) for gap in _GAPS)
        self.heed = nn.Linear(_WIDTH, _HEADS)
        self.gist = nn.Linear(_WIDTH, _WIDTH)
        self.mix = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.LayerNorm(_WIDTH))
        self.score = nn.Linear(_WIDTH, 2)
        self.query = nn.Parameter(torch.randn(K, _WIDTH) * 0.02)
        self.pool = nn.MultiheadAttention(_WIDTH, _HEADS)

    def features(self, passages: Sequence[States], question: States) -> Tensor:
        asked = self.read(question.hidden)
        tokens = self.read(torch.cat([passage.hidden for passage in passages]))
        tokens = tokens + self.echo(torch.cat([_echoes(passage.inputs, question.inputs) for passage in passages]))
        gain, shift = self.intent(asked.mean(0)).chunk(2)
        tokens = tokens * (1 + gain) + shift + self.ask(tokens, asked, asked, need_weights=False)[0]
        parts = tokens.split([len(passage.hidden) for passage in passages])
        mixed: Tensor = self.mix(torch.cat([self._in_context(part) for part in parts]))
        return mixed

    def _in_context(self, tokens: Tensor) -> Tensor:
        """Each token learns of those around it, then of its whole passage: is this the function asked about?"""
        for convolution in self.nearby:
            tokens = tokens + functional.gelu(convolution(functional.layer_norm(tokens, (_WIDTH,)).T).T)
        tokens = functional.layer_norm(tokens, (_WIDTH,))
        heads = self.heed(tokens).softmax(0)[:, :, None] * tokens.view(len(tokens), _HEADS, -1)
        result: Tensor = tokens + self.gist(heads.sum(0).ravel())
        return result

    def forward(self, features: Tensor, worth: Tensor) -> tuple[Tensor, Tensor]:
        anchors = worth.topk(min(K, len(worth))).indices.sort().values
        queries = features[anchors] + self.query[: len(anchors)]
        return anchors, features[anchors] + self.pool(queries, features, features, need_weights=False)[0]


class CommunicationAdapter(nn.Module):
    align: Tensor  # From the encoder's input space to the receiver's.
    scale: Tensor  # The size of a receiver's embedding.

    def __init__(self, encoder_width: int, receiver_width: int) -> None:
        super().__init__()
        self.compressor = Compressor(encoder_width)
        layer = nn.TransformerEncoderLayer(_WIDTH, _HEADS, 2 * _WIDTH, dropout=0, norm_first=True, batch_first=True)
        self.between = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.rescore = nn.Linear(_WIDTH, 2)
        self.query = nn.Parameter(torch.randn(K, _WIDTH) * 0.02)
        self.gather = nn.MultiheadAttention(_WIDTH, _HEADS)
        self.output = nn.Linear(_WIDTH, receiver_width)
        self.stress = nn.Linear(2, receiver_width, bias=False)
        for parameter in (*self.output.parameters(), *self.stress.parameters(), *self.rescore.parameters()):
            nn.init.zeros_(parameter)  # So the receiver can read the output from the first step.
        self.register_buffer("align", torch.zeros(encoder_width, receiver_width))
        self.register_buffer("scale", torch.ones(()))

    @torch.no_grad()
    def fit_alignment(self, encoder_table: Tensor, receiver_table: Tensor) -> None:
        """Least squares over the vocabulary that the two models share."""
        size = min(len(encoder_table), len(receiver_table))
        source, target = encoder_table[:size].float().cpu(), receiver_table[:size].float().cpu()
        gram = (source.T @ source).double()
        gram += 1e-6 * gram.diagonal().mean() * torch.eye(len(gram))
        self.align.copy_(torch.linalg.solve(gram, (source.T @ target).double()).float())
        self.scale.copy_(target.std())

    def scored(self, librarians: Sequence[Sequence[States]], question: States) -> Scored:
        features = self.compressor.features([passage for own in librarians for passage in own], question)
        return Scored(features, self.compressor.score(features))

    def forward(self, librarians: Sequence[Sequence[States]], scored: Scored, wanted: list[int]) -> SoftPrompt:
        """The output is anchored at the `wanted` tokens. Each Librarian passes on those, and its best others."""
        passages, (features, scores) = [passage for own in librarians for passage in own], scored
        worth = scores.detach().sigmoid().sum(1)
        worth[wanted] = torch.inf
        anchors, pooled, start = [], [], 0
        for librarian in librarians:
            end = start + sum(len(passage.hidden) for passage in librarian)
            positions, vectors = self.compressor(features[start:end], worth[start:end])
            anchors.append(positions + start)
            pooled.append(vectors)
            start = end
        candidates, slots = torch.cat(anchors), self.between(torch.cat(pooled))
        rescored = scores[candidates] + self.rescore(slots)
        chosen = torch.searchsorted(candidates, candidates.new_tensor(wanted + wanted[-1:] * (K - len(wanted))))
        gathered = slots[chosen] + self.gather(slots[chosen] + self.query, slots, slots, need_weights=False)[0]
        learned = 0.1 * self.output(functional.layer_norm(gathered, (_WIDTH,))) + 8 * self.stress(
            rescored[chosen].sigmoid()
        )
        residual = torch.cat([passage.inputs for passage in passages])[candidates[chosen]] @ self.align
        return SoftPrompt(residual + self.scale * learned, candidates[chosen], candidates, rescored)

    @staticmethod
    def frame(soft_prompt: Tensor, bop: Tensor, eop: Tensor) -> Tensor:
        return torch.cat([bop[None], soft_prompt.to(bop.dtype), eop[None]])


def _echoes(passage: Tensor, question: Tensor) -> Tensor:
    """How closely each token, and the pairs that it is in, occur in the question; and how near the top it is."""
    same = functional.normalize(passage, dim=1) @ functional.normalize(question, dim=1).T
    single = same.amax(1) ** 4
    pairs = (same[1:, 1:] * same[:-1, :-1]).amax(1) ** 4
    early = torch.exp(-torch.arange(len(passage), device=passage.device) / 16)
    return 3 * torch.stack([single, functional.pad(pairs, (1, 0)), functional.pad(pairs, (0, 1)), early], 1)
