"""From a trunk's maps to probabilities."""

from curate_train.models.trunks import layers, named_maps, on_each_frame, ops
from curate_train.pretrained.published import Tensor

BANDS = 4


def by_band(maps: Tensor) -> Tensor:
    """The mean of each horizontal band of each frame, as one row a frame.

    A person's height fills a crop, and they may be anywhere across it. A few hundred samples cannot teach dense
    layers that from whole maps.
    """
    height, width = maps.shape[2:4]
    rows = max(1, height // BANDS)
    banded = on_each_frame(layers.AveragePooling2D((rows, width)), maps)
    return layers.Reshape((maps.shape[1], -1))(banded)


def hidden(x: Tensor, units: int = 128) -> Tensor:
    return layers.Dropout(0.3)(layers.Dense(units, "relu")(layers.Dropout(0.2)(x)))


def last_layer(x: Tensor, classes: int) -> Tensor:
    return layers.Softmax()(layers.Dense(classes, name="logits")(x))


def clip_head(maps: Tensor, classes: int) -> Tensor:
    """Dense layers on the bands' means over time."""
    return last_layer(hidden(ops.mean(by_band(named_maps(maps)), axis=1)), classes)


def voting_head(x: Tensor, classes: int, alike: bool = True) -> Tensor:
    """The mean belief of several voters, from a row for each. Voters that are `alike` share their last layer."""
    if alike:
        voters = layers.Dense(classes, name="voters")
    else:
        voters = layers.EinsumDense("svd,vdc->svc", (x.shape[1], classes), bias_axes="vc", name="voters")
    votes = layers.Softmax(name="votes")(voters(x))
    return layers.Softmax()(layers.Identity(name="logits")(ops.log(ops.mean(votes, axis=1) + 1e-9)))
