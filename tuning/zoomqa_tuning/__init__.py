"""Search spaces, sweeps on Ray Tune, and their reports."""
