"""The shape of the FiftyOne data set: its fields, its sidebar and its editor."""

from pathlib import Path
from typing import Any

import fiftyone as fo
import numpy as np
from fiftyone.core.odm.dataset import ActiveFields, SidebarGroupDocument
from fiftyone.core.utils import to_slug

from curate.catalog.classes import Classes
from curate.catalog.colours import class_colour
from curate.review.focus import Focus
from curate.review.mirror.documents import object_id
from curate.review.page import DATASET

# A data set of another format is rebuilt from the catalog.
MIRROR_FORMAT = 1
MAP_KEY = "map"

_LABELS = ("label", "prediction", "version_label")
_PLAIN = {
    fo.StringField: ("sample_id", "state", "flag", "kind", "group", "video", "split", "flaws", "proposal"),
    fo.FloatField: ("start_s", "end_s", "quality", "motion", "box_height"),
    fo.IntField: ("track", "people"),
    fo.BooleanField: ("mistaken",),
}
_SIDEBAR = {
    "sample": ["label", "state", "kind", "group", "video", "split"],
    "run": ["prediction", "version_label", "mistaken"],
    "crop": ["quality", "flaws", "motion", "box_height", "people"],
    "more": ["flag", "proposal", "track", "start_s", "end_s", "sample_id"],
}


def open_dataset() -> Any:
    if fo.dataset_exists(DATASET):
        dataset = fo.load_dataset(DATASET)
        if dataset.info.get("format") == MIRROR_FORMAT:
            return dataset
        dataset.delete()
    dataset = fo.Dataset(DATASET, persistent=True)
    dataset.media_type = "video"
    for name in _LABELS:
        dataset.add_sample_field(name, fo.EmbeddedDocumentField, fo.Classification)
    # An edit of these could not reach the catalog, so FiftyOne must not offer one.
    for kind, names in _PLAIN.items():
        for name in names:
            dataset.add_sample_field(name, kind, read_only=True)
    # FiftyOne's editor fails to open if a whole label is read-only.
    for path in ("filepath", "prediction.label", "prediction.confidence", "version_label.label"):
        field = dataset.get_field(path)
        field.read_only = True
        field.save()
    dataset.info = {"format": MIRROR_FORMAT}
    return dataset


def dress_dataset(dataset: Any, focus: Focus, classes: Classes) -> None:
    """Give the sidebar, the colours and the label editor today's classes."""
    dataset.reload()
    shown = ["label", "prediction"] if focus.run else ["label"]
    colours = [{"value": each.name, "color": class_colour(each.id)} for each in classes]
    expanded = {"sample": True, "run": focus.run is not None}
    groups = [
        SidebarGroupDocument(name=name, paths=paths, expanded=expanded.get(name, False))
        for name, paths in _SIDEBAR.items()
    ]
    config = dataset.app_config
    config.sidebar_groups = [
        SidebarGroupDocument(name="tags", paths=[]),
        *groups,
        SidebarGroupDocument(
            name="metadata",
            paths=[f"metadata.{name}" for name in fo.VideoMetadata._fields if name[0] != "_"],
            expanded=False,
        ),
        SidebarGroupDocument(
            name="primitives", paths=["id", "filepath", "created_at", "last_modified_at"], expanded=False
        ),
    ]
    config.active_fields = ActiveFields(paths=shown)
    config.color_scheme = fo.ColorScheme(
        color_by="value",
        fields=[{"path": name, "colorByAttribute": "label", "valueColors": colours} for name in _LABELS],
    )
    names = [each.name for each in classes]
    dataset.default_classes = names
    dataset.save()
    dataset.set_label_schemas(
        {"label": {"type": "classification", "component": "dropdown", "classes": names, "attributes": []}}
    )
    dataset.activate_label_schemas()


def plot_map(dataset: Any, path: Path) -> None:
    """Give FiftyOne's embeddings panel these points. A sample that has none is left off the map."""
    from fiftyone.brain.visualization import ManualVisualizationConfig, VisualizationResults

    with np.load(path) as stored:
        points = dict(zip((str(object_id(each)) for each in stored["sample_ids"]), stored["points"], strict=True))
    ids = [each for each in dataset.values("id") if each in points]
    dataset.delete_brain_runs()
    if ids:
        method = ManualVisualizationConfig().build()
        method.register_run(dataset, MAP_KEY)
        placed = np.array([points[each] for each in ids])
        results = VisualizationResults(dataset, method.config, MAP_KEY, placed, sample_ids=np.array(ids))
        method.save_run_results(dataset, MAP_KEY, results)


def evaluate_run(dataset: Any, focus: Focus) -> None:
    """Put the run in FiftyOne's evaluation panel, on the split in focus alone and by the version's frozen labels."""
    dataset.delete_evaluations()
    if focus.run and focus.subject.pick:
        split = focus.subject.pick.split
        view = dataset.match({"split": split})
        if view.count():
            # The key becomes the name of a field.
            key = to_slug(f"run {focus.run.name[:40]} {split}{' leaky' if focus.run.record.leaky else ''}").replace(
                "-", "_"
            )
            classes = list(dict.fromkeys(focus.run_classes.values()))
            view.evaluate_classifications("prediction", gt_field="version_label", eval_key=key, classes=classes)
