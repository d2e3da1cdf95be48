"""What proposals, the teaching order and the label check are worth, with a simulated reviewer who is never wrong.

    python -m benchmarks.assist FOOTAGE PROJECTS [PART...] [--groups half|rest]

The samples are those that each table labels. The settings in curate/assist were chosen on `--groups half`.
"""

import argparse
import copy
import zlib
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy import TABLES, ingested
from curate.assist.auditing import gather
from curate.assist.checks import label, leak
from curate.assist.embedding import embed_rows, embedding_cache, stored
from curate.assist.learning import UNKNOWN
from curate.assist.opinions import Opinions
from curate.assist.sentences import embed_sentences, remembered
from curate.assist.space import Axes, Space
from curate.assist.teaching import most_teaching
from curate.catalog.classes import OTHER_ID, read_classes
from curate.catalog.folder import ProjectFolder

SEEDS = 5
# The curves of few labels are flat and noisy, so where they cross a line needs more.
TEACHING_SEEDS = 10
EARLY_LABELS = 120
WALL_PAGE, TEACHING_PAGE = 48, 12
FOLDS = 4
# For the classes that curate has no description of. Written once, before any measurement.
DESCRIPTIONS = {
    "jump": "a person jumping",
    "kick_ball": "a person kicking a ball",
    "stand": "a person standing up from a seat",
    "walk": "a person walking",
    "wave": "a person waving a hand",
    "calm": "people calmly walking or standing",
}


class Table:
    def __init__(self, footage, projects, name, groups):
        project = ingested(footage, projects, name)
        self.folder = ProjectFolder(project.root)
        parities = {"all": (0, 1), "half": (0,), "rest": (1,)}[groups]
        self.samples = [
            each
            for each in project.samples()
            if each.state == "imported" and zlib.crc32(each.group.encode()) % 2 in parities
        ]
        cache = embedding_cache(project.root)
        embed_rows(project.root, cache.missing(stored(self.samples)), None)
        self.embeddings = cache.read(stored(self.samples))
        self.space = Space(self.samples, Axes.of(self.embeddings).project(self.embeddings))
        classes = read_classes(self.folder)
        self.classes = [
            replace(each, description=each.description or DESCRIPTIONS.get(each.name, "")) for each in classes
        ]
        self.describe = partial(remembered, self.folder.cache, describe=embed_sentences)
        self.truth = np.array([classes.named(each.label).id for each in self.samples])
        self.groups = self.space.groups

    def opinions(self, space, answers):
        return Opinions(space, answers, self.classes, self.describe)


def balanced_accuracy(truth, said):
    return np.mean([np.mean(said[truth == each] == each) for each in np.unique(truth)])


def spread(values):
    return f"{np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})"


def corrections(table):
    """From no labels: a teaching page, then a confident page if there is one, in turn. A seed drops 10% of videos."""
    shares = []
    for seed in range(SEEDS):
        kept = np.random.default_rng(seed).random(len(table.samples)) < 0.9
        rows = np.flatnonzero(kept[table.space.videos])
        space, truth = table.space.take(rows), table.truth[rows]
        answers, wrong, teach = np.full(len(rows), UNKNOWN), 0, True
        while (answers == UNKNOWN).any():
            opinions = table.opinions(space, answers)
            confident = [] if teach else max(opinions.confident().values(), key=len, default=[])
            page = [space.rows[each] for each in confident[:WALL_PAGE] or opinions.teaching(WALL_PAGE)]
            wrong += (opinions.likeliest[page] != truth[page]).sum()
            answers[page], teach = truth[page], not teach
        shares.append(wrong / len(rows))
    untaught = table.opinions(table.space, np.full(len(table.samples), UNKNOWN)).likeliest
    return (
        f"corrections a sample {spread(shares)}; from descriptions alone {np.mean(untaught == table.truth):.3f} right,"
        f" {balanced_accuracy(table.truth, untaught):.3f} balanced"
    )


def _curve(table, tested, budgets, chance):
    """What is said of the tested samples at each number of labels. Without `chance` the order is the teaching one."""
    pool = np.flatnonzero(~tested)
    order = list(chance.permutation(pool)) if chance else []
    answers, said = np.full(len(tested), UNKNOWN), []
    for budget in budgets:
        answers[order[:budget]] = table.truth[order[:budget]]
        opinions = table.opinions(table.space, answers)
        said.append(opinions.likeliest[tested])
        if len(order) < len(pool):
            page = most_teaching(table.space, opinions.beliefs, pool[answers[pool] == UNKNOWN], TEACHING_PAGE)
            order += list(page)
    return said


