"""A page is read as a browser shows it, and so are books and marked-up text."""

import cProfile
import io
import pstats
import re
import time
import zipfile

import pytest

from files import regions_of, saved
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats.html.source import parsed
from zoomqa.documents.formats.office import package as office


def seen(path):
    return " ".join(region.plain for region in regions_of(path))


PAGE = '<p>Start</p><div id="box" class="tab on"><p class="note" lang="en">Word</p></div>'


@pytest.mark.parametrize(
    ("css", "is_shown"),
    [
        (".tab {display: none} .tab.on {display: block}", True),
        (".tab.on {display: block} .tab {display: none}", True),
        (".on {display: block} .tab {display: none}", False),
        ("#box {display: none} .tab.on {display: block}", False),
        ("#box {display: none} div {DISPLAY: Flex ! important}", True),
        (".tab {display: none; display: block}", True),
        (".tab {display: none; display: nonsense}", False),
        (".tab {display: none} .note {display: block}", False),
        (".tab {visibility: hidden}", False),
        (".tab {visibility: hidden} .note {visibility: visible}", True),
        (".tab {font-size: 0} .note {font: 12px serif}", True),
        (".tab {font-size: 0} .note {font-size: 2em}", False),
        (".note {text-decoration: line-through} p.note {text-decoration: none}", True),
        (".tab {opacity: 0}", False),
        (".tab {opacity: 0; animation: fade 1s forwards}", True),
        (".tab {position: absolute; left: -9999px}", False),
        (".tab {mso-hide: all; --display: none; content: 'display: none'}", True),
        (".tab:hover, .note::after, .tab:not(.on) {display: none}", True),
        ("body {display: none}", True),
        ("@media print {.tab {display: none}}", True),
        ("@media screen {.tab {display: none}}", False),
        ("@media not print {.tab {display: none}}", False),
        ("@media only screen and (max-width: 600px) {.tab {display: none}}", True),
        (".tab {display: none} @media print, (min-width: 48em) {.tab {display: block}}", True),
        ("@media (400px <= width < 900px) {.tab {display: none}}", True),
        ("@media (prefers-color-scheme: dark) {.tab {display: none}}", True),
        (".tab {display: none} @supports (display: grid) {.tab {display: grid}}", True),
        ("@keyframes p {p {display: none}}", True),
        (".tab {display: block} @layer base {#box {display: none}}", True),
        ("@layer a, b; @layer b {.tab {display: none}} @layer a {#box {display: block}}", False),
        (".tab {display: none; &.on {display: block}}", True),
        ("a, .tab {.note {display: none}}", False),
        (".tab, p:nonsense {display: none}", True),
        (".tab, {display: none}", True),
        (".tab, input:invalid, ::-webkit-scrollbar {display: none}", False),
        ("p + div > [lang], b {display: none}", False),
        ("p ~ div p {display: none}", False),
        ("body > .note, div + p, div ~ p, div div p {display: none}", True),
        ("div:nth-child(2):has(.note) {display: none}", False),
    ],
)
def test_the_cascade_decides_what_is_seen(tmp_path, css, is_shown):
    path = saved(tmp_path / "a.html", f"<style>{css}</style>{PAGE}")
    assert seen(path) == ("Start Word" if is_shown else "Start")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<style>p {display: none}</style><p style='display: block'>Yes<p>No", "Yes"),
        ("<style>p {display: none !important}</style>Yes<p style='display: block'>No", "Yes"),
        ("<style>p {display: block}</style><p hidden>Yes", "Yes"),
        ("<style media='(max-width: 600px)'>p {display: none}</style><p>Yes", "Yes"),
        ("<noscript><style>p {display: none}</style></noscript><p>Yes", "Yes"),
        ("<p style='display: none; display: block'>Yes", "Yes"),
        ("<script></script><p style='opacity: 0'>Fades in", "Fades in"),
        ("<p style='display: flex'><span>Row 1</span><span>7</span>", "Row 1 7"),
        ("10<span style='vertical-align: super'>6</span>", "10⁶"),
        ("<style>i::before {content: '£'} i:after {content: '»'}</style>Fee <i>5</i>", "Fee £5"),
        ("<ol start=4><li><p>Pay<ol type=a><li>now<li hidden>no<li>later</ol><li value=9>Go</ol>",
         "4. Pay a. now b. later 9. Go"),
        ("<ol style='list-style: none'><li>Pay</ol>", "Pay"),
        ("<input type=checkbox>Yes<input type=checkbox checked>No", "No (ticked)"),
        ("Plan<select><option>A<option selected>B</select>", "Plan B"),
        ("Fee<input value=7><input type=hidden value=8>", "Fee 7"),
        ("<svg><title>Icon</title><text>North</text><text>12</text></svg>", "North 12"),
        ("<table><tr><td>Tea<td style='text-decoration: line-through'>3<td>2</table>", "Tea | | 2"),
    ],
)  # fmt: skip
def test_a_page_is_read_as_it_is_shown(tmp_path, source, expected):
    assert seen(saved(tmp_path / "a.html", source)) == expected


