import zipfile

import pytest

from files import regions_of
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.showing.excerpts import line_of

PREFIXES = ["office", "text", "table", "style", "svg", "fo", "presentation", "chart", "form"]
DECLARED = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [*zip(PREFIXES, PREFIXES, strict=True), ("draw", "drawing")]
)
CHART = """<office:body><office:chart><chart:chart><chart:title><text:p>Shops</text:p></chart:title>
<table:table><table:table-row><table:table-cell/><table:table-cell><text:p>Sales</text:p>
</table:table-cell></table:table-row><table:table-row><table:table-cell><text:p>York</text:p>
</table:table-cell><table:table-cell office:value="268"/></table:table-row></table:table>
</chart:chart></office:chart></office:body>"""


def write(path, body, styles="", masters="", **parts):
    kind = "text" if path.suffix == ".odt" else "presentation"
    styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    parts["content"] = f"{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    parts["styles"] = f"{styles}<office:master-styles>{masters}</office:master-styles>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        for name, xml in parts.items():
            tag = "math" if "annotation encoding" in xml else "office:document"
            archive.writestr(f"{name}.xml", f"<{tag} {DECLARED}>{xml}</{tag}>")
    return path


def blocks(tmp_path, *arguments, **parts):
    return read_documents(write(tmp_path / "a.odt", *arguments, **parts))[0].text.split("\n\n")


def p(text, style=""):
    return f'<text:p text:style-name="{style}">{text}</text:p>'


def style(name, properties, family="text"):
    opening = f'<style:style style:name="{name}" style:family="{family}">'
    return f"{opening}<style:properties {properties}/></style:style>"


def test_lists_and_headings_have_their_numbers(tmp_path):
    styles = """<text:list-style style:name="L">
    <text:number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="4"/>
    <text:number text:level="2" style:num-format="1" text:display-levels="2"/>
    <text:number text:level="3" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
    </text:list-style><text:outline-style style:name="Outline">
    <text:number text:level="1" style:num-format="I" style:num-prefix="Part "/></text:outline-style>
    """

    def listed(*items, settings=""):
        inside = "".join(f"<text:list-item>{item}</text:list-item>" for item in items)
        return f"<text:list {settings}>{inside}</text:list>"

    clauses = p("Fees") + listed(p("Rent"), p("Extras") + listed(p("water"), p("power")))
    body = '<text:h text:outline-level="1">Terms</text:h>'
    body += listed(clauses, settings='text:style-name="L"') + p("Between.")
    body += listed(p("Notice"), settings='text:style-name="L" text:continue-numbering="true"')
    body += listed(p("Again"), settings='text:style-name="L"')
    assert blocks(tmp_path, body, styles) == [
        *["Part I Terms", "4. Fees", "4.1 Rent", "4.2 Extras", "4.2(a) water", "4.2(b) power"],
        *["Between.", "5. Notice", "4. Again"],
    ]
    power = next(region for region in regions_of(tmp_path / "a.odt") if "power" in region.text)
    assert power.location.endswith("4.2(b), paragraph 6")


def test_only_what_is_shown_is_read(tmp_path):
    styles = style("H", 'text:display="none"') + style("S", 'style:font-name="Symbol"')
    styles += style("X", 'style:text-line-through-style="solid"')
    styles += style("U", 'style:text-position="super 58%"')
    body = f"""<text:tracked-changes><text:changed-region text:id="c"><text:deletion>{p("Old")}
    </text:deletion></text:changed-region></text:tracked-changes>
    <text:section text:display="none">{p("Section")}</text:section>"""
    body += p('Paragraph<text:hidden-paragraph text:is-hidden="true"/>')
    body += p(
        'Take<text:s/><text:change-start text:change-id="c"/>90'
        '<text:change-end text:change-id="c"/>'
        '<text:span text:style-name="H">80</text:span><text:span text:style-name="X">70</text:span>'
        f"<office:annotation>{p('60?')}</office:annotation>50\n  "
        '<text:span text:style-name="S">m</text:span>g/m'
        '<text:span text:style-name="U">3</text:span>'
    )
    assert blocks(tmp_path, body, styles) == ["Take 50 μg/m³"]


def test_a_footnote_is_in_its_sentence(tmp_path):
    note = f"""<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>
    <text:note-body>{p("Not on Sundays.")}</text:note-body></text:note>"""
    assert blocks(tmp_path, p(f"Parking is free.{note} Ask.")) == [
        "Parking is free [footnote 1: Not on Sundays]. Ask."
    ]


