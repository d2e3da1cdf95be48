"""VGG16, frozen at block4_pool, under an LSTM (Tatbak, 2020)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import damaged_run
from curate_schemas.version import ManifestRow, Version
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH
from curate_train.features.cache import FeatureCache
from curate_train.features.vgg16_maps import Vgg16Maps
from curate_train.models.recipe import STUDY_VGG16, Recipe
from curate_train.models.recogniser import Fitted, Recogniser

MODEL_FILE = "model.keras"
SCALING_SAMPLES = 256

# Seconds of one core for each cell of a sample's maps, to compute it and to pass it through an epoch.
MAP_CORE_S = 4.5e-4
EPOCH_CORE_S = 3e-5
START_CORE_S = 20


class Vgg16Features(Recogniser):
    """`paper` shows VGG16 all ten crops whole. The study gives no recipe for this model, so it takes that of
    `vgg16`, with dropout of a half and the best epoch judged by val loss.

    `tuned` shows it every other crop at 128x96, for under a quarter of the work, and uses the motion head.
    """

    RECIPES: ClassVar = {
        "tuned": Recipe(
            "adamw",
            rate=1e-3,
            loss="cross-entropy",
            batch=32,
            epochs=15,
            weight_decay=0.05,
            label_smoothing=0.1,
            patience=5,
        ),
        "paper": STUDY_VGG16,
    }

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        super().__init__(classes, recipe)
        self._tuned = recipe == "tuned"
        self._maps = Vgg16Maps(128, 96, step=2) if self._tuned else Vgg16Maps(CROP_HEIGHT, CROP_WIDTH, step=1)
        self._head: Any = None

    def expected_core_s(self, version: Version, recipe: Recipe) -> float:
        missing = FeatureCache(version.project, self._maps).missing(version.manifest + version.reserve)
        per_cell = len(missing) * MAP_CORE_S + len(version.rows("train")) * recipe.epochs * EPOCH_CORE_S
        return START_CORE_S + per_cell * float(np.prod(self._maps.shape[:-1]))

    def fit(self, version: Version, recipe: Recipe, seed: int) -> Fitted:
        cache = FeatureCache(version.project, self._maps)
        # Test's are computed now too, so that a full disk or a damaged filmstrip shows before the fitting.
        cache.fill(version.manifest + version.reserve)
        from curate_train.models.fitting import fit_network, seeded
        from curate_train.models.lstm_head import scale_cues

        with seeded(seed):
            self._head = self._new_head()
            if self._tuned:
                train = version.rows("train")
                spread = train[:: -(-len(train) // SCALING_SAMPLES)]
                scale_cues(self._head, (cache.read([row]) for row in spread))
            return fit_network(self._head, cache.read, version, recipe, seed)

    def predict(self, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
        beliefs = [self._head.predict_on_batch(self._maps(sample)[None])[0] for sample in frames]
        return np.array(beliefs, np.float32).reshape(len(frames), len(self.classes))

    def predict_stored(self, project: Path, rows: Sequence[ManifestRow]) -> NDArray[np.float32]:
        from curate_train.models.fitting import predict_rows

        cache = FeatureCache(project, self._maps)
        cache.fill(rows)
        return predict_rows(self._head, cache.read, rows)

    def save(self, folder: Path) -> None:
        self._head.save(folder / MODEL_FILE)

    def load(self, folder: Path) -> None:
        # The layers come from this code. The file's own description of them, which could name any, is not read.
        self._head = self._new_head()
        try:
            self._head.load_weights(folder / MODEL_FILE)
        except (OSError, ValueError, KeyError, BadZipFile) as error:
            raise damaged_run(folder / MODEL_FILE) from error

    def _new_head(self) -> Any:
        from curate_train.models.lstm_head import motion_head, study_head

        return (motion_head if self._tuned else study_head)(self._maps.shape, len(self.classes))
