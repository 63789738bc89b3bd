"""What a placeholder takes from its slide's layout and master."""

from collections.abc import Sequence

from zoomqa.documents.formats.office.elements import Element

TITLES = ("title", "ctrTitle")
FURNITURE = ("ftr", "hdr", "dt", "sldNum")


def role_of(shape: Element) -> str:
    """Nothing, unless it is a placeholder."""
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")


class Masters:
    def __init__(self, layout: Element | None, master: Element | None, defaults: Element) -> None:
        self._master, self._defaults = master, defaults.findall("{*}defaultTextStyle")
        on_layout = _placeholders(layout)[::-1]
        self._by_index = {_index(shape): shape for shape in on_layout}
        self._by_role = {_family(shape): shape for shape in on_layout}
        self._on_master = {_family(shape): shape for shape in _placeholders(master)[::-1]}

    def lineage(self, shape: Element) -> list[Element]:
        """The shape, and then those that it inherits from."""
        if not role_of(shape):
            return [shape]
        parent = self._by_index.get(_index(shape))
        if parent is None or _family(parent) != _family(shape):
            parent = self._by_role.get(_family(shape))
        return [
            each
            for each in (shape, parent, self._on_master.get(_family(shape)))
            if each is not None
        ]

    def list_styles(self, lineage: Sequence[Element]) -> list[Element]:
        styles = [style for shape in lineage for style in shape.iterfind("{*}txBody/{*}lstStyle")]
        if role_of(lineage[0]) and self._master is not None:
            styles += self._master.iterfind(f"{{*}}txStyles/{{*}}{_family(lineage[0])}Style")
        return [*styles, *self._defaults]


def _family(shape: Element) -> str:
    """A master has one placeholder for every kind of title, and one for every kind of content."""
    role = role_of(shape)
    return "title" if role in TITLES else role if role in FURNITURE else "body"


def _placeholders(part: Element | None) -> list[Element]:
    shapes = [] if part is None else part.iterfind("{*}cSld/{*}spTree//{*}sp")
    return [shape for shape in shapes if role_of(shape)]


def _index(shape: Element) -> str:
    placeholder = _placeholder(shape)
    return "0" if placeholder is None else placeholder.get("idx", "0")


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")
