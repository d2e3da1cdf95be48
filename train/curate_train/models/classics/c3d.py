"""3x3x3 convolutions and 3D pooling throughout (Tran et al., 2015)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from curate_train.features.views import View
from curate_train.models.classics.small_network import COLOUR_FRAMES, SmallNetwork
from curate_train.models.recipe import Cost, classic


class C3d(SmallNetwork):
    """Four narrow convolutions on ten frames at 64x48, where the paper has eight on sixteen at 112x112, and learns
    them from a million videos first. The first has a stride, and all have batch normalisation. As published, the
    first pooling leaves time alone. What moves in the frames is magnified.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=30)}
    COSTS: ClassVar = {"tuned": Cost(0.003, 0.006, 0.0015, megabytes=8)}
    views: Mapping[str, View] = {"frames": COLOUR_FRAMES}

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import clip_head
        from curate_train.models.trunks import convolved, enlivened, evened, layers

        x = layers.MaxPooling3D((1, 2, 2))(convolved(enlivened(evened(frames)), (16, 3, (1, 2, 2))))
        x = layers.MaxPooling3D(2)(convolved(x, (32, 3, 1)))
        x = layers.MaxPooling3D(2, padding="same")(convolved(x, (48, 3, 1)))
        return clip_head(convolved(x, (64, 3, 1)), len(self.classes))
