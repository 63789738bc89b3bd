"""Sending a document once, looking into the index, and changing it."""

import pytest
import requests

from files import saved, write_pdf, write_sheet, write_slides, write_word
from serving import KEY, error_of
from support import STORY, write_lines
from zoomqa import Index, ZoomQAError
from zoomqa_serve.app import build

ROWS = [["Runner", "Time"], ["Tom", "51"]]
PAGES = [(50, 60, "Rain fell all day long.")], [], [(50, 60, "Race", 20), (50, 90, "Tom ran home.")]
FILES = {
    "docx": lambda path: write_word(path, "Race", ["It rained."], ROWS),
    "pptx": lambda path: write_slides(path, "Race", ["It rained."], ROWS),
    "xlsx": lambda path: write_sheet(path, "Race", ROWS),
    "CSV": lambda path: saved(path, "\ufeffRunner;Time\r\nTom;51\r\n"),
    "md": lambda path: saved(path, "| Runner | Time |\n|-|-|\n| Tom | 51 |"),
    "html": lambda path: saved(path, "<table><tr><th>Runner<th>Time<tr><td>Tom<td>51</table>"),
}


@pytest.mark.parametrize("suffix", FILES)
def test_each_format_gives_its_table(server, tmp_path, suffix):
    blocks = server.upload(FILES[suffix](tmp_path / f"a.{suffix}")).json()["blocks"]
    assert (blocks[-1]["columns"], blocks[-1]["cells"]) == tuple(ROWS)


def test_json_lines_become_one_document(server, tmp_path):
    lines = [{"id": "first", "text": "Rain fell."}, {"text": "Tom ran."}]
    extracted = server.upload(write_lines(tmp_path / "a.jsonl", lines)).json()
    assert extracted["text"] == "first\n\nRain fell.\n\nline 2\n\nTom ran."


def test_a_handle_stands_for_the_document(server, tmp_path):
    extracted = server.upload(write_pdf(tmp_path / "a.pdf", *PAGES)).json()
    assert [page["page"] for page in extracted["pages"]] == [1, 3]
    assert extracted["warnings"] == ["the file: no text on page 2 (blank, or a scan)"]

    def ask(**document):
        return server.post("/v1/answer", {"question": "Who ran?", "documents": [document]})

    answer = ask(handle=extracted["handle"]).json()
    assert answer == ask(text=extracted["text"], layout=extracted["layout"]).json()
    (proof,) = (region for region in answer["evidence"] if region["supports"])
    place = {"start": proof["start"], "end": proof["end"], "characters": 3}
    around = server.call("GET", "/v1/context", handle=extracted["handle"], **place).json()
    assert (around["text"], around["pages"][0]["page"]) == ("Race\n\nTom ran home.", 3)
    assert error_of(ask(handle="other")) == (
        404,
        "that handle is unknown or has expired; send the file again",
    )
    assert "text, or a handle" in error_of(ask(id="a"))[1]


def test_a_handle_counts_towards_the_limit(server, tmp_path):
    extracted = server.upload(saved(tmp_path / "a.txt", "Tom ran. " * 6000)).json()
    body = {"question": "Who ran?", "documents": [{"handle": extracted["handle"]}]}
    assert "50,000 characters" in extracted["warnings"][0]
    assert error_of(server.post("/v1/select", body))[0] == 413


def test_documents_are_added_listed_filtered_read_and_removed(server):
    def best(**filters):
        body = {"question": "Who sold the zeppelin?", "sentences": 1, **filters}
        return server.post("/v1/select", body).json()["evidence"][0]["document_id"]

    sellers = {"north/a.md": "Ann", "south/b.md": "Bob"}
    documents = [
        {"id": id_, "text": f"# Sales\n\n{name} sold the zeppelin.", "meta": {"by": name}}
        for id_, name in sellers.items()
    ]
    assert server.post("/v1/documents", {"documents": documents}).json()["added"] == 2
    try:
        assert server.call("GET", "/v1/documents").json()["ids"] == [str(STORY), *sellers]
        page = server.call("GET", "/v1/documents", contains="TH/", offset=1, limit=1).json()
        assert page == {"total": 2, "ids": ["south/b.md"]}
        assert (best(within=["south"]), best(meta={"by": "Ann"})) == ("south/b.md", "north/a.md")
        (block,) = server.call("GET", "/v1/context", document_id="north/a.md").json()["blocks"]
        assert (block["start"], block["headings"]) == (9, ["Sales"])
        assert error_of(server.call("DELETE", "/v1/documents", id=str(STORY.parent)))[0] == 404
    finally:
        removals = [server.call("DELETE", "/v1/documents", id=id_).json() for id_ in sellers]
    assert [each["removed"] for each in removals] == [1, 1]
    assert error_of(server.call("GET", "/v1/context", document_id="north/a.md"))[0] == 404
    refusal = server.post("/v1/select", {"question": "Who?", "within": ["south"]})
    assert "no document within south" in error_of(refusal)[1]


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
def test_the_index_is_behind_the_key(server, method):
    for route in ("documents", "context", "page"):
        assert requests.request(method, f"{server.url}/v1/{route}", timeout=30).status_code == 401


def test_changes_need_a_key_and_an_index(monkeypatch, tmp_path):
    settings = {"allow_changes": True, "allow_anonymous": True}
    for key, index in (("", str(tmp_path)), (KEY, None)):
        monkeypatch.setenv("ZOOMQA_API_KEY", key)
        with pytest.raises(ZoomQAError, match="allow_changes needs"):
            build(settings | {"index": index})


def test_a_page_is_printed_or_refused_with_its_cause(server, tmp_path):
    pdf = write_pdf(tmp_path / "a.pdf", *PAGES).read_bytes()
    printed = server.post("/v1/page?number=3", data=pdf).json()
    assert [word["text"] for word in printed["words"]] == ["Race", "Tom", "ran", "home."]
    assert (printed["pages"], printed["image"][:16]) == (3, "data:image/jpeg;")
    assert error_of(server.post("/v1/page?number=4", data=pdf)) == (422, "the file ends at page 3")
    assert "damaged" in error_of(server.post("/v1/page", data=b"x" * 200_000))[1]
    assert "not come from a PDF" in error_of(server.call("GET", "/v1/page", document_id=STORY))[1]


def test_an_indexed_pdf_is_printed_only_while_it_is_the_same(server, story_index, tmp_path):
    def printed():
        return server.call("GET", "/v1/page", document_id=pdf)

    pdf = write_pdf(tmp_path / "a.pdf", *PAGES)
    Index(story_index).update(pdf)
    try:
        assert printed().json()["words"][0]["text"] == "Rain"
        pdf.symlink_to(pdf.rename(tmp_path / "moved.pdf"))
        assert "has changed or gone" in error_of(printed())[1]
        pdf.unlink()
        assert "has changed or gone" in error_of(printed())[1]
        write_pdf(pdf, *PAGES, [(50, 60, "A page that was never indexed.")])
        assert "has changed or gone" in error_of(printed())[1]
    finally:
        Index(story_index).remove(pdf)
