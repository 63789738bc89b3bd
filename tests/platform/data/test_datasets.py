import csv
import json

import pytest

from files import write_sheet
from support import EXAMPLES, STORY, write_lines
from zoomqa import ZoomQAError, load_dataset

CONTEXT = "It rained, so; we left."


def essentials(location):
    return [(e.question, e.document.text, e.answers) for e in load_dataset(location)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "table",
    [
        f'question,context,answer\nWhy?,"{CONTEXT}",rain\n',
        f'\ufeffQuestion;Context;Answer\r\n;;\r\nWhy?;"{CONTEXT}";rain\r\n\r\n',
        f"My questions\n\nANSWER\t question \tdocument\nrain\tWhy?\t{CONTEXT}\n",
        f'sep=,\nquestion, context, answer 1,answer 2,\nWhy?, "{CONTEXT}", rain,,\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, table):
    assert essentials(write(tmp_path / "t.CSV", table)) == [("Why?", CONTEXT, ("rain",))]


@pytest.mark.parametrize("answers", ["rain", ["rain"], {"text": ["rain"]}, [{"text": "rain"}]])
def test_a_json_lines_table(tmp_path, answers):
    path = write_lines(
        tmp_path / "t.jsonl", [{"question": "Why?", "context": CONTEXT, "answers": answers}]
    )
    assert essentials(path) == [("Why?", CONTEXT, ("rain",))]


def test_deeply_nested_answers_give_no_traceback(tmp_path):
    answers = "[" * 700 + '"rain"' + "]" * 700
    path = write(tmp_path / "t.jsonl", f'{{"question": "Q", "context": "a", "answers": {answers}}}')
    assert essentials(path) == [("Q", "a", ("rain",))]


def test_a_cell_may_hold_a_book_and_an_answer_may_be_zero(tmp_path):
    book = "word " * 100_000
    path = write(tmp_path / "t.csv", f"question,context,answer\nHow many?,{book},0\n")
    assert essentials(path) == [("How many?", book, ("0",))]


def test_a_table_may_name_files():
    assert {e.document.text for e in load_dataset(EXAMPLES / "val.csv")} == {STORY.read_text()}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("question,answer\nWhy?,rain", "no header row with the columns question, context"),
        ("question,context,answer\nWhy?,It rained, we left,rain", "row 2: 4 cells under 3"),
        ('question,context,answer\nWhy?,"It rained,rain\nHow?,b,c', "row 2: broken quotes"),
        ("question,context,answer\n,text,rain", 'row 2: "question" is missing'),
        ("question,context,answer\nWhy?,text,", 'has no "answer"'),
        ("question,context,answer,answer\nWhy?,a,b,c", 'two columns named "answer"'),
        ("id,question,context,answer\n1,Why?,a,b\n1,How?,a,b", '2 questions have the id "1"'),
        ("question,file,answer\nWhy?,gone.txt,b", "row 2: .*gone.txt: No such file"),
        ("question,context,answer\n", "holds no questions"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, cause):
    with pytest.raises(ZoomQAError, match=f"t.csv.*{cause}"):
        load_dataset(write(tmp_path / "t.csv", table))


def test_our_layout(tmp_path):
    question = {"id": "q", "document_id": "d", "question": "Why?", "answers": ["a", "b"]}
    write_lines(tmp_path / "documents.jsonl", [{"id": "d", "text": CONTEXT}])
    write_lines(tmp_path / "questions.jsonl", [question | {"kind": "cause", "evidence": [[0, 9]]}])
    (example,) = load_dataset(tmp_path)
    assert (example.id, example.answers, example.kind) == ("q", ("a", "b"), "cause")
    assert example.evidence == ((0, 9),)

    write_lines(tmp_path / "questions.jsonl", [question | {"evidence": [[0, 999]]}])
    with pytest.raises(ZoomQAError, match="inside the document"):
        load_dataset(tmp_path)
    write_lines(tmp_path / "questions.jsonl", [question | {"document_id": "gone"}])
    with pytest.raises(ZoomQAError, match='line 1: the document "gone" is not in'):
        load_dataset(tmp_path)


def test_squad(tmp_path, caplog):
    questions = [
        {"id": "1", "question": "Why?", "answers": [{"text": "rain", "answer_start": 3}]},
        {"id": "2", "question": "Who?", "answers": [], "is_impossible": True},
    ]
    squad = {"data": [{"paragraphs": [{"context": CONTEXT, "qas": questions}]}]}
    path = write(tmp_path / "dev.json", json.dumps(squad))
    assert essentials(path) == essentials(tmp_path) == [("Why?", CONTEXT, ("rain",))]
    assert "left out 1 questions" in caplog.text


def test_narrativeqa(tmp_path):
    write(
        tmp_path / "qaps.csv",
        "document_id,set,question,answer1,answer2,question_tokenized,answer1_tokenized\n"
        "a,train,Who?,Al,Bo,Who ?,Al\nb,valid,Why?,Rain.,Wet,Why ?,Rain .\n",
    )
    write(
        tmp_path / "third_party/wikipedia/summaries.csv",
        "document_id,set,summary,summary_tokenized\na,train,Al ran.,Al ran .\nb,valid,Wet.,Wet .\n",
    )
    assert essentials(f"{tmp_path}:val") == [("Why?", "Wet.", ("Rain.", "Wet"))]
    with pytest.raises(ZoomQAError, match=r"name one split.*train\|valid"):
        load_dataset(tmp_path)


def test_fairytaleqa(tmp_path):
    root = tmp_path / "data-by-train-split"
    write(root / "section-stories/val/fox-story.csv", "section,text\n1,A fox.\n2,It ran.\n")
    write(
        root / "questions/val/fox-questions.csv",
        "question_id,cor_section,attribute1,question,answer1,answer2,answer4\n"
        '1,"1,2",action,What did it do?,ran,fled,It ran.\n',
    )
    (example,) = load_dataset(tmp_path)
    assert (example.id, example.kind, example.answers) == ("fox-1", "action", ("ran", "It ran."))
    assert [example.document.text[slice(*span)] for span in example.evidence] == [
        "A fox.",
        "It ran.",
    ]


ROW = {"question": "Why?", "context": CONTEXT, "answers": ["rain", "it's wet"]}


@pytest.mark.parametrize(
    "content",
    [
        [ROW],
        ROW,
        {"version": 1, "data": [ROW]},
        {name: [value] for name, value in ROW.items()},
        {name: {"0": value} for name, value in ROW.items()},
    ],
)
def test_json_as_it_is_exported(tmp_path, content):
    path = write(tmp_path / "t.json", json.dumps(content, indent=1))
    assert essentials(path) == [("Why?", CONTEXT, ("rain", "it's wet"))]


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("""['rain', "it's wet"]""", ("rain", "it's wet")),
        ("['rain' 'wet']", ("rain", "wet")),
        ('["caf\\u00e9"]', ("café",)),
        ("[{'text': 'rain', 'answer_start': 3}, {'text': 'wet'}]", ("rain", "wet")),
        ("{'text': ['rain'], 'answer_start': [3]}", ("rain",)),
        ("[1921, 1922]", ("1921", "1922")),
        ("[a-z]", ("[a-z]",)),
    ],
)
def test_a_list_in_a_cell_of_csv_or_excel(tmp_path, cell, answers):
    rows = [["My questions"], ["Question", "Context", "Answers"], ["Why?", CONTEXT, cell]]
    with (tmp_path / "t.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    for path in (tmp_path / "t.csv", write_sheet(tmp_path / "t.xlsx", "Set", rows)):
        assert essentials(path) == [("Why?", CONTEXT, answers)]


def test_a_list_that_can_not_be_read_is_refused(tmp_path):
    with pytest.raises(ZoomQAError, match='row 2: "answers" is a list'):
        load_dataset(write(tmp_path / "t.csv", "question,context,answers\nWhy?,a,['x' None]"))


def test_a_row_with_no_answer_is_an_unanswerable_question(tmp_path, caplog):
    path = write(tmp_path / "t.csv", "question,context,answers\nWho?,a,[]\nHow?,a,\nWhy?,a,rain")
    assert [(e.id, e.answers) for e in load_dataset(path)] == [("3", ("rain",))]
    assert "left out 2 questions" in caplog.text
    assert [e.answers for e in load_dataset(path, need_answers=False)] == [(), (), ("rain",)]


def test_a_title_is_not_taken_for_the_document(tmp_path):
    write(tmp_path / "story.txt", CONTEXT)
    path = write(tmp_path / "t.csv", "question,document,file,answer\nWhy?,A Story,story.txt,rain")
    assert essentials(path) == [("Why?", CONTEXT, ("rain",))]


def test_a_quote_in_a_tsv_cell_swallows_no_row(tmp_path):
    table = 'question\tcontext\tanswer\nWho?\t"Stop, said Tom.\tTom\nHow long?\tIt is 5"\t5\n'
    assert essentials(write(tmp_path / "t.tsv", table)) == [
        ("Who?", '"Stop, said Tom.', ("Tom",)),
        ("How long?", 'It is 5"', ("5",)),
    ]
    quoted = 'question\tcontext\tanswer\nWho?\t"Two\nlines"\tTom\n'
    assert essentials(write(tmp_path / "t.tsv", quoted)) == [("Who?", "Two\nlines", ("Tom",))]
