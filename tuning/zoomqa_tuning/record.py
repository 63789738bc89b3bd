"""A sweep's folder: `sweep.json`, and a run's folder for each trial."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.settings.upgrades import translated
from zoomqa.training.run import Row, require_empty, saved_history
from zoomqa_tuning.space import Choice

FORMAT_VERSION = 1
_FILE = "sweep.json"

State = Literal["unfinished", "finished", "stopped", "failed"]


def trial_name(choice: Choice) -> str:
    """From its settings, so that a resumed sweep finds what it has done."""
    return hashlib.sha256(json.dumps(choice, sort_keys=True).encode()).hexdigest()[:8]


def trial_folder(sweep: Path, choice: Choice) -> Path:
    return sweep / "trials" / trial_name(choice)


@dataclass
class TrialRecord:
    choice: Choice
    state: State = "unfinished"
    error: str = ""
    node: str = ""


@dataclass
class Sweep:
    folder: Path
    plan: dict[str, Any]  # All that must be the same when it resumes.
    trials: list[TrialRecord] = field(default_factory=list)
    seconds: float = 0  # Wall-clock, over all the times that it ran.
    parallel: int = 1

    @classmethod
    def load(cls, folder: Path) -> "Sweep | None":
        if not (folder / _FILE).exists():
            return None
        content = read_versioned(folder / _FILE, FORMAT_VERSION)
        trials = [TrialRecord(**trial) for trial in content["trials"]]
        plan = content["plan"]
        plan["settings"] = translated(plan["recipe"], plan["settings"])
        return cls(folder, plan, trials, content["seconds"], content["parallel"])

    @classmethod
    def open(cls, folder: Path, plan: dict[str, Any], *, resume: bool) -> "Sweep":
        earlier = cls.load(folder) if resume else None
        if earlier is None:
            require_empty(folder, _FILE)
            return cls(folder, plan)
        for name in plan:
            if plan[name] != earlier.plan[name]:
                raise ZoomQAError(f"{folder}: can't resume, as that sweep differed in its {name}")
        return earlier

    def save(self) -> None:
        content = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_versioned(self.folder / _FILE, FORMAT_VERSION, content)

    def trial(self, choice: Choice) -> TrialRecord:
        for trial in self.trials:
            if trial.choice == choice:
                return trial
        self.trials.append(TrialRecord(choice))
        return self.trials[-1]

    def history(self, trial: TrialRecord) -> list[Row]:
        return saved_history(trial_folder(self.folder, trial.choice))
