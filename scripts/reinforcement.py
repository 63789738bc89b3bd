"""What reinforcement learning adds to the picker's warm start. Run it again to resume.

python scripts/reinforcement.py DATA OUT [--more QUESTIONS...]

DATA is as for default_model.py. It scores data/staff/val, and any other files of questions that
have a `quote`. OUT/warm is the shipped model with seed 0's warm start for its picker, priced to
read as many words on data/staff/val, so that benchmarks/answering.py can compare their answers.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from default_model import PICKER_STORIES, Data, picker_settings
from matplotlib.figure import Figure
from safetensors.numpy import load_file, save_file

from zoomqa import load_dataset
from zoomqa.cluster import ray_session
from zoomqa.metrics.found import is_found
from zoomqa.metrics.intervals import estimate
from zoomqa.pipeline.confidence import load_calibration, save_calibration
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.baselines import BM25Selector
from zoomqa.selectors.picker import pick, picker_in, relevance, with_picker
from zoomqa.selectors.widening import widened
from zoomqa.settings import CHAT, SelectorSettings
from zoomqa.settings.saved import SHIPPED, SavedModel
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import ShortlistBank
from zoomqa_envs.recipe import SelectorRecipe
from zoomqa_envs.rllib import algorithms
from zoomqa_envs.warm_start import warm_picker

SEEDS = (0, 1, 2)
BUDGETS = np.array([60, 90, 125, 160, 200, 240, 280, 330, 400])
SHARES = 1 - np.geomspace(0.5, 0.005, 12)
PRICE_FACTORS = np.geomspace(30, 0.2, 12)

Weights = Mapping[str, np.ndarray]
Rule = Callable[[int, float], list[int]]  # From a question and a setting to regions.


def trained(settings: SelectorSettings, bank: ShortlistBank, out: Path) -> tuple[Weights, Weights]:
    """After the warm start, and at the very end, so that no validation question chooses it."""
    torch.manual_seed(settings.seed)
    picker = Picker(layers=settings.picker_layers)
    picker.set_price(settings.word_price)
    warm_picker(picker, bank, settings)
    if not out.exists():
        options: dict[str, Any] = {"workers": 0, "seed": settings.seed}
        with ray_session(None), algorithms.running_algorithm(settings, bank, "", **options) as rl:
            algorithms.start(rl, picker.weights(), out)
            for _ in range(round(settings.epochs * len(bank) / settings.batch_size)):
                rl.train()
            save_file(algorithms.picker_weights(rl), out)
    return picker.weights(), load_file(out)


def priced(weights: Weights, factor: float) -> Weights:
    log_price = weights["log_price"]
    return {**weights, "log_price": np.array(log_price + np.log(factor), log_price.dtype)}


class Trial:
    """Ways of picking, on one set of questions."""

    def __init__(self, bank: ShortlistBank, scorer: list[Ranking], file: Path, most: int) -> None:
        self._bank, self._most = bank, most
        self.rankings = {"the scorer alone": scorer, "BM25": BM25Selector(1).rank(bank.queries)}
        rows = map(json.loads, file.read_text("utf-8").splitlines())
        quotes = {row["id"]: row["quote"] for row in rows}
        self._quotes = [quotes[example.id] for example in bank.examples]

    def by_ranking(self, name: str) -> np.ndarray:
        """The best region's passage, and as many more as fit."""
        rankings = self.rankings[name]

        def rule(question: int, budget: float) -> list[int]:
            return widened(rankings[question], rankings[question].best(1), int(budget))

        return self._curve(rule, BUDGETS, rankings)

    def by_budget(self, weights: Weights) -> np.ndarray:
        def rule(question: int, budget: float) -> list[int]:
            shortlist = self._bank.shortlists[question]
            picks: list[int] = []
            for candidate in np.argsort(-relevance(weights, shortlist.own, True)).tolist():
                if not picks or shortlist.words[[*picks, candidate]].sum() <= budget:
                    picks.append(candidate)
            return shortlist.regions(picks)

        return self._curve(rule, BUDGETS)

    def by_probability(self, weights: Weights) -> np.ndarray:
        def rule(question: int, share: float) -> list[int]:
            shortlist = self._bank.shortlists[question]
            likely = np.exp(relevance(weights, shortlist.own, True))
            order = np.argsort(-likely)
            count = min(1 + np.sum(likely[order].cumsum() < share), self._most)
            return shortlist.regions(order[:count].tolist())

        return self._curve(rule, SHARES)

    def by_price(self, weights: Weights, factors: np.ndarray = PRICE_FACTORS) -> np.ndarray:
        def rule(question: int, factor: float) -> list[int]:
            shortlist = self._bank.shortlists[question]
            return shortlist.regions(pick(priced(weights, factor), shortlist, self._most))

        return self._curve(rule, factors)

    def _curve(
        self, rule: Rule, settings: np.ndarray, rankings: list[Ranking] | None = None
    ) -> np.ndarray:
        """Whether it is found, and in how many words. Shape: (2, settings, questions)."""
        curve = np.zeros((2, len(settings), len(self._bank)))
        for question, quote in enumerate(self._quotes):
            regions = rankings[question].regions if rankings else self._bank.regions[question]
            for place, setting in enumerate(settings):
                text = " ".join(regions[number].text for number in rule(question, setting))
                curve[:, place, question] = is_found(quote, text), len(text.split())
        return curve


