"""Keras layers filled with a publisher's PyTorch weights."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from curate_train.backend import keras

# Keras's symbolic tensors have no static type.
Tensor = Any

EPSILON = 1e-5
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])


def normalised(pixels: Tensor) -> Tensor:
    """uint8 RGB as every network here was trained to see it."""
    scale, offset = 1 / (255 * IMAGENET_DEVIATION), -IMAGENET_MEAN / IMAGENET_DEVIATION
    return keras.layers.Rescaling(scale.tolist(), offset.tolist())(pixels)


def standardised(tokens: Tensor) -> Tensor:
    # OpenVINO makes one step of this form, and a dozen of Keras's LayerNormalization.
    centred = tokens - keras.ops.mean(tokens, axis=2, keepdims=True)
    variance = keras.ops.mean(keras.ops.square(centred), axis=2, keepdims=True)
    return centred / keras.ops.sqrt(variance + EPSILON)


def _filled(layer: keras.Layer, x: Tensor, *weights: NDArray[np.float32]) -> Tensor:
    y = layer(x)
    layer.set_weights(weights)
    return y


class Published:
    """A safetensors file. Each method applies the layer that the file keeps under `name`."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "np")

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self._file.get_tensor(name)

    def conv(self, x: Tensor, name: str, *, norm: str = "", stride: int = 1, relu: bool = False) -> Tensor:
        """A convolution, with the batch normalisation `norm` folded into it."""
        kernel = self[f"{name}.weight"].transpose(2, 3, 1, 0)
        if norm:
            scale = self[f"{norm}.weight"] / np.sqrt(self[f"{norm}.running_var"] + EPSILON)
            kernel, bias = kernel * scale, self[f"{norm}.bias"] - self[f"{norm}.running_mean"] * scale
        else:
            bias = self[f"{name}.bias"]
        size = len(kernel)
        # With a stride, Keras's "same" pads one side more than the other. PyTorch pads both alike.
        if stride > 1 and size > 1:
            x = keras.layers.ZeroPadding2D(size // 2)(x)
        layer = keras.layers.Conv2D(
            len(bias),
            size,
            strides=stride,
            padding="same" if stride == 1 else "valid",
            activation="relu" if relu else None,
            kernel_initializer="zeros",
        )
        return _filled(layer, x, kernel, bias)

    def dense(self, x: Tensor, name: str, activation: str | None = None) -> Tensor:
        bias = self[f"{name}.bias"]
        layer = keras.layers.Dense(len(bias), activation, kernel_initializer="zeros")
        return _filled(layer, x, self[f"{name}.weight"].T, bias)

    def layer_norm(self, x: Tensor, name: str) -> Tensor:
        return self.rescaled(standardised(x), name)

    def rescaled(self, x: Tensor, name: str) -> Tensor:
        """The learned half of a layer normalisation."""
        return x * self[f"{name}.weight"] + self[f"{name}.bias"]

    def attention(
        self, query: Tensor, key: Tensor, value: Tensor, name: str, heads: int, causal: bool = False
    ) -> Tensor:
        """`causal` lets a token see only itself and those before it."""
        width = query.shape[-1]

        def by_head(x: Tensor, projection: str) -> Tensor:
            x = keras.layers.Reshape((-1, heads, width // heads))(self.dense(x, f"{name}.{projection}"))
            return keras.ops.transpose(x, (0, 2, 1, 3))

        keys = keras.ops.transpose(by_head(key, "k_proj"), (0, 1, 3, 2))
        affinity = keras.ops.matmul(by_head(query, "q_proj") * (width // heads) ** -0.5, keys)
        if causal:
            affinity = affinity + np.triu(np.full((query.shape[1],) * 2, -1e4, np.float32), 1)
        mixed = keras.ops.matmul(keras.ops.softmax(affinity), by_head(value, "v_proj"))
        joined = keras.layers.Reshape((-1, width))(keras.ops.transpose(mixed, (0, 2, 1, 3)))
        return self.dense(joined, f"{name}.out_proj")
