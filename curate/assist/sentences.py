"""Sentences in X-CLIP's space."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from curate.assist.space import Floats, unit
from curate.catalog.classes import OTHER_ID, ActionClass
from curate_schemas.files import write_whole
from curate_train.features.embedding import PARTS
from curate_train.pretrained.xclip import XCLIP_TEXT, load_text_embedder

Describe = Callable[[Sequence[str]], Floats]

_text_tower = cache(load_text_embedder)


def sentence_for(action: ActionClass) -> str:
    return action.description.strip() or f"a person doing the action: {action.name.replace('_', ' ')}"


def class_sentences(classes: Sequence[ActionClass], describe: Describe) -> Floats:
    """A row for each class. That of `other` is zeros, since no sentence says what it looks like."""
    none = np.zeros(PARTS["video"].size, np.float32)
    return np.array([none if each.id == OTHER_ID else describe([sentence_for(each)])[0] for each in classes])


def embed_sentences(sentences: Sequence[str]) -> Floats:
    return _text_tower()(sentences)


def remembered(cache_folder: Path, sentences: Sequence[str], describe: Describe) -> Floats:
    """Unit vectors, kept on disk, because loading the text network takes longer than learning does."""
    vectors = []
    for sentence in sentences:
        path = cache_folder / "features" / XCLIP_TEXT.key / hashlib.sha256(sentence.encode()).hexdigest()
        if not path.is_file() or path.stat().st_size != 4 * PARTS["video"].size:
            write_whole(path, describe([sentence]).astype("<f4").tobytes())
        vectors.append(np.fromfile(path, "<f4"))
    return unit(np.array(vectors))
