"""The convolutions of VGG16 (Simonyan and Zisserman, 2015), for pictures of any size."""

from pathlib import Path

from curate_train.backend import keras
from curate_train.pretrained.published import Published, Tensor, normalised

# Each block's channels, and the numbers that the weights file gives to its convolutions.
BLOCKS = ((64, (0, 2)), (128, (5, 7)), (256, (10, 12, 14)), (512, (17, 19, 21)), (512, (24, 26, 28)))
PREFIX = "vgg16_conv"


def vgg16_blocks(x: Tensor, first: int = 1, last: int = len(BLOCKS)) -> Tensor:
    """Blocks `first` to `last`, with empty kernels."""
    for channels, numbers in BLOCKS[first - 1 : last]:
        for number in numbers:
            x = keras.layers.Conv2D(
                channels, 3, padding="same", activation="relu", kernel_initializer="zeros", name=f"{PREFIX}{number}"
            )(x)
        x = keras.layers.MaxPooling2D(2)(x)
    return x


def fill_vgg16(network: keras.Model, path: Path) -> None:
    """Give ImageNet's weights to whichever of the convolutions the network has."""
    weights = Published(path)
    for layer in network.layers:
        if layer.name.startswith(PREFIX):
            name = f"features.{layer.name.removeprefix(PREFIX)}"
            layer.set_weights([weights[f"{name}.weight"].transpose(2, 3, 1, 0), weights[f"{name}.bias"]])


def build_vgg16(path: Path, blocks: int = len(BLOCKS)) -> keras.Model:
    """uint8 RGB in; the map after the pooling of the last of `blocks` out."""
    pixels = keras.Input((None, None, 3), dtype="uint8", name="pixels")
    network = keras.Model(pixels, vgg16_blocks(normalised(pixels), last=blocks), name="vgg16")
    fill_vgg16(network, path)
    return network
