"""Small videos in which a block crosses the picture, and what each tool's file would say of that block."""

import json
import zlib
from xml.sax.saxutils import quoteattr

import numpy as np

from curate.footage.encoding import write_mp4

WIDTH, HEIGHT, FPS = 160, 120, 25


def box_at(frame, lane=0):
    """In pixels, for a frame counted from 0. It moves a pixel a frame, so a frame too early or late shows."""
    return 5 + frame, 5 + 60 * lane, 30 + frame, 55 + 60 * lane


def pictures(name, frames):
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    scene = rng.integers(20, 170, (6, 8, 3), np.uint8).repeat(20, axis=0).repeat(20, axis=1)
    for frame in range(frames):
        picture = scene + rng.integers(0, 40, (3, 4, 1), np.uint8).repeat(40, axis=0).repeat(40, axis=1)
        for lane in (0, 1):
            x1, y1, x2, y2 = box_at(frame, lane)
            picture[y1:y2, x1:x2] = 240
        yield picture


def write_video(path, frames=100):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_mp4(path, pictures(path.name, frames), FPS)
    return path


def cvat_box(frame, lane=0, outside=0, inside=""):
    sides = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*box_at(frame, lane))
    return f'<box frame="{frame}" outside="{outside}" {sides}>{inside}</box>'


def cvat_track(label, first, last, lane=0):
    boxes = cvat_box(first, lane) + cvat_box(last, lane) + cvat_box(last + 1, lane, outside=1)
    return f"<track label={quoteattr(label)}>{boxes}</track>"


def write_cvat(path, video, *tracks):
    size = f"<original_size><width>{WIDTH}</width><height>{HEIGHT}</height></original_size>"
    meta = f"<meta><task><stop_frame>99</stop_frame>{size}</task><source>{video}</source></meta>"
    path.write_text(f"<annotations>{meta}{''.join(tracks)}</annotations>", encoding="utf-8")
    return path


def studio_key(frame, enabled=True):
    x1, y1, x2, y2 = np.divide(box_at(frame), [WIDTH, HEIGHT] * 2) * 100
    place = {"x": x1, "y": y1, "width": x2 - x1, "height": y2 - y1}
    return {"frame": frame + 1, "time": (frame + 1) / FPS, "enabled": enabled, **place}


def write_studio(path, video, *values):
    result = [{"value": value} for value in values]
    path.write_text(json.dumps([{"data": {"video": video}, "annotations": [{"result": result}]}]))
    return path


def mot_rows(first, last, kind=1):
    corners = ((frame, *box_at(frame)[:2]) for frame in range(first, last + 1))
    return "".join(f"{frame + 1},7,{x},{y},25,50,1,{kind},1.0\n" for frame, x, y in corners)


def ava_rows(video, seconds, action):
    boxes = {second: np.divide(box_at(FPS * second), [WIDTH, HEIGHT] * 2) for second in seconds}
    return "".join(
        f"{video},{at:04},{','.join(f'{side:.3f}' for side in box)},{action},0\n" for at, box in boxes.items()
    )
