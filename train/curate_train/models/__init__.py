"""The recognisers, by name. Importing this table imports none of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from curate_schemas.errors import CurateError

if TYPE_CHECKING:
    from curate_train.models.recogniser import Recogniser

# Joints that MoveNet does not find: x and y as fractions of the crop, by sample id, joint's name and frame.
ExtraJoints = Mapping[tuple[str, str, int], tuple[float, float]]


@dataclass(frozen=True)
class Model:
    summary: str
    # "module:class", from this package.
    location: str
    # The original study's models are the ones that train when none is named.
    in_study: bool = False
    # Besides a version.
    needs: str = "nothing"

    def recogniser(self) -> "type[Recogniser]":
        return resolve_name(f"{__name__}.{self.location}")

    @property
    def training_minutes(self) -> float:
        """Of one core, roughly, for a thousand samples split 70, 15, 15, their features included."""
        recogniser = self.recogniser()
        cost, recipe = recogniser.COSTS["tuned"], recogniser.RECIPES["tuned"]
        seconds = cost.start_s + 1000 * (cost.features_s + cost.predict_s) + cost.fitting_s(recipe, 700, 150)
        return round(seconds / 60, 1)

    @property
    def predicting_ms(self) -> int:
        """Of one core, roughly, for a new sample."""
        cost = self.recogniser().COSTS["tuned"]
        return round(1000 * (cost.features_s + cost.predict_s))


VGG16 = "VGG16 (a 553 MB download)"
MOVENET = "a MoveNet file (--movenet)"

MODELS = {
    "scratch": Model("A gray CNN under an LSTM, learned from nothing", "scratch:Scratch", in_study=True),
    "vgg16": Model("VGG16, fine-tuned, under an LSTM", "vgg16:Vgg16", in_study=True, needs=VGG16),
    "vgg16-features": Model(
        "VGG16 frozen at block4_pool, under an LSTM", "vgg16_features:Vgg16Features", in_study=True, needs=VGG16
    ),
    "xclip": Model(
        "X-CLIP and optical flow under a linear head: the most accurate, and quick",
        "xclip:Xclip",
        needs="X-CLIP (a 786 MB download)",
    ),
    "lenet-dropout": Model(
        "LeNet on one gray frame, with dropout at a random rate", "classics.lenet_dropout:LenetDropout"
    ),
    "cnn3d": Model("3D convolutions on gray, its gradients and flow", "classics.cnn3d:Cnn3d"),
    "c3d": Model("3x3x3 convolutions and 3D pooling throughout", "classics.c3d:C3d"),
    "fstcn": Model("Convolutions over space, then over time", "classics.fstcn:Fstcn"),
    "fusion-single": Model("A 2D network on one frame at a time", "classics.fusion:SingleFrame"),
    "fusion-early": Model("A 2D network whose first layer spans all frames", "classics.fusion:EarlyFusion"),
    "fusion-late": Model("A 2D network on two distant frames, joined at the end", "classics.fusion:LateFusion"),
    "fusion-slow": Model("A 2D network that joins frames step by step", "classics.fusion:SlowFusion"),
    "two-stream": Model(
        "A network on a frame and one on flow, their scores averaged or given to an SVM",
        "classics.two_stream:TwoStream",
        needs=VGG16,
    ),
    "two-stream-fused": Model(
        "The two streams' maps, mixed and pooled in 3D", "classics.two_stream:FusedStreams", needs=VGG16
    ),
    "trajectories": Model(
        "Dense points followed through flow, as Fisher vectors under an SVM", "classics.trajectories:Trajectories"
    ),
    "pose-flow": Model("Joints, limbs and flow under dense layers", "classics.pose_flow:PoseFlow", needs=MOVENET),
    "pose-cnn": Model(
        "VGG16 on the body's parts and their flow, under an SVM",
        "classics.pose_cnn:PoseCnn",
        needs=f"{MOVENET} and {VGG16}",
    ),
    "transformations": Model(
        "Each class as a matrix from the early frames to the late",
        "classics.transformations:Transformations",
        needs=VGG16,
    ),
    "shuffle-learn": Model(
        "First learns, without labels, whether frames are in order", "classics.shuffle_learn:ShuffleLearn"
    ),
    "lstm-autoencoder": Model(
        "First learns, without labels, to rebuild and predict frames", "classics.lstm_autoencoder:LstmAutoencoder"
    ),
    "future-gan": Model(
        "First learns, without labels, to predict the next frame against critics", "classics.future_gan:FutureGan"
    ),
}
QUICKEST = "xclip"


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise CurateError(f"There is no model '{name}'.", remedy=f"Choose from {', '.join(MODELS)}.")
    return MODELS[name]