def test_the_headers_that_are_used_are_read_once(tmp_path):
    masters = f"""<style:master-page style:name="Standard"><style:header>{p("HR-22")}</style:header>
    <style:header-left>{p("HR-22")}</style:header-left>
    <style:footer>{p("Page <text:page-number>1</text:page-number>")}</style:footer>
    </style:master-page>
    <style:master-page style:name="Other"><style:header>{p("X")}</style:header></style:master-page>
    """
    header, body = blocks(tmp_path, p("Text."), "", masters)
    assert (header.endswith("HR-22"), body) == (True, "Text.")


def row(*cells, settings=""):
    return f"<table:table-row {settings}>{''.join(cells)}</table:table-row>"


def cell(text, settings=""):
    return f"<table:table-cell {settings}>{p(text)}</table:table-cell>"


def test_a_table_has_its_spans_and_repeats(tmp_path):
    rows = row(cell("Town"), cell("Bins"), cell("Glass"))
    rows += row(
        cell("Leeds", 'table:number-rows-spanned="2"'),
        cell("Monday", 'table:number-columns-repeated="2"'),
    )
    rows += row("<table:covered-table-cell/>", cell("Friday", 'table:number-columns-spanned="2"'))
    rows += row(cell(""), settings='table:number-rows-repeated="99999999"')
    path = write(tmp_path / "a.odt", f"<table:table>{rows}</table:table>")
    assert list(map(line_of, regions_of(path)))[1:] == [
        "- Town: Leeds; Bins: Monday; Glass: Monday",
        "- Town: Leeds; Bins: Friday; Glass: Friday",
    ]


def test_repeats_past_the_limit_and_passwords_are_refused(tmp_path):
    rows = row(cell("a"), settings='table:number-rows-repeated="99999999"')
    with pytest.raises(ZoomQAError, match="over the limit of 1,000,000 cells"):
        blocks(tmp_path, f"<table:table>{rows}</table:table>")
    with pytest.raises(ZoomQAError, match="needs a password"):
        blocks(tmp_path, "", **{"META-INF/manifest": "<encryption-data/>"})


def test_objects_are_read_or_named(tmp_path, caplog):
    chart, math, other = (f'<draw:frame><draw:object href="./{n}"/></draw:frame>' for n in "CMX")
    box = '<form:form><form:checkbox form:id="b" form:label="Paid" form:current-state="checked"/>'
    body = f"<office:forms>{box}</form:form></office:forms>"
    body += p(f"It is {math}.{chart}{other}") + p('<draw:control draw:control="b"/>')
    parts = {"C/content": CHART, "M/content": '<annotation encoding="">a over b</annotation>'}
    read = blocks(tmp_path, body, **parts)
    assert read == ["It is a / b.", "Shops", "| Sales", "York | 268", "Paid: yes (ticked)"]
    assert "left out an embedded object" in caplog.text


def test_slides_are_read_in_columns_with_their_notes(tmp_path):
    def frame(text, x, y, settings=""):
        place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="5cm" svg:height="1cm" {settings}'
        return f"<draw:frame {place}><draw:text-box>{p(text)}</draw:text-box></draw:frame>"

    shapes = frame("Starter", 1, 3) + frame("Team", 8, 3) + frame("$9", 1, 5) + frame("$29", 8, 5)
    shapes += frame("Plans", 1, 1, 'presentation:class="title"') + frame("Off", -9, 3)
    shapes += f'<draw:g draw:display="none">{frame("Hidden", 1, 7)}</draw:g>'
    shapes += f"<presentation:notes>{frame('Go slowly.', 1, 1)}</presentation:notes>"
    pages = f'<draw:page draw:style-name="H">{frame("Old", 1, 1)}</draw:page>'
    pages += f"<draw:page>{shapes}</draw:page>"
    path = write(
        tmp_path / "a.odp", pages, style("H", 'presentation:visibility="hidden"', "drawing-page")
    )
    regions = regions_of(path)[-3:]
    assert [(*region.block.headings, region.plain) for region in regions] == [
        ("Plans", "Starter", "$9"),
        ("Plans", "Team", "$29"),
        ("Plans", "Go slowly."),
    ]
    assert regions[0].location.endswith(", slide 2")
    assert read_documents(path)[0].text.startswith("Plans\n\nStarter")
