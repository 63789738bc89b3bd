"""A sweep's report: a table, a CSV file and a page."""

import csv
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from zoomqa.core.files import replacing
from zoomqa.core.tables import csv_text
from zoomqa_tuning.plots import as_data_url, learning_curves, score_against_settings
from zoomqa_tuning.ranking import RankedTrial, metric_of, ranked
from zoomqa_tuning.record import Sweep, trial_name


@dataclass(frozen=True)
class Report:
    sweep: Sweep
    standings: list[RankedTrial]
    command: str  # The `train` command that repeats the best trial.

    @classmethod
    def of(cls, sweep: Sweep, arguments: Sequence[str]) -> "Report":
        """`arguments` are those that `train` needs besides the settings, such as the data."""
        standings = ranked(sweep)
        settings = sweep.plan["settings"] | standings[0].trial.choice
        assignments = [f"{name}={value}" for name, value in settings.items() if value is not None]
        command = ["zoomqa", "train", sweep.plan["recipe"], *arguments, "--set", *assignments]
        return cls(sweep, standings, shlex.join(command))

    @property
    def rows(self) -> list[dict[str, Any]]:
        metric = metric_of(self.sweep)
        return [
            {
                "rank": rank if each.best else "",
                "trial": trial_name(each.trial.choice),
                metric: round(each.best[metric], 2) if each.best else "",
                "within_noise": "yes" if each.within_noise else "",
                **each.trial.choice,
                "state": each.trial.state,
                "seconds": round(_seconds(each)),
                "error": each.trial.error,
            }
            for rank, each in enumerate(self.standings, start=1)
        ]

    @property
    def notes(self) -> list[str]:
        close = sum(each.within_noise for each in self.standings)
        noise = (
            f"Within noise of the best: {close} of the other trials. Their paired 95% intervals "
            "include zero, so this validation data can't tell them from it."
            if close
            else "No other trial is within noise of the best, by a paired 95% interval."
        )
        sweep, training = self.sweep, sum(map(_seconds, self.standings))
        other = max(1 - training / (sweep.seconds * sweep.parallel), 0)
        time = (
            f"The sweep took {sweep.seconds:,.0f} s, running {sweep.parallel} at a time. Trials "
            f"trained and validated for {training:,.0f} s in all; other work took {other:.0%}."
        )
        return [noise, time]

    def write(self) -> None:
        rows, folder = self.rows, self.sweep.folder
        with (
            replacing(folder / "trials.csv") as scratch,
            scratch.open("w", newline="", encoding="utf-8") as file,
        ):
            csv.writer(file).writerows([rows[0], *(map(_escaped, row.values()) for row in rows)])
        scored, metric = [each for each in self.standings if each.best], metric_of(self.sweep)
        curves = learning_curves(scored, metric)
        scatter = score_against_settings(scored, metric, self.sweep.plan["space"])
        template = Path(__file__).with_name("report.html").read_text("utf-8")
        page = jinja2.Template(template, autoescape=True).render(
            report=self, rows=rows, curves=as_data_url(curves), scatter=as_data_url(scatter)
        )
        with replacing(folder / "report.html") as scratch:
            scratch.write_text(page, "utf-8")


def _seconds(standing: RankedTrial) -> float:
    return standing.history[-1]["seconds"] if standing.history else 0


def _escaped(value: object) -> object:
    return csv_text(value) if isinstance(value, str) else value
