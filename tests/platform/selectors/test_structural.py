import pytest

from zoomqa import Document, Query
from zoomqa.selectors.observer import Observer
from zoomqa.settings import SelectorSettings

MANUAL = Document(
    "manual.md",
    "## max_size\n\nIt is 5.\n\n## Colours\n\nChoose from:\n\n- red\n\n"
    "| Code | Gives |\n| --- | --- |\n| %d | the day |\n| %D | the date |\n",
)


@pytest.mark.parametrize(
    ("question", "feature", "words"),
    [
        ("What is max_size?", "symbols_in_label", "It is 5."),
        ("What is max_size?", "heading_coverage", "It is 5."),
        ("What can I choose?", "lead_coverage", "red"),
        ("What can I choose?", "introduces", "Choose from:"),
        ("What can I choose?", "is_item", "red"),
        ("What is %D?", "symbols", "the date"),
    ],
)
def test_structure_singles_out_a_region(question, feature, words):
    query = Query.about(question, [MANUAL])
    (seen,) = Observer(SelectorSettings()).observe([query])
    column = seen.features([feature])[:, 0]
    assert column.min() == 0
    assert words in query.regions()[column.argmax()].text
