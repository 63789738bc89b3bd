"""Stored JSON that carries its format version."""

import json
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text, replacing
from zoomqa.core.tables import parse_json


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
    """Passes every version up to `version`. A loader must go on reading all of them."""
    if not isinstance(found, int) or found < 1:
        raise ZoomQAError(f"{source}: not written by ZoomQA, as it has no format version")
    if found > version:
        raise ZoomQAError(
            f"{source}: has format version {found} and this ZoomQA reads up to {version}; "
            "upgrade ZoomQA"
        )
