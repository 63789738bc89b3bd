"""A chart's series: bar, line, area, pie, radar, stock, surface, scatter or bubble.

The charts that came with Office 2016 have a format of their own: waterfalls, funnels, treemaps,
sunbursts, histograms, box plots and maps.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from zoomqa.documents.formats.drawings.points import (
    LEVEL_SEPARATOR,
    Column,
    Points,
    Series,
    Style,
    column_name,
    figures_of,
    number_in,
    own_format,
    points_of,
    shown,
    text_in,
)
from zoomqa.documents.formats.office.elements import Element, child, is_on, tag_of

_UNITS = {
    "hundreds": 1e2,
    "thousands": 1e3,
    "tenThousands": 1e4,
    "hundredThousands": 1e5,
    "millions": 1e6,
    "tenMillions": 1e7,
    "hundredMillions": 1e8,
    "billions": 1e9,
    "trillions": 1e12,
}
_PIES = ("pieChart", "pie3DChart", "doughnutChart", "ofPieChart")
_NUMBERS, _WORDS = ("{*}numCache", "{*}numLit"), ("{*}strCache", "{*}strLit")


def series_of(space: Element) -> list[Series]:
    return [*_classic_series(space), *_series_of_2016(space)]


def _classic_series(space: Element) -> Iterator[Series]:
    style = Style(is_1904=_is_set(space, "date1904"))
    parts = space.findall("{*}chart/{*}plotArea/*")
    axes = {_setting(part, "axId"): part for part in parts if tag_of(part).endswith("Ax")}
    for plot in (part for part in parts if tag_of(part).endswith("Chart")):
        own_axes = [axes.get(axis.get("val")) for axis in plot.iterfind("{*}axId")]
        across, up, *_ = [*own_axes, None, None]
        plot_labels, shared = plot.find("{*}dLbls"), None
        # One that was filtered out is kept elsewhere, in an extension.
        for series in sorted(plot.iterfind("{*}ser"), key=lambda s: int(_setting(s, "order") or 0)):
            labels = next(series.iterfind("{*}dLbls"), plot_labels)
            own = _categories(series, across, style)
            shared = own if own.cells or shared is None else shared
            columns = list(_columns(series, labels, up, style))
            if tag_of(plot) in _PIES and _is_set(labels, "showPercent"):
                columns.append(Column("Share", _shares(series, labels)))
            yield Series(shared, columns)


def _categories(series: Element, axis: Element | None, style: Style) -> Column:
    source = child(series, "cat", "xVal")
    name = text_in(child(axis, "title"))
    if source is None:
        return Column(name, {})
    if levels := [points_of(level) for level in source.iter("{*}lvl")]:
        return Column(name, _joined(levels))
    if (numbers := _cache(source, _NUMBERS)) is None:
        return Column(name, points_of(_cache(source, _WORDS)))
    if tag_of(source) == "xVal":
        return Column(name or "X", figures_of(numbers, style._replace(axis_code=own_format(axis))))
    figures = figures_of(numbers, style._replace(label_code=own_format(axis)))
    return Column(name, points_of(numbers) | figures)


def _joined(levels: list[Points]) -> Points:
    """The innermost level comes first, and a group is named only at its first category."""
    places = sorted({place for level in levels for place in level})
    names = {place: [levels[0].get(place, "")] for place in places}
    for groups in levels[1:]:
        starts = sorted(groups)
        for place in places:
            if passed := bisect_right(starts, place):
                names[place].append(groups[starts[passed - 1]])
    return {place: LEVEL_SEPARATOR.join(filter(None, own[::-1])) for place, own in names.items()}


def _columns(
    series: Element, labels: Element | None, axis: Element | None, style: Style
) -> Iterator[Column]:
    name, title = text_in(series), text_in(child(axis, "title"))
    units = child(axis, "dispUnits")
    unit = _UNITS.get(_setting(units, "builtInUnit")) or float(_setting(units, "custUnit") or 1)
    code = own_format(labels) if _is_set(labels, "showVal") else ""
    if "%" in code and _is_set(labels, "showPercent"):
        code = ""
    # The axis of a chart that is stacked to 100% shows shares, which the values are not.
    is_shares = _setting(series.getparent(), "grouping") == "percentStacked"
    own_style = Style(code, "" if is_shares else _axis_format(axis), unit, style.is_1904)
    numbers = _values(series)
    values = {} if numbers is None else figures_of(numbers, own_style)
    yield Column(column_name(name, title, f"in units of {unit:,.0f}" if unit > 1 else ""), values)
    if (sizes := _cache(series.find("{*}bubbleSize"), _NUMBERS)) is not None:
        yield Column(column_name(name, "size"), figures_of(sizes, style))
    if labels is not None and (typed := _labels(series, labels, values)):
        yield Column(column_name(name, "label"), typed)


def _axis_format(axis: Element | None) -> str:
    """One that follows the cells of the first series is saved too, and holds for the others."""
    code = child(axis, "numFmt")
    return "" if code is None else code.get("formatCode", "")


def _labels(series: Element, labels: Element, values: Points) -> Points:
    """What was typed over a point's label, or is taken for it from other cells."""
    is_shown = any(is_on(flag.get("val")) for flag in labels.iter("{*}showDataLabelsRange"))
    texts = points_of(series.find(".//{*}dlblRangeCache")) if is_shown else {}
    for label in labels.iterfind("{*}dLbl"):
        place = int(_setting(label, "idx") or 0)
        fields = {"CELLRANGE": texts.get(place), "VALUE": values.get(place)}
        for field in label.iterfind(".//{*}fld/{*}t"):  # Each is saved as "[VALUE]" or the like.
            field.text = fields.get(field.getparent().get("type"))
        if any(map(str.isalnum, text := text_in(label))) and text != values.get(place):
            texts[place] = text
    return texts


