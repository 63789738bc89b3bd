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


def is_of_a_letter(rule: Stroke, boxes: Sequence[np.ndarray]) -> bool:
    """The stem of a large, light letter looks like an upright rule, but stays within its line."""
    (x, top), (other_x, bottom) = rule
    (lefts, tops), (rights, bottoms) = np.min(boxes, axis=1).T, np.max(boxes, axis=1).T
    slack = (bottom - top) / 5
    is_within = (lefts < x) & (x < rights) & (tops < top + slack) & (bottom - slack < bottoms)
    return x == other_x and bool(is_within.any())


def crossings(box: np.ndarray, rules: Sequence[Stroke]) -> list[float]:
    """How far along it upright rules cross it."""
    (left, top), (right, bottom), margin = box.min(0), box.max(0), sides(box)[1] / 2
    return [
        x0 - left
        for (x0, y0), (x1, y1) in rules
        if x0 == x1 and left + margin < x0 < right - margin and y0 <= top and bottom <= y1
    ]


def cut(box: np.ndarray, places: Sequence[float]) -> Iterator[np.ndarray]:
    width, height = sides(box)
    along = np.array([box[1] - box[0], box[2] - box[3]]) / width
    for start, end in pairwise([0, *sorted(places), width]):
        if not places or end - start > height / 2:
            first, last = box[[0, 3]] + start * along, box[[0, 3]] + end * along
            yield np.array([first[0], last[0], last[1], first[1]])
