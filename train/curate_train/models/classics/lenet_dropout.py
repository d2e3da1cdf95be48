"""LeNet with dropout at a random rate (Jiang and Zhang, 2016)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from curate_schemas.run import Figure
from curate_schemas.version import Version
from curate_train.features.views import SmallFrames, View
from curate_train.models.classics.drawing import drawn_rows, sample_title, strip
from curate_train.models.classics.small_network import SmallNetwork
from curate_train.models.recipe import Cost, classic

SIDE = 28
DRAWN_LAYERS = ("convolution_1", "pooling_1", "convolution_2", "pooling_2", "dense_layer_1", "dense_layer_2")


class LenetDropout(SmallNetwork):
    """The network sees one gray frame. Every other frame of a sample is taught alone, and their beliefs are averaged.

    The paper gives no sizes for the dense layers, which have 192 and 96 units here. It is fitted by AdamW in place of
    SGD at 0.1, on batches of 50 frames as published.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=60, batch=10)}
    COSTS: ClassVar = {"tuned": Cost(0.002, 0.0011, 0.0004)}
    # The least and the greatest rate of dropout.
    RATES = (0.3, 0.7)
    views: Mapping[str, View] = {"frames": SmallFrames(SIDE, SIDE, gray=True)}

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import voting_head
        from curate_train.models.classics.special_layers import RandomRateDropout
        from curate_train.models.trunks import evened, layers, named_maps, on_each_frame

        def trunk(x: Any) -> Any:
            for number, maps in ((1, 6), (2, 12)):
                x = layers.Conv2D(maps, 5, activation="relu", name=f"convolution_{number}")(x)
                x = layers.MaxPooling2D(2, name=f"pooling_{number}")(x)
            return x

        maps = named_maps(on_each_frame(trunk, evened(frames[:, ::2])))
        x = layers.Reshape((maps.shape[1], -1))(maps)
        for number, units in ((1, 192), (2, 96)):
            x = RandomRateDropout(*self.RATES)(layers.Dense(units, "relu", name=f"dense_layer_{number}")(x))
        return voting_head(x, len(self.classes))

    def figures(self, version: Version) -> list[Figure]:
        from curate_train.backend import keras

        probe = keras.Model(self.network.input, [self.network.get_layer(name).output for name in DRAWN_LAYERS])
        figures = []
        for row in drawn_rows(version):
            shown = self.shown(self.stored_inputs(version.project, [row]))
            strips = [strip(f"input: {SIDE}x{SIDE}", shown["frames"][0, :1, ..., 0], zoom=4)]
            for name, output in zip(DRAWN_LAYERS, map(keras.ops.convert_to_numpy, probe(shown)), strict=True):
                if output.ndim == 4:
                    maps = output[0].transpose(2, 0, 1)
                    size, zoom = f"{len(maps)} maps of {maps.shape[1]}x{maps.shape[2]}", 72 // maps.shape[1]
                else:
                    maps, size, zoom = output[0, 0].reshape(1, -1, 96), f"{output.shape[-1]} units", 9
                strips.append(strip(f"{name.replace('_', ' ')}: {size}", maps / max(maps.max(), 1e-9), zoom))
            caption = "Each layer's answer to the sample's first frame. White is the strongest in the layer."
            figures.append(Figure(title=f"Feature maps: {sample_title(row)}", caption=caption, strips=strips))
        return figures
