"""`zoomqa tune`."""

import argparse

from zoomqa.cli.options import Commands, add_training_options, at_least
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import RECIPES

_SEARCH_OPTIONS = ("search", "trials", "minutes", "grace", "cpus", "gpus", "workers")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("tune", help="search for a recipe's best settings", add_help=False)
    add_training_options(parser, [name for name, entry in RECIPES.items() if entry.makes_model])
    add = parser.add_argument
    add("--space", metavar="FILE", help="a YAML file, `default`, or `paper` for the paper's grid")
    add("--search", choices=["grid", "random", "optuna"], help="default: random; grid for `paper`")
    add("--trials", type=at_least(1), metavar="N", help="default: 12, or the whole grid")
    add("--minutes", type=at_least(0, float), metavar="M", help="end the trials after this long")
    add("--metric", help="what ranks the trials: the recipe's `metric` setting")
    add("--no-early-stopping", action="store_true", help="run every trial to its end, without ASHA")
    add("--grace", type=at_least(1), metavar="N", help="validations before ASHA acts (default: 1)")
    add("--workers", type=at_least(0), metavar="N", help="for each trial (default: none)")
    each = "for each trial, or each of its workers; fractions too"
    add("--cpus", type=at_least(0, float), metavar="C", help=f"{each} (default: 1)")
    add("--gpus", type=at_least(0, float), metavar="G", help=f"{each} (default: 1, if any)")
    parser.set_defaults(run=_tune)


def _tune(options: argparse.Namespace) -> None:
    from zoomqa.cli.display import show_rows
    from zoomqa.recipes import recipe_class
    from zoomqa.settings import read_overrides
    from zoomqa.training.examples import load_splits
    from zoomqa_tuning.record import Sweep
    from zoomqa_tuning.report import Report
    from zoomqa_tuning.search import SearchSettings
    from zoomqa_tuning.sweep import run_sweep

    if options.unanswerable and "unanswerable" not in recipe_class(options.recipe).options:
        raise ZoomQAError(f"the {options.recipe} recipe has no use for --unanswerable")
    earlier = Sweep.load(options.out) if options.resume else None
    plan = earlier.plan if earlier else {"settings": {}, "space": "default", "search": None}
    fixed = plan["settings"] | read_overrides(options.settings, options.set)
    search = SearchSettings(early_stopping=not options.no_early_stopping)
    search = search.with_changes(
        search=plan["search"] or ("grid" if options.space == "paper" else None)
    )
    sweep = run_sweep(
        options.recipe,
        *load_splits(
            options.train, options.val, unanswerable=options.unanswerable, index=options.index
        ),
        options.out,
        space=options.space or plan["space"],
        fixed=fixed | ({"metric": options.metric} if options.metric else {}),
        search=search.with_changes(**{name: getattr(options, name) for name in _SEARCH_OPTIONS}),
        resume=options.resume,
        address=options.address,
        index=options.index,
    )
    arguments = ["--train", options.train, "--val", options.val, "--out", f"{options.out}-again"]
    arguments += ["--workers", str(options.workers or 0)]
    arguments += ["--unanswerable"] if options.unanswerable else []
    report = Report.of(sweep, arguments + (["--index", options.index] if options.index else []))
    report.write()
    show_rows(report.rows)
    print(*report.notes, f"To repeat the best trial: {report.command}", sep="\n")
    print(f"Its model is saved in {options.out}.")
    print(f"The report is {options.out / 'report.html'}, with trials.csv beside it.")
