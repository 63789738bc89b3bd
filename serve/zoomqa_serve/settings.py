"""The service's settings: the `args` of its YAML file, and `zoomqa serve --set`."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from zoomqa.core.machine import available_cores
from zoomqa.core.registry import OWN_SELECTOR, SELECTORS
from zoomqa.data.feedback.store import KEPT_DAYS
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS, MAX_QUESTION_CHARACTERS
from zoomqa.settings import Settings, absolute_if_path

DEPLOYMENTS = ("retrieval", "selection", "generation", "bulk", "extraction")

_READER_THREADS = 8


def _half_the_cores() -> int:
    return max(available_cores() // 2, 1)


class StageSettings(Settings):
    cpus: float = Field(ge=0)
    """The CPUs that Ray reserves for each replica."""
    gpus: float = Field(default=0, ge=0)
    threads: int = Field(default=1, ge=1)
    min_replicas: int = Field(default=1, ge=1)
    max_replicas: int = Field(default_factory=available_cores, ge=1)
    batch_size: int = Field(default=8, ge=1)
    upscale_delay_s: float = Field(default=5, ge=0)
    downscale_delay_s: float = Field(default=120, ge=0)

    @model_validator(mode="after")
    def _check_replicas(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError("min_replicas is above max_replicas")
        return self


class ServiceSettings(Settings):
    model: str | None = None
    model_file: str | None = None
    """In place of `model`: a file that names it, and that may be edited while the service runs."""
    selector: str = OWN_SELECTOR
    reader: str | None = None
    sentences: int | None = Field(default=None, ge=1)
    index: str | None = None
    theta: float | None = Field(default=None, ge=0, lt=1)
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    index_timeout_s: float = Field(default=3, gt=0)
    cache_mb: int = Field(default=256, ge=1)
    """Encoded documents kept by each selection replica."""

    allow_anonymous: bool = False
    """Serve without an API key."""
    allowed_hosts: list[str] = []
    """Further names by which a server with no key is reached."""
    access: str | None = None
    """The file that says who may read and change which folders."""
    read_only: bool = False
    """Refuse the changes that the access file grants."""
    allow_changes: bool = False
    """Let those who have the API key add and remove the index's documents."""
    feedback: str | None = None
    """The folder in which questions and feedback are kept. Without it, nothing is recorded."""
    feedback_days: float = Field(default=KEPT_DAYS, gt=0)
    allow_corrections: bool = False
    """Let those who have the API key, or anyone if there is none, see and accept all feedback."""
    request_timeout_s: float = Field(default=300, gt=0)
    body_timeout_s: float = Field(default=15, gt=0)
    """How long a request's body may stall."""
    max_requests: int = Field(default=64, ge=1)
    """Requests in progress or waiting. One more gets 503."""
    max_body_bytes: int = Field(default=10 << 20, ge=1)
    max_upload_bytes: int = Field(default=32 << 20, ge=1)
    """In place of `max_body_bytes`, for a file."""
    max_documents: int = Field(default=200, ge=1)
    max_characters: int = Field(default=2_000_000, ge=1, le=MAX_DOCUMENT_CHARACTERS)
    """In all the documents of one request."""
    max_question_characters: int = Field(default=2000, ge=1, le=MAX_QUESTION_CHARACTERS)
    bulk_characters: int = Field(default=30_000, ge=0)
    """Longer documents go to `bulk`, where they hold up no small request."""

    extraction_timeout_s: float = Field(default=240, gt=0)
    extraction_memory_mb: int = Field(default=2048, ge=256)
    uploads: str | None = None
    """The folder in which extracted documents are kept. By default, a temporary one."""
    uploads_mb: int = Field(default=1024, ge=1)
    uploads_kept_s: float = Field(default=3600, gt=0)
    """After a document was last used."""

    # The shares add up to one, so a single core has room for a replica of each stage.
    retrieval: StageSettings = StageSettings(cpus=0.1)
    selection: StageSettings = StageSettings(cpus=0.2, threads=2)
    # A replica takes 4 GB and a quarter of a minute to start, so there are few, and they stay.
    generation: StageSettings = StageSettings(
        cpus=0.7,
        batch_size=4,
        threads=min(available_cores(), _READER_THREADS),
        max_replicas=max(available_cores() // _READER_THREADS, 1),
        upscale_delay_s=15,
        downscale_delay_s=600,
    )
    # Idle most of the time, so they reserve nothing. They may keep half of the cores busy.
    bulk: StageSettings = StageSettings(cpus=0, batch_size=2, max_replicas=_half_the_cores())
    extraction: StageSettings = StageSettings(cpus=0, batch_size=1, max_replicas=_half_the_cores())

    @field_validator(*DEPLOYMENTS, mode="before")
    @classmethod
    def _fill_stage(cls, given: Any, info: ValidationInfo) -> Any:
        """What isn't given keeps this deployment's default, and not that of `StageSettings`."""
        default = cls.model_fields[str(info.field_name)].default
        if not isinstance(given, dict):
            return given
        filled = default.model_dump() | given
        # The default counts the cores, and the same settings must work on a smaller machine.
        if "max_replicas" not in given and str(least := filled["min_replicas"]).isdecimal():
            filled["max_replicas"] = max(default.max_replicas, int(least))
        return filled

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, names: Any) -> Any:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("access", "feedback", "model_file")
    @classmethod
    def _absolute_file(cls, name: str | None) -> str | None:
        """Not resolved: a link to it may be pointed at a new version, as Kubernetes does."""
        return name and str(Path(name).absolute())

    @field_validator("selector")
    @classmethod
    def _check_selector(cls, name: str) -> str:
        if name not in SELECTORS:
            raise ValueError(f"choose one of {', '.join(SELECTORS)}")
        return name

    @field_validator("model", "reader", "index", "uploads")
    @classmethod
    def _absolute_folder(cls, name: str | None) -> str | None:
        return absolute_if_path(name)
