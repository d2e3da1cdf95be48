"""A picture with each person's box and label drawn in."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from curate.footage.picture import Picture, pixel_box, size_with_area
from curate.people.boxes import Boxes

# Smaller footage is enlarged so that labels can be read, and larger is reduced so that encoding keeps up.
FEWEST_PIXELS, MOST_PIXELS = 640 * 480, 1280 * 720


class Mark(NamedTuple):
    box: Boxes
    text: str
    colour: str


def annotated(picture: Picture, marks: Iterable[Mark]) -> NDArray[np.uint8]:
    width, height = picture.geometry[:2]
    width, height = size_with_area(width, height, min(max(width * height, FEWEST_PIXELS), MOST_PIXELS))
    pixels = picture.rgb((width, height))
    for box, text, colour in marks:
        left, top, right, bottom = pixel_box(box.tolist(), pixels.shape)
        cv2.rectangle(pixels, (left, top), (right, bottom), ImageColor.getrgb(colour), 2)
        tag = _tag(text, colour, max(14, height // 32))[:height, :width]
        left, top = min(left, width - tag.shape[1]), max(0, top - len(tag))
        pixels[top : top + len(tag), left : left + tag.shape[1]] = tag
    return pixels


@lru_cache(maxsize=256)
def _tag(text: str, colour: str, size: int) -> NDArray[np.uint8]:
    font = ImageFont.load_default(size)
    tag = Image.new("RGB", (round(font.getlength(text)) + 8, size + 6), colour)
    ImageDraw.Draw(tag).text((4, 1), text, "white", font)
    return np.asarray(tag)
