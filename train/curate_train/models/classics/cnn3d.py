"""3D convolutions on five fixed channels (Ji et al., 2013)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from curate_train.features.views import Flow, View
from curate_train.models.classics.small_network import GRAY_FRAMES, SmallNetwork
from curate_train.models.recipe import Cost, classic

SEEN = slice(1, 8)
AUXILIARY_SAY = 1.0


class Cnn3d(SmallNetwork):
    """Seven frames at 48x36, where the paper has 60x40. The kernels are smaller and strided, with ReLU and batch
    normalisation in place of tanh, and the flow is without the camera's motion.

    The paper pulls its auxiliary output towards bags of SIFT words. Here the target is how much each part of the crop
    moves each way over all ten frames.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=25)}
    COSTS: ClassVar = {"tuned": Cost(0.019, 0.005, 0.0015, megabytes=5)}
    views: Mapping[str, View] = {"flow": Flow(), "frames": GRAY_FRAMES}

    def wire(self, flow: Any, frames: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, last_layer
        from curate_train.models.classics.special_layers import Auxiliary
        from curate_train.models.trunks import (
            convolved,
            convolved_frames,
            evened,
            layers,
            named_maps,
            ops,
            softened,
            stacked,
        )

        gray, flow = evened(frames[:, SEEN]), softened(flow)
        across, down = (gray - ops.roll(gray, 1, axis) for axis in (3, 2))
        towers = []
        for channel in (gray, across, down, flow[:, SEEN, ..., :1], flow[:, SEEN, ..., 1:]):
            x = layers.MaxPooling3D((2, 1, 1))(convolved(channel[:, :, 1:, 1:], (8, (3, 5, 5), (1, 3, 3))))
            towers.append(layers.MaxPooling3D((1, 2, 2))(convolved(x, (16, 3, 1))))
        joined = ops.concatenate(towers, axis=-1)
        maps = named_maps(convolved_frames(stacked(joined, joined.shape[1]), (64, 3, 1)))
        x = hidden(by_band(maps)[:, 0])

        ways = ops.mean(ops.relu(ops.concatenate([flow, -flow], axis=-1)), axis=1)
        target = layers.Identity(name="beside")(layers.Flatten()(layers.AveragePooling2D(12)(ways)))
        return last_layer(Auxiliary(AUXILIARY_SAY)(x, layers.Dense(target.shape[-1])(x), target), len(self.classes))
