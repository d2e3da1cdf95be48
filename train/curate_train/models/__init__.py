"""The recognisers, by name. Importing this table imports none of them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from curate_schemas.errors import CurateError

if TYPE_CHECKING:
    from curate_train.models.recogniser import Recogniser


@dataclass(frozen=True)
class Model:
    summary: str
    # "module:class", from this package.
    location: str
    # The original study's models are the ones that train when none is named.
    in_study: bool = False

    def recogniser(self) -> "type[Recogniser]":
        return resolve_name(f"{__name__}.{self.location}")


MODELS = {
    "scratch": Model("A gray CNN under an LSTM, learned from nothing", "scratch:Scratch", in_study=True),
    "vgg16": Model("VGG16, fine-tuned, under an LSTM", "vgg16:Vgg16", in_study=True),
    "vgg16-features": Model(
        "VGG16 frozen at block4_pool, under an LSTM", "vgg16_features:Vgg16Features", in_study=True
    ),
    "xclip": Model("X-CLIP and optical flow under a linear head: the quickest and most accurate", "xclip:Xclip"),
}
QUICKEST = "xclip"


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise CurateError(f"There is no model '{name}'.", remedy=f"Choose from {', '.join(MODELS)}.")
    return MODELS[name]
