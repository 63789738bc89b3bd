"""The training loop of `reader`, `conznet` and `why`. Every worker runs it, in step."""

import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import torch
from safetensors import SafetensorError
from torch.nn.parallel import DistributedDataParallel

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.data.items import Item
from zoomqa.metrics.rouge import rouge
from zoomqa.training.group import WorkerGroup
from zoomqa.training.module import Job, Step
from zoomqa.training.plan import Update, plan

_STATE = "optimizer.pt"
_MAX_GRADIENT_NORM = 5.0
_OPTIMIZERS = {"adam": torch.optim.Adam, "adadelta": torch.optim.Adadelta}


@dataclass(frozen=True)
class Start:
    """A checkpoint or a finished model, and the number of questions that it has seen."""

    folder: Path
    seen: int


@dataclass(frozen=True)
class Progress:
    seen: int
    total: int
    loss: float


@dataclass(frozen=True)
class Validated:
    seen: int
    figures: dict[str, float]
    scores: list[float]  # Each validation question's part in the metric. More is better.
    checkpoint: Path  # A saved model with the optimiser's state. It lasts until the next event.


Events = Generator[Progress | Validated, None, None]


def fit(job: Job, group: WorkerGroup, start: Start | None, scratch: Path) -> Events:
    trainer = _Trainer(job, group, start)
    updates = plan([trainer.module.length(item) for item in job.train], job.settings)
    if start is None and (job.pretrained or not updates):
        with trainer.validated(0, {}, scratch) as event:
            yield event
    figures: dict[str, list[float]] = defaultdict(list)
    seconds = 0.0
    for update in (u for u in updates if start is None or u.seen > start.seen):
        began = time.monotonic()
        values = trainer.update(update)
        if not update.pretraining:
            seconds += time.monotonic() - began
            for name, each in values.items():
                figures[name] += each
        yield Progress(update.seen, updates[-1].seen, fmean(values["loss"]))
        if update.validate:
            everyone = {name: group.gather(each) for name, each in figures.items()}
            means = {f"train_{name}": fmean(each) for name, each in everyone.items()}
            means["questions_per_second"] = len(everyone["loss"]) / seconds
            with trainer.validated(update.seen, means, scratch) as event:
                yield event
            figures, seconds = defaultdict(list), 0.0


class _Trainer:
    def __init__(self, job: Job, group: WorkerGroup, start: Start | None) -> None:
        settings = job.settings
        self._job, self._group = job, group
        self._mixed = _is_mixed(job, group.device)
        torch.manual_seed(settings.seed)
        self.module = job.build(start.folder if start else None, self._mixed).to(group.device)
        self._parameters = [p for p in self.module.parameters() if p.requires_grad]
        self._optimizer = _OPTIMIZERS[settings.optimizer](self._parameters, settings.learning_rate)
        self._halvings, self._last_perplexity = 0, math.inf
        if start and (start.folder / _STATE).exists():
            state = torch.load(start.folder / _STATE, map_location="cpu", weights_only=True)
            self._optimizer.load_state_dict(state["optimizer"])
            self._halvings, self._last_perplexity = state["halvings"], state["perplexity"]
        self._parallel: torch.nn.Module = self.module
        if group.size > 1:  # Pretraining leaves most of the network unused.
            self._parallel = DistributedDataParallel(self.module, find_unused_parameters=True)

    def update(self, update: Update) -> dict[str, list[float]]:
        settings, group = self._job.settings, self._group
        questions = group.shard(update.questions)
        items = [_with_answers_rotated(self._job.train[n], update.epoch) for n in questions]
        seeds = [hash((settings.seed, update.epoch, question)) % 2**63 for question in questions]
        torch.manual_seed(seeds[0])  # So that dropout is the same after a restart.
        self.module.train()
        with self._precision():
            values = self._parallel(items, Step(group, seeds, update.pretraining))
        # The workers' gradients are averaged, and their shares of the batch may be unequal.
        (values["loss"].sum() * group.size / len(update.questions)).backward()
        if not torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM).isfinite():
            raise _diverged(update.seen)
        for parameters in self._optimizer.param_groups:
            parameters["lr"] = settings.learning_rate * update.rate / 2**self._halvings
        self._optimizer.step()
        self._optimizer.zero_grad()
        return {name: each.tolist() for name, each in values.items()}

    @contextmanager
    def validated(
        self, seen: int, training: Mapping[str, float], scratch: Path
    ) -> Iterator[Validated]:
        figures, scores = self._validate()
        perplexity = figures["val_perplexity"]
        if not math.isfinite(perplexity):
            raise _diverged(seen)
        if self._job.settings.schedule == "halving" and perplexity >= self._last_perplexity:
            self._halvings += 1
        self._last_perplexity = perplexity
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            faults = self._group.gather(self._write(Path(folder)) if self._group.rank == 0 else [])
            if faults:
                raise ZoomQAError(f"can't write a checkpoint ({faults[0]}); the last one is kept")
            yield Validated(seen, {**figures, **training}, scores, Path(folder))

    @torch.no_grad()
    def _validate(self) -> tuple[dict[str, float], list[float]]:
        self.module.eval()
        val = self._job.val
        mine = self._group.shard(sorted(range(len(val)), key=lambda n: self.module.length(val[n])))
        items = [val[number] for number in mine]
        batches = batched(items, max(self._job.settings.batch_size, 16))
        with self._precision():
            evaluations = [each for batch in batches for each in self.module.evaluate(batch)]
        numbered = self._group.gather([*zip(mine, evaluations, strict=True)])
        everyone = [evaluation for _, evaluation in sorted(numbered)]
        rouges = [rouge(a.answer, item.references) for a, item in zip(everyone, val, strict=True)]
        scores = {f"val_{kind}": [each[kind] for each in rouges] for kind in ("rougeL", "rouge1")}
        figures = {name: 100 * fmean(each) for name, each in scores.items()}
        tokens = sum(a.tokens for a in everyone)
        loss = math.fsum(a.negative_log_likelihood for a in everyone) / tokens
        figures["val_perplexity"] = torch.tensor(loss, dtype=torch.float64).exp().item()
        scores["val_perplexity"] = [-a.negative_log_likelihood for a in everyone]
        return figures, scores[self._job.settings.metric]

    def _write(self, folder: Path) -> list[str]:
        """Returns what went wrong, for all workers to stop together."""
        state = {
            "optimizer": self._optimizer.state_dict(),
            "halvings": self._halvings,
            "perplexity": self._last_perplexity,
        }
        try:
            self.module.save(folder)
            with (folder / _STATE).open("wb") as file:
                torch.save(state, file)
        except (OSError, RuntimeError, SafetensorError) as error:  # Each library's full disk.
            return [first_line(error.__context__ or error)]
        return []

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._group.device.type, torch.bfloat16, enabled=self._mixed)


def _is_mixed(job: Job, device: torch.device) -> bool:
    if job.settings.precision != "auto":
        return job.settings.precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # On a CPU it pays only for large matrices, and only with instructions made for it.
    return job.pretrained and torch.cpu._is_avx512_bf16_supported()


def _with_answers_rotated(item: Item, epoch: int) -> Item:
    """Puts another of the reference answers first in each epoch."""
    first = epoch % len(item.answers)
    return replace(item, answers=item.answers[first:] + item.answers[:first])


def _diverged(seen: int) -> ZoomQAError:
    return ZoomQAError(
        f"the loss is not a finite number after {seen:,} questions; the last checkpoint is kept. "
        "Try a lower learning_rate"
    )
