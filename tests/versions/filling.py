"""Catalogs for splitting, and skewed cases with their exact optimum."""

import numpy as np
from scipy import optimize, sparse

from curate.catalog.groups import regroup
from curate.versions.assigning import Deal
from curate_schemas.version import read_version
from tests.catalogs import add_clip, drawn_filmstrip


def fill(folder, groups, *, samples=3, pictures=False, prefix="", **clip):
    """`groups` says how many one-video groups each class gets. Returns the sample ids by video name."""
    filmstrip = (lambda sample_id: drawn_filmstrip(int(sample_id, 16))) if pictures else None
    ids = {}
    with folder.db.transaction():
        for place, (label, count) in enumerate(groups.items()):
            for index in range(count):
                name = f"{prefix}{label if label.isalpha() else place}{index}.mp4"
                ids[name] = add_clip(folder, name, label, samples=samples, filmstrip=filmstrip, regrouped=False, **clip)
        regroup(folder)
    return ids


def split(project, **options):
    """The next version, with no augmented copies unless they are asked for."""
    return read_version(project.root, project.split(**{"augment": 0} | options).version)


def splits_of(version, column="group"):
    found = {}
    for row in version.manifest + version.reserve:
        found.setdefault(row[column], set()).add(row["split"])
    return found


def skewed_deal(seed, groups, classes, shares=(0.7, 0.15, 0.15)):
    """Groups of very different sizes, mostly of one class each, with rare and common classes."""
    rng = np.random.default_rng(seed)
    frequencies = 1 / np.arange(1, classes + 1)
    main = np.concatenate(
        [np.tile(np.arange(classes), 3), rng.choice(classes, groups, p=frequencies / frequencies.sum())]
    )
    counts = np.zeros((groups, classes))
    counts[np.arange(groups), main[:groups]] = np.ceil(rng.lognormal(2.5, 1, groups))
    counts += (rng.random(counts.shape) < 0.15) * np.ceil(rng.lognormal(1.5, 1, counts.shape))
    everywhere = np.ones((groups, len(shares)), bool)
    return Deal(counts, counts.sum(axis=1, keepdims=True), np.array(shares), everywhere, everywhere[:classes].T)


def least_deviation(deal, time_limit_s=60):
    """What no assignment with every class in every part can beat: the optimum, unless time runs out."""
    groups, parts = deal.allowed.shape
    shares = sparse.kron((deal.classes / deal.classes.sum(axis=0)).T, sparse.eye(parts))
    aims, bound = np.tile(deal.shares, deal.classes.shape[1]), np.ones((shares.shape[0], 1))
    one_each = sparse.kron(sparse.eye(groups), np.ones((1, parts)))
    found = optimize.milp(
        np.append(np.zeros(groups * parts), 1),
        integrality=np.append(np.ones(groups * parts), 0),
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(sparse.hstack([one_each, np.zeros((groups, 1))]), 1, 1),
            optimize.LinearConstraint(sparse.hstack([(shares > 0).astype(float), 0 * bound]), 1),
            optimize.LinearConstraint(sparse.hstack([shares, -bound]), ub=aims),
            optimize.LinearConstraint(sparse.hstack([shares, bound]), lb=aims),
        ],
        options={"time_limit": time_limit_s},
    )
    return found.mip_dual_bound
