"""`zoomqa train`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from zoomqa.cli.options import MODEL_RECIPES, Commands, add_training_options, at_least
from zoomqa.core.errors import ZoomQAError

if TYPE_CHECKING:
    from zoomqa.settings import ModelSettings


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "train", help="train a selector, a reader or one of the papers' networks", add_help=False
    )
    add_training_options(parser, [*MODEL_RECIPES, "confidence", "causal"])
    add = parser.add_argument
    add(
        "--workers",
        type=at_least(0),
        metavar="N",
        help="Ray workers; with 0 it all runs in this process (default: 1, and 0 for selector)",
    )
    add("--gpus", type=at_least(0, float), metavar="G", help="for each worker (default: 1, if any)")
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    recipes = {"selector": _selector, "confidence": _confidence, "causal": _causal}
    recipes.get(options.recipe, _supervised)(options)


def _settings(options: argparse.Namespace) -> "ModelSettings":
    from zoomqa.settings import RECIPES, read_overrides
    from zoomqa.training.run import saved_settings

    earlier = saved_settings(options.out) if options.resume else {}
    return RECIPES[options.recipe].of(earlier | read_overrides(options.settings, options.set))


def _refuse(options: argparse.Namespace, *names: str) -> None:
    for name in filter(lambda name: getattr(options, name), names):
        raise ZoomQAError(f"the {options.recipe} recipe has no use for --{name}")


def _selector(options: argparse.Namespace) -> None:
    from zoomqa.data.datasets import load_dataset
    from zoomqa.settings import SelectorSettings
    from zoomqa.training.run import best_row

    _refuse(options, "gpus")
    settings = _settings(options)
    assert isinstance(settings, SelectorSettings)
    train, val = load_dataset(options.train), load_dataset(options.val)

    from zoomqa_envs.train import train_selector

    history = train_selector(
        settings,
        train,
        val,
        options.out,
        workers=options.workers or 0,
        resume=options.resume,
        address=options.address,
        index=options.index,
    )
    best = best_row(history, settings.metric)
    print(
        f"Validation ROUGE-L was {history[0]['val_rougeL']:.1f} before reinforcement learning and "
        f"{history[-1]['val_rougeL']:.1f} after {history[-1]['step']:,} episodes.\n"
        f"The best policy ({best['val_rougeL']:.1f}, at episode {best['step']:,}) is saved: "
        f"use it with --model {options.out}"
    )


def _supervised(options: argparse.Namespace) -> None:
    from zoomqa.data.datasets import load_dataset
    from zoomqa.settings import LoopSettings
    from zoomqa.training.run import best_row

    settings = _settings(options)
    assert isinstance(settings, LoopSettings)
    train, val = load_dataset(options.train), load_dataset(options.val)

    from zoomqa.training.supervised import train_model

    history = train_model(
        settings,
        train,
        val,
        options.out,
        workers=1 if options.workers is None else options.workers,
        gpus=options.gpus,
        resume=options.resume,
        address=options.address,
        index=options.index,
    )
    best = best_row(history, settings.metric)
    print(
        f"The best model by {settings.metric} (ROUGE-L {best['val_rougeL']:.1f}, perplexity "
        f"{best['val_perplexity']:.1f}, after {best['step']:,} questions) is saved: "
        f"use it with --model {options.out}"
    )


def _confidence(options: argparse.Namespace) -> None:
    from zoomqa.cli.display import show_figures
    from zoomqa.data.datasets import load_dataset
    from zoomqa.settings import ConfidenceSettings, read_overrides
    from zoomqa.training.calibration import calibrate

    _refuse(options, "workers", "gpus", "resume", "address")
    settings = ConfidenceSettings.of(read_overrides(options.settings, options.set))
    train, val = load_dataset(options.train), load_dataset(options.val)
    show_figures(calibrate(settings, train, val, options.out, index=options.index))


def _causal(options: argparse.Namespace) -> None:
    from zoomqa.causal.corpus import read_marked
    from zoomqa.causal.train import compare_with_rules, train_recogniser
    from zoomqa.cli.display import show_figures
    from zoomqa.settings import CausalSettings, read_overrides
    from zoomqa.training.run import require_empty

    _refuse(options, "workers", "gpus", "resume", "address", "index")
    settings = CausalSettings.of(read_overrides(options.settings, options.set))
    train, val = read_marked(Path(options.train)), read_marked(Path(options.val))
    require_empty(options.out)
    recogniser = train_recogniser(settings, train)
    recogniser.save(options.out, {"recipe": "causal", "settings": settings.model_dump()})
    show_figures(compare_with_rules(recogniser, val))
