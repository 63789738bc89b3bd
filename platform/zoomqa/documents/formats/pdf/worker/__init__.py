"""Run as a top-level package, hence its relative imports: see `__main__`."""
