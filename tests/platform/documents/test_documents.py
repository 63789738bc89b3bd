import pytest
from fpdf import FPDF

from support import write_lines
from zoomqa import ZoomQAError, read_documents
from zoomqa.core.files import replacing
from zoomqa.documents.splitting.passage import Passage


def write_pdf(path, *pages):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        if text:
            pdf.cell(text=text)
    pdf.output(str(path))
    return path


def places(document):
    return {region.text: region.location for region in Passage.whole(document).regions(0)}


def test_bom_and_crlf_read_as_a_clean_file(tmp_path):
    path = tmp_path / "NOTES.TXT"
    path.write_bytes("\ufeffOne.\r\nTwo é.\r\n".encode())
    (document,) = read_documents(path)
    assert document.text == "One.\nTwo é.\n"
    assert places(document)["Two é."] == f"{path}:2"


def test_html_gives_its_visible_text_and_its_source_lines(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(
        "<style>p {color: red}</style><script>let a = '<p>no</p>'</script>\n"
        "<h1>Fish &amp; chips</h1><p>It is <b>un</b>usual\n  to <i>say</i> so.<br>Next</p>\n"
        "<table><tr><td>a</td><td>b</td></tr></table>"
    )
    (document,) = read_documents(path)
    assert document.text == "Fish & chips\n\nIt is unusual to say so.\nNext\n\na | b"
    assert places(document)["a | b"] == f"{path}:4"


def test_pdf_gives_pages_and_names_those_without_text(tmp_path, caplog):
    path = write_pdf(tmp_path / "report.pdf", "First page.", "", "Third page.")
    (document,) = read_documents(path)
    assert places(document)["Third page."] == f"{path}, page 3"
    assert "no text on page 2" in caplog.text


def test_a_folder_is_read_in_depth_and_names_what_it_skips(tmp_path, caplog):
    write_lines(tmp_path / "sub" / "more.jsonl", [{"ID": 7, "Text": "Line\u2028separator."}])
    (tmp_path / "a.md").write_text("Alpha.")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    (tmp_path / ".hidden.txt").write_text("Secret.")
    documents = read_documents(tmp_path, tmp_path / "a.md")
    assert [(d.id, d.text) for d in documents] == [
        (str(tmp_path / "a.md"), "Alpha."),
        ("7", "Line\u2028separator."),
    ]
    assert "empty.txt" in caplog.text
    assert "photo.png" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.txt", "雨が降ったので中止になった。".encode("shift_jis"), "save it as UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "UTF-16"),
        ("a.pdf", b"%PDF-1.4 cut short", "not a readable PDF"),
        ("a.jsonl", b'{"text": "a"}\n{"text": ', "line 2: not valid JSON"),
        ("a.jsonl", b'{"id": "x"}', '"text" is missing'),
        ("a.jsonl", b'{"text": "\\ud800"}', "not valid Unicode"),
        ("a.jsonl", b'{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}', "already has the id"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ZoomQAError, match=f"{name}.*{cause}"):
        read_documents(tmp_path / name)


def test_a_scanned_pdf_is_refused(tmp_path):
    with pytest.raises(ZoomQAError, match="OCR"):
        read_documents(write_pdf(tmp_path / "scan.pdf", ""))


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
