import re
import zipfile
from pathlib import Path

import pytest

from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats.office.package import MAX_ELEMENTS
from zoomqa.documents.formats.word import package
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.documents.splitting.passage import Passage

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "w": f"{SCHEMAS}/wordprocessingml/2006/main",
        "r": f"{SCHEMAS}/officeDocument/2006/relationships",
        "m": f"{SCHEMAS}/officeDocument/2006/math",
        "mc": f"{SCHEMAS}/markup-compatibility/2006",
        "wp": f"{SCHEMAS}/drawingml/2006/wordprocessingDrawing",
        "a": f"{SCHEMAS}/drawingml/2006/main",
        "c": f"{SCHEMAS}/drawingml/2006/chart",
        "dgm": f"{SCHEMAS}/drawingml/2006/diagram",
        "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)
SAVED_BREAK = "<r><lastRenderedPageBreak/></r>"
TYPED_BREAK = '<r><br type="page"/></r>'


def xml(root, content):
    """Elements and attributes with no prefix are given Word's, and `<b=1/>` has that value."""
    text = re.sub(r"<([\w:]+)=([^<>]*)/>", r'<\1 val="\2"/>', f"<{root}>{content}</{root}>")
    text = re.sub(r"(</?)(\w+[ />])", r"\1w:\2", text)
    text = re.sub(r"<w:[^>]*", lambda tag: re.sub(r' (\w+=")', r" w:\1", tag[0]), text)
    return text.replace(">", f" {NAMESPACES}>", 1)


