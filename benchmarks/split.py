"""How well `curate split` meets the ratios beside scikit-learn, and how long it takes on 70,000 samples.

Run it from the repository's root: python -m benchmarks.split [ratios] [speed]
"""

import hashlib
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from curate.catalog.groups import regroup
from curate.catalog.samples import filmstrip_path
from curate.versions.assigning import Deal, assign_groups
from tests.catalogs import add_clip, drawn_filmstrip, new_folder
from tests.versions.filling import least_deviation, skewed_deal

SEEDS = 10
SIZES = ((15, 3), (30, 4), (60, 6), (200, 8), (1000, 10))
# How many of scikit-learn's equal folds each part takes. The first way is exact, and so gives the shares.
RATIOS = {"70/15/15": [(14, 3, 3), (5, 1, 1)], "60/20/20": [(3, 1, 1)], "5 folds": [(1, 1, 1, 1, 1)]}


def stratified(deal: Deal, folds_by_part: tuple[int, ...], seed: int) -> np.ndarray:
    """The better of StratifiedGroupKFold with and without shuffling. Its folds go round the parts in proportion."""
    cells = np.argwhere(deal.classes)
    groups, labels = np.repeat(cells, deal.classes[*cells.T].astype(int), axis=0).T
    turns = sorted(((step + 0.5) / count, part) for part, count in enumerate(folds_by_part) for step in range(count))
    tries = []
    for shuffle in (False, True):
        places = np.zeros(len(deal.classes), np.intp)
        folds = StratifiedGroupKFold(len(turns), shuffle=shuffle, random_state=seed if shuffle else None)
        with warnings.catch_warnings(action="ignore"):
            for (_, part), (_, held) in zip(turns, folds.split(labels, labels, groups), strict=True):
                places[groups[held]] = part
        tries.append(places)
    return min(tries, key=deal.worst_deviation)


def ratios() -> None:
    print("Worst class's deviation in points, mean over seeds. A case passes at half of scikit-learn's, or within")
    print("0.1 point of a proven bound on the optimum, among assignments with every class in every part.")
    print("ratios    groups  classes  curate  scikit-learn  halved  optimal  neither")
    for name, ways in RATIOS.items():
        shares = np.array(ways[0]) / sum(ways[0])
        for groups, classes in SIZES:
            ours, theirs, verdicts = [], [], []
            for seed in range(SEEDS if groups < 1000 else 2):
                deal = skewed_deal(seed, groups, classes, shares)
                if (deal.classes > 0).sum(axis=0).min() < len(shares):
                    continue
                ours.append(deal.worst_deviation(assign_groups(deal, np.random.default_rng(seed))))
                tries = (stratified(deal, folds, seed) for folds in ways if sum(folds) <= groups)
                theirs.append(min(map(deal.worst_deviation, tries)))
                if ours[-1] <= theirs[-1] / 2:
                    verdicts.append("halved")
                elif ours[-1] <= (least := least_deviation(deal, time_limit_s=20)) + 1e-3:
                    verdicts.append("optimal")
                else:
                    verdicts.append("neither")
                    print(f"  seed {seed}: {ours[-1]:.2%}, scikit-learn {theirs[-1]:.2%}, lower bound {least:.2%}")
            if ours:
                counts = "".join(f"{verdicts.count(each):>8}" for each in ("halved", "optimal", "neither"))
                print(
                    f"{name:<9}{groups:>7}{classes:>9}{100 * np.mean(ours):>8.2f}{100 * np.mean(theirs):>14.2f}{counts}"
                )


def fill_project(root: Path, samples: int, longest: int = 19) -> int:
    """Skewed classes in videos of up to `longest` samples, all links to one filmstrip. Returns how many videos."""
    rng, jpeg = np.random.default_rng(0), drawn_filmstrip(0)
    folder, made, videos = new_folder(root), 0, 0
    with folder.db.transaction():
        while made < samples:
            label = rng.choice(["fight", "shoot", "run", "sit"], p=[0.4, 0.3, 0.2, 0.1])
            count = min(int(rng.integers(1, longest + 1)), samples - made)
            kind = rng.choice(["recorded", "film", "game"])
            add_clip(folder, f"{videos}.mp4", label, samples=count, kind=kind, regrouped=False)
            made, videos = made + count, videos + 1
        regroup(folder)
        folder.db.write("UPDATE samples SET sha256 = ?", hashlib.sha256(jpeg).hexdigest())
    (root / "one.jpg").write_bytes(jpeg)
    for (sample_id,) in folder.db.rows("SELECT id FROM samples"):
        path = root / filmstrip_path(sample_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(root / "one.jpg")
    return videos


def speed() -> None:
    # Many short clips, and a few long videos.
    for longest in (19, 2500):
        time_splits(70_000, longest)


def time_splits(samples: int, longest: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        videos = fill_project(Path(scratch), samples, longest)
        for options in ([], [], ["--reshuffle", "--balance", "none"]):
            command = [sys.executable, "-m", "curate", "--project", scratch, "split", "--augment", "0", *options]
            started = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            took_s = time.perf_counter() - started
            print(f"{samples:,} samples in {videos:,} groups, split {' '.join(options)}: {took_s:.1f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["ratios", "speed"]:
        {"ratios": ratios, "speed": speed}[part]()