def found_at(curve: np.ndarray, words: float) -> np.ndarray:
    """For each question, between the two settings whose mean words lie on either side."""
    return np.apply_along_axis(partial(np.interp, words, curve[1].mean(axis=1)), 0, curve[0])


def reading_as_much(trial: Trial, warm: Weights, learned: Weights) -> Weights:
    """The warm start, at the price at which it reads as many words as `learned`."""
    words, curve = trial.by_price(learned, np.ones(1))[1].mean(), trial.by_price(warm)
    return priced(warm, np.exp(np.interp(words, curve[1].mean(axis=1), np.log(PRICE_FACTORS))))


def report(trial: Trial, pickers: Mapping[str, tuple[Weights, Weights]], chart: Path) -> None:
    rules = {
        "a fixed budget": trial.by_budget,
        "a share of the probability": trial.by_probability,
        "a price for each word": trial.by_price,
    }
    for name, (warm, learned) in pickers.items():
        found, words = trial.by_price(learned, np.ones(1))[:, 0]
        print(f"{name}: found {100 * found.mean():.1f} in {words.mean():.0f} words")
        for rule, curve_of in rules.items():
            gain = estimate(found - found_at(curve_of(warm), words.mean()))
            print(f"  over the warm start with {rule}: {gain:+.1f}", flush=True)
    warm, learned = next(iter(pickers.values()))
    curves = {name: trial.by_ranking(name) for name in trial.rankings}
    curves |= {f"warm start, {rule}": curve_of(warm) for rule, curve_of in rules.items()}
    draw(curves | {"reinforcement learning": trial.by_price(learned)}, chart)


def draw(curves: Mapping[str, np.ndarray], chart: Path) -> None:
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="mean words picked", ylabel="found, percent", xlim=(50, 400))
    for name, curve in curves.items():
        found, words = curve.mean(axis=2)
        print(f"{name}: {100 * np.interp(250, words, found):.1f} in 250 words")
        axes.plot(words, 100 * found, marker=".", label=name)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(chart, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--more", nargs="+", type=Path, default=[])
    options = parser.parse_args()
    data, out, shipped = Data(options.data), options.out, SavedModel.load(None)
    chosen = shipped.settings.model_dump(include={"word_price", "picker_layers", "max_passages"})
    settings = picker_settings(out).with_changes(**chosen)
    train = [*data.staff("train", out), *data.train(PICKER_STORIES)]
    prepared = SelectorRecipe(settings).prepare(train, [], None)
    bank = prepared.bank(train, settings)
    pickers = {
        f"seed {n}": trained(settings.with_changes(seed=n), bank, out / f"seed {n}.safetensors")
        for n in SEEDS
    }
    pickers["shipped"] = pickers["seed 0"][0], picker_in(shipped.weights(), "passages")
    for number, file in enumerate([data.with_files("staff/val", out), *options.more]):
        print(file)
        own = prepared.bank(load_dataset(file), settings)
        scorer = [prepared.shortlists[query][0] for query in own.queries]
        trial = Trial(own, scorer, file, settings.max_passages)
        report(trial, pickers, out / f"{number}.png")
        if not number:
            warm = reading_as_much(trial, *pickers["shipped"])
            model = SavedModel(out / "warm", shipped.settings, shipped.features)
            model.write(with_picker(shipped.weights(), "passages", warm))
            save_calibration(load_calibration(SHIPPED / CHAT), model.folder)


if __name__ == "__main__":
    main()
