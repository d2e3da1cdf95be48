"""Saying at once where training will run and how long it will take."""

from collections.abc import Sequence

from curate_schemas.progress import counted, log, spoken_duration
from curate_schemas.run import LEAKY_RUN
from curate_train.device import cores, device_name, has_bfloat16, has_gpu
from curate_train.features.cache import FeatureCache
from curate_train.models import QUICKEST
from curate_train.models.unlabelled import unlabelled_rows
from curate_train.runs.order import Order, checked_orders

# Small networks gain little from more cores than this.
USEFUL_CORES = 8
# A guess at a modest GPU, in cores. The progress line that follows is measured.
GPU_CORES = 40
WITHOUT_BFLOAT16 = 2
LONG_S = 3600


def expected_s(order: Order, cached: set[str]) -> float:
    """`cached` holds the keys of the features that earlier orders will have computed, and gains this one's."""
    recogniser, parts = order.new_recogniser(), order.version.folds or [order.version]
    # Beside the costliest features, the rest are as good as free.
    cost, extractor = recogniser.COSTS[order.recipe], next(iter(recogniser.extractors), None)
    core_s = 0.0
    if extractor and extractor.key not in cached:
        cached.add(extractor.key)
        rows = [row for part in parts for row in part.manifest + part.reserve]
        core_s += cost.features_s * len(FeatureCache(order.version.project, extractor).missing(rows))
    for part in parts:
        unlabelled = len(unlabelled_rows(part)) if order.settings.pretraining else 0
        core_s += cost.fitting_s(order.settings, len(part.rows("train")), len(part.rows("val")), unlabelled)
        core_s += len(part.manifest + part.reserve) * cost.predict_s
    speed = GPU_CORES if has_gpu() else min(cores(), USEFUL_CORES) / (1 if has_bfloat16() else WITHOUT_BFLOAT16)
    return cost.start_s * len(parts) + core_s / speed


def announce(orders: Sequence[Order]) -> None:
    version, total_s = orders[0].version, 0.0
    folds = f" in each of {len(version.folds)} folds" if version.folds else ""
    samples = counted(len(version.rows("train")), "train sample")
    log.info("Training on %s, with %s%s. Device: %s.", version.record.name, samples, folds, device_name())
    cached: set[str] = set()
    for order in orders:
        seconds = expected_s(order, cached)
        total_s += seconds
        if order.workshop.exists():
            log.info(
                "%s (%s) resumes. From the start it takes about %s.",
                order.model,
                order.recipe,
                spoken_duration(seconds),
            )
        else:
            log.info("%s (%s) will take about %s.", order.model, order.recipe, spoken_duration(seconds))
    if total_s > LONG_S and not has_gpu() and [order.model for order in orders] != [QUICKEST]:
        (quick,) = checked_orders(version, [QUICKEST], {})
        log.warning(
            "That is long on a processor. `curate train %s` takes about %s, and is usually more accurate.",
            QUICKEST,
            spoken_duration(expected_s(quick, set())),
        )
    if version.record.leaky:
        log.warning(LEAKY_RUN)
