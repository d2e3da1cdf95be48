"""An action as a change from precondition to effect (Wang, Farhadi and Gupta, 2016)."""

from typing import Any

from curate_train.models.classics.two_stream import BothStreams

WIDTH = 48
# Cosines lie from -1 to 1, which is too narrow for logits.
LOGIT_SCALE = 8


class Transformations(BothStreams):
    """The precondition is the first half of a sample and the effect is the second, where the paper searches for both.

    Each encoder fuses frozen VGG16 maps with its own flow stream; the paper keeps two streams apart and fine-tunes
    them. The loss is cross-entropy over the classes' cosines, in place of a margin.
    """

    def wire(self, vgg16: Any, flow: Any) -> Any:
        from curate_train.models.classics.heads import by_band
        from curate_train.models.trunks import fused_streams, layers, motion_stream, named_maps, ops

        halves = ((vgg16[:, 1:2], flow[:, :4]), (vgg16[:, 3:4], flow[:, 5:]))
        maps = ops.concatenate([fused_streams(seen, motion_stream(moves, 4)) for seen, moves in halves], axis=1)
        bands = layers.Dropout(0.3)(by_band(named_maps(maps)))
        embeddings = layers.EinsumDense("shb,hbd->shd", (2, WIDTH), bias_axes="hd", name="halves")(bands)
        matrices = layers.EinsumDense("sd,cde->sce", (len(self.classes), WIDTH), name="matrices")
        expected, effect = (layers.UnitNormalization()(x) for x in (matrices(embeddings[:, 0]), embeddings[:, 1:]))
        cosines = ops.sum(expected * effect, axis=-1)
        return layers.Softmax()(layers.Rescaling(LOGIT_SCALE, name="logits")(cosines))
