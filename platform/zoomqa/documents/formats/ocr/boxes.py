"""The box round a line of text: its four corners, clockwise from where the text's top begins."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from zoomqa.documents.formats.ocr.scan import Stroke


def sides(box: np.ndarray) -> tuple[float, float]:
    return math.dist(box[0], box[1]), math.dist(box[0], box[3])


def slope(box: np.ndarray) -> float:
    """In degrees, anticlockwise."""
    x, y = box[1] - box[0] + box[2] - box[3]
    return math.degrees(math.atan2(-y, x))


def turned(box: np.ndarray, quarters: int) -> np.ndarray:
    """The same box, for text that is turned anticlockwise in it."""
    return np.roll(box, quarters, axis=0)


def strip_of(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    width, height = (max(round(side), 1) for side in sides(box))
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    matrix = cv2.getPerspectiveTransform(box.astype(np.float32), corners)
    return cv2.warpPerspective(
        picture, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def cut_at_rules(box: np.ndarray, rules: Sequence[Stroke]) -> Iterator[np.ndarray]:
    """Cells that nearly touch are found as one line."""
    width, height = sides(box)
    (left, top), (right, bottom) = box.min(0), box.max(0)
    cuts = sorted(
        (x0 - left) / (right - left)
        for (x0, y0), (x1, y1) in rules
        if x0 == x1 and left + height / 2 < x0 < right - height / 2 and y0 <= top and bottom <= y1
    )
    along = np.array([box[1] - box[0], box[2] - box[3]])
    for start, end in pairwise([0, *cuts, 1]):
        if not cuts or (end - start) * width > height / 2:
            first, last = box[[0, 3]] + start * along, box[[0, 3]] + end * along
            yield np.array([first[0], last[0], last[1], first[1]])
