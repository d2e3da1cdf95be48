"""From stored embeddings to the short vectors that learning, search and the audit compare."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.catalog.samples import Sample
from curate_train.features.embedding import COLUMNS, balancing_scale

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

ACTION_SIZE, LOOK_SIZE = 384, 128


def is_labelled(sample: Sample) -> bool:
    return sample.state in ("imported", "reviewed")


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def numbered(values: Iterable[Hashable]) -> Indices:
    """Equal values get equal numbers, from 0 in the order of their first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def members(numbers: Indices) -> list[Indices]:
    """For each number from 0, the places that hold it."""
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum())[:-1]


def means(values: NDArray[Any], numbers: Indices) -> Floats:
    """For each number from 0, the mean of the rows that have it."""
    counts = np.bincount(numbers)
    sums = np.add.reduceat(values[np.argsort(numbers, kind="stable")], counts.cumsum() - counts)
    return (sums.T / counts).T.astype(np.float32)


def highest(scores: NDArray[Any], count: int) -> Indices:
    """The places of the highest scores, the highest first."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]


class Vectors(NamedTuple):
    """A row for each sample."""

    # Appearance and motion together, along the collection's main axes. Their mean squared length is about 1.
    action: Floats
    # The squared length of `action` before it was cut down to those axes.
    extent: Floats
    # Appearance alone: the place, the clothes, the camera.
    look: Floats
    # Of length 1, in the space that X-CLIP shares with sentences.
    video: Floats

    def take(self, rows: Indices) -> "Vectors":
        return Vectors(*(each[rows] for each in self))

    @staticmethod
    def joined(parts: Sequence["Vectors"]) -> "Vectors":
        return Vectors(*map(np.concatenate, zip(*parts, strict=True)))


def _main_axes(centred: Floats, count: int) -> Floats:
    squares, vectors = np.linalg.eigh(centred @ centred.T)
    kept = highest(squares, count)
    # Rounding leaves tiny values in place of the axes that a small collection does not have.
    lengths = np.sqrt(np.where(squares[kept] > 1e-5 * squares.max() + 1e-12, squares[kept], np.inf))
    return centred.T @ vectors[:, kept] / lengths


class Axes(NamedTuple):
    """The directions in which some embeddings vary most."""

    mean: Floats
    scale: Floats
    action: Floats
    look: Floats

    @staticmethod
    def of(embeddings: NDArray[np.float16]) -> "Axes":
        """Time and memory go with the square of their number."""
        mean = embeddings.mean(axis=0, dtype=np.float32)
        scale = balancing_scale(embeddings.var(axis=0, dtype=np.float64) + 1e-12).astype(np.float32)
        evened = (embeddings - mean) * scale
        return Axes(mean, scale, _main_axes(evened, ACTION_SIZE), _main_axes(evened[:, COLUMNS["patches"]], LOOK_SIZE))

    def project(self, embeddings: NDArray[np.float16]) -> Vectors:
        evened = embeddings.astype(np.float32)
        video = unit(evened[:, COLUMNS["video"]])
        evened -= self.mean
        evened *= self.scale
        look = evened[:, COLUMNS["patches"]] @ self.look
        return Vectors(evened @ self.action, np.einsum("ij,ij->i", evened, evened), look, video)


@dataclass(frozen=True)
class Space:
    """At least one embedded sample, in the order of video, track and time. Their labels may be out of date."""

    samples: Sequence[Sample]
    vectors: Vectors

    def take(self, rows: Indices) -> "Space":
        return Space([self.samples[row] for row in rows], self.vectors.take(rows))

    def ids(self, rows: Iterable[int]) -> list[str]:
        return [self.samples[row].sample_id for row in rows]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {sample.sample_id: row for row, sample in enumerate(self.samples)}

    @cached_property
    def tracks(self) -> Indices:
        return numbered(sample.track_id for sample in self.samples)

    @cached_property
    def videos(self) -> Indices:
        return numbered(sample.video_id for sample in self.samples)

    @cached_property
    def groups(self) -> Indices:
        return numbered(sample.group for sample in self.samples)

    @cached_property
    def bystanders(self) -> NDArray[np.bool_]:
        """Those whose track had no label when they were read, though their video had."""
        labelled = np.array([is_labelled(sample) for sample in self.samples])
        return np.isin(self.videos, self.videos[labelled]) & ~np.isin(self.tracks, self.tracks[labelled])

    @cached_property
    def starts_s(self) -> NDArray[np.float64]:
        return np.array([sample.start_s for sample in self.samples])

    @cached_property
    def directions(self) -> Floats:
        return unit(self.vectors.action)
