"""Importing a slow library faster, for our own short-lived or often-started processes."""

import sys
from importlib import import_module

_UNUSED_BY_US = ("scipy", "sklearn")


def import_nltk_quickly() -> None:
    """NLTK imports these if it finds them, which takes a second, for functions that we never call.

    They are hidden only meanwhile. It leaves NLTK without those functions, so the library, which
    runs in other people's programs, never calls this.
    """
    hidden = [name for name in _UNUSED_BY_US if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None means "not there".
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]
