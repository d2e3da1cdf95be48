"""Fisher vectors: a set of descriptors, as its pull on a mixture of Gaussians."""

import warnings
from typing import NamedTuple

import numpy as np

from curate_train.models.beliefs import softmax
from curate_train.models.classics.described import rooted
from curate_train.models.linear import Floats

GAUSSIANS = 24


class Codebook(NamedTuple):
    """Descriptors are halved by PCA, given their places, and compared with the Gaussians."""

    centre: Floats
    axes: Floats
    shares: Floats
    means: Floats
    variances: Floats

    @staticmethod
    def shapes(size: int) -> list[tuple[int, ...]]:
        return [(size,), (size, size // 2), (GAUSSIANS,), *[(GAUSSIANS, size // 2 + 2)] * 2]

    @classmethod
    def learn(cls, descriptors: Floats, places: Floats, seed: int) -> "Codebook":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        centre = descriptors.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(descriptors.T))
        half = len(centre) // 2
        axes = axes[:, -half:] / np.sqrt(max(variances[-1], 1e-9))
        points = _points(descriptors, places, centre, axes)
        with warnings.catch_warnings():
            # A rough mixture serves as well as a finished one.
            warnings.simplefilter("ignore", ConvergenceWarning)
            mixture = GaussianMixture(
                GAUSSIANS, covariance_type="diag", reg_covar=1e-3, max_iter=20, random_state=seed
            ).fit(np.resize(points, (max(len(points), GAUSSIANS), points.shape[1])))
        found = centre, axes, mixture.weights_.clip(1e-4), mixture.means_, mixture.covariances_
        return cls(*(each.astype(np.float32) for each in found))

    def encode(self, descriptors: Floats, places: Floats) -> Floats:
        """No descriptors give zeros."""
        x, precisions = _points(descriptors, places, self.centre, self.axes), 1 / self.variances
        distances = x**2 @ precisions.T - 2 * x @ (self.means * precisions).T + (self.means**2 * precisions).sum(axis=1)
        belonging = softmax(np.log(self.shares) - (distances + np.log(self.variances).sum(axis=1)) / 2)
        counts, sums, squares = belonging.sum(axis=0)[:, None], belonging.T @ x, belonging.T @ x**2
        on_means = (sums - counts * self.means) * np.sqrt(precisions)
        on_spreads = ((squares - 2 * sums * self.means + counts * self.means**2) * precisions - counts) / 2**0.5
        return rooted((np.hstack([on_means, on_spreads]) / np.sqrt(self.shares)[:, None]).ravel())


def _points(descriptors: Floats, places: Floats, centre: Floats, axes: Floats) -> Floats:
    # Places spread about as far as the descriptors' first axis does.
    return np.hstack([(descriptors - centre) @ axes, 4 * (places - 0.5)])
