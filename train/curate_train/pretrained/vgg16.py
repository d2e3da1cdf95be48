"""ImageNet's VGG16, frozen at block4_pool."""

from pathlib import Path
from typing import Any

from curate_train.pretrained.runtime import Network
from curate_train.pretrained.weights import Weights

CELL_PIXELS = 16
CHANNELS = 512


def _build(path: Path) -> Any:
    from curate_train.pretrained.vgg16_network import build_vgg16

    return build_vgg16(path, blocks=4)


VGG16_BLOCK4 = Network(
    Weights(
        "timm/vgg16.tv_in1k",
        revision="b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
        sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
        megabytes=553,
    ),
    _build,
    graph="block4-1",
)
