import io
import zipfile

import pptx
import pytest
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE as TYPE

from zoomqa.documents.formats.drawings.charts import add_chart
from zoomqa.documents.formats.drawings.diagrams import add_diagram
from zoomqa.documents.formats.office.elements import parse
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.documents.splitting.passage import Passage


def lines(xml, add=add_chart):
    writer = Writer("1")
    add(writer, parse(xml if isinstance(xml, bytes) else xml.encode()), [(0, ", slide 2")])
    writer.add("paragraph", "After.", [])
    regions = Passage.whole(writer.document()).regions()
    assert regions[-1].block.headings == ()
    return excerpts_of(regions).splitlines()[:-1]


def drawn(kind, data, change=lambda chart: None):
    presentation, file = pptx.Presentation(), io.BytesIO()
    shapes = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes
    change(shapes.add_chart(kind, 0, 0, 9, 9, data).chart)
    presentation.save(file)
    archive = zipfile.ZipFile(file)
    return archive.read(next(n for n in archive.namelist() if n.startswith("ppt/charts/chart")))


def towns(*values, code="General"):
    data = CategoryChartData(code)
    data.categories = ["Leeds", "York"]
    for name, own in zip(["Sales", "Costs"], values, strict=False):
        data.add_series(name, own)
    return data


@pytest.mark.parametrize("kind", [TYPE.BAR_STACKED, TYPE.LINE, TYPE.AREA, TYPE.RADAR])
def test_a_chart_is_a_table_under_its_title(kind):
    def name(chart):
        chart.chart_title.text_frame.text = "Shops"
        chart.category_axis.axis_title.text_frame.text = "Town"
        chart.value_axis.axis_title.text_frame.text = "net"

    read = lines(drawn(kind, towns([1200, None], [3.5, 4], code='"£"#,##0.00'), name))
    assert read[0] == "## Shops"
    assert read[2:] == [
        "- Town: Leeds; Sales (net): £1,200.00; Costs (net): £3.50",
        "- Town: York; Costs (net): £4.00",
    ]


def test_labels_and_axes_say_how_numbers_are_shown():
    def label(chart):
        chart.plots[0].has_data_labels = True
        labels = chart.plots[0].data_labels
        labels.number_format, labels.show_value = "0%", True

    def scale(chart):
        chart.value_axis.tick_labels.number_format = "0%"

    for change, shown in [(label, "26%"), (scale, "25.6%")]:
        xml = drawn(TYPE.COLUMN_CLUSTERED, towns([0.5, 0.256]), change)
        assert lines(xml)[1:] == ["- Leeds; Sales: 50%", f"- York; Sales: {shown}"]


def test_a_pie_has_the_shares_that_it_shows():
    def label(chart):
        chart.plots[0].series[0].data_labels.show_percentage = True

    assert lines(drawn(TYPE.PIE, towns([30, 10]), label))[-1] == "- York; Sales: 10; Share: 25%"


def test_a_category_is_named_with_its_group():
    data = CategoryChartData()
    for year in ("Last year", "This year"):
        group = data.add_category(year)
        group.add_sub_category("Spring"), group.add_sub_category("Autumn")
    data.add_series("Sales", [1, 2, 3, 4])
    assert lines(drawn(TYPE.LINE, data))[-1] == "- This year, Autumn; Sales: 4"


def test_bubbles_have_their_own_places_and_sizes():
    data = BubbleChartData()
    data.add_series("Tern").add_data_point(1.5, 20, 7)
    data.add_series("Heron").add_data_point(3, 40, 9)
    assert lines(drawn(TYPE.BUBBLE, data))[-1] == "- X: 3; Heron: 40; Heron (size): 9"


def test_a_waterfall_is_read():
    xml = """<chartSpace xmlns="cx"><chartData><data id="0">
    <strDim type="cat"><lvl><pt idx="0">Start</pt><pt idx="1">Tax</pt></lvl></strDim>
    <numDim type="val"><lvl formatCode="0.0"><pt idx="0">9</pt><pt idx="1">-2</pt></lvl></numDim>
    </data></chartData><chart><plotArea><plotAreaRegion><series layoutId="waterfall">
    <tx><txData><v>Cash</v></txData></tx><dataId val="0"/></series></plotAreaRegion></plotArea>
    </chart></chartSpace>"""
    assert lines(xml)[1:] == ["- Start; Cash: 9.0", "- Tax; Cash: -2.0"]


@pytest.mark.parametrize(
    ("plot", "cause"),
    [
        ("<barChart><ser><val><numRef><f>A1</f></numRef></val></ser></barChart>", "weren't saved"),
        ("<novel/>", "unknown kind"),
    ],
)
def test_what_cannot_be_read_is_named(plot, cause, caplog):
    title = "<title><tx><rich><p><r><t>Shops</t></r></p></rich></tx></title>"
    lines(f"<chartSpace><chart>{title}<plotArea>{plot}</plotArea></chart></chartSpace>")
    assert '1, slide 2: left out the chart "Shops"' in caplog.text
    assert cause in caplog.text


def test_smartart_keeps_its_hierarchy_and_its_order():
    points = "".join(
        f'<pt modelId="{name}"><t><p><r><t>{name}</t></r></p></t></pt>'
        for name in ("Sales", "Ines", "Board", "Works", "Ravi")
    )
    pairs = [("doc", "Board", 0), ("Board", "Sales", 1), ("Board", "Works", 0)]
    pairs += [("Sales", "Ines", 0), ("Works", "Ravi", 0), ("Ravi", "Board", 0)]
    links = "".join(f'<cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>' for a, b, n in pairs)
    writer = Writer("1")
    xml = f'<m><ptLst><pt modelId="doc" type="doc"/>{points}</ptLst><cxnLst>{links}</cxnLst></m>'
    add_diagram(writer, parse(xml.encode()), [])
    document = writer.document()
    assert document.text.split() == ["Board", "Works", "Ravi", "Sales", "Ines"]
    assert document.structure.blocks[-1].headings == ("Board", "Sales")
