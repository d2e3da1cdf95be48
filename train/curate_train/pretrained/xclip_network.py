"""The layers of X-CLIP B/32 (Ni et al., 2022), without its prompt generator. A batch is one clip's eight frames."""

from pathlib import Path

import numpy as np

from curate_train.backend import keras
from curate_train.pretrained.published import Published, Tensor, normalised, standardised
from curate_train.pretrained.xclip import FRAMES, GRID, HEIGHT, PATCH_PIXELS, TOKENS, WIDTH

LAYERS = 12
VISION_WIDTH = 768
HEAD_WIDTH = 64


def _project(weights: Published, x: Tensor, name: str) -> Tensor:
    return keras.ops.matmul(x, np.ascontiguousarray(weights[f"{name}.weight"].T))


def _attend(weights: Published, x: Tensor, name: str, norm: str, causal: bool = False) -> Tensor:
    y = weights.layer_norm(x, norm)
    return x + weights.attention(y, y, y, name, x.shape[-1] // HEAD_WIDTH, causal)


def _feed_forward(weights: Published, x: Tensor, name: str) -> Tensor:
    y = weights.dense(weights.layer_norm(x, f"{name}.layer_norm2"), f"{name}.mlp.fc1")
    return x + weights.dense(y * keras.ops.sigmoid(y * 1.702), f"{name}.mlp.fc2")


def _plain_layer(weights: Published, x: Tensor, name: str, causal: bool = False) -> Tensor:
    return _feed_forward(weights, _attend(weights, x, f"{name}.self_attn", f"{name}.layer_norm1", causal), name)


def _heard(weights: Published, x: Tensor, layer: int) -> Tensor:
    """What a frame's tokens attend to: each other, and last a message that sums up the other frames."""
    name = f"vision_model.encoder.layers.{layer}"
    messages = keras.ops.transpose(weights.dense(x[:, :1], f"{name}.message_fc"), (1, 0, 2))
    messages = _attend(weights, messages, f"{name}.message_attn", f"{name}.message_ln")
    return standardised(keras.ops.concatenate([x, keras.ops.transpose(messages, (1, 0, 2))], axis=1))


def _frame_layer(weights: Published, x: Tensor, heard: Tensor, layer: int) -> Tensor:
    """`x` may be only the first few of the tokens."""
    name = f"vision_model.encoder.layers.{layer}"
    heard = weights.rescaled(heard, f"{name}.layer_norm1")
    x = x + weights.attention(heard[:, : x.shape[1]], heard, heard, f"{name}.self_attn", VISION_WIDTH // HEAD_WIDTH)
    return _feed_forward(weights, x, name)


def _patch_tokens(weights: Published, pixels: Tensor) -> Tensor:
    columns = pixels.shape[2] // PATCH_PIXELS
    patches = keras.ops.reshape(normalised(pixels), (FRAMES, GRID, PATCH_PIXELS, columns, PATCH_PIXELS * 3))
    patches = keras.ops.reshape(keras.ops.transpose(patches, (0, 1, 3, 2, 4)), (FRAMES, GRID * columns, -1))
    kernel = weights["vision_model.embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0)
    places = weights["vision_model.embeddings.position_embedding.weight"]
    # A narrow picture stands in the middle of the square that the network was trained on.
    left = (GRID - columns) // 2
    patch_places = places[1:].reshape(GRID, GRID, -1)[:, left : left + columns].reshape(GRID * columns, -1)
    tokens = keras.ops.matmul(patches, kernel.reshape(-1, VISION_WIDTH)) + patch_places
    first = keras.ops.zeros_like(tokens[:, :1]) + (weights["vision_model.embeddings.class_embedding"] + places[0])
    return weights.layer_norm(keras.ops.concatenate([first, tokens], axis=1), "vision_model.pre_layernorm")


def _summary(weights: Published, first: Tensor, heard: Tensor) -> Tensor:
    # After the last layer only each frame's first token is read, so the others are not computed.
    x = weights.layer_norm(_frame_layer(weights, first, heard, LAYERS - 1), "vision_model.post_layernorm")
    frames = keras.ops.transpose(_project(weights, x, "visual_projection"), (1, 0, 2))
    joined = _plain_layer(weights, frames + weights["mit.position_embedding"], "mit.encoder.layers.0")
    patches = keras.ops.mean(keras.ops.mean(heard[:, 1:-1], axis=1), axis=0, keepdims=True)
    return keras.ops.concatenate([keras.ops.mean(joined + frames, axis=1), patches], axis=1)


def build_video(path: Path, width: int = WIDTH) -> keras.Model:
    """Frames (8, 224, width, 3) in. Out come the summary (1, 1280), and the two inputs of the last layer.

    The summary is the video embedding, and then the mean of the patches that the last layer attends to.
    """
    weights = Published(path)
    pixels = keras.Input((HEIGHT, width, 3), batch_size=FRAMES, dtype="uint8", name="pixels")
    x = _patch_tokens(weights, pixels)
    for layer in range(LAYERS - 1):
        x = _frame_layer(weights, x, _heard(weights, x, layer), layer)
    first, heard = x[:, :1], _heard(weights, x, LAYERS - 1)
    return keras.Model(pixels, [_summary(weights, first, heard), first, heard])


def build_last_layer(path: Path) -> keras.Model:
    """From the last two outputs of `build_video` to its first, for gradients."""
    patches = GRID * (WIDTH // PATCH_PIXELS)
    first, heard = (keras.Input((tokens, VISION_WIDTH), batch_size=FRAMES) for tokens in (1, patches + 2))
    return keras.Model([first, heard], _summary(Published(path), first, heard))


def build_text(path: Path) -> keras.Model:
    """Token ids (N, 77) in; an embedding at each token (N, 77, 512) out."""
    weights = Published(path)
    ids = keras.Input((TOKENS,), dtype="int32", name="ids")
    x = keras.ops.take(weights["text_model.embeddings.token_embedding.weight"], ids, axis=0)
    x = x + weights["text_model.embeddings.position_embedding.weight"]
    for layer in range(LAYERS):
        x = _plain_layer(weights, x, f"text_model.encoder.layers.{layer}", causal=True)
    return keras.Model(ids, _project(weights, weights.layer_norm(x, "text_model.final_layer_norm"), "text_projection"))
