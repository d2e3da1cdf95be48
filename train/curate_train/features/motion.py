"""A sample's flow, summed up in a few hundred numbers."""

import numpy as np
from numpy.typing import NDArray

from curate_train.features.flow import COLUMNS

Floats = NDArray[np.float32]

_ANGLES = np.arange(8) * np.pi / 4
DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
FIGURE_COLUMNS = COLUMNS // 2
# The lengths of the parts that `describe_motion` gives.
CROP_SIZE, FIGURE_SIZE, VIGOUR_SIZE = 384, 720, 99


def _length(vectors: Floats) -> Floats:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def by_direction(vectors: Floats) -> Floats:
    """Each vector's length, shared between the nearest of eight directions."""
    return np.maximum(vectors @ DIRECTIONS - 0.7 * _length(vectors)[..., None], 0)


def _histograms(vectors: Floats, rows: int) -> Floats:
    """For each frame and cell of a grid three wide, how much points in each direction."""
    along = by_direction(vectors)
    frames, height, width = vectors.shape[:3]
    return (
        along.reshape(frames, rows, height // rows, width, -1).mean(2).reshape(frames, rows, 3, width // 3, -1).mean(3)
    )


def gradients(pictures: Floats) -> Floats:
    return np.stack(list(np.gradient(pictures, axis=(2, 1))), axis=-1)


def boundaries(flow: Floats) -> list[Floats]:
    """The gradients of the flow's two parts, which are large along moving limbs (Dalal et al., 2006)."""
    return [gradients(flow[..., axis]) for axis in (0, 1)]


def _pattern(flow: Floats, rows: int, *more: Floats) -> Floats:
    moves = _histograms(flow, rows)
    others = [_histograms(vectors, rows).mean(axis=0) for vectors in (*boundaries(flow), *more)]
    # The root keeps the fastest cell from drowning the rest.
    return np.sqrt(np.ravel([moves.mean(axis=0), moves.std(axis=0), *others]))


def _figure(flow: Floats) -> Floats:
    """The pattern in a strip that travels with whatever moves most, and of its limbs against its own speed."""
    energy = _length(flow) ** 2 + 1e-4
    energy /= energy.sum(axis=(1, 2), keepdims=True)
    steps = np.arange(len(flow))
    path = np.polyval(np.polyfit(steps, energy.sum(axis=1) @ np.arange(COLUMNS), 1), steps)
    columns = (path[:, None] + np.arange(FIGURE_COLUMNS) - FIGURE_COLUMNS // 2).round().astype(int).clip(0, COLUMNS - 1)
    strip = np.take_along_axis(flow, columns[:, None, :, None], axis=2)
    velocity = (flow * energy[..., None]).sum(axis=(1, 2), keepdims=True)
    on_figure = np.minimum(1, _length(strip) / (0.7 * _length(velocity) + 0.05))
    return _pattern(strip, 6, (strip - velocity) * on_figure[..., None])


def _vigour(flow: Floats) -> Floats:
    """How fast, jerky, jointed and vertical the movement is in each third of the crop, whatever its direction."""
    sizes = _length(flow), _length(np.diff(flow, axis=0)), np.hypot(*map(_length, boundaries(flow))), abs(flow[..., 1])
    levels = [np.log(0.02 + np.quantile(each.reshape(len(each), 3, -1), [0.5, 0.8, 0.95], axis=2)) for each in sizes]
    usual = np.array([each.mean(axis=1) for each in levels])
    return np.ravel([*usual, *(each.max(axis=1) for each in levels), *(usual[1:] - usual[0])])


def describe_motion(flow: Floats) -> Floats:
    """The pattern over the crop, which tells left from right; the figure's, which does not; and the vigour."""
    mirrored = flow[:, :, ::-1] * np.array([-1, 1], np.float32)
    return np.concatenate([_pattern(flow, 4), _figure(flow) + _figure(mirrored), _vigour(flow)])
