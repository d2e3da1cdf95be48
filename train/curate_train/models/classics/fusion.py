"""One 2D network, with time joined at four depths (Karpathy et al., 2014).

The network is four narrow convolutions on frames at 64x48, in place of AlexNet at 170x170, and has one resolution
where the paper also tries two. Early and slow fusion are shown the frames with what moves magnified.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

from curate_train.features.views import View
from curate_train.models.classics.small_network import COLOUR_FRAMES, SmallNetwork
from curate_train.models.recipe import Cost, classic

STAGES = ((24, 5, 2), (32, 3, 2), (64, 3, 2), (64, 3, 1))


class _Fusion(SmallNetwork):
    RECIPES: ClassVar = {"tuned": classic(epochs=30)}
    COSTS: ClassVar = {"tuned": Cost(0.003, 0.003, 0.001, megabytes=5)}
    views: Mapping[str, View] = {"frames": COLOUR_FRAMES}


class SingleFrame(_Fusion):
    """Never: three frames are each taught alone, and their beliefs are averaged."""

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, voting_head
        from curate_train.models.trunks import convolved_frames, evened, named_maps

        maps = named_maps(convolved_frames(evened(frames[:, 1::4]), *STAGES))
        return voting_head(hidden(by_band(maps)), len(self.classes))


class EarlyFusion(_Fusion):
    """At the first convolution, which spans all ten frames."""

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import clip_head
        from curate_train.models.trunks import convolved_frames, enlivened, evened, stacked

        return clip_head(
            convolved_frames(stacked(enlivened(evened(frames)), frames.shape[1]), *STAGES), len(self.classes)
        )


class LateFusion(_Fusion):
    """At the dense layers, from the first frame and the last: nine apart, where the paper has fifteen."""

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import by_band, hidden, last_layer
        from curate_train.models.trunks import convolved_frames, evened, layers, named_maps

        maps = named_maps(convolved_frames(evened(frames[:, :: frames.shape[1] - 1]), *STAGES))
        return last_layer(hidden(layers.Flatten()(by_band(maps))), len(self.classes))


class SlowFusion(_Fusion):
    """Step by step, as published: the first convolution spans four frames, and each of the next two spans two steps."""

    COSTS: ClassVar = {"tuned": Cost(0.003, 0.005, 0.002, megabytes=5)}

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import clip_head
        from curate_train.models.trunks import convolved_frames, enlivened, evened, stacked

        x = enlivened(evened(frames))
        for length, stage in zip((4, 2, 2, 1), STAGES, strict=True):
            x = convolved_frames(stacked(x, length, step=2), stage)
        return clip_head(x, len(self.classes))
