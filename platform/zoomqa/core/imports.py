"""Importing a slow library faster, for our own short-lived or often-started processes."""

import sys
from importlib import import_module


def import_nltk_quickly() -> None:
    """Where it finds SciPy, NLTK spends a second importing it for functions that we never call."""
    if "scipy" in sys.modules:
        return
    sys.modules["scipy"] = None  # type: ignore[assignment]  # Python's mark for "not there".
    try:
        import_module("nltk")
    finally:
        del sys.modules["scipy"]
