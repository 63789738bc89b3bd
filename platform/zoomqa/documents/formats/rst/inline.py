"""The words that a node shows, with its substitutions made."""

from docutils import nodes

from zoomqa.documents.formats.aligner import as_shown, replaced
from zoomqa.documents.formats.writer import Writer, check_length, superscript

UNSHOWN = (nodes.Invisible, nodes.footnote_reference, nodes.label, nodes.image)


class Inline:
    def __init__(self, tree: nodes.document, name: str) -> None:
        self._tree, self._name = tree, name
        self._substituted = 0  # Characters. One may be made of others, and so grow without end.
        self._values: dict[str, str] = {}

    def shown(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.Text):
            return node.astext()
        if isinstance(node, nodes.substitution_reference):
            typed = f"|{node.astext()}|"
            return replaced(typed, self._value(node, typed))
        if isinstance(node, nodes.raw):
            return _raw(node)
        if isinstance(node, (*UNSHOWN, nodes.system_message)) and not isinstance(
            node, nodes.target
        ):
            return ""
        separator = "" if isinstance(node, nodes.TextElement) else " "
        pieces = ["", *map(self.shown, node.children), ""]
        for number, child in enumerate(node.children, start=1):
            definition = self._definition(child)
            if definition is not None and "ltrim" in definition.attributes:
                pieces[number - 1] = pieces[number - 1].rstrip()
            if definition is not None and "rtrim" in definition.attributes:
                pieces[number + 1] = pieces[number + 1].lstrip()
        text = separator.join(pieces[1:-1])
        return superscript(as_shown(text)) if isinstance(node, nodes.superscript) else text

    def _value(self, reference: nodes.Element, typed: str) -> str:
        """One that is not defined here, as Sphinx's `|version|`, stays as it was typed."""
        name = reference["refname"]
        if name not in self._values:
            self._values[name] = typed  # In case it is defined by itself.
            if (definition := self._definition(reference)) is not None:
                self._values[name] = as_shown("".join(map(self.shown, definition.children)))
        self._substituted += len(self._values[name])
        check_length(self._substituted, self._name)
        return self._values[name]

    def _definition(self, node: nodes.Node) -> nodes.Element | None:
        if not isinstance(node, nodes.substitution_reference):
            return None
        name, definitions = node["refname"], self._tree.substitution_defs
        spelt = name if name in definitions else self._tree.substitution_names.get(name.lower(), "")
        return definitions.get(spelt)


def _raw(node: nodes.raw) -> str:
    formats = node["format"].split()
    if "html" not in formats:
        return node.astext() if "text" in formats else ""
    from zoomqa.documents.formats.html import add_html

    writer = Writer("raw HTML")
    add_html(node.astext(), writer)
    return writer.document().text or " " * ("<br" in node.astext())
