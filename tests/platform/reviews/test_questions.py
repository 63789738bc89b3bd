import openpyxl
import pytest

from zoomqa import ZoomQAError
from zoomqa.reviews.questions import read_questions

A, B, C = QUESTIONS = ["If it is late, who pays?", "Is the cap over 1,000?", "Governing law"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", f"\ufeff{A}\r\n\r\n  {B} \r\n{C}"),
        ("q", f"Questions:\n{A}\n{B}\n{C}\n"),
        ("q.txt", f"Supplier review\n\n{A}\n{B}\n{C}\n"),
        ("q.txt", f"Supplier review\n1. {A}\n(2) {B}\nQ3:{C}\n"),
        ("q.md", f"# Money\n- If it is late,\n  who pays?\n* [ ] {B}\n---\n## Law\n• {C}\n"),
        ("q.csv", f"{A}\n{B}\n{C}\n"),
        ("q.csv", f'"{A}"\n"{B}"\n{C}\n'),
        ("q.csv", f'1,"{A}"\n2,"{B}"\n3,{C}\n'),
        ("q.csv", f'1, "{A}"\n2, "{B}"\n3, {C}\n'),
        ("q.csv", f"Review;\n;\nFees;{A}\nFees;{B}\nLaw;{C}\n"),
        ("q.CSV", f"Review\n\nNo; QUESTIONS ;Why?\n1;{A};x?\n;;\nMore;;\n2;{B};\n3;{C};\n"),
        ("q.tsv", f"Question\n{A}\n{B}\n{C}\n"),
    ],
)
def test_a_list_or_a_table_gives_its_questions(tmp_path, name, text):
    (path := tmp_path / name).write_bytes(text.encode())
    assert read_questions(path) == QUESTIONS


@pytest.mark.parametrize("above", [[], [["Review"], []], [["Review"], ["No", "Question"]]])
def test_so_does_a_workbook(tmp_path, above):
    book = openpyxl.Workbook()
    book.active.append(["Fill in the next sheet."])
    sheet = book.create_sheet()
    for row in [*above, *enumerate(QUESTIONS)]:
        sheet.append(row)
    book.save(tmp_path / "q.xlsx")
    assert read_questions(tmp_path / "q.xlsx") == QUESTIONS


@pytest.mark.parametrize(
    "lines", [[C, A], [C, "", "Term", "", A], ["1.5 times what?", "-5 is what?", "A. Smith's fee?"]]
)
def test_what_may_be_a_question_is_kept_whole(tmp_path, lines):
    (path := tmp_path / "q.txt").write_text("\n".join(lines))
    assert read_questions(path) == list(filter(None, lines))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.txt", "\n \n", "holds no questions"),
        ("q.txt", "Who?\n" * 201, "201 questions, over the limit of 200"),
        ("q.txt", "Who?\n" + "a" * 20_001, "question 2: the question has 20,001 characters"),
        ("q.csv", "Who?,When?\nWhy?,How?\n", 'under the header "Question"'),
        ("q.pdf", "Who?", "the questions are a .txt or .md list"),
    ],
    ids=range(5),
)
def test_a_fault_is_named(tmp_path, name, text, cause):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(ZoomQAError, match=cause):
        read_questions(path)