@pytest.fixture
def word(tmp_path):
    def write(body, files=(), edit=lambda text: text, **parts):
        """A part's name is its link's id, and that less any digits is its kind."""
        parts = {f"{n}.xml": xml(n.rstrip("123"), content) for n, content in parts.items()}
        parts |= dict(files)
        links = "".join(
            f'<Relationship Id="{Path(n).stem}" Type="x/{Path(n).stem}" Target="{n}"/>'
            for n in parts
        )
        parts["_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
        parts["document.xml"] = edit(xml("document", f"<body>{body}</body>"))
        with zipfile.ZipFile(tmp_path / "1.docx", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name[1:] if name[0] == "/" else f"word/{name}", content)
        return read_documents(tmp_path / "1.docx")[0]

    return write


def lines(document):
    return document.text.split("\n\n")


def context(document):
    return excerpts_of(Passage.whole(document).regions()).split("\n")


def places(document):
    regions = Passage.whole(document).regions()
    return {region.plain: region.location.partition(".docx")[2] for region in regions}


def r(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def p(*runs, style="", properties=""):
    content = "".join(run if run.startswith("<") else r(run) for run in runs)
    return f"<p><pPr>{style and f'<pStyle={style}/>'}{properties}</pPr>{content}</p>"


def item(text, level=0, key=1, style=""):
    return p(text, style=style, properties=f"<numPr><ilvl={level}/><numId={key}/></numPr>")


def level(number, pattern, form="decimal", more="", start=1):
    inner = f"<start={start}/><numFmt={form}/><lvlText={pattern}/>{more}"
    return f'<lvl ilvl="{number}">{inner}</lvl>'


def listed(*levels, key=1):
    abstract = f'<abstractNum abstractNumId="{key}">{"".join(levels)}</abstractNum>'
    return f'{abstract}<num numId="{key}"><abstractNumId={key}/></num>'


def style(key, content):
    return f'<style styleId="{key}"><name={key}/>{content}</style>'


def field(code, *result, settings=""):
    begin = f'<r><fldChar fldCharType="begin"><ffData>{settings}</ffData></fldChar></r>'
    code = code if code.startswith("<") else f"<r><instrText>{code}</instrText></r>"
    middle = f'<r><fldChar fldCharType="separate"/></r>{"".join(result)}' if result else ""
    return f'{begin}{code}{middle}<r><fldChar fldCharType="end"/></r>'


def cell(content, properties=""):
    return f"<tc><tcPr>{properties}</tcPr>{content if content[:1] == '<' else p(content)}</tc>"


def table(*rows):
    cells = ("".join(c if c.startswith("<tc>") else cell(c) for c in row) for row in rows)
    return f"<tbl>{''.join(f'<tr>{row}</tr>' for row in cells)}</tbl>"


CLAUSES = listed(
    level(0, "%1."),
    level(1, "%1.%2"),
    level(2, "(%3)", "lowerLetter"),
    level(3, "%4.", "lowerRoman"),
)


def test_a_sub_clause_is_found_and_cited_by_its_full_number(word):
    body = item("Fees", style="Heading1") + item("Pay.", 1) + item("We may:", 1) + item("sue;", 2)
    body += item("stop:", 2) + item("all work.", 3) + item("Term", style="Heading1")
    body += item("A year.", 1) + item("Or less.", 2) + p("No more.")
    assert places(word(body, numbering=CLAUSES)) == {
        "1.1 Pay.": ", section 1.1, paragraph 2",
        "1.2 We may:": ", section 1.2, paragraph 3",
        "1.2(a) sue;": ", section 1.2(a), paragraph 4",
        "1.2(b) stop:": ", section 1.2(b), paragraph 5",
        "1.2(b)(i) all work.": ", section 1.2(b)(i), paragraph 6",
        "2.1 A year.": ", section 2.1, paragraph 8",
        "2.1(a) Or less.": ", section 2.1(a), paragraph 9",
        "No more.": ", section 2, paragraph 10",
    }


def test_a_list_of_its_own_belongs_to_the_clause_or_typed_heading_above(word):
    numbering = CLAUSES + listed(level(0, "(%1)", "lowerLetter"), key=2)
    body = p("7.1 Tools", style="Heading2") + item("Saws.", key=2) + item("Go.")
    body += item("Bring:", 1) + item("nails.", key=2)
    assert list(places(word(body, numbering=numbering)).items()) == [
        ("7.1(a) Saws.", ", section 7.1(a), paragraph 2"),
        ("1. Go.", ", section 7.1, paragraph 3"),
        ("1.1 Bring:", ", section 1.1, paragraph 4"),
        ("1.1(b) nails.", ", section 1.1(b), paragraph 5"),
    ]


def test_a_clause_is_not_under_the_heading_of_the_one_before(word):
    body = item(r("Fees", "<b/>")) + p("Pay.") + item("We may sue.")
    blocks = word(body, numbering=CLAUSES).structure.blocks
    assert [block.headings for block in blocks] == [(), ("1. Fees",), ()]


def test_lists_go_on_and_start_again_as_word_counts(word):
    numbering = CLAUSES + '<num numId="2"><abstractNumId=1/></num><num numId="3"><abstractNumId=1/>'
    numbering += '<lvlOverride ilvl="0"><startOverride=7/></lvlOverride>'
    numbering += f'<lvlOverride ilvl="1">{level(1, "%1-%2")}</lvlOverride></num>'
    body = item("a", 1) + item("b", key=2) + item("") + item("c") + item("d", key=3)
    body += item("e", 1, key=3) + item("f", key=3) + item("g", key=0) + item("h")
    assert "|".join(lines(word(body, numbering=numbering))) == (
        "1.1 a|2. b|3.|4. c|7. d|7-1 e|8. f|g|9. h"
    )


def test_legal_numbers_and_levels_that_never_restart(word):
    numbering = listed(
        level(0, "Article %1", "upperRoman", start=4),
        level(1, "Section %1.%2", "decimalZero", "<isLgl/><lvlRestart=0/>"),
    )
    document = word(item("A") + item("B", 1) + item("C") + item("D", 1), numbering=numbering)
    assert lines(document) == ["Article IV A", "Section 4.01 B", "Article V C", "Section 5.02 D"]
    assert places(document)["Section 5.02 D"] == ", section 5.02, paragraph 4"


def test_numbers_come_through_styles_and_list_styles(word):
    numbering = listed(level(0, "%1."), level(1, "%1.%2", more="<pStyle=Sub/>"))
    numbering += listed("<numStyleLink=Top/>", key=2)
    styles = style("Top", "<pPr><numPr><numId=1/></numPr></pPr>") + style("Sub", "<basedOn=Top/>")
    body = p("a", style="Top") + p("b", style="Sub") + item("c", key=2)
    assert lines(word(body, numbering=numbering, styles=styles)) == ["1. a", "1.1 b", "2. c"]


@pytest.mark.parametrize(
    ("form", "number", "shown"),
    [
        ("lowerLetter", 28, "bb"),
        ("ordinal", 112, "112th"),
        ("ordinalText", 25, "Twenty-fifth"),
        ("cardinalText", 140, "One hundred forty"),
        ("japaneseCounting", 12, "十二"),
        ("koreanLegal", 3, "3"),
    ],
)
def test_a_number_is_in_its_format(word, caplog, form, number, shown):
    document = word(item("x"), numbering=listed(level(0, "[%1]", form, start=number)))
    assert document.text == f"[{shown}] x"
    assert (form in caplog.text) == (form == "koreanLegal")


def test_each_kind_of_tick_box_and_drop_down(word):
    def control(settings, text):
        return f"<sdt><sdtPr>{settings}</sdtPr><sdtContent>{r(text)}</sdtContent></sdt>"

    ticked = '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'
    unticked = field("FORMCHECKBOX", settings="<checkBox><default=1/><checked=0/></checkBox>")
    entries = "<ddList><result=1/><listEntry=Red/><listEntry=Blue/></ddList>"
    body = p(control(ticked, "a"), " Tea") + p(unticked, " Milk")
    body += p('<r><sym font="Wingdings" char="F0FE"/></r>', " Jam")
    body += p("Cup: ", field("FORMDROPDOWN", settings=entries))
    body += p("Size: ", control("<showingPlcHdr/>", "Choose an item."))
    body += p("Town: ", control('<dropDownList><listItem value="York"/></dropDownList>', "Hull"))
    body += p("Paid?") + p("☐ Yes") + p("☒ No")
    assert context(word(body)) == [
        "- Tea: yes (ticked)",
        "- Milk: no (not ticked)",
        "- Jam: yes (ticked)",
        "Cup: Blue",
        "Size: (not filled in)",
        "Town: Hull",
        "Paid?",
        "- No (ticked)",
    ]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([["Part", "Yes", "No"], ["Brakes", "☐", "☒"]], "- Part: Brakes; No: ticked"),
        ([["Tyres", "☒ Yes", "☐ No"], ["Brakes", "☐ Yes", "☒ No"]], "- Brakes; No (ticked)"),
        ([["Brakes", "Yes", "☐", "No", "☒"]], "- Brakes; No (ticked)"),
        ([["☒", "Tyres"], ["☐", "Brakes"]], "- Brakes; no (not ticked)"),
    ],
)
def test_tick_boxes_in_a_table(word, rows, last):
    assert context(word(table(*rows)))[-1] == last


