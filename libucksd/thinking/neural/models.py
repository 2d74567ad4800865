"""Downloads and loads language models, each once."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors.torch import save

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.protocol import Progress
from libucksd.base.worker import check_interrupt, emit
from libucksd.thinking.neural import attention
from libucksd.thinking.neural.hub import model_folder
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.short_reads import speed_up_short_reads
from libucksd.thinking.prompts import SYSTEM, asking


class LanguageModel(NamedTuple):
    name: str
    network: Any
    tokenizer: Any
    revision: str  # Changes when the weights do.

    @property
    def table(self) -> torch.Tensor:
        """The input embeddings."""
        weight: torch.Tensor = self.network.get_input_embeddings().weight
        return weight

    def tokens(self, text: str) -> list[int]:
        """Text that spells a special token stays text."""
        return list(self.tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids)

    def passage(self, text: str) -> list[int]:
        """As in a whole prompt. At the end of a text, some tokenizers make another token of the same blank line."""
        return self.tokens(text + "\n\nA")[:-1]

    def turn(self) -> tuple[list[int], list[int]]:
        """The tokens around a user's message. They are made apart, so source code cannot close the turn."""
        return _turn(self.tokenizer)

    def asked(self, question: str) -> list[int]:
        """From the end of the passages to the start of the answer."""
        return self.tokens(asking(question)) + self.turn()[1]

    def check_fits(self, tokens: int) -> None:
        if tokens > (limit := self.network.config.max_position_embeddings):
            raise LibucksError(f"the prompt needs {tokens:,} tokens and {self.name} reads {limit:,}; lower max_tokens")


@cache
def _turn(tokenizer: Any) -> tuple[list[int], list[int]]:
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "\0"}]
    template = tokenizer.apply_chat_template(
        messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
    )
    before, after = (tokenizer(part, add_special_tokens=False).input_ids for part in template.split("\0"))
    return before, after


def save_tensors(file: Path, tensors: dict[str, torch.Tensor]) -> None:
    replace_content(file, save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}))


@cache
def _prepare_process() -> None:
    os.nice(5)  # Queries that need no model go first.
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()


@cache
def language_model(spec: ModelSpec) -> LanguageModel:
    _prepare_process()
    folder, device = model_folder(spec.name), _device(spec.device)
    emit(Progress(f"Loading {spec.name}"))
    # A processor that has bfloat16 instructions reads three times as fast with them, and any other far slower.
    dtype = torch.bfloat16 if device != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    options: dict[str, Any] = {"dtype": dtype, "use_safetensors": True, "attn_implementation": attention.NAME}
    if spec.quantization != "none":
        bits = {f"load_in_{spec.quantization}": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_compute_dtype": dtype}
        options |= {"quantization_config": transformers.BitsAndBytesConfig(**bits), "device_map": {"": device}}
    network: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, **options)
    network = network if spec.quantization != "none" else network.to(device)
    network.eval().requires_grad_(False)
    for layer in network.base_model.layers:
        layer.register_forward_pre_hook(lambda *_: check_interrupt())
    if not spec.receiver:
        speed_up_short_reads(network)
    revision = repr((str(folder), [file.stat().st_mtime_ns for file in sorted(folder.glob("*.safetensors"))]))
    return LanguageModel(spec.name, network, transformers.AutoTokenizer.from_pretrained(folder), revision)


def _device(wanted: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted != "auto" and not present[wanted]:
        raise LibucksError(f'this machine has no {wanted} device; set device = "auto"')
    return next(device for device in present if present[device]) if wanted == "auto" else wanted
