import io
import zipfile

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches, Pt

from files import regions_of
from zoomqa import read_documents
from zoomqa.documents.showing.excerpts import line_of

NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "a14": "http://schemas.microsoft.com/office/drawing/2010/main",
}


def element(xml):
    declared = " ".join(f'xmlns:{name}="{uri}"' for name, uri in NAMESPACES.items())
    return etree.fromstring(f"<root {declared}>{xml}</root>")[0]


class Deck:
    def __init__(self, path):
        self.path, self.file = path, pptx.Presentation()

    def slide(self, layout=5):
        self.last = self.file.slides.add_slide(self.file.slide_layouts[layout])
        self.last.shapes.title.text = "Title"
        return self.last

    def box(self, text, left, top, width=2.8, height=0.6, bold=False, shapes=None):
        shapes = self.last.shapes if shapes is None else shapes
        box = shapes.add_textbox(*map(Inches, (left, top, width, height)))
        box.text_frame.text = text
        for run in box.text_frame.paragraphs[0].runs:
            run.font.bold = bold
        return box

    def grid(self, rows, tops=(2, 3, 4, 5), bold=()):
        for number, (row, top) in enumerate(zip(rows, tops, strict=False)):
            for column, text in enumerate(row):
                self.box(text, 0.5 + 3 * column, top, bold=number in bold)

    def paragraphs(self, xml):
        body = self.box("", 1, 2).text_frame._txBody
        body.extend(element(f"<a:all>{xml}</a:all>"))

    def read(self):
        """Each line, after the headings that it has on its slide."""
        self.file.save(self.path)
        return [
            " > ".join([*region.block.headings[1:], line_of(region).removeprefix("- ")])
            for region in regions_of(self.path)
            if region.plain != "Title"
        ]


@pytest.fixture
def deck(tmp_path):
    deck = Deck(tmp_path / "a.pptx")
    deck.slide()
    return deck


def test_columns_keep_their_headings_between_boxes_of_full_width(deck):
    deck.box("Prices exclude tax.", 0.5, 6, width=9)
    deck.grid([["Starter", "Team"], ["$9 a month", "$29 a month"], ["One user", "Ten users"]])
    deck.box("Choose a plan.", 0.5, 1.4, width=9, height=0.4)
    assert deck.read() == [
        "Choose a plan.",
        *["Starter > $9 a month", "Starter > One user", "Team > $29 a month", "Team > Ten users"],
        "Prices exclude tax.",
    ]


def test_a_column_may_be_one_box(deck):
    deck.grid([["Starter\n$9 a month", "Team\n$29 a month"]])
    assert deck.read() == ["Starter > $9 a month", "Team > $29 a month"]


@pytest.mark.parametrize("sign", ["gap", "type", "shape"])
def test_a_grid_of_cards_is_read_across(deck, sign):
    rows = [["Leeds", "York"], ["Ines", "Ravi"], ["Bath", "Hull"], ["Greta", "Owen"]]
    tops = (2, 2.7, 4.5, 5.2) if sign == "gap" else (2, 3, 4, 5)
    deck.grid(rows, tops, bold=(0, 2) if sign == "type" else ())
    for left, top in [(0.4, 2), (3.4, 2), (0.4, 4), (3.4, 4)] if sign == "shape" else []:
        deck.last.shapes.add_shape(1, *map(Inches, (left, top, 2.9, 1.8)))
    assert deck.read() == ["Leeds > Ines", "York > Ravi", "Bath > Greta", "Hull > Owen"]


def test_rows_with_labels_are_not_taken_for_columns(deck):
    deck.grid([["9:00", "Welcome"], ["10:30", "Budget"], ["12:00", "Lunch"]])
    assert deck.read() == ["9:00 > Welcome", "10:30 > Budget", "12:00 > Lunch"]


def test_boxes_that_make_a_table_are_one(deck):
    deck.grid([["Plan", "Price", "Seats"], ["Starter", "$9", "1"], ["Team", "$29", "10"]])
    assert deck.read()[-1] == "Plan: Team; Price: $29; Seats: 10"


def test_placeholders_stand_where_their_layout_puts_them(tmp_path):
    deck = Deck(tmp_path / "a.pptx")
    slide = deck.slide(layout=4)
    for index, text in enumerate(["For", "Cheap\nQuick", "Against", "Noisy"], start=1):
        slide.placeholders[index].text = text
    slide.shapes._spTree.append(slide.placeholders[1].element)
    assert deck.read() == ["For > Cheap", "For > Quick", "Against > Noisy"]


def test_a_group_moves_its_members(deck):
    deck.box("Left.", 0.5, 2)
    group = deck.last.shapes.add_group_shape()
    deck.box("Right.", -20, 0, shapes=group.shapes)
    group.left, group.top = Inches(6), Inches(2)
    assert deck.read() == ["Left.", "Right."]


