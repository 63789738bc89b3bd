"""A style sheet as a flat list of the rules that hold on a screen."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import tinycss2
from tinycss2.ast import AtRule, Node

from zoomqa.documents.formats.html.css.media import holds, is_on_screen
from zoomqa.documents.formats.html.css.properties import Declaration, declarations
from zoomqa.documents.formats.html.css.selectors import Selector, selectors_of

_MAX_NESTING = 20
_MAX_NESTED_SELECTOR_CHARACTERS = 2000  # Each level may double it.


class Rule(NamedTuple):
    selector: Selector | None  # None if it only names a layer.
    layer: tuple[str, ...]
    declarations: tuple[Declaration, ...] = ()


class Import(NamedTuple):
    address: str


class _Within(NamedTuple):
    selectors: str = ""
    layer: tuple[str, ...] = ()
    depth: int = 0


@lru_cache(maxsize=8)  # A book's chapters share theirs.
def parse_sheet(css: str) -> tuple[Rule | Import, ...]:
    css = css.replace("<![CDATA[", "").replace("]]>", "")
    try:
        return tuple(_flat(tinycss2.parse_stylesheet(css, skip_comments=True), _Within()))
    except RecursionError:  # Brackets nested by the hundred. With no rules, all is shown.
        return ()


def _flat(items: Sequence[Node], within: _Within) -> Iterator[Rule | Import]:
    if within.depth > _MAX_NESTING:
        return
    if within.selectors and (own := declarations(items)):
        yield from (Rule(each, within.layer, own) for each in selectors_of(within.selectors))
    within = within._replace(depth=within.depth + 1)
    for item in items:
        if item.type == "at-rule":
            yield from _at_rule(item, within)
        elif item.type == "qualified-rule":
            selectors = _nested(item.prelude, within.selectors)
            if selectors and (
                not within.selectors or len(selectors) < _MAX_NESTED_SELECTOR_CHARACTERS
            ):
                content = tinycss2.parse_blocks_contents(item.content)
                yield from _flat(content, within._replace(selectors=selectors))


def _at_rule(rule: AtRule, within: _Within) -> Iterator[Rule | Import]:
    prelude = tinycss2.serialize(rule.prelude).strip()
    match rule.lower_at_keyword:
        case "import":
            yield from _imported([token for token in rule.prelude if token.type != "whitespace"])
            return
        case "layer":
            for name in (prelude or f"{rule.source_line}:{rule.source_column}").split(","):
                layer = (*within.layer, *name.strip().split(".")[:_MAX_NESTING])
                yield Rule(None, layer)
            applies, within = True, within._replace(layer=layer)
        case "media":
            applies = is_on_screen(prelude)
        case "container":  # Taken to be as wide as the screen.
            applies = holds([token for token in rule.prelude if token.type == "() block"])
        case "supports":
            applies = not prelude.lower().startswith("not")
        case _:
            applies = False
    if applies and rule.content:
        parse = tinycss2.parse_blocks_contents if within.selectors else tinycss2.parse_rule_list
        yield from _flat(parse(rule.content), within)


def _imported(prelude: Sequence[Node]) -> Iterator[Import]:
    if prelude and is_on_screen(" ".join(token.serialize() for token in prelude[1:])):
        tokens = prelude[0].arguments if prelude[0].type == "function" else prelude[:1]
        yield from (Import(token.value) for token in tokens if token.type in ("string", "url"))


def _nested(prelude: Sequence[Node], outer: str) -> str:
    selectors = tinycss2.serialize(prelude).strip()
    if not outer:
        return selectors
    if "," in outer or any(
        part.strip()[:1] != "&" and "&" in part for part in selectors.split(",")
    ):
        outer = f":is({outer})"
    parts = [""]
    for token in prelude:
        if token == ",":
            parts.append("")
        else:
            parts[-1] += token.serialize()
    return ",".join((part if "&" in part else f"& {part}").replace("&", outer) for part in parts)
