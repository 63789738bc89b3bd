"""The series of the charts that came with Office 2016, which have a format of their own:
waterfalls, funnels, treemaps, sunbursts, histograms, box plots and maps."""

from collections import defaultdict
from collections.abc import Iterator

from zoomqa.documents.formats.drawings.points import (
    LEVEL_SEPARATOR,
    Column,
    Series,
    Style,
    column_name,
    figures_of,
    own_format,
    points_of,
    text_in,
)
from zoomqa.documents.formats.office.elements import Element, is_on


def newer_series_of(space: Element) -> Iterator[Series]:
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