def test_a_note_is_in_the_region_of_its_sentence(word):
    def mark(kind, key):
        return f'<r><rPr><vertAlign=superscript/></rPr><{kind}Reference id="{key}"/></r>'

    long = "Very " * 40 + "long"
    notes = {5: "Net.", 6: long, 7: "Draft."}
    footnotes = "".join(f'<footnote id="{key}">{p(text)}</footnote>' for key, text in notes.items())
    body = p("Fees", mark("footnote", 7), style="Heading1")
    body += p("It is “$5.”", mark("footnote", 5), " Tea", mark("endnote", 5), " is free. ")
    body += p("Jam", mark("footnote", 6), " is not. Pay", mark("footnote", 5))
    document = word(body, footnotes=footnotes, endnotes=f'<endnote id="5">{p("Green.")}</endnote>')
    assert lines(document)[0] == "Fees"
    assert list(places(document)) == [
        "[footnote 1: Draft]",
        "It is “$5 [footnote 2: Net].”",
        "Tea [endnote i: Green] is free.",
        f"Jam is not [footnote 3: {long}].",
        "Pay [footnote 2: Net]",
    ]


def test_merged_and_nested_cells_keep_their_columns(word):
    inner = table(["Depot", "Bin", "Left"], ["Leeds", "A", "7"], ["York", "B", "2"])
    down, on, across = "<vMerge=restart/>", "<vMerge/>", "<gridSpan=2/>"
    body = table(
        ["Range", "Item", "Shop", "Web"],
        [cell("Oak", down), "Desk", cell("$90", across)],
        [cell("unseen", on), "Shelf", "$20", inner],
    )
    assert context(word(body))[1:] == [
        "- Range: Oak; Item: Desk; Shop: $90; Web: $90",
        "- Range: Oak; Item: Shelf; Shop: $20; "
        "Web: Depot: Leeds (Bin: A, Left: 7); Depot: York (Bin: B, Left: 2)",
    ]


