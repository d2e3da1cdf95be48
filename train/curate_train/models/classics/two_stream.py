"""One network on a frame and one on stacked flow (Simonyan and Zisserman, 2014), and their fusion (Feichtenhofer et
al., 2016).

The picture stream is ImageNet's VGG16, frozen at block4_pool, under a learned 1x1 convolution; the papers fine-tune all
of it. The flow stream is four narrow convolutions. The camera's motion is the median flow at the crop's edges, where
the papers take the mean of the whole field.
"""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.features.views import Flow
from curate_train.models.classics.small_network import SmallNetwork
from curate_train.models.linear import SVM_RECIPE, Svm, fit_svm
from curate_train.models.recipe import Cost, classic
from curate_train.models.recogniser import Course, Fitted, Judgement
from curate_train.models.vgg16_features import small_maps

SVM_FILE = "svm.npz"


class BothStreams(SmallNetwork):
    RECIPES: ClassVar = {"tuned": classic(epochs=30)}
    COSTS: ClassVar = {"tuned": Cost(0.18, 0.0035, 0.001, megabytes=5)}

    def __init__(self, classes: list[str], recipe: str) -> None:
        super().__init__(classes, recipe)
        self.views = {"vgg16": small_maps(), "flow": Flow()}


class TwoStream(BothStreams):
    """Each stream is taught on its own, from the middle frame or from all nine flow fields.

    With `--fusion svm`, an SVM then learns from their scores on train. Grad-CAM always explains the average.
    """

    TAKES: ClassVar = ("fusion",)
    _svm: Svm | None = None

    def wire(self, vgg16: Any, flow: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, voting_head
        from curate_train.models.trunks import motion_stream, named_maps, ops, picture_stream

        picture = picture_stream(vgg16[:, 2:3])
        maps = named_maps(ops.concatenate([picture, motion_stream(flow, flow.shape[1])], axis=-1))
        streams = [hidden(by_band(each)) for each in ops.split(maps, [picture.shape[-1]], axis=-1)]
        return voting_head(ops.concatenate(streams, axis=1), len(self.classes), alike=False)

    @cached_property
    def _streams(self) -> Any:
        from curate_train.backend import keras

        return keras.Model(self.network.input, self.network.get_layer("votes").output)

    def stream_scores(self, inputs: NDArray[Any]) -> NDArray[np.float32]:
        """The picture stream's probabilities and then the flow's, each at a length of 1."""
        votes = np.asarray(self._streams.predict_on_batch(self.shown(inputs)))
        return (votes / np.linalg.norm(votes, axis=-1, keepdims=True)).reshape(len(votes), -1)

    def fit(self, course: Course) -> Fitted:
        fitted = super().fit(course)
        if self.choices.fusion == "svm":
            self._svm, _ = fit_svm(
                lambda rows: self.stream_scores(self.stored_inputs(course.version.project, rows)),
                replace(course, recipe=SVM_RECIPE, board=course.board / "svm"),
            )
        return fitted

    def judge(self, inputs: NDArray[Any]) -> Judgement:
        if not self._svm:
            return super().judge(inputs)
        scores = self.stream_scores(inputs)
        return Judgement(self._svm.margins(scores), scores)

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self._svm:
            self._svm.save(folder / SVM_FILE)

    def load(self, folder: Path) -> None:
        super().load(folder)
        if self.choices.fusion == "svm":
            self._svm = Svm.read(folder / SVM_FILE, 2 * len(self.classes), len(self.classes))


class FusedStreams(BothStreams):
    """Three frames, each with the five flow fields around it. The streams are taught together from the start, and
    there is no 3D convolution before the 3D pooling.
    """

    COSTS: ClassVar = {"tuned": Cost(0.18, 0.004, 0.001, megabytes=5)}

    def wire(self, vgg16: Any, flow: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, last_layer
        from curate_train.models.trunks import fused_streams, layers, motion_stream, named_maps

        maps = named_maps(fused_streams(vgg16[:, 1:4], motion_stream(flow, 5, step=2)))
        return last_layer(hidden(by_band(layers.MaxPooling3D((3, 2, 2))(maps))[:, 0]), len(self.classes))
