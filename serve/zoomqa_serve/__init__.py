"""ZoomQA as a service on Ray Serve. `zoomqa_serve.app:build` is the application builder."""

from zoomqa.core.imports import import_nltk_quickly

# Here, as it is the first of our code that Ray runs in a replica. An upload's process gains too.
import_nltk_quickly()
