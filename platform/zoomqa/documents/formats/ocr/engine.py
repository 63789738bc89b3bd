"""RapidOCR's two networks: one finds the lines of text, and the other reads them."""

import os
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from zoomqa.core.cancellation import on_threads
from zoomqa.core.machine import available_cores

MAX_LINES = 5000

_MAX_THREADS = 4
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_GRID = 32  # The sides of what the first network is given are multiples of this.


def find_lines(picture: np.ndarray, pixels: int, max_scale: float) -> list[np.ndarray]:
    """The four corners of each, clockwise from its top left. It looks at so many pixels."""
    sides = np.array(picture.shape[1::-1])
    scale = min((pixels / sides.prod()) ** 0.5, max_scale)
    scaled = np.maximum(np.round(sides * scale / _GRID), 1).astype(int) * _GRID
    smaller = cv2.resize(picture, scaled.tolist(), interpolation=cv2.INTER_AREA)
    boxes = _engine()(smaller, use_det=True, use_cls=False, use_rec=False).boxes
    return [] if boxes is None else list(boxes * sides / scaled)


def read_lines(strips: Sequence[np.ndarray]) -> list[tuple[str, float]]:
    """The text of each, and how sure of it the network is."""

    def read(strip: np.ndarray) -> tuple[str, float]:
        result = _engine().recognize_txt([strip])
        return result.txts[0].strip(), result.scores[0]

    return on_threads(read, strips, _threads())


@cache
def _threads() -> int:
    return min(available_cores(), _MAX_THREADS)


@cache
def _engine() -> Any:
    # Or it reports to Microsoft. It reads this as it starts, before its own switch can be set.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    # Given no path, it would download a model that it missed.
    paths = {
        f"{part}.model_path": str(files("rapidocr") / "models" / name)
        for part, name in _MODELS.items()
    }
    if missing := [path for path in paths.values() if not Path(path).is_file()]:
        raise ImportError(f"{missing[0]} is missing; install rapidocr again")
    settings = {
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_side_len": _GRID,
        "Det.max_candidates": MAX_LINES,
        # Its own threads spin as they wait, which is slow once another program takes a core.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    }
    return RapidOCR(params=paths | settings)
