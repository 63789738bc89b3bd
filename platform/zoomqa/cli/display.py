"""Answers and reports, for a person at a terminal."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any

from rich.console import Console, Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from zoomqa.core.answer import Alternative, Answer, Cause, Evidence
from zoomqa.documents.editions.edition import NOT_IN_FORCE, label_of

_UNLIMITED = 10_000
_PREVIEWED = 3  # Regions.
_LISTED = 5  # Of those that were merely read. More would push the answer off the screen.
_CITED = 20
_NO_ANSWER = "The documents don't seem to answer this question."
_METRIC_NAMES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "narrativeqa_rougeL": "ROUGE-L, NarrativeQA form",
    "meteor_no_synonyms": "METEOR, no synonyms",
    "bleu1": "BLEU-1",
    "bleu4": "BLEU-4",
    "evidence_hit": "evidence hit",
    "unanswerable_refused": "unanswerable, refused",
    "answerable_refused": "answerable, refused",
    "right_withheld": "right answers withheld",
    "auroc": "AUROC of confidence",
}


def printable(text: str) -> str:
    """One line, with no control character that a document could steer the terminal with."""
    return without_controls(" ".join(text.split()))


def without_controls(text: str) -> str:
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


@contextmanager
def showing_evidence() -> Iterator[Callable[[Sequence[Evidence]], None]]:
    """Gives a function that shows the best evidence on a terminal, until the block ends."""
    console = Console(stderr=True)
    with ExitStack() as shown:

        def show(evidence: Sequence[Evidence]) -> None:
            best = _best(evidence, _PREVIEWED)
            lines = [Text(f"{printable(e.location)}  {printable(e.text)}", "dim") for e in best]
            if console.is_terminal:
                shown.enter_context(console.status(Group("Reading…", *lines)))

        yield show


def show_answer(answer: Answer) -> None:
    console = Console()
    if answer.understood:
        console.print(Text(f"Understood as: {printable(answer.understood)}", "dim"), soft_wrap=True)
    if answer.explanation and not answer.answer:
        console.print(Text(printable(answer.explanation), "bold"), soft_wrap=True)
        return
    options: list[Answer | Alternative] = [answer, *answer.alternatives]
    for rank, option in enumerate(options):
        lead = "\nOr: " if rank else ""
        text = printable(option.answer or _NO_ANSWER)
        confidence = f"  (confidence {option.confidence:.2f})"
        console.print(
            Text.assemble(
                lead, (text, "bold green" if option.answer else "bold"), (confidence, "dim")
            ),
            soft_wrap=True,
        )
        supporting = [region for region in option.evidence if region.supports]
        others = [region for region in option.evidence if not region.supports]
        if answer.explanation and not rank:
            console.print(Text(printable(answer.explanation)), soft_wrap=True)
        _show_regions(console, supporting[:_CITED], "")
        if len(supporting) > _CITED:
            console.print(f"  and {len(supporting) - _CITED} more, which --json lists", style="dim")
        if others:
            console.print("Also read:" if supporting else "Read:", style="dim")
            listed = _best(others, _LISTED)
            _show_regions(console, listed, "dim")
            if more := len(others) - len(listed):
                console.print(f"  and {more} more, which --json lists", style="dim")
    if answer.set_aside:
        names = printable(", ".join(answer.set_aside))
        console.print(Text(f"Other versions, not read: {names}", "dim"))
    if answer.causes:
        console.print("Stated causes:", style="bold")
    for number, cause in enumerate(answer.causes):
        _show_cause(console, cause, indent=2)
        for depth, link in enumerate(answer.chain[1:] if number == 0 else [], start=2):
            _show_cause(console, link, indent=2 * depth)


def _best(regions: Sequence[Evidence], count: int) -> list[Evidence]:
    """In their own order."""
    best = sorted(regions, key=lambda region: -region.score)[:count]
    return [region for region in regions if region in best]


def _show_cause(console: Console, cause: Cause, indent: int) -> None:
    line = Text.assemble(printable(cause.cause), (" → ", "cyan"), printable(cause.effect))
    console.print(Padding.indent(line, indent))
    place = f"{'from another source: ' * cause.elsewhere}{printable(cause.location)}"
    console.print(Text(f"{' ' * (indent + 2)}{place}", "cyan dim"), soft_wrap=True)


def _show_regions(console: Console, regions: Sequence[Evidence], style: str) -> None:
    for region in regions:
        console.print(Text(f"  {printable(region.location)}", f"cyan {style}"), soft_wrap=True)
        label = label_of(region.title, region.version, region.date, region.status)
        if path := [*filter(None, [label]), *(h for h in region.headings if h != region.title)]:
            colour = f"yellow {style}" if region.status in NOT_IN_FORCE else "dim"
            console.print(Padding.indent(Text(printable(" › ".join(path)), colour), 4))
        console.print(Padding.indent(Text(printable(region.text), style), 4))


def show_report(report: Mapping[str, Any]) -> None:
    console = Console()
    if report["questions"]:
        _show_scores(console, report)
    if "abstention" in report:
        table = Table("abstention", "questions", "% [95%]", box=None)
        for name, figure in report["abstention"].items():
            count = f"{figure['count']} of {figure['of']}" if "count" in figure else ""
            table.add_row(_METRIC_NAMES[name], count, _interval(figure))
        console.print("", table)
    if "model_written" in report:
        console.print("", Text(printable(report["model_written"])), sep="\n")


def _show_scores(console: Console, report: Mapping[str, Any]) -> None:
    gains = report.get("difference")
    compared = ["difference [95%]"] if gains else []
    table = Table(f"{report['questions']:,} questions", "score [95%]", *compared, box=None)
    for name, figure in report["metrics"].items():
        gain = [_interval(gains["metrics"].get(name), "+")] if gains else []
        table.add_row(_METRIC_NAMES[name], _interval(figure), *gain)
    console.print(table)
    for breakdown in filter(report.get, ("by_kind", "by_question_word")):
        table = Table(
            breakdown.replace("_", " "), "questions", "ROUGE-L [95%]", *compared, box=None
        )
        for label, group in report[breakdown].items():
            gain = [_interval(gains[breakdown][label]["rougeL"], "+")] if gains else []
            table.add_row(
                Text(printable(label)), str(group["questions"]), _interval(group["rougeL"]), *gain
            )
        console.print("", table)


def show_figures(systems: Mapping[str, Mapping[str, Any]]) -> None:
    """A row of estimates for each system."""
    table = Table("", *(f"{name} [95%]" for name in next(iter(systems.values()))), box=None)
    for system, figures in systems.items():
        table.add_row(system, *(_interval(asdict(figure)) for figure in figures.values()))
    Console().print(table)


def show_rows(rows: Sequence[Mapping[str, Any]]) -> None:
    """Without the columns that are empty throughout."""
    names = [name for name in rows[0] if any(row[name] != "" for row in rows)]
    table = Table(*names, box=None)
    for row in rows:
        table.add_row(*(Text(printable(str(row[name]))) for name in names))
    Console(width=_UNLIMITED).print(table)  # Squeezed to fit, its figures would be cut off.


def _interval(figure: Mapping[str, float] | None, sign: str = "") -> Text:
    if figure is None:
        return Text()
    value, low, high = (f"{figure[name]:{sign}.1f}" for name in ("value", "low", "high"))
    return Text(f"{value:>5} [{low}, {high}]")
