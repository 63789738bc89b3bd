"""The learning-curve picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from zoomqa.core.files import replacing


def draw_learning_curve(history: Sequence[Mapping[str, float]], path: Path) -> None:
    """One panel for each figure in the history."""
    names = [
        n for n in dict.fromkeys(n for row in history for n in row) if n not in ("step", "seconds")
    ]
    figure = Figure(figsize=(3.6 * len(names), 3), layout="constrained")
    for name, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
        steps, values = zip(
            *((row["step"], row[name]) for row in history if name in row), strict=True
        )
        axes.plot(steps, values, marker="o")
        axes.set(title=name, xlabel="questions seen")
        axes.grid(alpha=0.3)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
