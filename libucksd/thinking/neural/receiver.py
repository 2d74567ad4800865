"""The Base model with its LoRA, and the one function that builds its input for training and for serving."""

import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.tuners_utils import BaseTunerLayer
from safetensors.torch import load_file
from torch import Tensor

from libucks_client.errors import LibucksError
from libucksd.thinking.likely_lines import Shares
from libucksd.thinking.neural.adapter import CommunicationAdapter, K, Scored, SoftPrompt, States
from libucksd.thinking.neural.anchors import choose_anchors
from libucksd.thinking.neural.messages import Encoded, Pair
from libucksd.thinking.neural.models import language_model
from libucksd.thinking.weights import RETRAIN, TrainedWeights

Librarians = Sequence[Sequence[Encoded]]

_BEFORE_A_SENTENCE = "Explanation:"


class Reading(NamedTuple):
    """What the receiver is to answer from."""

    question: str
    librarians: Librarians
    soft: SoftPrompt | None = None
    lines: Sequence[str] = ()  # Those that the soft prompt stands for.


class Receiver:
    """`slot` names one of the model's LoRAs, so that training and serving do not share theirs."""

    def __init__(self, pair: Pair, slot: str, rank: int) -> None:
        self.encoder, self.model = language_model(pair.encoder), language_model(pair.receiver)
        if self.encoder.tokenizer.get_vocab() != self.model.tokenizer.get_vocab():
            raise LibucksError("local_model and base_model have different vocabularies; choose two of one family")
        self.widths = (self.encoder.table.shape[1], self.model.table.shape[1])
        self._slot = f"{slot}{rank}"
        # The frame reuses tokens that the model has, so its vocabulary stays as it is.
        vocabulary, eos = self.model.tokenizer.get_vocab(), self.model.tokenizer.eos_token_id
        self._frame = [vocabulary.get("<|im_start|>", eos), vocabulary.get("<|im_end|>", eos)]
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=["q_proj", "v_proj"])
        with warnings.catch_warnings(action="ignore"):  # It warns of a second LoRA, which is the point.
            inject_adapter_in_model(config, self.model.network, self._slot)
        self.lora = {
            "lora." + name.replace(f".{self._slot}.", "."): parameter
            for name, parameter in self.model.network.named_parameters()
            if f".{self._slot}." in name
        }
        for parameter in self.lora.values():
            parameter.data = parameter.data.float()
        self.adapter = CommunicationAdapter(*self.widths).to(self.model.table.device)

    def select(self) -> None:
        for module in self.model.network.modules():
            if isinstance(module, BaseTunerLayer):
                module.set_adapter(self._slot)

    def tensors(self) -> dict[str, Tensor]:
        return {f"adapter.{name}": tensor for name, tensor in self.adapter.state_dict().items()} | self.lora

    @torch.no_grad()
    def restore(self, saved: dict[str, Tensor]) -> None:
        own = self.tensors()
        if any(name not in saved or saved[name].shape != tensor.shape for name, tensor in own.items()):
            raise LibucksError(f"the weights do not fit these models; {RETRAIN}")
        for name, tensor in own.items():
            tensor.copy_(saved[name])

    def scored(self, librarians: Librarians, question: Encoded) -> Scored:
        return self.adapter.scored([list(map(self._states, own)) for own in librarians], self._states(question))

    def reading(self, question: str, librarians: Librarians, scored: Scored, shares: Shares) -> Reading:
        passages = [passage for own in librarians for passage in own]
        places, lines = choose_anchors(self.encoder, passages, shares, scored.scores[:, 1])
        soft = self.adapter([list(map(self._states, own)) for own in librarians], scored, places)
        return Reading(question, librarians, soft, lines)

    def quoting(self, lines: Sequence[str]) -> list[int]:
        """How an answer begins. Sentences may follow."""
        return [*self.model.tokens("".join(f"{line}\n" for line in lines)), self.model.tokenizer.eos_token_id]

    def read_back(self, written: Sequence[int]) -> list[int]:
        """The token that ends the quotes is read as a cue, since after it a base model would begin another document."""
        cue, end = self.model.tokens(_BEFORE_A_SENTENCE), self.model.tokenizer.eos_token_id
        return [own for token in written for own in (cue if token == end else [token])]

    def prompt(self, reading: Reading, *, text: bool, with_question: bool = True, token_share: float = 0) -> Tensor:
        """Code, if any; <bop>, K vectors, <eop>, if any; the question; and the cue to answer.

        `token_share` is the curriculum: that share of the vectors are the source's own tokens instead.
        """
        ids = [token for librarian in reading.librarians for passage in librarian for token in passage.ids]
        table = self.model.table
        parts = [table[self.model.tokens("Code:\n") + (ids if text else [])]]
        if reading.soft:
            split = int(token_share * K)
            tokens = table[[ids[source] for source in reading.soft.sources[:split].tolist()]]
            mixed = torch.cat([tokens, reading.soft.vectors[split:].to(tokens.dtype)])
            parts.append(self.adapter.frame(mixed, *table[self._frame]))
        cue = f"\nQuestion: {reading.question}\nAnswer:\n" if with_question else "\nAnswer:\n"
        return torch.cat([*parts, table[self.model.tokens(cue)]])

    def _states(self, encoded: Encoded) -> States:
        device = self.model.table.device
        return States(
            self.encoder.table[encoded.ids].float().to(device), torch.as_tensor(encoded.states, device=device)
        )


@cache
def receiver_for(pair: Pair, slot: str, rank: int) -> Receiver:
    return Receiver(pair, slot, rank)


@lru_cache(maxsize=4)
def read_weights(weights: TrainedWeights) -> dict[str, Any]:
    try:
        return load_file(weights.folder / weights.manifest.file)
    except Exception as error:
        raise LibucksError(f"cannot read the trained weights ({error}); {RETRAIN}") from None


def serving(pair: Pair, weights: TrainedWeights) -> Receiver:
    """With this repo's weights in place."""
    manifest = weights.manifest
    receiver = receiver_for(pair, "serve", manifest.lora_rank)
    if receiver.widths != (manifest.encoder_width, manifest.receiver_width):
        raise LibucksError(f"the weights were trained for models of other widths; {RETRAIN}")
    receiver.restore(read_weights(weights))
    receiver.select()
    receiver.adapter.eval()
    return receiver
