"""An LSTM that first learns to rebuild frames and to predict those that follow (Srivastava et al., 2015)."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.models.classics.self_taught import SHARED, Foreseeing
from curate_train.models.recipe import Cost, classic

SEEN = 5
UNITS = 128
# Squared errors of frames from 0 to 1 are so small that AdamW's epsilon would swamp their gradients.
LOSS_SCALE = 100


def _maps(frames: Any) -> Any:
    from curate_train.models.trunks import changes, convolved_frames, evened, ops

    frames = evened(frames)
    shown = ops.concatenate([frames[:, 1:] / 3, changes(frames)], axis=-1)
    return convolved_frames(shown, (16, 5, 2), (32, 3, 3), (32, 3, 1), name=SHARED)


def _states(maps: Any) -> Any:
    from curate_train.models.classics.heads import by_band
    from curate_train.models.wide_lstm import WideLstm

    return WideLstm(UNITS, name=f"{SHARED}_lstm")(by_band(maps))


class LstmAutoencoder(Foreseeing):
    """The composite model. Its encoder reads five frames through small convolutions, where the paper's reads pixels or
    a frozen network's features, and each LSTM has one layer of 128 units, not 2,048.

    A decoder is given the last frame seen and draws the change from it. A few hundred samples cannot teach it to draw
    whole pictures. The classifier's encoder reads all ten frames.
    """

    RECIPES: ClassVar = {"tuned": classic(epochs=25, pretraining=12)}
    COSTS: ClassVar = {"tuned": Cost(0.002, 0.0023, 0.0007, megabytes=5, start_s=20, pretraining_s=0.002)}
    IMAGINED = "It saw the first five frames. From the fifth it rebuilt the four before, and predicted the five after."

    def wire_pretext(self, frames: Any) -> dict[str, Any]:
        from curate_train.models.trunks import convolved, evened, layers, on_each_frame, ops
        from curate_train.models.wide_lstm import WideLstm

        last = frames[:, SEEN - 1 : SEEN]
        code = _states(_maps(frames[:, :SEEN]))[:, -1]
        given = ops.expand_dims(convolved(evened(last)[:, 0], (16, 7, 2)), 1)
        rows, columns = given.shape[2:4]

        def decoded(steps: int) -> Any:
            states = WideLstm(UNITS)(layers.RepeatVector(steps)(code))
            # Each band of the crop gets its own mixture of the given frame's maps.
            mixture = layers.Reshape((steps, 4, 1, -1))(layers.Dense(4 * given.shape[-1])(states))
            mixed = ops.repeat(mixture, rows // 4, axis=2) * given
            # Four maps at half the size are one frame's change.
            quarters = on_each_frame(layers.Conv2D(4, 3, padding="same", kernel_initializer="zeros"), mixed)
            change = ops.transpose(ops.reshape(quarters, (-1, steps, rows, columns, 2, 2)), (0, 1, 2, 4, 3, 5))
            return last + 0.2 * ops.reshape(change, (-1, steps, *frames.shape[2:]))

        past, future = ops.flip(decoded(SEEN - 1), axis=1), decoded(frames.shape[1] - SEEN)
        imagined = ops.concatenate([past, last, future], axis=1)
        loss = LOSS_SCALE * ops.mean(ops.square(imagined - frames), axis=(1, 2, 3, 4))
        return {"loss": loss, "imagined": imagined} | self.measured(future, last, frames[:, SEEN:])

    def imagine(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.pretext.predict_on_batch({"frames": frames})["imagined"]

    def wire(self, frames: Any) -> Any:
        from curate_train.models.classics.heads import last_layer
        from curate_train.models.trunks import layers, named_maps, ops

        states = _states(named_maps(_maps(frames)))
        return last_layer(layers.Dropout(0.3)(ops.mean(states, axis=1)), len(self.classes))
