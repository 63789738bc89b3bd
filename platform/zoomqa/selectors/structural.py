"""What a document's structure says of each region: its kind, its labels and its section."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import regex

from zoomqa.documents.splitting.regions import Region
from zoomqa.text.words import content_terms

Columns = dict[str, np.ndarray]

_KINDS = ("item", "header", "row", "code")
_LABELS: dict[str, Callable[[Region], str]] = {
    "heading": lambda region: "".join(region.block.headings[-1:]),
    "chapter": lambda region: " ".join(region.block.headings[:-1]),
    "lead": lambda region: region.block.lead,
    "row_label": lambda region: "".join(region.block.cells[:1]),
}
# Such as "%D", "--force" or "max_size", whose marks and case are lost in a search term.
_SYMBOL = regex.compile(
    r"(?<![\w-])(?:[%$@]|--?)[\p{L}>][\w-]*+"
    r"|\b\w++(?:[./]\w++)++|\b(?=\w*?(?:_|\p{Ll}\p{Lu}))\w++"
)

STRUCTURE_FEATURES = (
    *(f"is_{kind}" for kind in _KINDS),
    *("section_start", "under_question", "introduces", "section_coverage"),
    *("symbols", "symbols_in_label"),
    *(f"{label}_{measure}" for label in _LABELS for measure in ("coverage", "precision")),
)


class _Postings:
    """Of a text for each region. Many regions share one, which is analysed once."""

    def __init__(self, texts: Sequence[str], analyse: Callable[[str], list[str]]) -> None:
        numbers: dict[str, int] = {}
        self._numbers = np.array([numbers.setdefault(text, len(numbers)) for text in texts])
        self._postings = defaultdict(list)
        self._sizes = np.zeros(len(numbers))
        for text, number in numbers.items():
            for term in set(analyse(text)):
                self._postings[term].append(number)
                self._sizes[number] += 1

    def present(self, terms: Sequence[str]) -> np.ndarray:
        """Shape: (terms, regions)."""
        present = np.zeros((len(terms), len(self._sizes)), dtype=bool)
        for row, term in zip(present, terms, strict=True):
            row[self._postings.get(term, [])] = True
        return present[:, self._numbers]

    @property
    def sizes(self) -> np.ndarray:
        return self._sizes[self._numbers]


class Layout:
    """One passage's structure, ready for any question."""

    def __init__(self, regions: Sequence[Region]) -> None:
        labels = {name: [*map(label, regions)] for name, label in _LABELS.items()}
        self._labels = {name: _Postings(texts, content_terms) for name, texts in labels.items()}
        self._symbols = _Postings([region.plain for region in regions], _SYMBOL.findall)
        names = zip(labels["heading"], labels["lead"], labels["row_label"], strict=True)
        self._symbols_in_labels = _Postings([*map(" ".join, names)], _SYMBOL.findall)
        sections = [region.block.headings for region in regions]
        is_start = np.array([n == 0 or s != sections[n - 1] for n, s in enumerate(sections)])
        self._starts, self._sections = np.flatnonzero(is_start), is_start.cumsum() - 1
        self._form = {
            **{f"is_{k}": np.array([r.block.kind == k for r in regions]) for k in _KINDS},
            "section_start": is_start,
            "under_question": np.array([heading.endswith("?") for heading in labels["heading"]]),
            "introduces": np.array([region.plain.endswith(":") for region in regions]),
        }

    def features(
        self, question: str, terms: Sequence[str], weights: np.ndarray, present: np.ndarray
    ) -> Columns:
        """The question's `terms` have `weights`, and are `present` in some of the regions."""
        symbols = _SYMBOL.findall(question)
        shares = np.full(len(symbols), 1 / max(len(symbols), 1))
        in_sections = np.logical_or.reduceat(present, self._starts, axis=1)
        columns = {
            **self._form,
            "section_coverage": (weights @ in_sections)[self._sections],
            "symbols": shares @ self._symbols.present(symbols),
            "symbols_in_label": shares @ self._symbols_in_labels.present(symbols),
        }
        for name, labels in self._labels.items():
            shared = labels.present(terms)
            columns[f"{name}_coverage"] = weights @ shared
            columns[f"{name}_precision"] = shared.sum(axis=0) / np.maximum(labels.sizes, 1)
        return columns