def test_a_bold_row_of_years_is_a_header_and_a_bold_total_is_not(word):
    rows = [["Item", "2019", "2020"], ["Total", "5", "6"]]
    body = table(*([p(r(text, "<b/>")) for text in row] for row in rows), ["Tea", "1", "2"])
    assert context(word(body))[1] == "- Item: Total; 2019: 5; 2020: 6"


def test_a_table_that_frames_another_is_not_data(word):
    body = table([p("Stock", style="Heading1") + table(["Item", "Left"], ["Desk", "4"]), "Hello."])
    assert context(word(body)) == ["## Stock", "Item, Left", "- Item: Desk; Left: 4", "Hello."]


def test_headers_and_footers_that_are_shown_are_read_once(word):
    def section(*references):
        tags = (f'<{n.rstrip("123")}Reference type="{use}" r:id="{n}"/>' for use, n in references)
        return f"<sectPr>{''.join(tags)}</sectPr>"

    first = section(("default", "header1"), ("first", "header3"), ("default", "footer"))
    document = word(
        p("One.", properties=first) + p("Two.") + section(("default", "header2")),
        header1=p("Policy 7"),
        header2=p("Policy 7") + p("Annex"),
        header3=p("Not shown"),
        footer=p("Acme | Page ", field("PAGE", r("2")), " of ", field("NUMPAGES", r("9"))),
    )
    assert places(document) == {
        "Page header: Policy 7": ", header",
        "Page header: Annex": ", header",
        "Page footer: Acme": ", footer",
        "One.": ", page 1, paragraph 1",
        "Two.": ", page 2, paragraph 2",
    }


def test_a_field_gives_its_result_and_not_its_code(word, caplog):
    condition = f"<r><instrText>IF </instrText></r>{field('MERGEFIELD Sex', r('F'))}"
    body = p("Dear ", field(condition, r("Madam")), field('XE "madam"'), field("SET a", r("9")))
    body += p(f'<fldSimple instr="REF a">{r("5 ")}</fldSimple>', field("SYMBOL 109 \\f Symbol"))
    body += p('<r><fldChar fldCharType="begin"/></r>', "On ", field("DATE"))
    assert lines(word(body)) == ["Dear Madam", "5 μ", "On"]
    assert "1.docx, paragraph 3: left out a field with no saved value (DATE)" in caplog.text


def test_contents_and_code_keep_their_kinds(word):
    body = p(field("TOC", r("Fees 1"))) + p(f'<hyperlink anchor="a">{r("Back to top")}</hyperlink>')
    body += p("if a:", style="Source Code") + p("  b()", style="Source Code")
    document = word(body)
    assert [block.kind for block in document.structure.blocks] == ["matter", "matter", "code"]
    assert lines(document)[-1] == "if a:\n  b()"


