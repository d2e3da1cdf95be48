"""High dynamic range as an ordinary screen shows it, after ITU-R BT.2100 and BT.2408."""

import cv2
import numpy as np
from numpy.typing import NDArray

# FFmpeg's numbers for the two transfer curves.
PQ, HLG = 16, 18

PAPER_WHITE_NITS = 203
HLG_PEAK_NITS = 1000
BT2020_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
# Light above this share of paper white is squeezed into what is left, so that highlights keep their detail.
KNEE = 0.7
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


def _nits(transfer: int) -> NDArray[np.float64]:
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return HLG_PEAK_NITS * scene


_LIGHT = {transfer: (_nits(transfer) / PAPER_WHITE_NITS).astype(np.float32) for transfer in (PQ, HLG)}


def tone_map(rgb: NDArray[np.uint8], transfer: int) -> NDArray[np.uint8]:
    light = cv2.LUT(rgb, _LIGHT[transfer])
    if transfer == HLG:
        # HLG holds the scene's light. A screen's gamma acts on its luminance, so that colours keep their saturation.
        light *= cv2.pow(cv2.transform(light, BT2020_LUMINANCE * PAPER_WHITE_NITS / HLG_PEAK_NITS), 0.2)[..., None]
    light = np.maximum(cv2.transform(light, BT2020_TO_BT709), 0)
    light = np.minimum(light, KNEE) + (1 - KNEE) * np.tanh(np.maximum(light - KNEE, 0) / (1 - KNEE))
    return cv2.convertScaleAbs(cv2.pow(light, 1 / 2.4), alpha=255)
