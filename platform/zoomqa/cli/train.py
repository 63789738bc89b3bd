"""`zoomqa train`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import DATASET_HELP, Commands, at_least


class _HelpWithSettings(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, *arguments: object, **options: object
    ) -> None:
        from zoomqa.settings import SelectorSettings

        print(f"{parser.format_help()}\nsettings of the selector recipe, with their defaults:")
        for name, field in SelectorSettings.model_fields.items():
            print(f"  {name}={'' if field.default is None else field.default}")
            print(f"      {field.description}")
        parser.exit()


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("train", help="train on question-answer pairs", add_help=False)
    add = parser.add_argument
    add("-h", "--help", action=_HelpWithSettings, nargs=0, help="show this and the settings")
    add("recipe", choices=["selector"], metavar="RECIPE", help="what to train: selector")
    add("--train", required=True, metavar="DATASET", help=DATASET_HELP)
    add("--val", required=True, metavar="DATASET", help="the questions that choose the best model")
    add(
        "--out", required=True, type=Path, metavar="DIR", help="a new folder for the model and logs"
    )
    add(
        "--workers",
        type=at_least(0),
        default=0,
        metavar="N",
        help="remote env runners (default: none, episodes are played in this process)",
    )
    add("--resume", action="store_true", help="go on with the run in --out")
    add("--address", help="a Ray cluster to join (default: RAY_ADDRESS, or a private local one)")
    add("--settings", type=Path, metavar="FILE", help="settings in YAML or JSON")
    add(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override settings",
    )
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    from zoomqa.data.datasets import load_dataset
    from zoomqa.settings import SelectorSettings, read_overrides
    from zoomqa.training.run import saved_settings

    earlier = saved_settings(options.out) if options.resume else {}
    settings = SelectorSettings.of(earlier | read_overrides(options.settings, options.set))
    train, val = load_dataset(options.train), load_dataset(options.val)

    from zoomqa_envs.train import METRIC, train_selector

    history = train_selector(
        settings,
        train,
        val,
        options.out,
        workers=options.workers,
        resume=options.resume,
        address=options.address,
    )
    best = max(history, key=lambda row: row[METRIC])
    print(
        f"Validation ROUGE-L was {history[0][METRIC]:.1f} before reinforcement learning and "
        f"{history[-1][METRIC]:.1f} after {history[-1]['step']:,} episodes.\n"
        f"The best policy ({best[METRIC]:.1f}, at episode {best['step']:,}) is saved: "
        f"use it with --model {options.out}"
    )
