"""How well `curate split` meets the ratios beside scikit-learn, and how long it takes on 70,000 samples.

Run it from the repository's root: python -m benchmarks.split [ratios] [speed]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from curate.catalog.groups import regroup
from curate.versions.assigning import Deal, assign_groups
from tests.catalogs import add_clip, drawn_filmstrip, new_folder
from tests.versions.filling import optimum, skewed_deal

SEEDS = 10
SIZES = ((15, 3), (30, 4), (60, 6), (200, 8), (1000, 10))
# The shares, and how many of scikit-learn's equal folds each split takes.
RATIOS = {"70/15/15": (14, 3, 3), "60/20/20": (3, 1, 1), "5 folds": (1, 1, 1, 1, 1)}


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
    print("0.1 point of the proven optimum among assignments that have every class in every part.")
    print("ratios    groups  classes  curate  scikit-learn  halved  optimal  neither")
    for name, folds in RATIOS.items():
        for groups, classes in SIZES:
            ours, theirs, verdicts = [], [], []
            for seed in range(SEEDS if groups < 1000 else 2):
                deal = skewed_deal(seed, groups, classes, np.array(folds) / sum(folds))
                if (deal.classes > 0).sum(axis=0).min() < len(folds) or groups < sum(folds):
                    continue
                ours.append(deal.worst_deviation(assign_groups(deal, np.random.default_rng(seed))))
                theirs.append(deal.worst_deviation(stratified(deal, folds, seed)))
                if ours[-1] <= theirs[-1] / 2:
                    verdicts.append("halved")
                else:
                    best, proven = optimum(deal, time_limit_s=3)
                    verdicts.append("optimal" if proven and ours[-1] <= best + 1e-3 else "neither")
            if ours:
                counts = "".join(f"{verdicts.count(each):>8}" for each in ("halved", "optimal", "neither"))
                print(
                    f"{name:<9}{groups:>7}{classes:>9}{100 * np.mean(ours):>8.2f}{100 * np.mean(theirs):>14.2f}{counts}"
                )


def speed(samples: int = 70_000) -> None:
    rng, jpeg = np.random.default_rng(0), drawn_filmstrip(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder, made, videos = new_folder(Path(scratch)), 0, 0
        with folder.db.transaction():
            while made < samples:
                label = rng.choice(["fight", "shoot", "run", "sit"], p=[0.4, 0.3, 0.2, 0.1])
                count = min(int(rng.integers(1, 20)), samples - made)
                kind = rng.choice(["recorded", "film", "game"])
                add_clip(folder, f"{videos}.mp4", label, samples=count, kind=kind, regrouped=False)
                made, videos = made + count, videos + 1
            regroup(folder)
        # The contact sheet reads a few filmstrips, and nothing else does.
        (folder.root / "one.jpg").write_bytes(jpeg)
        for (sample_id,) in folder.db.rows("SELECT id FROM samples"):
            path = folder.root / "samples" / sample_id[:2] / f"{sample_id}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(folder.root / "one.jpg")
        for options in ([], [], ["--reshuffle", "--balance", "none"]):
            command = [sys.executable, "-m", "curate", "--project", scratch, "split", "--augment", "0", *options]
            started = time.perf_counter()
            *_, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            print(
                f"{samples:,} samples in {videos:,} groups, split {' '.join(options)}:"
                f" {time.perf_counter() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of processor,"
                f" load {os.getloadavg()[0]:.1f}"
            )
        assert (folder.root / "versions" / "v3").is_dir()


if __name__ == "__main__":
    for part in sys.argv[1:] or ["ratios", "speed"]:
        {"ratios": ratios, "speed": speed}[part]()
