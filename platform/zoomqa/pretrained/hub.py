"""Finding a pretrained model, on the hub or in a folder."""

from pathlib import Path

from zoomqa.core.errors import ZoomQAError

# Safetensors only: the other weight formats are pickles, which run code when they load.
_MODEL_FILES = ["*.json", "*.safetensors", "*.model", "*.spm", "*.txt"]
ADAPTER_CONFIG = "adapter_config.json"


def fetch(name: str) -> Path:
    """The folder of a model as it was published."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_MODEL_FILES, ignore_patterns="*/*"))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise ZoomQAError(f"{name}: not a folder, nor a model on the hub") from error
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise ZoomQAError(
            f"{name}: not cached, and the model hub can't be reached or refused it "
            f"({type(error.__cause__ or error).__name__}); connect once, or name a folder"
        ) from error
