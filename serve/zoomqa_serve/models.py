"""Changing the model while serving.

The ingress watches the file that names the model, and has each deployment load a new one beside the
old. Only when all have does it name the new one in its calls. A request keeps to one throughout.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ray.serve.handle import DeploymentHandle

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.files import read_text
from zoomqa.settings import DEFAULT
from zoomqa.settings.saved import SavedModel
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import context_words

logger = logging.getLogger("ray.serve")

Stage = TypeVar("Stage")

_POLL_SECONDS = 1
_KEPT_MESSAGES = 20
_IDLE_SECONDS = 600  # After which a replica lets go of the other model.


class Model(NamedTuple):
    name: str | None
    context_words: int  # How much context its reader wants.


_pinned: ContextVar[Model | None] = ContextVar("model", default=None)


def named_in(file: str) -> str:
    """A relative path starts at the file's folder."""
    lines = read_text(Path(file)).strip().splitlines()
    if len(lines) != 1:
        raise ZoomQAError(f'{file}: must hold one line, with a model\'s folder or "{DEFAULT}"')
    name = lines[0].strip('"')
    name = name if name == DEFAULT else str((Path(file).parent / name).resolve())
    SavedModel.load(name)
    return name


def first_model(settings: ServiceSettings) -> str | None:
    """The model that the file names now. If the file has a fault, the one it named at the start."""
    with suppress(ZoomQAError):
        if settings.model_file:
            return named_in(settings.model_file)
    return settings.model


class LoadedStages(Generic[Stage]):
    """A replica's stage for each model that is in use. One that loads holds up no other."""

    def __init__(self, settings: ServiceSettings, load: Callable[[ServiceSettings], Stage]) -> None:
        self._load = lambda model: load(settings.with_changes(model=model))
        self._loading: dict[str | None, asyncio.Task[Stage]] = {}
        self._used: dict[str | None, float] = {}
        try:
            self._stages = {(first := first_model(settings)): self._load(first)}
        except ZoomQAError:
            self._stages = {settings.model: self._load(settings.model)}

    async def of(self, model: str | None) -> Stage:
        if model not in self._stages:
            if model not in self._loading:
                self._loading[model] = asyncio.create_task(self._add(model))
            return await asyncio.shield(self._loading[model])  # Others may be waiting for it too.
        return self._stages[model]

    async def _add(self, model: str | None) -> Stage:
        """A replica holds two models: this new one, and the one that was used last."""
        kept = max(self._stages, key=lambda each: self._used.get(each, 0))
        self._stages = {kept: self._stages[kept]}
        try:
            stage = await asyncio.to_thread(self._load, model)
        finally:
            del self._loading[model]
        self._stages[model], self._used[model] = stage, time.monotonic()
        return stage

    async def in_use(self, model: str | None) -> Stage:
        """The stage for a request. Any other model that has long been idle is dropped."""
        stage = await self.of(model)
        self._used[model] = now = time.monotonic()
        recent = {each for each, used in self._used.items() if now - used < _IDLE_SECONDS}
        self._stages = {m: s for m, s in self._stages.items() if m in recent} | {model: stage}
        return stage


class ModelWatcher:
    """In the ingress: follows the model file, and says which model a request is to use."""

    def __init__(
        self,
        settings: ServiceSettings,
        deployments: Mapping[str, DeploymentHandle],
        metrics: Metrics,
    ) -> None:
        self._settings, self._metrics = settings, metrics
        self._deployments = list(deployments.values())
        self.messages: deque[str] = deque(maxlen=_KEPT_MESSAGES)  # Until `zoomqa serve` fetches it.
        self._switch_to(self._model(first_model(settings)))

    @property
    def pinned(self) -> Model:
        return _pinned.get() or self._current

    async def pin(self) -> None:
        """Keeps the rest of this request on the current model."""
        _pinned.set(self._current)

    async def follow(self) -> None:
        """Runs until the service ends. A model that fails is tried again at the next save."""
        file, seen = Path(str(self._settings.model_file)), None
        while True:
            if seen != (state := await asyncio.to_thread(_state_of, file)):
                seen = state
                try:
                    await self._load_and_switch(await asyncio.to_thread(named_in, str(file)))
                except Exception as error:
                    self._metrics.model_failures.inc()
                    cause = first_line(getattr(error, "cause", error))
                    self._tell(f"the model could not be taken up: {cause}")
            await asyncio.sleep(_POLL_SECONDS)

    async def _load_and_switch(self, name: str) -> None:
        model = await asyncio.to_thread(self._model, name)
        try:
            await asyncio.gather(*(each.load.remote(name) for each in self._deployments))
        except ZoomQAError:
            if model == self._current:  # This ingress began with it, before any replica had tried.
                self._switch_to(self._model(self._settings.model))
            raise
        if model != self._current:
            self._switch_to(model)
            self._tell(f"now answering with the model {name}")

    def _tell(self, message: str) -> None:
        logger.warning("%s", message)
        self.messages.append(message)

    def _model(self, name: str | None) -> Model:
        return Model(name, context_words(self._settings.with_changes(model=name)))

    def _switch_to(self, model: Model) -> None:
        self._current = model
        self._metrics.model.info({"name": Path(model.name or DEFAULT).name})


def _state_of(file: Path) -> tuple[int, ...]:
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()
