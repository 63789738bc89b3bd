"""Finding a pretrained model, on the hub or in a folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from zoomqa.core.cleanup import removed_afterwards
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text
from zoomqa.core.machine import cache_folder
from zoomqa.core.tables import parse_json
from zoomqa.core.versions import read_versioned

logger = logging.getLogger(__name__)

MODELS_VARIABLE, MODELS_MANIFEST, MODELS_VERSION = "ZOOMQA_MODELS", "models.json", 1
ADAPTER_CONFIG = "adapter_config.json"
# The models that ZoomQA names itself, as they were measured and calibrated.
REVISIONS = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
_CONFIG = "config.json"
_DESCRIPTIONS = ["*.json", "*.jinja", "*.model", "*.spm", "*.txt"]
# Safetensors only: the other weight formats are pickles, which run code when they load.
_WEIGHTS = ["*.safetensors"]


def models_folder() -> Path | None:
    """One that `zoomqa fetch` made. With it, the hub is never contacted."""
    if not (named := os.environ.get(MODELS_VARIABLE)):
        return None
    if not Path(named, MODELS_MANIFEST).exists():
        raise ZoomQAError(f"{MODELS_VARIABLE}={named}: not a folder that zoomqa fetch has made")
    read_versioned(Path(named, MODELS_MANIFEST), MODELS_VERSION)
    return Path(named).resolve()


def published_in(models: Path, name: str) -> Path:
    return models / "published" / f"{name.replace('/', '--')}--{REVISIONS.get(name, 'main')[:12]}"


def fetch(name: str, *, weights: bool = True) -> Path:
    """The folder of a model as it was published. Without `weights`, only its small files."""
    if Path(name).is_dir():
        return Path(name)
    if models := models_folder():
        if not published_in(models, name).is_dir():
            raise ZoomQAError(
                f"{name}: not a folder, nor among the models in {models}; "
                "add it with zoomqa fetch, on a machine that reaches the hub"
            )
        return published_in(models, name)
    from huggingface_hub import snapshot_download

    files: dict[str, Any] = {"revision": REVISIONS.get(name), "ignore_patterns": "*/*"}
    with _explaining_faults(name):
        folder = Path(snapshot_download(name, allow_patterns=_DESCRIPTIONS, **files))
        if weights:
            files |= {"revision": folder.name, "allow_patterns": _WEIGHTS}
            _announce(name, files)
            # The hub's client never resumes a download, and leaves it there if it is killed.
            partial = removed_afterwards(folder.parents[1] / "blobs", "*.incomplete")
            with _lock(name), partial:
                snapshot_download(name, **files)
        return folder


def config_of(name: str, *, offline: bool = False) -> dict[str, Any]:
    """Empty for an adapter, which has none of its own; and `offline`, if it is not cached."""
    if offline and not (Path(name).is_dir() or models_folder()):
        from huggingface_hub import try_to_load_from_cache

        path = Path(str(try_to_load_from_cache(name, _CONFIG, revision=REVISIONS.get(name))))
    else:
        path = fetch(name, weights=False) / _CONFIG
    config = (
        parse_json(read_text(path), str(path)) if path.name == _CONFIG and path.exists() else {}
    )
    return config if isinstance(config, dict) else {}


def _lock(name: str) -> FileLock:
    """So that one process doesn't remove what another is still downloading."""
    return FileLock(cache_folder() / "downloads" / f"{name.replace('/', '--')}.lock")


def _announce(name: str, files: dict[str, Any]) -> None:
    from huggingface_hub import errors, snapshot_download

    with suppress(errors.DryRunError):  # Offline, where the files may be cached all the same.
        planned = snapshot_download(name, dry_run=True, **files)
        if size := sum(each.file_size for each in planned if each.will_download):
            logger.info("downloading %s from the model hub, once: %.1f GB", name, size / 1e9)


@contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise ZoomQAError(f"{name}: not a folder, nor a model on the hub") from error
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise ZoomQAError(
            f"{name}: not cached, and the model hub can't be reached or refused it "
            f"({type(error.__cause__ or error).__name__}); connect once, or name a folder"
        ) from error
