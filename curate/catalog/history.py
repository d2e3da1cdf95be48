"""Reading the label log."""

from typing import NamedTuple

from curate.catalog.folder import ProjectFolder


class LabelEvent(NamedTuple):
    video: str
    track: int
    start_s: float
    end_s: float
    label: str
    # imported, reviewed, rejected or unsure; or withdrawn and restored, which speak of an earlier event.
    state: str
    who: str
    when: str
    via: str
    batch: int
    sample_id: str


def read_label_events(folder: ProjectFolder, *, sample_id: str | None = None) -> list[LabelEvent]:
    """The log, oldest first: all of it, or the events that bear on one sample."""
    sql = """
        SELECT videos.path, tracks.number, event.start_s, event.end_s, coalesce(classes.name, ''), event.state,
            who, at, via, batch, coalesce(event.sample_id, '')
        FROM label_events event JOIN batches ON batches.id = batch JOIN tracks ON tracks.id = event.track_id
            JOIN videos ON videos.id = event.video_id LEFT JOIN classes ON classes.id = event.class_id
    """
    if sample_id is None:
        rows = folder.db.rows(f"{sql} ORDER BY event.id")
    else:
        rows = folder.db.rows(
            f"""{sql} JOIN samples ON samples.track_id = event.track_id
            WHERE samples.id = ? AND event.start_s < samples.end_s AND samples.start_s < event.end_s
                AND (event.sample_id IS NULL OR (event.start_s = samples.start_s AND event.end_s = samples.end_s)
                    OR (SELECT retired FROM samples WHERE id = event.sample_id))
            ORDER BY event.id""",
            sample_id,
        )
    return [LabelEvent(folder.absolute_path(path), *rest) for path, *rest in rows]
