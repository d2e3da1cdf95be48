"""Projects whose embeddings are made up, for tests and benchmarks that need no network and no footage."""

import hashlib

import numpy as np

from curate.assist.assistant import Assistant
from curate.assist.sentences import remembered, sentence_for
from curate.catalog.classes import read_classes
from curate.catalog.groups import regroup
from curate.catalog.samples import read_samples
from curate_train.features.embedding import COLUMNS, Embedder
from tests.catalogs import add_clip, new_folder

CLASSES = ("fight", "shoot", "run", "sit")


def direction(name):
    seed = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])
    return np.random.default_rng(seed).standard_normal(Embedder.shape, np.float32)


def describe(sentences):
    """Stands in for the text network: a sentence points at the action whose name it holds."""
    actions = [next((name for name in (*CLASSES, "fall") if name in each), each) for each in sentences]
    return np.array([direction(action)[COLUMNS["video"]] for action in actions])


def made_up(action, scene, sample_id):
    """Motion shows the action, and the look is mostly the scene's."""
    vector = direction(action) + 0.5 * direction(f"at {scene}") + 0.8 * direction(sample_id)
    for part in ("video", "patches"):
        vector[COLUMNS[part]] += 3 * direction(f"at {scene}")[COLUMNS[part]]
    return vector


def write_embeddings(folder, vectors):
    """`vectors` is by sample id."""
    for sample in read_samples(folder, ids=vectors):
        path = folder.cache / "features" / Embedder.key / sample.sha256[:2] / f"{sample.sha256}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors[sample.sample_id].astype(np.float16))


def add_embedded(folder, name, action, label=None, *, scene=None, **options):
    """A clip that shows `action`, whatever its label. Returns the sample ids."""
    ids = add_clip(folder, name, label, **options)
    write_embeddings(folder, {each: made_up(action, scene or name, each) for each in ids})
    return ids


def embedded_project(root, *, classes=CLASSES, clips=8, labelled=0, **options):
    """`clips` of each class, of which the first `labelled` are imported. Returns the folder and each sample's action.

    The descriptions' vectors are cached too, so commands run on it without the text network.
    """
    folder, truth = new_folder(root, classes), {}
    with folder.db.transaction():
        for action in classes:
            for number in range(clips):
                label = action if number < labelled else None
                ids = add_embedded(folder, f"{action}{number}.mp4", action, label, regrouped=False, **options)
                truth |= dict.fromkeys(ids, action)
        regroup(folder)
    remembered(folder.cache, [sentence_for(each) for each in read_classes(folder)], describe)
    return folder, truth


def published(folder):
    """An assistant that has learned, and written its proposals."""
    assistant = Assistant(folder, describe)
    assistant.learn()
    while assistant.publish():
        pass
    return assistant
