"""Runs first in every process that a test starts. Those spend most of their lives importing."""

import gc

gc.set_threshold(100_000, 20, 20)  # By default it walks every object many times meanwhile.