@pytest.mark.parametrize(
    ("head", "codec", "text"),
    [
        ("<meta charset=iso-8859-1>", "cp1252", "€35, 9–17"),
        ("<meta http-equiv=Content-Type content='text/html; charset=US-ASCII'>", "cp1252", "“é”"),
        ("<meta charset=shift_jis>", "cp932", "①髙橋"),
        ("<meta charset=euc-jp>", "euc_jis_2004", "①東京"),
        ("<meta charset=gb2312>", "gb18030", "朱镕基€"),
        ("<meta charset=ks_c_5601-1987>", "cp949", "똠방"),
        ("<?xml version='1.0' encoding='iso-8859-9'?>", "cp1254", "ğ€"),
        (f"<!-- <meta charset=big5> {' ' * 2000}--><meta charset=koi8-r>", "koi8-r", "Да"),
        ("<meta charset=utf-16>", "utf-8", "café"),
        ("<meta charset=iso-8859-1>", "utf-8-sig", "café"),
        ("<meta charset=iso-8859-1>", "utf-16", "café"),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(tmp_path, head, codec, text):
    assert seen(saved(tmp_path / "a.html", f"{head}<p>{text}".encode(codec))) == text


@pytest.mark.parametrize(
    ("name", "source", "warning"),
    [
        ("a.html", b"<meta charset=utf-8>Caf\xe9 open", "a.html: some of it is not the utf-8"),
        ("a.html", "Hi<iframe src=b.html></iframe>", "a.html: 1 framed"),
        ("a.html", "<script></script>Wait<p hidden>The whole story", "a script may show it"),
        ("a.rst", "Hi.\n\n.. raw:: html\n   :file: a.rst", "a.rst:3: an included file"),
        ("a.rst", "Hi.\n\n.. raw:: latex\n\n   Printed", "a.rst:5: .* raw markup"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, caplog, name, source, warning):
    read_documents(saved(tmp_path / name, source))
    assert re.search(warning, caplog.text)


def test_a_deep_page_keeps_its_nesting(tmp_path):
    deep = "<div><span>" * 2100 + "{}" + "</div>" * 2100
    source = f"<div hidden>{deep.format('No')}Nor</div>{deep.format('Yes')}End"
    assert seen(saved(tmp_path / "a.html", source)) == "Yes End"


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "<style>b div div, b ~ p {display: none}</style>" + "<div>" * n + "<p>a" * n,
        lambda n: "a" + "".join(f"<style>#a{i} b {{top: 0}}</style><b></b>" for i in range(n // 4)),
    ],
)
def test_the_work_is_linear(tmp_path, make):
    def calls(size):
        with cProfile.Profile() as profile:
            read_documents(saved(tmp_path / "a.html", make(size)))
        return pstats.Stats(profile).total_calls

    assert calls(2000) < 15 * calls(200)


def test_nested_divs_are_parsed_as_fast_as_any():
    def seconds(source):
        began = time.process_time()
        parsed(source)
        return time.process_time() - began

    assert seconds("<div>" * 40_000 + "</div>" * 40_000) < 20 * seconds("<div></div>" * 40_000)


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.rst", "|co| has the oar.\n\n.. |co| replace:: the *Tern*", "the Tern has the oar."),
        ("a.rst", "It is |Fee|\n\n.. |fee| replace:: |n| p\n.. |n| replace:: 5", "It is 5 p"),
        ("a.rst", "At 5 |deg| C.\n\n.. |deg| unicode:: U+B0\n   :trim:", "At 5°C."),
        ("a.rst", "In |version|, |a|.\n\n.. |a| replace:: x |a|", "In |version|, x |a|."),
        ("a.rst", "=== ===\nTea |p|\n=== ===\n\n.. |p| replace:: 25", "Tea 25"),
        ("a.rst", ".. raw:: html\n\n   <p>Fee <b>5</b>.<p hidden>No\n\nEnd.", "Fee 5. End."),
        ("a.rst", ".. role:: h(raw)\n   :format: html\n\nIt is :h:`<b>red</b>`.", "It is red."),
        ("a.md", "2. Mix it.\n1. Wait 3 days.\n   - dry", "2. Mix it. 3. Wait 3 days. dry"),
        ("a.md", "<style>\np {color: red}\n</style>\n\nText.", "Text."),
    ],
)  # fmt: skip
def test_markup_is_read_as_it_is_shown(tmp_path, name, source, expected):
    assert seen(saved(tmp_path / name, source)).replace(" | ", " ") == expected


def test_substitutions_that_grow_without_end_are_refused(tmp_path):
    steps = [f".. |s{n + 1}| replace:: {f'|s{n}| ' * 10}" for n in range(12)]
    source = "\n".join(["|s12|\n\n.. |s0| replace:: word", *steps])
    with pytest.raises(ZoomQAError, match="over the limit"):
        read_documents(saved(tmp_path / "a.rst", source))


def book(**more):
    chapter = (
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/>{}</head>\n<body>{}</body></html>'
    )
    kind = 'media-type="application/xhtml+xml"'
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f"""<package xmlns="http://www.idpf.org/2007/opf"><title>Boats</title>
            <manifest><item id="a" href="text/a%20b.xhtml" {kind}/>
            <item id="z" href="z.xhtml" {kind}/><item id="lost" href="lost.xhtml" {kind}/>
            </manifest><spine><itemref idref="z"/><itemref idref="lost"/><itemref idref="a"/>
            </spine></package>""",
        "OPS/z.xhtml": chapter.format(
            "", '<h1>Oars</h1><p>Made in 1908<a epub:type="noteref" href="n.xhtml">3</a>.</p>'
        ),
        "OPS/text/a b.xhtml": chapter.format(
            '<link rel="stylesheet" href="../css/main.css"/>',
            '<div class="old"/><p>They are ash.</p><p class="old">They are oak.</p>',
        ),
        "OPS/css/main.css": '@import "main.css"; @import url(more.css);',
        "OPS/css/more.css": ".old {display: none}",
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in (files | {f"META-INF/{k}.xml": v for k, v in more.items()}).items():
            archive.writestr(path, content)
    return data.getvalue()


def encrypting(path):
    return f'<encryption><CipherReference URI="{path}"/></encryption>'


def test_a_book_is_read_in_the_order_of_its_spine(tmp_path, caplog):
    path = saved(tmp_path / "a.zip", book(encryption=encrypting("OPS/font.otf")))
    assert [(r.plain, r.block.headings, r.location) for r in regions_of(path)] == [
        ("Made in 1908.", ("Oars",), f"{path}, z.xhtml:2"),
        ("They are ash.", ("Oars",), f"{path}, a b.xhtml:2"),
    ]
    assert "lost.xhtml: this chapter is missing" in caplog.text


def test_a_locked_or_huge_book_is_refused(tmp_path, monkeypatch):
    locked = book(encryption=encrypting("OPS/z.xhtml"), rights="<rights/>")
    with pytest.raises(ZoomQAError, match=r"a.epub: .*DRM \(Adobe"):
        read_documents(saved(tmp_path / "a.epub", locked))
    monkeypatch.setattr(office, "MAX_XML_BYTES", 600)
    with pytest.raises(ZoomQAError, match="over the limit"):
        read_documents(saved(tmp_path / "a.epub", book()))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xls", b"\r\n<table><tr><td>Tea<td>2</table>"),
        ("a.doc", "<html xmlns:w='urn:word'><p>Tea 2".encode("utf-16")),
        ("a.xls", b"Tea\t2\r\n"),
        ("a.doc", rb"{\rtf1 Tea 2}"),
    ],
)
def test_an_export_is_read_as_what_it_is(tmp_path, name, content):
    assert seen(saved(tmp_path / name, content)).replace(" | ", " ") == "Tea 2"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", b"Date: today\r\nMIME-Version: 1.0\r\n\r\n<html>", "a web archive"),
        ("a.xls", b'<?xml version="1.0"?><Workbook xmlns="urn:x"><Table>', "Office 2003 XML"),
    ],
)
def test_an_export_that_is_not_read_is_named(tmp_path, name, content, cause):
    with pytest.raises(ZoomQAError, match=cause):
        read_documents(saved(tmp_path / name, content))
