"""CSS's cascade, through tinycss2 and cssselect2, for the properties that decide what is seen."""

import math
from collections.abc import Callable, Iterator, Mapping
from posixpath import dirname, join, normpath
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from zoomqa.documents.formats.html.css.media import is_on_screen
from zoomqa.documents.formats.html.css.properties import inline_declarations
from zoomqa.documents.formats.html.css.selectors import Selector, matches
from zoomqa.documents.formats.html.css.sheets import Import, Rule, parse_sheet

Linked = Callable[[str], str]  # A style sheet's text, by its path from the page's folder.
_Ranked = tuple[tuple, str, str]  # A declaration's rank, name and value.

_INLINE = (math.inf, math.inf)  # It outranks any layer.
_MAX_LINKED_SHEETS = 100


class Styles:
    def __init__(self, page: LexborHTMLParser, linked: Linked | None = None) -> None:
        self._linked = linked
        self._paths: set[str] = set()
        winners = _winners(list(self._rules_of_page(page)))
        self._declared = list(winners.values())
        assert page.root
        self._matches = matches(page.root, list(winners))

    def of(self, node: LexborNode, pseudo_element: str | None = None) -> Mapping[str, str]:
        """The value that wins for each property that is declared for it."""
        numbers = self._matches.get((node.mem_id, pseudo_element), ())
        ranked = [each for number in numbers for each in self._declared[number].values()]
        if not pseudo_element and (style := node.attributes.get("style")):
            for place, (name, value, important) in enumerate(inline_declarations(style)):
                ranked.append(((important, _INLINE, place), name, value))
        return {name: value for _, name, value in sorted(ranked)}

    def _rules_of_page(self, page: LexborHTMLParser) -> Iterator[Rule]:
        for node in page.css("style, link[rel~=stylesheet i]:not([rel~=alternate i], [disabled])"):
            attributes = node.attributes
            is_css = (attributes.get("type") or "text/css").lower() == "text/css"
            if not is_css or not is_on_screen(attributes.get("media") or ""):
                continue
            if node.tag == "link":
                yield from self._rules_at(attributes.get("href") or "", "")
            elif not (node.parent and node.parent.tag == "noscript"):
                yield from self._rules_of_sheet(node.text(), "")

    def _rules_of_sheet(self, css: str, folder: str) -> Iterator[Rule]:
        for item in parse_sheet(css):
            yield from self._rules_at(item.address, folder) if isinstance(item, Import) else [item]

    def _rules_at(self, address: str, folder: str) -> Iterator[Rule]:
        path = normpath(join(folder, unquote(address)))
        if self._linked and path not in self._paths and len(self._paths) < _MAX_LINKED_SHEETS:
            self._paths.add(path)
            yield from self._rules_of_sheet(self._linked(path), dirname(path))


def _winners(rules: list[Rule]) -> dict[Selector, dict[str, _Ranked]]:
    """For each selector and property, the declaration that ranks highest."""
    layers = _ranks_of_layers(rules)
    winners: dict[Selector, dict[str, _Ranked]] = {}
    for number, (selector, layer, declarations) in enumerate(rules):
        if selector is None:
            continue
        own = winners.setdefault(selector, {})
        for place, (name, value, important) in enumerate(declarations):
            rank = tuple(-each if important else each for each in layers[layer])
            ranked = (important, rank, selector.specificity, number, place), name, value
            own[name] = max(ranked, own.get(name, ranked))
    return winners


def _ranks_of_layers(rules: list[Rule]) -> dict[tuple[str, ...], tuple[float, ...]]:
    """In the order of their first mention. A layer's own rules come after its inner layers'."""
    first: dict[tuple[str, ...], int] = {}
    ranks = {}
    for layer in dict.fromkeys(rule.layer for rule in rules):
        path = (first.setdefault(layer[: n + 1], len(first)) for n in range(len(layer)))
        ranks[layer] = (*path, math.inf)
    return ranks
