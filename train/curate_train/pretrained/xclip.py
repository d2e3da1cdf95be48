"""X-CLIP, which embeds clips and sentences in one space."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_train.pretrained.runtime import Network, load_frozen
from curate_train.pretrained.weights import Weights

FRAMES = 8
PATCH_PIXELS = 32
GRID = 7
# The network was trained on squares. Five of its seven columns hold a crop undistorted, for 30% less work.
HEIGHT, WIDTH = GRID * PATCH_PIXELS, 5 * PATCH_PIXELS
TOKENS = 77
END_TOKEN = 49407
REACHES = Path(__file__).with_name("xclip_reaches.npy")

WEIGHTS = Weights(
    "microsoft/xclip-base-patch32",
    revision="a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    sha256="abf286e8cdd0612761c3e42d3a55eca998382dfa67a04a0f3fdcdfa4f150cdbb",
    megabytes=786,
)
TOKENIZER = replace(
    WEIGHTS,
    file_name="tokenizer.json",
    sha256="a75dc79c6ec004a7e2d346c20e0af8d29aa2b251ea356964718aef8b8f052e80",
    megabytes=2,
)


def _build_video(path: Path) -> Any:
    from curate_train.pretrained.xclip_network import build_video

    return build_video(path)


def _build_text(path: Path) -> Any:
    from curate_train.pretrained.xclip_network import build_text

    return build_text(path)


def _quantise(graph: Any, weight_bits: int) -> None:
    from curate_train.pretrained.quantising import quantise_transformer

    quantise_transformer(graph, np.load(REACHES), weight_bits)


XCLIP_VIDEO = Network(WEIGHTS, _build_video, graph="video-1", quantise=_quantise)
XCLIP_TEXT = Network(WEIGHTS, _build_text, graph="text-1")


def load_text_embedder() -> Callable[[Sequence[str]], NDArray[np.float32]]:
    """A function from sentences to their embeddings (N, 512). It reads the first 75 tokens of each."""
    from tokenizers import Tokenizer

    tokenizer, network = Tokenizer.from_file(str(TOKENIZER.file())).compile(), load_frozen(XCLIP_TEXT)

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        ids = np.full((len(texts), TOKENS), END_TOKEN, np.int32)
        for row, text in zip(ids, texts, strict=True):
            tokens = tokenizer.encode(text).ids[: TOKENS - 1]
            row[: len(tokens)] = tokens
        (states,) = network(ids)
        # The end token has the largest id, and its first place sums up the sentence.
        return states[np.arange(len(texts)), ids.argmax(axis=1)]

    return embed
