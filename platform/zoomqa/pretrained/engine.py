"""CTranslate2, imported so that its threads sleep while they wait for each other.

By default they spin, which makes an answer ten times slower once another program takes a core.
It brings its own OpenMP, which reads the setting as it loads, so torch's is left as it was.
"""

import os

_POLICY = "OMP_WAIT_POLICY"
_user_chose = _POLICY in os.environ
os.environ.setdefault(_POLICY, "PASSIVE")
try:
    import ctranslate2
finally:
    if not _user_chose:
        del os.environ[_POLICY]

__all__ = ["ctranslate2"]
