"""The check that nothing lies on two sides. It reads the finished rows, and trusts nothing that made them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from curate_schemas.version import ManifestRow


def find_leaks(rows: Sequence[ManifestRow], copies: Iterable[tuple[str, str]] = (), *, leaky: bool) -> list[str]:
    """Each leak in words. `copies` pairs the hashes of videos that show the same footage.

    A leaky version mixes train and val on purpose, so only its test must stand apart.
    """
    side = {"train": "train", "val": "train" if leaky else "val", "test": "test"}
    groups, videos, splits = defaultdict(set), defaultdict(set), defaultdict(set)
    leaks = []
    for row in rows:
        groups[row["group"]].add(side[row["split"]])
        videos[row["video_hash"]].add(side[row["split"]])
        splits[row["parent_id"] or row["sample_id"]].add(row["split"])
        if row["parent_id"] and row["split"] != "train":
            leaks.append(f"the augmented copy {row['sample_id']} is in {row['split']}")
    for what, found in (("group", groups), ("sample", splits)):
        leaks += [
            f"{what} {name} is in {' and '.join(sorted(sides))}" for name, sides in found.items() if len(sides) > 1
        ]
    for one, other in copies:
        if videos[one] and videos[other] and len(videos[one] | videos[other]) > 1:
            leaks.append(f"the videos {one[:12]} and {other[:12]} are copies, and are on different sides")

    # A video that is grouped by blocks of time may be on several sides, but no moment of it.
    reached_s: dict[str, dict[str, float]] = defaultdict(dict)
    for row in sorted((row for row in rows if len(videos[row["video_hash"]]) > 1), key=lambda row: row["start_s"]):
        ends, own = reached_s[row["video_hash"]], side[row["split"]]
        if any(end_s >= row["start_s"] for other, end_s in ends.items() if other != own):
            leaks.append(f"{row['video']} is on two sides at {row['start_s']:.1f} s")
        ends[own] = max(ends.get(own, 0), row["end_s"])
    return leaks
