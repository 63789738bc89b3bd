"""Telling in a few milliseconds, without OCR, that a picture has no print in it."""

import numpy as np
from PIL import Image

PIXELS = 1_000_000  # That it looks at.

_REDUCTIONS = (1, 3, 8)  # For small letters and large.
_TILE = 24  # Pixels.
_MIN_CONTRAST = 40  # Of 255.
_GROUND_SPREAD = 0.15  # Of a tile's contrast.
_MIN_GROUND = 0.4
_MIN_CROSSINGS = 3
_MIN_ROWS = 3


def may_hold_print(image: Image.Image) -> bool:
    """Print is marks on a plain ground, for three tiles in a row. Scenery is seldom so."""
    grey = image.convert("L").reduce(max(round((image.width * image.height / PIXELS) ** 0.5), 1))
    return any(_has_marks(np.asarray(grey.reduce(factor), np.int16)) for factor in _REDUCTIONS)


def _has_marks(grey: np.ndarray) -> bool:
    grey = np.pad(grey, [(0, -side % _TILE) for side in grey.shape], mode="edge")
    rows, columns = (side // _TILE for side in grey.shape)
    tiles = grey.reshape(rows, _TILE, columns, _TILE).swapaxes(1, 2)
    low, high = tiles.min((2, 3), keepdims=True), tiles.max((2, 3), keepdims=True)
    spread = _GROUND_SPREAD * (high - low)
    ground = np.maximum((tiles < low + spread).mean((2, 3)), (tiles > high - spread).mean((2, 3)))
    is_marked = ((high - low)[..., 0, 0] > _MIN_CONTRAST) & (ground > _MIN_GROUND)
    dark = tiles < (low + high) // 2
    across, down = (is_marked & _is_crossed(each) for each in (dark, dark.swapaxes(2, 3)))
    return any((each[:-2] & each[1:-1] & each[2:]).any() for each in (across.T, down))


def _is_crossed(dark: np.ndarray) -> np.ndarray:
    """By several strokes, which a mere edge between two things is not."""
    crossings = (dark[..., 1:] != dark[..., :-1]).sum(3)
    return (crossings >= _MIN_CROSSINGS).sum(2) >= _MIN_ROWS
