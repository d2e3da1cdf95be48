"""A network that first learns to predict the next frame, coarse to fine, against critics (Mathieu et al., 2016)."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.models.classics.self_taught import SHARED, Foreseeing
from curate_train.models.classics.small_network import Batch
from curate_train.models.recipe import Cost, classic

SEEN = 4
# How many times smaller than the frames each scale is.
SHRINKS = (4, 2, 1)
# Beside the critics' loss: the say of the pixels' error, and that of their gradients' error.
PIXEL_SAY, SHARPNESS_SAY = 200, 10
# How much of the critics' gradient reaches the generator.
ADVERSARIAL_SAY = 0.05


def _shrunk(pictures: Any, times: int) -> Any:
    from curate_train.models.trunks import layers

    return layers.AveragePooling2D(times)(pictures) if times > 1 else pictures


def generate(seen: Any, shrinks: tuple[int, ...]) -> tuple[list[Any], Any]:
    """From frames as the channels of a picture: the next frame at each scale, and the last scale's hidden maps."""
    from curate_train.models.trunks import convolved, layers, ops

    guesses: list[Any] = []
    change = None
    for shrink in shrinks:
        frames = _shrunk(seen, shrink)
        last = frames[..., -1:]
        change = ops.zeros_like(last) if change is None else layers.UpSampling2D(interpolation="bilinear")(change)
        # Changes are small beside the picture itself.
        shown = [last - ops.mean(last, axis=(1, 2), keepdims=True), 4 * (frames[..., :-1] - last), 4 * change]
        name = f"{SHARED}_{shrink}"
        maps = convolved(ops.concatenate(shown, axis=-1), *[(16, 3, 1)] * (2 if shrink > 1 else 1), name=name)
        correction = layers.Conv2D(1, 3, padding="same", kernel_initializer="zeros", name=f"{name}_correction")(maps)
        change = change + 0.1 * correction
        guesses.append(last + change)
    return guesses, maps


def opposed(x: Any) -> Any:
    """`x` itself, with its gradient reversed: what teaches a critic to see a fake teaches the generator to hide it."""
    from curate_train.models.trunks import ops

    return ops.stop_gradient((1 + ADVERSARIAL_SAY) * x) - ADVERSARIAL_SAY * x


def _critics_loss(last: Any, true: Any, fake: Any) -> Any:
    from curate_train.models.trunks import layers, on_each_frame, ops

    def critic(x: Any) -> Any:
        for maps in (8, 16):
            x = layers.Conv2D(maps, 3, 2, padding="same", activation="leaky_relu")(x)
        return layers.Dense(1)(layers.GlobalAveragePooling2D()(x))

    pairs = [ops.concatenate([last - 0.5, 4 * (each - last)], axis=-1) for each in (true, opposed(fake))]
    logits = on_each_frame(critic, ops.stack(pairs, axis=1))
    return ops.softplus(-logits[:, 0, 0]) + ops.softplus(logits[:, 1, 0])


def _edges(pictures: Any) -> list[Any]:
    from curate_train.models.trunks import ops

    return [ops.abs(pictures[:, 1:] - pictures[:, :-1]), ops.abs(pictures[:, :, 1:] - pictures[:, :, :-1])]


class FutureGan(Foreseeing):
    """Three scales of gray frames up to 48x36, with narrow layers. The losses are the paper's: squared error, the
    difference of gradients, and the critics'.

    Generator and critics take one step together on one minimax loss, where the paper's take turns, and a critic sees
    only the last frame beside the next. The paper does not classify: here the generator's two coarser scales read
    three stretches of a sample, and their hidden maps are the classifier's input.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=20, pretraining=15)}
    COSTS: ClassVar = {"tuned": Cost(0.002, 0.0023, 0.0007, megabytes=5, start_s=20, pretraining_s=0.002)}
    IMAGINED = "From the fifth on, each frame is predicted from the four true ones before it."

    def posed(self, inputs: NDArray[Any], rng: np.random.Generator) -> Batch:
        frames = self.shown(inputs)["frames"]
        starts = rng.integers(frames.shape[1] - SEEN, size=len(frames))
        return {"stretch": np.stack([each[start:][: SEEN + 1] for each, start in zip(frames, starts, strict=True)])}

    def wire_pretext(self, stretch: Any) -> dict[str, Any]:
        from curate_train.models.trunks import ops, stacked

        def mean(pictures: Any) -> Any:
            return ops.mean(pictures, axis=(1, 2, 3))

        guesses, _ = generate(stacked(stretch[:, :SEEN], SEEN)[:, 0], SHRINKS)
        losses = []
        for shrink, guess in zip(SHRINKS, guesses, strict=True):
            last, true = (_shrunk(stretch[:, step], shrink) for step in (SEEN - 1, SEEN))
            blur = sum(mean(ops.abs(ours - theirs)) for ours, theirs in zip(_edges(guess), _edges(true), strict=True))
            losses.append(
                PIXEL_SAY * mean(ops.square(guess - true)) + SHARPNESS_SAY * blur + _critics_loss(last, true, guess)
            )
        predicted = ops.expand_dims(guesses[-1], 1)
        measures = self.measured(predicted, stretch[:, SEEN - 1 : SEEN], stretch[:, SEEN:])
        return {"loss": sum(losses), "imagined": predicted} | measures

    def imagine(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        stretches = (frames[:, end - SEEN : end + 1] for end in range(SEEN, frames.shape[1]))
        predicted = [self.pretext.predict_on_batch({"stretch": each})["imagined"] for each in stretches]
        return np.concatenate([frames[:, :SEEN], *predicted], axis=1)

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import clip_head
        from curate_train.models.trunks import convolved_frames, on_each_frame, stacked

        maps = on_each_frame(lambda seen: generate(seen, SHRINKS[:2])[1], stacked(frames, SEEN, step=3))
        return clip_head(convolved_frames(maps, (32, 3, 3), (64, 3, 1), (64, 3, 1)), len(self.classes))
