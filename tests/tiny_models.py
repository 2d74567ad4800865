"""Randomly initialised models, for running Qwen's code path in seconds."""

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def make_tiny_model(folder, width, family="Qwen2", **shape):
    import torch
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    words = [*sorted(ByteLevel.alphabet()), "<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = transformers.Qwen2Tokenizer(vocabulary, [], extra_special_tokens=words[-2:], chat_template=TEMPLATE)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(width)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(words),
        hidden_size=width,
        intermediate_size=64,
        num_hidden_layers=3,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=12_000,
        initializer_range=0.1,
        eos_token_id=vocabulary["<|endoftext|>"],
        **shape,
    )
    getattr(transformers, f"{family}ForCausalLM")(config).save_pretrained(folder)
    return folder
