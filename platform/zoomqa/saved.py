"""Saved models: a folder with `model.json` and safetensors weights."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoomqa.data.tables import parse_json
from zoomqa.errors import ZoomQAError, first_line
from zoomqa.files import read_bytes, read_text, replacing
from zoomqa.settings import SelectorSettings

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parent / "weights" / "selector"
_MANIFEST = "model.json"
_WEIGHTS = "selector.safetensors"


@dataclass(frozen=True)
class SavedModel:
    settings: SelectorSettings
    weights: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        with replacing(folder / _WEIGHTS) as scratch:
            scratch.write_bytes(safetensors.numpy.save(self.weights))
        manifest = {"recipe": "selector", "settings": self.settings.model_dump()}
        write_versioned(folder / _MANIFEST, FORMAT_VERSION, manifest)

    @classmethod
    def load(cls, location: str | PathLike[str] | None) -> "SavedModel":
        folder = DEFAULT_MODEL if location in (None, "default") else Path(str(location))
        if not (folder / _MANIFEST).exists():
            raise ZoomQAError(f"{folder}: not a saved model, which is a folder with {_MANIFEST}")
        manifest = read_versioned(folder / _MANIFEST, FORMAT_VERSION)
        try:
            weights = safetensors.numpy.load(read_bytes(folder / _WEIGHTS))
            return cls(SelectorSettings.of(manifest["settings"]), weights)
        except (safetensors.SafetensorError, KeyError) as error:
            raise ZoomQAError(f"{folder}: the model is damaged ({first_line(error)})") from error


def write_versioned(path: Path, version: int, content: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"format_version": version, **content}, indent=2) + "\n")


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    content = parse_json(read_text(path), str(path))
    check_version(
        content.get("format_version") if isinstance(content, dict) else None, version, path
    )
    return content


def check_version(found: object, version: int, source: object) -> None:
    if not isinstance(found, int):
        raise ZoomQAError(f"{source}: not written by ZoomQA, as it has no format version")
    if found != version:
        raise ZoomQAError(
            f"{source}: has format version {found} and this ZoomQA reads {version}; upgrade ZoomQA"
        )
