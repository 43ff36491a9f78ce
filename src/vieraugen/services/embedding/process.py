"""The child process that turns texts into vectors. The model takes over a gigabyte while loaded."""

import os
from functools import cache
from typing import Any

from vieraugen.services.children.serving import serve

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")


@cache
def _model() -> Any:
    from embed_anything import EmbeddingModel
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # embed-anything reads the same cache, but its own download knows no proxy or mirror settings.
    for name in FILES:
        if not isinstance(try_to_load_from_cache(MODEL, name), str):
            hf_hub_download(MODEL, name)
    return EmbeddingModel.from_pretrained_hf(MODEL)


def embed(texts: list[str]) -> list[list[float]]:
    from embed_anything import embed_query

    return [each.embedding for each in embed_query(texts, _model())]


if __name__ == "__main__":
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    # Its threads wait for each other by spinning, which starves them all beside a language model.
    for library in ("OMP", "MKL", "RAYON"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    serve(embed)
