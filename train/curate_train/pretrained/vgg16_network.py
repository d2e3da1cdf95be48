"""The convolutions of VGG16 (Simonyan and Zisserman, 2015), for pictures of any size."""

from pathlib import Path

from curate_train.backend import keras
from curate_train.pretrained.published import Published, normalised

# The numbers that the weights file gives to each block's convolutions.
BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))


def build_vgg16(path: Path, blocks: int = len(BLOCKS)) -> keras.Model:
    """uint8 RGB in; the map after the pooling of the last of `blocks` out."""
    weights = Published(path)
    pixels = keras.Input((None, None, 3), dtype="uint8", name="pixels")
    x = normalised(pixels)
    for block, convolutions in enumerate(BLOCKS[:blocks], start=1):
        for number in convolutions:
            x = weights.conv(x, f"features.{number}", relu=True)
        x = keras.layers.MaxPooling2D(2, name=f"block{block}_pool")(x)
    return keras.Model(pixels, x, name="vgg16")
