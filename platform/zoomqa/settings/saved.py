"""Saved models: a folder with `model.json`, and safetensors weights beside it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.files import read_bytes, replacing
from zoomqa.core.registry import RECIPES
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.settings import DEFAULT, FAST, ModelSettings, SelectorSettings, settings_class
from zoomqa.settings.upgrades import features_in

FORMAT_VERSION = 3  # 2 names a policy's features, and 3 has pickers of passages and of sentences.
SHIPPED = Path(__file__).parents[1] / "weights"
DEFAULT_MODEL = SHIPPED / "selector"
MANIFEST, READER = "model.json", "reader"
# The rest of a model's folder is the record of its training.
_PARTS = ("*.safetensors", "vocabulary.json", "confidence.json", "reader/*", "selector/*")


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    settings: ModelSettings
    features: tuple[str, ...] = ()  # What a policy observes.

    @classmethod
    def load(cls, location: str | PathLike[str] | None) -> "SavedModel":
        folder = DEFAULT_MODEL if location in (None, DEFAULT) else Path(str(location))
        if not (folder / MANIFEST).exists():
            raise ZoomQAError(f"{folder}: not a saved model, which is a folder with {MANIFEST}")
        manifest = read_versioned(folder / MANIFEST, FORMAT_VERSION)
        try:
            if not RECIPES[manifest["recipe"]].makes_model:
                raise KeyError(manifest["recipe"])
            settings = settings_class(manifest["recipe"]).as_saved(manifest["settings"])
            return cls(folder, settings, features_in(manifest))
        except (KeyError, TypeError) as error:
            raise ZoomQAError(f"{folder}: the model is damaged ({first_line(error)})") from error

    @property
    def reader(self) -> str:
        """The name of the reader that this model answers with."""
        return self.reader_named(self.settings.reader_in(self.folder.resolve()))

    @property
    def fast_reader(self) -> str | None:
        """A policy may have one of its own, which takes the place of the shipped one."""
        has_own = isinstance(self.settings, SelectorSettings) and (self.folder / READER).is_dir()
        return str(self.folder.resolve() / READER) if has_own else None

    def reader_named(self, name: str) -> str:
        return (self.fast_reader or FAST) if name == FAST else name

    def bundled_selector(self) -> "SavedModel":
        """The selector whose picks a reader learned from, which is saved inside the reader."""
        return SavedModel.load(self.folder / "selector")

    def weights(self) -> dict[str, np.ndarray]:
        try:
            return safetensors.numpy.load(read_bytes(self._weights_file))
        except safetensors.SafetensorError as error:
            cause = first_line(error)
            raise ZoomQAError(f"{self.folder}: the model is damaged ({cause})") from error

    def write(self, weights: Mapping[str, np.ndarray] | None = None) -> None:
        if weights is not None:
            with replacing(self._weights_file) as scratch:
                scratch.write_bytes(safetensors.numpy.save(dict(weights)))
        manifest: dict[str, Any] = {
            "recipe": self.settings.recipe,
            "settings": self.settings.model_dump(),
        }
        if self.features:
            manifest["features"] = self.features
        write_versioned(self.folder / MANIFEST, FORMAT_VERSION, manifest)

    def copy_to(self, folder: Path) -> None:
        """File by file, the manifest last. Two models of one run differ in their weights alone."""
        for path in _files(self.folder):
            with replacing(folder / path.relative_to(self.folder)) as scratch:
                shutil.copyfile(path, scratch)

    def replace(self, folder: Path) -> None:
        """Takes the place of any other model there, so that the two are never mixed."""
        for path in reversed(_files(folder)):
            path.unlink()
        self.copy_to(folder)

    @property
    def _weights_file(self) -> Path:
        return self.folder / f"{self.settings.recipe}.safetensors"


def _files(folder: Path) -> list[Path]:
    return [path for part in (*_PARTS, MANIFEST) for path in folder.glob(part) if path.is_file()]