def test_fonts_and_hidden_text_come_through_styles(word):
    styles = style("Greek", '<rPr><rFonts ascii="Symbol" hAnsi="Symbol"/></rPr>')
    styles += style("Unit", "<basedOn=Greek/>") + style("Note", "<rPr><vanish/></rPr>")
    styles += style("Aside", "<basedOn=Note/>")
    body = p("50 ", r("m", "<rStyle=Unit/>"), "g", r(" not", "<rStyle=Aside/>"))
    body += p("Unseen ", r("seen", "<vanish=0/>"), r(" twice", "<rStyle=Note/>"), style="Aside")
    body += p("£ ", r("m", '<rFonts ascii="Arial"/>'), style="Greek")
    assert lines(word(body, styles=styles)) == ["50 μg", "seen twice", "≤ m"]


def test_tracked_changes_are_accepted(word):
    gone = "<numPr><numId=1/></numPr><rPr><del/></rPr>"
    body = item("One") + p(f"<del>{r('Two')}</del>", properties=gone) + p("Th", properties=gone)
    body += item(f"<ins>{r('ree')}</ins><moveFrom>{r(' moved')}</moveFrom>")
    body += p(r("Four", "<rPrChange><rPr><vanish/></rPr></rPrChange>"))
    body += f"<tbl><tr><trPr><del/></trPr>{cell('Five')}</tr></tbl>"
    assert lines(word(body, numbering=CLAUSES)) == ["1. One", "2. Three", "Four"]


def test_a_text_box_is_read_once_unless_it_is_hidden(word):
    box = f"<txbxContent>{p('Boxed.')}</txbxContent>"
    both = f"<mc:Choice><drawing>{box}</drawing></mc:Choice>"
    both += f"<mc:Fallback><pict>{box}</pict></mc:Fallback>"
    hidden = f'<drawing><wp:anchor><wp:docPr hidden="1"/>{box}</wp:anchor></drawing>'
    body = p("Be", f"<r><mc:AlternateContent>{both}</mc:AlternateContent>{hidden}</r>", "fore.")
    assert lines(word(body)) == ["Before.", "Boxed."]


def test_what_is_embedded_is_read_or_named(word, caplog):
    points = "<dgm:pt modelId='1'><dgm:t><a:p><a:r><a:t>Plan</a:t></a:r></a:p></dgm:t></dgm:pt>"
    body = p('<r><drawing><dgm:relIds r:dm="data"/><c:chart r:id="lost"/></drawing></r>')
    body += '<altChunk r:id="page"/><altChunk r:id="old"/>'
    body += p('<r><object><o:OLEObject ProgID="Visio.Drawing"/></object></r>')
    files = {"page.html": "<p>Merged.</p>", "old.doc": "x"}
    assert lines(word(body, files, data=f"<dgm:ptLst>{points}</dgm:ptLst>")) == ["Plan", "Merged."]
    assert all(what in caplog.text for what in ("a chart", "old.doc", "Visio.Drawing"))


def test_a_chart_and_a_merged_word_file_are_read(word, tmp_path):
    def cached(text):
        return f"<c:strLit><c:pt idx='0'><c:v>{text}</c:v></c:pt></c:strLit>"

    value = cached(12).replace("c:str", "c:num")
    series = f"<c:tx>{cached('Sales')}</c:tx><c:cat>{cached('May')}</c:cat><c:val>{value}</c:val>"
    chart = f"<c:chart><c:plotArea><c:barChart><c:ser>{series}</c:ser></c:barChart></c:plotArea>"
    word(item("Inner."), numbering=CLAUSES)
    files = {"inner.docx": (tmp_path / "1.docx").read_bytes()}
    body = p('<r><drawing><c:chart r:id="chart"/></drawing></r>') + '<altChunk r:id="inner"/>'
    document = word(body, files, chart=f"{chart}</c:chart>")
    assert lines(document)[-2:] == ["May | 12", "1. Inner."]