def _shares(series: Element, labels: Element | None) -> Points:
    sizes = {place: abs(number_in(text) or 0) for place, text in points_of(_values(series)).items()}
    total, code = sum(sizes.values()), own_format(labels)
    code = code if "%" in code else "0%"
    return {place: shown(size / total, code) for place, size in sizes.items() if total}


def _values(series: Element) -> Element | None:
    return _cache(child(series, "val", "yVal"), _NUMBERS)


def _cache(source: Element | None, kinds: tuple[str, ...]) -> Element | None:
    return None if source is None else next(source.iter(*kinds), None)


def _setting(parent: Element | None, name: str) -> str:
    setting = child(parent, name)
    return "" if setting is None else setting.get("val", "1")


def _is_set(parent: Element | None, name: str) -> bool:
    return is_on(_setting(parent, name))


def _series_of_2016(space: Element) -> Iterator[Series]:
    sources = {data.get("id"): data for data in space.iterfind("{*}chartData/{*}data")}
    across, up = (_axis_title(space, scaling) for scaling in ("catScaling", "valScaling"))
    for series in space.iterfind("{*}chart/{*}plotArea/{*}plotAreaRegion/{*}series"):
        source = series.find("{*}dataId")
        if source is None or is_on(series.get("hidden")):  # A Pareto line has no data of its own.
            continue
        # Taken out, so that one source can't be multiplied by any number of series.
        if (data := sources.pop(source.get("val"), None)) is None:
            continue
        name = column_name(text_in(series), up)
        style = Style(own_format(series.find("{*}dataLabels")))
        values = [figures_of(level, style) for level in data.iterfind("{*}numDim/{*}lvl")]
        values += map(points_of, data.iterfind("{*}strDim[@type='colorStr']/{*}lvl"))
        names = defaultdict(list)
        for level in reversed(data.findall("{*}strDim[@type='cat']/{*}lvl")):
            for place, text in points_of(level).items():
                names[place].append(text)
        categories = {n: LEVEL_SEPARATOR.join(filter(None, own)) for n, own in names.items()}
        yield Series(Column(across, categories), [Column(name, cells) for cells in values or [{}]])


def _axis_title(space: Element, scaling: str) -> str:
    return text_in(space.find(f"{{*}}chart/{{*}}plotArea/{{*}}axis[{{*}}{scaling}]/{{*}}title"))
