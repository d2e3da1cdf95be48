"""Pose and optical flow, joined in dense layers (Cai et al., 2019)."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_schemas.progress import listed, log
from curate_schemas.run import Choices
from curate_schemas.version import ManifestRow, Version
from curate_schemas.words import SAMPLE_FRAMES
from curate_train.features.jitter import draw_moves
from curate_train.features.posture import describe_posture
from curate_train.features.views import Flow, Halves, Pose, mirrored_joints
from curate_train.models import ExtraJoints
from curate_train.models.arrays import read_arrays
from curate_train.models.classics.small_network import Batch, SmallNetwork
from curate_train.models.recipe import Cost, classic
from curate_train.models.recogniser import Course, Fitted, as_records
from curate_train.pretrained.movenet import same_movenet

JOINTS_FILE = "joints.npz"
STEP = 4
FRAMES = range(0, SAMPLE_FRAMES, STEP)
FLOW_SIDE = 56
# The share of train samples shown without their extra joints at each epoch, since new footage has none.
HIDDEN_SHARE = 0.25


def by_sample(joints: ExtraJoints, names: Sequence[str]) -> dict[str, Halves]:
    """Extra joints in the form of MoveNet's. Between the frames that are given, a joint moves in a straight line."""
    courses = defaultdict(list)
    for (sample_id, name, frame), place in sorted(joints.items()):
        courses[sample_id, name].append((frame, *place))
    samples: dict[str, Halves] = defaultdict(lambda: np.zeros((len(FRAMES), len(names), 3), np.float16))
    for (sample_id, name), course in courses.items():
        frames, *places = zip(*course, strict=True)
        found = [*(np.interp(FRAMES, frames, each) for each in places), np.ones(len(FRAMES))]
        samples[sample_id][:, names.index(name)] = np.transpose(found)
    return dict(samples)


class PoseFlow(SmallNetwork):
    """The three frames are four apart, and each flow field is the sum of those between two of them.

    MoveNet marks no top of the head, so a head's size is from the face to the shoulders. A limb's angle is given as
    its direction, beside how joints and limbs change, and all are weighed by MoveNet's confidence.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=40, rate=5e-3)}
    COSTS: ClassVar = {"tuned": Cost(0.034, 0.0016, 0.0005, megabytes=2)}
    TAKES: ClassVar = ("movenet", "joints")

    def choose(self, choices: Choices) -> None:
        super().choose(choices)
        self.views = {"pose": Pose(same_movenet(choices), STEP), "flow": Flow()}
        self._absent = np.zeros((len(FRAMES), len(choices.extra_joints), 3), np.float16)
        self._extra: dict[str, Halves] = {}

    def _with_extra(self, inputs: NDArray[Any], extra: Sequence[Halves] | Halves) -> NDArray[Any]:
        return as_records({name: inputs[name] for name in self.views} | {"extra": np.asarray(extra)})

    def blank(self) -> NDArray[Any]:
        return self._with_extra(super().blank(), [self._absent])

    def prepare(self, frames: NDArray[np.uint8]) -> NDArray[Any]:
        return self._with_extra(np.stack([super().prepare(frames)]), [self._absent])[0]

    def stored_inputs(self, project: Path, rows: Sequence[ManifestRow]) -> NDArray[Any]:
        extra = [self._extra.get(row["sample_id"], self._absent) for row in rows]
        return self._with_extra(super().stored_inputs(project, rows), extra)

    def jitter(self, inputs: NDArray[Any], version: Version, rng: np.random.Generator) -> NDArray[Any]:
        moves = draw_moves(version.record.augmentation, len(inputs), rng)
        extra = mirrored_joints(inputs["extra"], moves)
        extra[rng.random(len(extra)) < HIDDEN_SHARE] = 0
        return self._with_extra(self.moved(inputs, moves), extra)

    def shown(self, inputs: NDArray[Any]) -> Batch:
        joints = np.concatenate([inputs["pose"], inputs["extra"]], axis=2).astype(np.float32)
        return {"posture": describe_posture(joints), "flow": inputs["flow"].astype(np.float32)}

    def wire(self, posture: Any, flow: Any) -> Any:
        from curate_train.models.classics.heads import by_band, last_layer
        from curate_train.models.trunks import convolved, layers, named_maps, ops, softened

        fields = ops.concatenate([ops.mean(flow[:, start : start + STEP], axis=1) for start in FRAMES[:-1]], axis=-1)
        fields = layers.Resizing(FLOW_SIDE, FLOW_SIDE)(softened(fields))
        maps = named_maps(ops.expand_dims(convolved(fields, (16, 5, 2), (32, 3, 2), (32, 3, 2), (48, 3, 2)), 1))
        x = ops.concatenate([layers.Identity(name="beside")(posture), by_band(maps)[:, 0]], axis=-1)
        x = layers.Dropout(0.2)(x)
        for number, units in enumerate((100, 50, 50), start=1):
            # Three sigmoids in a row barely learn unless their inputs are kept in range.
            x = layers.Activation("sigmoid")(layers.BatchNormalization(momentum=0.9)(layers.Dense(units)(x)))
            x = layers.Dropout(0.3)(x) if number == 2 else x
        return last_layer(x, len(self.classes))

    def fit(self, course: Course) -> Fitted:
        self._extra = by_sample(course.extra_joints, self.choices.extra_joints)
        return super().fit(course)

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self._extra:
            np.savez(folder / JOINTS_FILE, sample_ids=list(self._extra), joints=list(self._extra.values()))

    def load(self, folder: Path) -> None:
        super().load(folder)
        if names := self.choices.extra_joints:
            log.warning("This run has its extra joints (%s) only for the samples in its file.", listed(names))
            sample_ids, joints = read_arrays(folder / JOINTS_FILE, sample_ids=(-1,), joints=(-1, *self._absent.shape))
            self._extra = dict(zip(sample_ids.tolist(), joints, strict=False))