def teaching(table, most=240):
    """Balanced accuracy on groups that are never labelled, joined over folds and averaged over seeds."""
    budgets = [*range(0, most + 1, TEACHING_PAGE)]
    curves, wholes = {"teaching": [], "random": []}, []
    for seed in range(TEACHING_SEEDS):
        chance = np.random.default_rng(seed)
        folds = chance.permutation(table.groups.max() + 1)[table.groups] % FOLDS
        said = {order: np.empty((len(budgets), len(folds)), int) for order in curves}
        whole = np.empty(len(folds), int)
        for fold in range(FOLDS):
            tested = folds == fold
            whole[tested] = table.opinions(table.space, np.where(tested, UNKNOWN, table.truth)).likeliest[tested]
            said["teaching"][:, tested] = _curve(table, tested, budgets, None)
            said["random"][:, tested] = _curve(table, tested, budgets, chance)
        wholes.append(balanced_accuracy(table.truth, whole))
        for order, found in curves.items():
            found.append([balanced_accuracy(table.truth, each) for each in said[order]])
    lines = [f"fully labelled {np.mean(wholes):.3f}"]
    for order, found in curves.items():
        curve = np.mean(found, axis=0)
        reached = np.flatnonzero(curve >= np.mean(wholes) - 0.02)
        needed = budgets[reached[0]] if len(reached) else f"over {most}"
        lines.append(f"{order}: within 2 points at {needed} labels; by page {' '.join(f'{x:.2f}' for x in curve)}")
    leads = np.subtract(*curves.values())[:, 1 : budgets.index(EARLY_LABELS) + 1].mean(axis=1)
    lines.append(f"teaching's lead over the first {EARLY_LABELS} labels: {spread(leads)}")
    return "\n    ".join(lines)


def _peer_rankings(table, labels):
    """Both on the usual cross-validated logistic regression, which is also what cleanlab trains by default."""
    from cleanlab.classification import CleanLearning
    from fiftyone.brain.internal.core.mistakenness import _compute_mistakenness_class
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict

    # Of length 1 they would leave the default penalty far too strong.
    vectors = table.space.vectors.action * 5
    cleaning = CleanLearning(seed=0, find_label_issues_kwargs={"n_jobs": 1})
    yield "cleanlab", np.argsort(cleaning.find_label_issues(vectors, labels)["label_quality"].to_numpy())
    for name, folds, groups in (("", 5, None), (", grouped folds", GroupKFold(5), table.groups)):
        shares = cross_val_predict(
            LogisticRegression(), vectors, labels, cv=folds, groups=groups, method="predict_proba"
        )
        right = shares.argmax(axis=1) == labels
        mistakenness = list(map(_compute_mistakenness_class, np.log(shares + 1e-12), right.astype(float)))
        yield f"mistakenness{name}", np.argsort(mistakenness)[::-1]
    yield "cleanlab, grouped folds", np.argsort(shares[np.arange(len(labels)), labels])


def mislabels(table):
    """A tenth of the videos get another class, at random."""
    names, truth = np.unique([each.label for each in table.samples], return_inverse=True)
    videos, evidence, found = (
        table.space.videos,
        replace(gather(table.folder, None, None, table.describe), classes=table.classes),
        {},
    )
    for seed in range(4 * SEEDS):
        chance = np.random.default_rng(seed)
        shifts = np.zeros(videos.max() + 1, int)
        spoiled = chance.choice(len(shifts), round(len(shifts) / 10), replace=False)
        shifts[spoiled] = chance.integers(1, len(names), len(spoiled))
        labels = (truth + shifts[videos]) % len(names)
        samples = [each._replace(label=str(names[given])) for each, given in zip(table.samples, labels, strict=True)]
        results = label.check(replace(evidence, samples=samples, space=Space(samples, table.space.vectors)))
        findings = sorted((each for each in results if not isinstance(each, str)), key=lambda each: -each.score)
        ours = [table.space.rows[each] for finding in findings for each in finding.sample_ids]
        wrong = labels != truth
        for name, ranking in (("curate", ours), *_peer_rankings(table, labels)):
            found.setdefault(name, []).append(wrong[ranking[: round(1.5 * wrong.sum())]].sum() / wrong.sum())
    return "\n    ".join(f"{name}: {spread(shares)}" for name, shares in found.items())


def bystanders(table):
    """Corrections where most people do none of the classes: all but the rarest third of them become `other`."""
    actions = sorted((each for each in table.classes if each.id), key=lambda each: (table.truth == each.id).sum())
    kept, rare = actions[: max(1, len(actions) // 3)], copy.copy(table)
    rare.classes = [*kept, table.classes[-1]]
    rare.truth = np.where(np.isin(table.truth, [each.id for each in kept]), table.truth, OTHER_ID)
    return f"{np.mean(rare.truth == OTHER_ID):.0%} other; {corrections(rare)}"


def leaks(table):
    """The groups are forgotten, so that each video is its own."""
    evidence = gather(table.folder, None, None, table.describe)
    videos = {key: video._replace(group_name=key) for key, video in evidence.videos.items()}
    groups = {each.video_id: each.group for each in table.samples}
    pairs = [each.groups for each in leak.check(replace(evidence, space=table.space, videos=videos))]
    true = [pair for pair in pairs if groups[pair[0]] == groups[pair[1]]]
    sharing = sum(size for size in Counter(groups.values()).values() if size > 1)
    linked = len({video for pair in true for video in pair})
    return f"{len(true)} of {len(pairs)} pairs share a group; they link {linked} of the {sharing} videos that do"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (corrections, teaching, mislabels, bystanders, leaks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--groups", choices=("all", "half", "rest"), default="all")
    asked = parser.parse_args()
    for name in TABLES:
        table = Table(asked.footage.resolve(), asked.projects, name, asked.groups)
        print(f"{name}: {len(table.samples)} samples in {table.groups.max() + 1} groups")
        for part in asked.parts or parts:
            print(f"  {part}: {parts[part](table)}", flush=True)
