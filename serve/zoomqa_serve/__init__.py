"""ZoomQA as a service on Ray Serve. `zoomqa_serve.app:build` is the application builder."""
