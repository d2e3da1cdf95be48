"""A run's model, shown windows that are cropped exactly as its samples were."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from curate.catalog.classes import OTHER_ID
from curate.catalog.colours import class_colour
from curate.footage.picture import Geometry
from curate.people.boxes import Boxes
from curate.predict.drawing import Mark
from curate.predict.options import Segment
from curate.predict.verdicts import Belief, Verdict, verdicts
from curate.samples.cutting import PicturesAt, cut_frames, plan_samples
from curate.samples.slicing import Window
from curate_schemas.run import Run
from curate_schemas.track import Track
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES
from curate_train.runs import load_recogniser

BATCH = 8


class Judge:
    def __init__(self, run: Run, threshold: float) -> None:
        self.classes, self.sampling, self.crop = run.record.classes, run.record.sampling, run.record.crop
        self._threshold, self._class_ids = threshold, run.record.class_ids
        self._model = load_recogniser(run.folder)

    def warm_up(self) -> None:
        """The first prediction takes seconds, which a live source would not wait for."""
        self._model.predict(np.zeros((1, SAMPLE_FRAMES, CROP_HEIGHT, CROP_WIDTH, 3), np.uint8))

    def beliefs(
        self, windows: Sequence[Window], tracks: Sequence[Track], geometry: Geometry, pictures_at: PicturesAt
    ) -> Iterator[tuple[Track, Belief]]:
        """Each track's beliefs come in order of time."""
        cropped = cut_frames(plan_samples(windows, tracks, geometry, self.crop), pictures_at)
        while batch := list(islice(cropped, BATCH)):
            predicted = self._model.predict(np.stack([frames for _, frames in batch]))
            for (plan, _), probabilities in zip(batch, predicted, strict=True):
                yield plan.track, Belief(plan.cut.times_s[0], plan.cut.times_s[-1], probabilities)

    def verdicts(self, beliefs: Sequence[Belief]) -> list[Verdict]:
        return verdicts(beliefs, self.classes, self._threshold)

    def mark(self, track: int, box: Boxes, said: Verdict | Segment | None) -> Mark:
        if said is None:
            return Mark(box, str(track), class_colour(OTHER_ID))
        colour = class_colour(self._class_ids.get(said.label, OTHER_ID))
        return Mark(box, f"{track} {said.label} {said.confidence:.0%}", colour)
