"""The pictures of a sweep's report. Each takes the trials that have a score, the best first."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from zoomqa_tuning.ranking import RankedTrial
from zoomqa_tuning.record import trial_name

_NAMED_CURVES = 5
_COLUMNS = 4
_MARKERS = {
    "finished": {"marker": "o", "color": "tab:blue"},
    "cut short": {"marker": "x", "color": "tab:gray"},
}


def learning_curves(standings: Sequence[RankedTrial], metric: str) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for rank, each in enumerate(standings):
        style: dict[str, Any] = {"color": "lightgray", "zorder": 1}
        if rank < _NAMED_CURVES:
            style = {"label": f"{rank + 1}. {trial_name(each.trial.choice)}"}
        steps, values = ([row[name] for row in each.history] for name in ("step", metric))
        axes.plot(steps, values, marker=".", **style)
    axes.set(xlabel="questions seen", ylabel=metric)
    axes.legend()
    return figure


def score_against_settings(
    standings: Sequence[RankedTrial], metric: str, space: Mapping[str, Any]
) -> Figure:
    columns, rows = min(len(space), _COLUMNS), math.ceil(len(space) / _COLUMNS)
    figure = Figure(figsize=(1 + 2.6 * columns, 2.8 * rows), layout="constrained")
    for number, (name, dimension) in enumerate(space.items(), start=1):
        axes = figure.add_subplot(rows, columns, number)
        for kind, style in _MARKERS.items():
            points = [
                (_plottable(each.trial.choice[name]), each.best[metric])
                for each in standings
                if each.best and (each.trial.state == "finished") == (kind == "finished")
            ]
            if points:
                axes.scatter(*zip(*points, strict=True), label=kind, **style)  # type: ignore[arg-type]
        axes.set(xlabel=name, ylabel=metric if (number - 1) % columns == 0 else None)
        if isinstance(dimension, dict) and dimension["log"]:
            axes.set_xscale("log")
        axes.grid(alpha=0.3)
    figure.axes[0].legend(fontsize="small")
    return figure


def as_data_url(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


def _plottable(value: object) -> object:
    return value if type(value) in (int, float) else str(value).replace("$", r"\$")
