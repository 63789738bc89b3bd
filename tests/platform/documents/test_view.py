import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import STORY
from zoomqa import Document, ZoomQAError, read_documents
from zoomqa.documents.showing.view import Stretch, view_around
from zoomqa.documents.splitting.passage import Passage

(DOCUMENT,) = read_documents(STORY)
LAST = len(DOCUMENT.text.rstrip()) - 1


@given(st.integers(0, LAST), st.integers(0, 500), st.integers(10, 3000))
def test_a_view_is_the_documents_own_text_in_whole_blocks(start, length, characters):
    view = view_around([Passage.whole(DOCUMENT)], Stretch(start, start + length, characters))
    assert view["text"] == DOCUMENT.text[view["start"] : view["end"]]
    assert DOCUMENT.text[start : start + length].strip(" \n#") in view["text"]
    spans = {(block.start, block.end) for block in DOCUMENT.structure.blocks}
    assert {(block["start"], block["end"]) for block in view["blocks"]} <= spans
    assert view["more_after"] == (view["end"] <= LAST)


def test_one_endless_paragraph_is_cut():
    passages = [Passage.whole(Document("d", "word " * 100_000))]
    view = view_around(passages, Stretch(250_000, 250_010, 100))
    assert len(view["text"]) < 5000
    assert view["more_before"] and view["more_after"]
    with pytest.raises(ZoomQAError, match="past the document's end"):
        view_around(passages, Stretch(600_000, 600_000))
