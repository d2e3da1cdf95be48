"""A 3D kernel factored into one over space and one over time (Sun et al., 2015)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from curate_train.features.views import View
from curate_train.models.classics.small_network import COLOUR_FRAMES, SmallNetwork
from curate_train.models.recipe import Cost, classic


class Fstcn(SmallNetwork):
    """As published, the temporal branch reads differences of frames with kernels of 3 and 5 steps, and the spatial
    branch reads the middle frame, both through the same lower layers.

    A learned mixing of channels stands for the paper's transformation and permutation. There is no ImageNet start and
    no auxiliary classifier, and a sample is one clip, so no scores are fused.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=30)}
    COSTS: ClassVar = {"tuned": Cost(0.003, 0.006, 0.0015, megabytes=8)}
    views: Mapping[str, View] = {"frames": COLOUR_FRAMES}

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, last_layer
        from curate_train.models.trunks import changes, convolved, convolved_frames, evened, layers, named_maps, ops

        frames = evened(frames)
        shown = ops.concatenate([changes(frames), frames[:, 4:5] / 3], axis=1)
        maps = convolved_frames(shown, (16, 5, 2), (32, 3, 2), (48, 3, 2))
        moving = convolved_frames(named_maps(maps[:, :-1]), (32, 1, 1))
        # Time down and the cells across, so that a kernel one cell wide spans only time.
        moving = layers.Reshape((moving.shape[1], -1, moving.shape[-1]))(moving)
        temporal = ops.concatenate([convolved(moving, (32, (steps, 1), 1)) for steps in (3, 5)], axis=-1)
        temporal = layers.Reshape((1, *maps.shape[2:4], -1))(ops.mean(temporal, axis=1))
        spatial = convolved_frames(layers.Identity(name="beside")(maps[:, -1:]), (32, 3, 1))
        branches = [hidden(by_band(temporal)[:, 0]), hidden(by_band(spatial)[:, 0], 32)]
        return last_layer(layers.Dense(128, "relu")(ops.concatenate(branches, axis=-1)), len(self.classes))