def test_what_is_not_shown_is_left_out(deck):
    group = deck.last.shapes.add_group_shape()
    deck.box("In a hidden group", 1, 3, shapes=group.shapes)
    for shape in (group, deck.box("Hidden", 1, 4)):
        shape.element[0][0].set("hidden", "1")
    deck.box("Off to the left", -3, 2), deck.box("Below", 1, 8), deck.box("Partly on", -1, 6)
    deck.paragraphs("<a:p><a:r><a:rPr><a:noFill/></a:rPr><a:t>Clear</a:t></a:r></a:p>")
    assert deck.read() == ["Partly on"]


def test_merged_cells_stand_in_each_row_and_column(deck):
    rows = [["Town", "Bins", "Glass"], ["Leeds", "Monday", ""], ["", "Friday", "Sunday"]]
    table = deck.last.shapes.add_table(3, 3, 0, Inches(2), Inches(6), Inches(3)).table
    table.cell(1, 0).merge(table.cell(2, 0)), table.cell(1, 1).merge(table.cell(1, 2))
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text or "covered"
    assert deck.read()[1:] == [
        "Town: Leeds; Bins: Monday; Glass: Monday",
        "Town: Leeds; Bins: Friday; Glass: Sunday",
    ]


def test_paragraphs_have_their_automatic_numbers(deck):
    def item(text, level=0, bullet='<a:buAutoNum type="arabicPeriod" startAt="3"/>'):
        return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr><a:r><a:t>{text}</a:t></a:r></a:p>'

    inner = item("b", 1, '<a:buAutoNum type="romanLcParenBoth"/>')
    deck.paragraphs(item("a") + inner * 2 + item("") + item("c") + item("d", 0, "") + item("e"))
    deck.read()
    text = read_documents(deck.path)[0].text
    assert text.split("\n\n")[1:] == ["3. a", "(i) b", "(ii) b", "4. c", "d", "3. e"]


def test_symbols_are_read_as_they_look(deck):
    runs = [("latin", "m"), ("sym", "g \uf0a3 5")]
    deck.paragraphs(
        "<a:p>{}</a:p>".format(
            "".join(
                f'<a:r><a:rPr><a:{script} typeface="Symbol"/></a:rPr><a:t>{text}</a:t></a:r>'
                for script, text in runs
            )
        )
    )
    assert deck.read() == ["μg ≤ 5"]


def test_a_box_with_an_equation_is_read_once(deck):
    math = "<a14:m><m:oMath><m:r><m:t>P=VI</m:t></m:r></m:oMath></a14:m>"
    shape = "<p:sp><p:txBody><a:p><a:r><a:t>Power is </a:t></a:r>{}</a:p></p:txBody></p:sp>"
    choices = f'<mc:Choice Requires="a14">{shape.format(math)}</mc:Choice>'
    choices += f"<mc:Fallback>{shape.format('')}</mc:Fallback>"
    deck.last.shapes._spTree.append(
        element(f"<mc:AlternateContent>{choices}</mc:AlternateContent>")
    )
    assert deck.read() == ["Power is P=VI"]


def test_the_masters_text_is_read_once(deck):
    box = deck.box("Board only", 1, 7)
    box.text_frame.paragraphs[0].font.size = Pt(9)
    deck.file.slide_master.shapes._spTree.append(box.element)
    deck.slide()
    assert deck.read() == ["Board only"]


def test_a_list_of_what_later_slides_cover_is_evidence(deck):
    deck.box("Hiring\nFiring", 1, 2)
    deck.slide()
    deck.grid([["Hiring", "Firing"], ["Soon", "Never"]])
    assert deck.read()[:2] == ["Hiring", "Firing"]


def test_an_embedded_object_is_named(deck, caplog):
    deck.last.shapes.add_ole_object(io.BytesIO(b"x"), "Visio.Drawing", 0, 0)
    deck.read()
    assert "a.pptx, slide 1: left out an embedded object (Visio.Drawing)" in caplog.text


def test_a_strict_file_is_read_with_its_chart(deck):
    data = CategoryChartData()
    data.categories = ["York"]
    data.add_series("Sales", [268])
    deck.last.shapes.add_chart(XL_CHART_TYPE.LINE, 0, Inches(2), Inches(4), Inches(3), data)
    assert deck.read()[-1] == "York; Sales: 268"
    strict = deck.path.with_name("strict.pptx")
    with zipfile.ZipFile(deck.path) as usual, zipfile.ZipFile(strict, "w") as copy:
        for name in usual.namelist():
            xml = usual.read(name)
            for family in (b"presentationml", b"drawingml", b"officeDocument"):
                old = b"schemas.openxmlformats.org/%s/2006" % family
                xml = xml.replace(old, b"purl.oclc.org/ooxml/" + family)
            copy.writestr(name, xml)
    assert read_documents(strict)[0].text == read_documents(deck.path)[0].text
