"""Training on questions that name no document."""

import pytest

from support import write_lines
from zoomqa import Index, ZoomQAError
from zoomqa.documents.reading.sources import stream_documents
from zoomqa.documents.splitting.passage import Passage
from zoomqa.training.examples import load_examples

PUMPS = "# Pumps\n\nThe **pump** is loud.\n\n| Pump | Weight |\n| - | - |\n| Tern | 2 kg |\n"
ROWS = [
    {"question": "Why did the pump stop?", "answer": "a blocked filter"},
    {"question": "What does the Tern pump weigh?", "answer": "2 kg"},
    {"question": "Who sold the pump?", "answer": "Orla"},
    {"question": "Who ran?", "answer": "Tom", "context": "Tom ran."},
]


@pytest.fixture
def index(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "pumps.md").write_text(PUMPS)
    (folder / "faq.md").write_text("Why did the pump stop? Ask us why a pump may stop. Call us.")
    (folder / "log.md").write_text("It rained. The pump had a blocked filter. We went home.")
    Index(tmp_path / "index").update(folder)
    return str(tmp_path / "index")


def test_each_gets_the_document_that_holds_its_answer(index, tmp_path, caplog):
    table = str(write_lines(tmp_path / "table.jsonl", ROWS))
    stopped, weighed, ran = load_examples(table, unanswerable=False, index=index)
    assert (stopped.document.id.endswith("log.md"), ran.document.text) == (True, "Tom ran.")
    assert "left out 1 questions" in caplog.text
    (file,) = stream_documents([tmp_path / "files" / "pumps.md"])
    held, whole = (Passage.whole(each).regions() for each in (weighed.document, file))
    assert [(r.block, r.plain, r.location) for r in held] == [
        (r.block, r.plain, r.location) for r in whole
    ]
    with pytest.raises(ZoomQAError, match="context"):
        load_examples(table, unanswerable=False, index=None)
