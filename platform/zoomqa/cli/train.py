"""`zoomqa train`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import Commands, add_training_options, at_least
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import RECIPES

_OPTIONS = ("workers", "gpus", "resume", "address", "index", "unanswerable")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "train", help="train a selector, a reader or one of the papers' networks", add_help=False
    )
    add_training_options(parser, list(RECIPES), needs_data=False)
    add = parser.add_argument
    add(
        "sources",
        nargs="*",
        metavar="FOLDER",
        help="in place of --train; for `all` it may hold nothing but documents",
    )
    add(
        "--workers",
        type=at_least(0),
        metavar="N",
        help="Ray workers; with 0 it all runs in this process (default: 1, and 0 for selector)",
    )
    add("--gpus", type=at_least(0, float), metavar="G", help="for each worker (default: 1, if any)")
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    from zoomqa.cli.display import show_figures
    from zoomqa.data.datasets import refuse_documents
    from zoomqa.recipes import recipe_for
    from zoomqa.recipes.base import TrainingJob
    from zoomqa.settings import read_overrides, settings_class
    from zoomqa.training.run import saved_settings

    if len(named := [*options.sources, *filter(None, [options.train])]) != 1:
        raise ZoomQAError("name one folder or data set to train on, as FOLDER or with --train")
    earlier = saved_settings(options.out) if options.resume else {}
    overrides = read_overrides(options.settings, options.set)
    kind = settings_class(options.recipe)
    settings = kind.as_saved(earlier, overrides) if earlier else kind.for_training(overrides)
    recipe = recipe_for(settings)
    if not options.val and options.recipe != "all":
        refuse_documents(Path(named[0]))
        raise ZoomQAError(f"the {options.recipe} recipe needs --val")
    given = {name: getattr(options, name) for name in _OPTIONS}
    for name, value in given.items():
        if value and name not in recipe.options:
            raise ZoomQAError(f"the {options.recipe} recipe has no use for --{name}")
    used = {name: given[name] for name in recipe.options}
    result = recipe.train(TrainingJob(named[0], options.val, options.out, **used))
    if isinstance(result, str):
        print(result)
    else:
        show_figures(result)
