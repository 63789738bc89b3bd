"""Which elements each selector matches, in one pass down the page.

cssselect2 tests the compounds, such as `p.note`. It follows a combinator by searching back from
each element, which is quadratic. So here each element hands on how far the selectors have got.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import tinycss2
from cssselect2 import ElementWrapper, Matcher, SelectorError, compile_selector_list
from cssselect2.compiler import CompiledSelector
from selectolax.lexbor import LexborNode

# Browsers know these, so they don't spoil a list of selectors, as a mistake does.
_UNSUPPORTED = re.compile(
    r"::|:(?:(?:in)?valid|required|optional|placeholder-shown|indeterminate|read-(?:only|write)"
    r"|default|defined|(?:popover-)?open|modal|fullscreen|autofill|dir|(?:in|out-of)-range|has)\b"
)
_START = 0  # The state in which nothing has been matched. Every element is below it.

Matches = dict[tuple[int, str | None], list[int]]


class Selector(NamedTuple):
    steps: tuple[tuple[str, str], ...]  # A combinator, and the compound after it.
    specificity: tuple[int, ...]


def selectors_of(selector_list: str) -> list[Selector]:
    selectors = []
    for steps in _split(selector_list):
        compounds = [each for _, compound in steps if (each := _compiled(compound))]
        if steps and len(compounds) == len(steps):
            specificities = zip(*(compound.specificity for compound in compounds), strict=True)
            selectors.append(Selector(steps, tuple(map(sum, specificities))))
        elif not any(_UNSUPPORTED.search(compound) for _, compound in steps):
            return []
    return selectors


def _split(selector_list: str) -> Iterator[tuple[tuple[str, str], ...]]:
    steps: list[tuple[str, str]] = []
    combinator = " "
    for token in tinycss2.parse_component_value_list(f"{selector_list},"):
        if token == ",":
            is_unfinished = combinator.strip()
            yield () if is_unfinished else tuple(steps)
            steps, combinator = [], " "
        elif token.type == "whitespace":
            combinator = combinator or " "
        elif token in (">", "+", "~"):
            combinator = token.value
        elif combinator:
            steps.append((combinator, token.serialize()))
            combinator = ""
        else:
            steps[-1] = (steps[-1][0], steps[-1][1] + token.serialize())


@lru_cache(maxsize=4096)
def _compiled(compound: str) -> CompiledSelector | None:
    try:
        return compile_selector_list(compound, {"epub": "epub"})[0]
    except (SelectorError, SyntaxError, NotImplementedError, MemoryError):
        return None


@dataclass
class _Open:
    """An element whose children are being matched, and the states that its next one may follow."""

    children: Iterator[ElementWrapper]
    own: set[int]
    brought: set[int]  # Those of its own that none above it has.
    previous: set[int] = field(default_factory=set)
    earlier: set[int] = field(default_factory=set)


def matches(root: LexborNode, selectors: Sequence[Selector]) -> Matches:
    """By an element's `mem_id` and pseudo-element, the numbers of the selectors that match."""
    moves: dict[str, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    endings: dict[int, list[int]] = defaultdict(list)
    states = _START
    for number, selector in enumerate(selectors):
        state = _START
        for combinator, compound in selector.steps:
            states += 1
            state = moves[compound][combinator].setdefault(state, states)
        endings[state].append(number)
    found: Matches = defaultdict(list)
    if not moves:
        return found
    matcher = Matcher()
    for compound, by_combinator in moves.items():
        matcher.add_selector(_compiled(compound), by_combinator)
    tree, ids = _element_tree(root)
    above = {_START}
    stack = [_Open(iter([ElementWrapper.from_html_root(tree)]), set(), set())]
    while stack:
        parent = stack[-1]
        if (element := next(parent.children, None)) is None:
            above -= stack.pop().brought
            continue
        before = {" ": above, ">": parent.own, "+": parent.previous, "~": parent.earlier}
        own = set()
        for _, _, pseudo_element, by_combinator in _matching(matcher, element):
            for combinator, following in by_combinator.items():
                for state in following.keys() & before[combinator]:
                    own.add(following[state])
                    if numbers := endings.get(following[state]):
                        found[ids[element.etree_element], pseudo_element] += numbers
        stack.append(_Open(element.iter_children(), own, own - above))
        above |= own
        parent.previous = own
        parent.earlier |= own
    return found


def _matching(matcher: Matcher, element: ElementWrapper) -> list:
    try:
        return matcher.match(element)
    except RecursionError:  # It looked up a deep page, for :lang() or the like.
        return []


def _element_tree(root: LexborNode) -> tuple[Element, dict[Element, int]]:
    top = Element("")
    waiting, ids = [(top, [root])], {}
    while waiting:
        parent, nodes = waiting.pop()
        for node in nodes:
            if node.is_text_node:
                parent.text = " "  # Enough for :empty.
            elif node.is_element_node:
                attributes = node.attributes.items()
                named = {name.replace("epub:", "{epub}"): value or "" for name, value in attributes}
                element = SubElement(parent, node.tag or "", named)
                ids[element] = node.mem_id
                waiting.append((element, list(node.iter(include_text=True))))
    return top[0], ids
