"""A project of any size, made by repeating a real one's videos, tracks and filmstrips.

python -m benchmarks.sized_project SOURCE ROOT SAMPLES

Each repeat of a file differs by a few unseen bytes, so it has a hash of its own and no cache knows it. Six videos in
seven are labelled, the classes taking turns, and the embeddings are made up to fit those labels.
"""

import hashlib
import sys
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from curate.assist.sentences import remembered, sentence_for
from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.imports import replace_ingested_labels
from curate.catalog.labels import Author, LabelledSpan
from curate.catalog.samples import NewSample, add_samples, filmstrip_path, read_cuts, read_samples
from curate.catalog.tracks import add_tracks, read_tracks
from curate.catalog.videos import Part, Video, add_part, add_video, read_videos
from curate.footage.sources import stamp
from curate.samples.cutting import named_cut
from tests.assist.projects import CLASSES, describe, made_up, write_embeddings
from tests.catalogs import new_folder

# An MP4 box that players skip, and a JPEG comment. Sixteen bytes follow each.
FREE_BOX, JPEG_COMMENT = b"\0\0\0\x18free", b"\xff\xd8\xff\xfe\0\x12"
VIDEOS_A_GROUP = 3


def _written(path: Path, content: bytes) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return hashlib.sha256(content).hexdigest()


def _repeat(source: ProjectFolder, original: Video, folder: ProjectFolder, number: int) -> int:
    """Add one video again, and return how many samples it has."""
    db, path = (
        folder.db,
        folder.root.with_name("footage") / f"{number // 100}" / f"{number}{Path(original.path).suffix}",
    )
    video_id = _written(path, Path(original.path).read_bytes() + FREE_BOX + number.to_bytes(16))
    size, modified_ns = stamp(path)
    group = f"scene {number // VIDEOS_A_GROUP}"
    video = original._replace(id=video_id, path=str(path), size=size, modified_ns=modified_ns, stated_group=group)
    add_video(folder, video)
    for part in source.db.rows(f"SELECT {', '.join(Part._fields)} FROM parts WHERE video_id = ?", original.id):
        add_part(db, video_id, Part(*part))
    tracks = {each.id: replace(each, video_id=video_id) for each in read_tracks(source.db, original.id).values()}
    add_tracks(db, tracks.values())

    originals, samples = {each.sample_id: each for each in read_samples(source, video_id=original.id)}, []
    for old in read_cuts(source.db, original.id):
        cut, was = named_cut(tracks[old.track_id], old.times_s, old.windows), originals[old.sample_id]
        jpeg = JPEG_COMMENT + cut.sample_id.encode() + (source.root / was.path).read_bytes()[2:]
        sha256 = _written(folder.root / filmstrip_path(cut.sample_id), jpeg)
        samples.append(NewSample(cut, sha256, was.quality, was.flaws, was.motion, was.box_height, was.people))
    add_samples(db, samples)

    action = CLASSES[number % len(CLASSES)]
    if number % 7:
        class_id = read_classes(folder).named(action).id
        spans = [LabelledSpan(each.id, each.start_s, each.end_s, class_id) for each in tracks.values()]
        replace_ingested_labels(db, video_id, spans, [], Author("benchmark", "table"))
    write_embeddings(folder, {cut.sample_id: made_up(action, group, cut.sample_id) for cut, *_ in samples})
    return len(samples)


def build(source: ProjectFolder, root: Path, samples: int) -> None:
    folder = new_folder(root, CLASSES)
    # Ids are hashes, so their order mixes the footage.
    originals = sorted(read_videos(source))
    with folder.db.transaction():
        for number, original in enumerate(cycle(originals)):
            if (samples := samples - _repeat(source, original, folder, number)) <= 0:
                break
        regroup(folder)
    remembered(folder.cache, [sentence_for(each) for each in read_classes(folder)], describe)


if __name__ == "__main__":
    build(ProjectFolder(Path(sys.argv[1])), Path(sys.argv[2]).resolve(), int(sys.argv[3]))
