"""Turns a Llama-style model's safetensors into one GGUF file, a slice at a time."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from gguf import GGMLQuantizationType as Bits
from numpy.typing import NDArray
from safetensors import safe_open

from vieraugen.errors import ModelError
from vieraugen.models.embedded import four_bits
from vieraugen.models.model import Readiness
from vieraugen.texts import say

_ARCHITECTURES = {"smollm3": gguf.MODEL_ARCH.SMOLLM3, "llama": gguf.MODEL_ARCH.LLAMA}
# llama.cpp splits text by a named rule, and the vocabulary's size tells these families apart.
_SPLITTERS = {("smollm3", 128256): "smaug-bpe", ("llama", 49152): "smollm"}
# Few enough to stay in the processor's cache.
_ROWS_AT_ONCE = 32


def convert(folder: Path, target: Path, report: Callable[[Readiness], None]) -> None:
    shards = sorted(folder.glob("*.safetensors"))
    described = (folder / "config.json").exists() and (folder / "tokenizer.json").exists()
    config = json.loads((folder / "config.json").read_bytes()) if described else {}
    family = (config.get("model_type", ""), config.get("vocab_size", 0))
    if family not in _SPLITTERS or not shards:
        raise ModelError("embedded.unsupported", source=folder)

    draft = target.with_suffix(".part")
    architecture = _ARCHITECTURES[family[0]]
    writer = gguf.GGUFWriter(draft, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"], _SPLITTERS[family])

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = []
    for shard, name, shape in _tensors_in(shards):
        ours = names.get_name(name, try_suffixes=(".weight",)) or name
        bits = _bits_for(ours, shape)
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, bits)))
        writer.add_tensor_info(ours, shape, np.dtype(np.float32), size, bits)
        tensors.append((shard, name, bits))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (shard, name, bits) in enumerate(tensors):
            report(Readiness("preparing", say("embedded.converting"), done / len(tensors)))
            writer.write_tensor_data(_quantized(shard, name, bits, config))
    finally:
        writer.close()
    draft.replace(target)


def _tensors_in(shards: list[Path]) -> Iterator[tuple[Path, str, list[int]]]:
    for shard in shards:
        with safe_open(shard, "numpy") as file:
            for name in list(file.keys()):
                yield shard, name, file.get_slice(name).get_shape()


def _bits_for(name: str, shape: list[int]) -> Bits:
    if len(shape) == 1:
        return Bits.F32
    # Keys and values are few weights, and copying a figure from the prompt rests on them.
    sensitive = ("token_embd.", "attn_k.", "attn_v.")
    whole_blocks = shape[-1] % four_bits.BLOCK == 0
    return Bits.Q4_K if whole_blocks and not any(part in name for part in sensitive) else Bits.Q8_0


def _quantized(shard: Path, name: str, bits: Bits, config: dict[str, Any]) -> NDArray[Any]:
    # Opened anew for each tensor: pages of an open file would add up to its whole size in memory.
    with safe_open(shard, "numpy") as file:
        weights: NDArray[Any] = file.get_tensor(name)
    if name.endswith(("q_proj.weight", "k_proj.weight")):
        # llama.cpp rotates neighbouring rows, where transformers pairs the two halves of a head.
        heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
        halves = weights.reshape(heads, 2, -1, weights.shape[1])
        weights = halves.swapaxes(1, 2).reshape(weights.shape)
    slices = np.array_split(weights, -(-len(weights) // _ROWS_AT_ONCE))
    quantize = four_bits.quantize if bits is Bits.Q4_K else partial(gguf.quantize, qtype=bits)
    return np.concatenate([quantize(rows.astype(np.float32)) for rows in slices])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
