"""The small stacks of convolutions that networks learned from nothing are made of."""

from collections.abc import Callable

from curate_train.backend import keras
from curate_train.pretrained.published import Tensor

layers, ops = keras.layers, keras.ops

Sizes = int | tuple[int, ...]
# A convolution's maps, size and stride.
Stage = tuple[int, Sizes, Sizes]


def on_each_frame(trunk: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """All frames of all samples go through the trunk as one batch. TimeDistributed makes ten small ones."""
    y = trunk(ops.reshape(x, (-1, *x.shape[2:])))
    return ops.reshape(y, (-1, x.shape[1], *y.shape[1:]))


def named_maps(maps: Tensor) -> Tensor:
    return layers.Identity(name="maps")(maps)


def convolved(x: Tensor, *stages: Stage, name: str | None = None) -> Tensor:
    """Each stage with batch normalisation and ReLU: in 2D on pictures, and in 3D on clips."""
    convolution = layers.Conv3D if len(x.shape) == 5 else layers.Conv2D
    for number, (maps, size, stride) in enumerate(stages):
        x = convolution(maps, size, stride, padding="same", use_bias=False, name=name and f"{name}_{number}")(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.9, name=name and f"{name}_{number}_norm")(x))
    return x


def convolved_frames(clip: Tensor, *stages: Stage, name: str | None = None) -> Tensor:
    return on_each_frame(lambda x: convolved(x, *stages, name=name), clip)


def evened(clip: Tensor) -> Tensor:
    """Each sample's channels at a mean of 0 and about one contrast, so that a film's lighting says less."""
    clip = clip - ops.mean(clip, axis=(1, 2, 3), keepdims=True)
    return clip / (ops.sqrt(ops.mean(ops.square(clip), axis=(1, 2, 3, 4), keepdims=True) + 1e-6) + 0.05)


def changes(clip: Tensor) -> Tensor:
    """From each evened frame to the next. They are small beside the picture itself, so they are magnified."""
    return ops.tanh(2 * (clip[:, 1:] - clip[:, :-1]))


def enlivened(clip: Tensor) -> Tensor:
    """Evened frames with what stays faded and what moves magnified, or a first layer learns the scenery."""
    still = ops.mean(clip, axis=1, keepdims=True)
    return 0.15 * still + ops.tanh(2 * (clip - still))


def stacked(clip: Tensor, length: int, step: int = 1) -> Tensor:
    """Every `step`th run of so many frames, as the channels of one picture."""
    frames = ops.unstack(clip, axis=1)
    starts = range(0, len(frames) - length + 1, step)
    return ops.stack([ops.concatenate(frames[start : start + length], axis=-1) for start in starts], axis=1)


def softened(flow: Tensor) -> Tensor:
    """A wave's flow and a sprint's, brought within a few times of each other."""
    return flow * ops.rsqrt(ops.abs(flow) + 0.1)


def motion_stream(flow: Tensor, length: int, step: int = 1) -> Tensor:
    """Maps of each stack of flow fields, on the grid of the small VGG16 maps."""
    return convolved_frames(stacked(softened(flow), length, step), (32, 5, 2), (48, 3, 3), (64, 3, 1), (64, 3, 1))


def picture_stream(vgg16: Tensor) -> Tensor:
    """Frozen VGG16 maps, narrowed to a few that are learned."""
    return convolved_frames(layers.SpatialDropout3D(0.3)(ops.sqrt(vgg16)), (32, 1, 1))


def fused_streams(vgg16: Tensor, motion: Tensor) -> Tensor:
    """What is seen in a cell and how it moves, mixed by a 1x1 convolution."""
    return convolved_frames(ops.concatenate([picture_stream(vgg16), motion], axis=-1), (64, 1, 1))
