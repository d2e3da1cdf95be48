"""What the classics that first learn without labels share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_schemas.progress import log
from curate_schemas.run import Figure, Pretraining
from curate_schemas.version import ManifestRow, Version
from curate_train.features.views import View
from curate_train.models.classics.drawing import drawn_rows, sample_title, strip
from curate_train.models.classics.small_network import GRAY_FRAMES, Batch, SmallNetwork, network_for
from curate_train.models.linear import spread
from curate_train.models.recogniser import PREDICTION_BATCH, Course, Fitted
from curate_train.models.unlabelled import pretraining_rows

# Layers whose names start so are in both networks, and the classifier's begin with what the pretext's learned.
SHARED = "shared"
SCORED_SAMPLES = 500


class SelfTaught(SmallNetwork):
    views: Mapping[str, View] = {"frames": GRAY_FRAMES}
    # The outputs of the pretext that are reported for val.
    MEASURES: ClassVar[tuple[str, ...]]
    pretext: Any = None
    _pretraining: Pretraining | None = None

    @abstractmethod
    def wire_pretext(self, *inputs: Any, **named: Any) -> dict[str, Any]:
        """The layers, from what `posed` gives to each sample's "loss" and MEASURES."""

    def posed(self, inputs: NDArray[Any], rng: np.random.Generator) -> Batch:
        """A task for each sample of a batch."""
        return self.shown(inputs)

    def start(self, course: Course) -> None:
        super().start(course)
        if not course.recipe.pretraining:
            return
        version = course.version
        if not (rows := pretraining_rows(version)):
            log.warning("Every group of train is also in val or test, so there is nothing to pretrain on.")
            return
        losses = self._pretrain(rows, course)
        for layer in self.network.layers:
            if layer.name.startswith(SHARED):
                layer.set_weights(self.pretext.get_layer(layer.name).get_weights())
        train = {row["sample_id"] for row in version.rows("train")}
        answers = self._answers(version, spread(version.rows("val"), SCORED_SAMPLES))
        self._pretraining = Pretraining(
            samples=len(rows),
            unlabelled=sum(row["sample_id"] not in train for row in rows),
            losses=losses,
            val={name: float(answers[name].mean()) for name in self.MEASURES},
        )

    def _pretrain(self, rows: Sequence[ManifestRow], course: Course) -> list[float]:
        from curate_train.models.placement import building
        from curate_train.models.pretraining import pretrain

        version = course.version

        def posed(batch: Sequence[ManifestRow], rng: np.random.Generator) -> Batch:
            return self.posed(self.jitter(self.stored_inputs(version.project, batch), version, rng), rng)

        self.cache_features(version.project, rows)
        with building(self.precision, course.seed):
            self.pretext = network_for(self.posed(self.blank(), np.random.default_rng(0)), self.wire_pretext)
        return pretrain(self.pretext, posed, rows, course)

    def _answers(self, version: Version, rows: Sequence[ManifestRow]) -> Batch:
        rng, found = np.random.default_rng(0), []
        for start in range(0, len(rows), PREDICTION_BATCH):
            inputs = self.stored_inputs(version.project, rows[start : start + PREDICTION_BATCH])
            found.append(self.pretext.predict_on_batch(self.posed(inputs, rng)))
        return {name: np.concatenate([each[name] for each in found]) for name in found[0]}

    def fit(self, course: Course) -> Fitted:
        return super().fit(course)._replace(pretraining=self._pretraining)


class Foreseeing(SelfTaught):
    """One whose task is to draw frames that it has not seen."""

    MEASURES: ClassVar = ("squared error of the predicted frames", "of repeating the last frame seen")
    # What the report says of them.
    IMAGINED: ClassVar[str]

    @classmethod
    def measured(cls, predicted: Any, last_seen: Any, true: Any) -> dict[str, Any]:
        from curate_train.models.trunks import ops

        errors = (ops.mean(ops.square(guess - true), axis=(1, 2, 3, 4)) for guess in (predicted, last_seen))
        return dict(zip(cls.MEASURES, errors, strict=True))

    @abstractmethod
    def imagine(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        """The network's version of a batch of samples, frame for frame."""

    def figures(self, version: Version) -> list[Figure]:
        if not self.pretext:
            return []
        rows = drawn_rows(version)
        true = self.shown(self.stored_inputs(version.project, rows))["frames"]
        return [
            Figure(
                title=f"Predicted frames: {sample_title(row)}",
                caption=f"{self.IMAGINED} This is the network after pretraining, before it saw a label.",
                strips=[strip("true", frames[..., 0], zoom=2), strip("the network's", imagined[..., 0], zoom=2)],
            )
            for row, frames, imagined in zip(rows, true, self.imagine(true), strict=True)
        ]
