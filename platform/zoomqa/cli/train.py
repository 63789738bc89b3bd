"""`zoomqa train`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import DATASET_HELP, LOCATION_HELP, Commands, add_settings_options, at_least
from zoomqa.errors import ZoomQAError


class _HelpWithSettings(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, *arguments: object, **options: object
    ) -> None:
        from zoomqa.settings import CausalSettings, SelectorSettings

        print(parser.format_help(), end="")
        for recipe, settings in (("selector", SelectorSettings), ("causal", CausalSettings)):
            print(f"\nsettings of {recipe}, with their defaults:")
            for name, field in settings.model_fields.items():
                print(f"  {name}={'' if field.default is None else field.default}")
                print(f"      {field.description}")
        parser.exit()


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "train", help="train the selector or the causal recogniser", add_help=False
    )
    add = parser.add_argument
    add("-h", "--help", action=_HelpWithSettings, nargs=0, help="show this and the settings")
    add(
        "recipe",
        choices=list(_RECIPES),
        metavar="RECIPE",
        help="selector, or causal (the recogniser)",
    )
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
    add("--index", metavar="LOCATION", help=f"where causal relations come from: {LOCATION_HELP}")
    add_settings_options(parser)
    parser.set_defaults(run=lambda options: _RECIPES[options.recipe](options))


def _train_selector(options: argparse.Namespace) -> None:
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
        index=options.index,
    )
    best = max(history, key=lambda row: row[METRIC])
    print(
        f"Validation ROUGE-L was {history[0][METRIC]:.1f} before reinforcement learning and "
        f"{history[-1][METRIC]:.1f} after {history[-1]['step']:,} episodes.\n"
        f"The best policy ({best[METRIC]:.1f}, at episode {best['step']:,}) is saved: "
        f"use it with --model {options.out}"
    )


def _train_causal(options: argparse.Namespace) -> None:
    from zoomqa.causal.corpus import read_marked
    from zoomqa.causal.train import compare_with_rules, train_recogniser
    from zoomqa.cli.display import show_figures
    from zoomqa.settings import CausalSettings, read_overrides
    from zoomqa.training.run import require_empty

    for name in ("workers", "resume", "address", "index"):
        if getattr(options, name):
            raise ZoomQAError(f"the recogniser trains in one short process, so it has no --{name}")
    settings = CausalSettings.of(read_overrides(options.settings, options.set))
    train, val = read_marked(Path(options.train)), read_marked(Path(options.val))
    require_empty(options.out)
    recogniser = train_recogniser(settings, train)
    recogniser.save(options.out, {"recipe": "causal", "settings": settings.model_dump()})
    show_figures(compare_with_rules(recogniser, val))


_RECIPES = {"selector": _train_selector, "causal": _train_causal}
