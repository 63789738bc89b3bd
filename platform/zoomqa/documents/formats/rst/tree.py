"""Docutils' tree of a text, with stand-ins for Sphinx's roles and directives."""

import re
import threading
from typing import Any, ClassVar

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, languages, roles

_DIRECTIVE = re.compile(r"\.\. ([\w:.+-]{1,80})::")
_ROLE = re.compile(r":([\w:.+-]{1,80}):`")
_TARGET = re.compile(r"\s*<[^<>]*>$|^[~!]")
_CODE_DIRECTIVES = ("code-block", "sourcecode", "doctest", "testcode", "productionlist")
_UNSHOWN_DIRECTIVES = (
    "toctree",
    "index",
    "highlight",
    "currentmodule",
    "literalinclude",
    "include",
)
_SILENT = 5
_VERSION_DIRECTIVES = ("deprecated", "versionadded", "versionchanged", "versionremoved")
_LOCK = threading.Lock()  # Docutils keeps its roles and its parser's states in globals.


class _AnyDirective(Directive):
    """Stands in for Sphinx's, whose text docutils would otherwise report as an error."""

    has_content: ClassVar = True

    def run(self) -> list[nodes.Node]:
        if self.name in _UNSHOWN_DIRECTIVES:
            return []
        if self.name in _CODE_DIRECTIVES:
            code = self.block_text.partition("\n\n")[2]
            return [nodes.literal_block(code, code)]
        result = nodes.definition_list_item()
        content, signature = self.content, self.block_text.partition("\n")[0].partition("::")[2]
        if self.name in _VERSION_DIRECTIVES:  # A note on the entry above, and not a new entry.
            note = nodes.container()
            self.state.nested_parse(content[1:], self.content_offset, note)
            opening = self.block_text.partition("\n")[0].strip().removeprefix(".. ")
            return [nodes.paragraph(opening, opening), *note.children]
        if signature.strip():  # Such as a function's, which what follows is about.
            result += nodes.term(signature.strip(), signature.strip())
            content = content[1:]
        self.state.nested_parse(content, self.content_offset, result)
        return [nodes.definition_list("", result)]


def _any_role(name: str, source: str, text: str, *details: Any, **more: Any) -> tuple[list, list]:
    return [nodes.inline(source, _TARGET.sub("", text))], []


def tree_of(text: str) -> nodes.document:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = _SILENT
    settings.file_insertion_enabled = False  # A document reads no other file, and no address.
    settings.syntax_highlight, settings.line_length_limit = "none", len(text) + 1
    tree = utils.new_document("", settings)
    with _LOCK:
        _stand_in_for_unknown_names(text, tree)
        Parser().parse(text, tree)
    return tree


def _stand_in_for_unknown_names(text: str, tree: nodes.document) -> None:
    english: Any = languages.get_language("en")
    for name in set(_DIRECTIVE.findall(text)):
        is_known = directives.directive(name, english, tree)[0]
        if not is_known or name in (*_CODE_DIRECTIVES, "class", "include"):
            directives.register_directive(name.lower(), _AnyDirective)
    for name in set(_ROLE.findall(text)):
        if not roles.role(name, english, 0, tree.reporter)[0]:
            roles.register_local_role(name, _any_role)
