"""Reading a video from its pictures to its tracks, in parts that can be committed one by one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from curate.footage.fingerprint import PRINT_SIZE, Fingerprint, tiny_print
from curate.footage.glances import Glance, sampled_glances
from curate.footage.picture import Picture
from curate.footage.reader import Reader
from curate.footage.shots import content_box, faded, is_black_around, with_cuts
from curate.people.boxes import areas, clipped
from curate.people.detection import LOOK_BANDS, LOOK_COLOURS
from curate.people.following import Follower
from curate.people.given import GivenFollower
from curate_schemas.track import Track
from curate_schemas.words import SAMPLE_FRAMES

# A part ends where no track does, once it is this long.
SHORTEST_PART_S = 30.0
# A part ends here in any case, and its tracks with it. This bounds both memory and the work lost to a crash.
LONGEST_PART_S = 180.0
# So much of a part's frames is held, to be cropped without being decoded a second time.
HELD_BYTES = 500_000_000
# Large frames fill that in seconds, so past this a cut ends the part, and the next shot finds room.
HELD_AT_A_CUT_BYTES = 150_000_000
PROMINENT_PEOPLE = 3


class Position(NamedTuple):
    """How far a video has been read."""

    frames: int = 0
    last_s: float = -1.0
    shots: int = 0


@dataclass
class Scanned:
    """One part."""

    end: Position = field(default_factory=Position)
    last: bool = False
    frame_times_s: list[float] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    # The name of each track whose boxes were given, by its id.
    names: dict[str, str] = field(default_factory=dict)
    damaged_s: list[float] = field(default_factory=list)
    held: dict[float, Picture] = field(default_factory=dict)
    _prints: list[tuple[float, np.ndarray]] = field(default_factory=list)
    _looks: list[tuple[float, np.ndarray]] = field(default_factory=list)

    def fingerprint(self) -> Fingerprint:
        looks = [look for _, look in sorted(self._looks, key=lambda each: -each[0])[:PROMINENT_PEOPLE]]
        return Fingerprint(
            np.array([time_s for time_s, _ in self._prints], float),
            np.array([each for _, each in self._prints], np.uint8).reshape(-1, np.prod(PRINT_SIZE)),
            np.array(looks, np.float16).reshape(-1, LOOK_BANDS * LOOK_COLOURS),
        )


class _Take:
    """An unbroken run of usable instants: a shot, or what lies of it in one part or between two damages."""

    def __init__(self, follower: Follower | GivenFollower, first: Glance, *, from_blank: bool) -> None:
        self.follower, self._from_blank = follower, from_blank
        self._brightest = first.gray.copy()
        self._seen: list[tuple[float, float, np.ndarray]] = []

    def add(self, glance: Glance) -> None:
        self.follower.add(glance)
        np.maximum(self._brightest, glance.gray, out=self._brightest)
        self._seen.append((glance.time_s, glance.contrast, glance.thumb))

    def finish(self, part: Scanned, video_id: str, shot: int, *, into_blank: bool) -> None:
        content = content_box(self._brightest)
        barred = is_black_around(self._brightest, content)
        times_s, contrasts = np.array([each[:2] for each in self._seen]).T
        clear_s = times_s[~faded(contrasts, from_blank=self._from_blank, into_blank=into_blank)]
        part._prints += [(time_s, tiny_print(thumb, content)) for time_s, _, thumb in self._seen]
        for instants, look, name in self.follower.finish():
            instants = instants[np.isin(instants["time_s"], clear_s)]
            if len(instants) < 2:
                continue
            if look is None:
                instants["box"] = clipped(instants["box"], content)
            else:
                part._looks.append((float(np.sqrt(areas(instants["box"])).sum()), look))
            # A dark scene can pass for bars, which the people in it disprove.
            reach = np.concatenate([instants["box"][:, :2].min(axis=0), instants["box"][:, 2:].max(axis=0)])
            bounds = np.where((np.abs(clipped(reach, content) - reach) > 0.05) & (not barred), (0, 0, 1, 1), content)
            part.tracks.append(track := Track(video_id, shot, instants, tuple(bounds.round(4).tolist())))
            part.names[track.id] = name


def scan(
    reader: Reader,
    video_id: str,
    start: Position,
    frames_per_s: float,
    new_follower: Callable[[], Follower | GivenFollower],
    reached: Callable[[float], None],
    *,
    cutting_all: bool,
) -> Iterator[Scanned]:
    """The parts of a video after `start`. `reached` hears of each time that is passed.

    Unless the caller is `cutting_all` of the samples, parts stay long, since a cap chooses within each.
    """
    unassigned_s: list[float] = []
    first_pictures: list[Picture] = []

    def pictures() -> Iterator[Picture]:
        for picture in reader.pictures(start.last_s + 1e-6):
            unassigned_s.append(picture.time_s)
            # A clip shorter than a sample is cropped from frames between the instants too.
            if len(first_pictures) < 3 * SAMPLE_FRAMES and picture.stored_bytes < HELD_BYTES / 250:
                first_pictures.append(picture)
            yield picture

    def ended(part: Scanned, frames: int) -> Scanned:
        part.frame_times_s = unassigned_s[:frames]
        del unassigned_s[:frames]
        part.end = Position(done.frames + frames, part.frame_times_s[-1], shots)
        part.held |= {picture.time_s: picture for picture in first_pictures}
        return part

    part, done, take = Scanned(), start, None
    # A part begins on a usable instant, whose shot is already counted.
    shots, new_shot, after_blank, held_bytes = start.shots, start.shots == 0, False, 0
    for glance in with_cuts(sampled_glances(pictures(), frames_per_s, start.frames, start.last_s)):
        reached(glance.time_s)
        damaged = glance.picture.damaged
        blank = not glance.usable and not damaged
        length_s = glance.time_s - done.last_s
        quiet = glance.after_cut or take is None or not take.follower.anyone_in_view
        part_ends = length_s > (SHORTEST_PART_S if quiet else LONGEST_PART_S)
        part_ends |= cutting_all and glance.after_cut and held_bytes > HELD_AT_A_CUT_BYTES
        part_ends &= glance.usable and glance.frame > done.frames
        # A cut is seen between two pictures, so the first after damage says nothing of one.
        new_shot |= blank or (glance.after_cut and take is not None and not damaged)
        if take and (new_shot or damaged or part_ends):
            take.finish(part, video_id, shots - 1, into_blank=blank)
            take = None
        if not glance.usable:
            part.damaged_s += [glance.time_s] if damaged else []
            after_blank = blank
            continue
        shots, new_shot = shots + new_shot, False
        if part_ends:
            yield ended(part, glance.frame - done.frames)
            part, done, held_bytes = Scanned(), part.end, 0
        # A video may begin or end in the middle of a fade.
        take = take or _Take(new_follower(), glance, from_blank=after_blank or glance.frame == 0)
        after_blank = False
        take.add(glance)
        held_bytes += glance.picture.stored_bytes
        if held_bytes <= HELD_BYTES:
            part.held[glance.time_s] = glance.picture
    if take:
        take.finish(part, video_id, shots - 1, into_blank=True)
    part.last = True
    yield ended(part, len(unassigned_s))
