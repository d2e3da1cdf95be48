"""Learning first whether three frames are in order (Misra et al., 2016)."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.models.classics.self_taught import SHARED, SelfTaught
from curate_train.models.classics.small_network import Batch
from curate_train.models.recipe import Cost, classic

STAGES = ((16, 5, 2), (32, 3, 3), (48, 3, 1))
# Of five frames a to e, as published: (b, c, d) is in order, and (b, a, d) and (b, e, d) are not.
MIDDLES = (2, 2, 0, 4)


class ShuffleLearn(SelfTaught):
    """The stretch is chosen by how much its pixels change, in place of its flow.

    The paper's dense layers read the three embeddings. Here they read how each pair differs, which a few hundred
    samples can teach. The classifier is likewise given how the maps change, where the paper's sees single frames.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=25, pretraining=15)}
    COSTS: ClassVar = {"tuned": Cost(0.002, 0.0023, 0.0007, megabytes=5, start_s=20, pretraining_s=0.0015)}
    MEASURES: ClassVar = ("share of orders told right (guessing gives 0.5)",)

    def posed(self, inputs: NDArray[Any], rng: np.random.Generator) -> Batch:
        triples, middles = [], rng.choice(MIDDLES, len(inputs))
        for frames, middle in zip(self.shown(inputs)["frames"], middles, strict=True):
            step = rng.integers(1, 3)
            stretches = np.arange(len(frames) - 4 * step)[:, None] + np.arange(5) * step
            change = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3), dtype=float) + 1e-9
            motion = np.array([change[first:last].sum() for first, *_, last in stretches]) ** 2
            triple = rng.choice(stretches, p=motion / motion.sum())[[1, middle, 3]]
            # Backwards is in order too.
            triples.append(frames[triple[:: rng.choice([1, -1])]])
        return {"triple": np.stack(triples), "ordered": (middles == 2).astype(np.float32)[:, None]}

    def wire_pretext(self, triple: Any, ordered: Any) -> dict[str, Any]:
        from curate_train.models.trunks import convolved_frames, evened, layers, ops

        first, middle, last = ops.unstack(convolved_frames(evened(triple), *STAGES, name=SHARED), axis=1)
        pairs = (first - middle, middle - last, first - last)
        apart = ops.stack([ops.log(ops.mean(ops.square(each), axis=(1, 2)) + 1e-4) for each in pairs], axis=1)
        apart = layers.Flatten()(apart - ops.mean(apart, axis=1, keepdims=True))
        logit = layers.Dense(1)(layers.Dense(64, "relu")(apart))
        right = ops.cast(ops.equal(logit > 0, ordered > 0.5), "float32")
        return {"loss": ops.binary_crossentropy(ordered, logit, from_logits=True)[:, 0], self.MEASURES[0]: right}

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import clip_head
        from curate_train.models.trunks import convolved_frames, evened, ops

        maps = convolved_frames(evened(frames[:, ::2]), *STAGES, name=SHARED)
        change = maps[:, 1:] - maps[:, :-1]
        both = ops.concatenate([maps[:, 1:], change, ops.abs(change)], axis=-1)
        return clip_head(convolved_frames(both, (32, 1, 1), (64, 3, 1)), len(self.classes))