def test_a_strict_document_with_an_equation(word):
    def strict(text):
        return re.sub(rf"{SCHEMAS}/(\w+)/2006", r"http://purl.oclc.org/ooxml/\1", text)

    body = p("So ", "<m:oMath><m:r><m:t>P=VI</m:t></m:r></m:oMath>", r("!", "<vanish=true/>"))
    assert word(body, edit=strict).text == "So P=VI"


def pages(document):
    return [re.sub(r", paragraph \d+|^, ", "", place) for place in places(document).values()]


def test_a_break_that_was_typed_and_saved_counts_once(word):
    body = p("One. ", SAVED_BREAK, "Two.", TYPED_BREAK) + p(SAVED_BREAK, "Three.", TYPED_BREAK)
    body += p("Four.") + table([p(SAVED_BREAK, "Five"), p(TYPED_BREAK, SAVED_BREAK, "5")])
    body += p("Six.", properties="<pageBreakBefore/>")
    assert pages(word(body)) == [f"page {number}" for number in range(1, 7)]


def test_a_page_is_named_only_where_it_is_known(word):
    long = p("Word " * 1200)
    body = p("One.", TYPED_BREAK) + long + p(TYPED_BREAK, "End.")
    assert pages(word(p("One."))) == [""]
    assert set(pages(word(body))[1:]) == {""}
    counted = {"/docProps/app.xml": "<Properties><Pages>3</Pages></Properties>"}
    assert pages(word(body, counted))[-1] == "page 3"


def test_a_page_that_is_printed_with_another_number(word):
    front = '<sectPr><footerReference r:id="footer"/><pgNumType fmt="lowerRoman"/></sectPr>'
    body = p("Front.", properties=front) + p("Main.") + '<sectPr><pgNumType start="1"/></sectPr>'
    document = word(body, footer=p(field("PAGE", r("1"))))
    assert pages(document) == ["page 1 (printed i)", "page 2 (printed 1)"]


def test_empty_paragraphs_are_read_and_too_many_are_refused(word, monkeypatch):
    def padded(count):
        return lambda text: text.replace("<w:body>", "<w:body>" + "<w:p/>" * count)

    assert word(p("End."), edit=padded((1 << 20) // 6)).text == "End."
    with pytest.raises(ZoomQAError, match="over the limit of 3,000,000 XML elements"):
        word(p("End."), edit=padded(MAX_ELEMENTS))
    monkeypatch.setattr(package, "MAX_PARAGRAPHS", 10)
    with pytest.raises(ZoomQAError, match="over the limit of 10 paragraphs"):
        word(p("End."), edit=padded(10))


def test_an_entity_is_not_expanded(word):
    with pytest.raises(ZoomQAError, match="has a DTD"):
        word(p("A &more;"), edit=lambda text: f'<!DOCTYPE d [<!ENTITY more "B">]>{text}')


def test_a_table_of_pairs_in_a_footer_has_no_header(word):
    rows = (
        f"<tr><tc>{p(a)}</tc><tc>{p(b)}</tc></tr>" for a, b in [("Owner", "Ida"), ("Issue", "3")]
    )
    body = p("Body.") + '<sectPr><footerReference r:id="footer"/></sectPr>'
    assert context(word(body, footer=f"<tbl>{''.join(rows)}</tbl>"))[0] == "- Owner; Ida"


def test_a_chart_has_the_text_boxes_that_are_drawn_on_it(word):
    files = {
        "chart.xml": "<chartSpace/>",
        "_rels/chart.xml.rels": '<r><r Type="x/chartUserShapes" Target="drawn.xml"/></r>',
        "drawn.xml": "<userShapes><p><r><t>Before tax.</t></r></p></userShapes>",
    }
    assert (
        word('<p><r><drawing><c:chart r:id="chart"/></drawing></r></p>', files).text
        == "Before tax."
    )
