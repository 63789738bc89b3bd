"""ZoomQA as a service on Ray Serve. `zoomqa_serve.app:build` is the application builder."""

from zoomqa.core.imports import import_nltk_quickly

import_nltk_quickly()  # Every replica and every upload starts a process that imports this package.
