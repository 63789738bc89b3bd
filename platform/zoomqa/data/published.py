"""Public data sets, as their publishers lay them out."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import Row, read_csv
from zoomqa.data.examples import Example, answers_in
from zoomqa.documents.document import Document

logger = logging.getLogger(__name__)


def is_squad(content: object) -> bool:
    articles = Row.of("", content).fields.get("data") if isinstance(content, dict) else None
    return isinstance(articles, list) and not any(
        isinstance(each, dict) and "question" in Row.of("", each).fields for each in articles[:1]
    )


def read_squad(path: Path, content: object) -> Iterator[Example]:
    squad = Row.of(str(path), content)
    impossible = 0
    for article_number, article in enumerate(squad.children("data"), start=1):
        for number, paragraph in enumerate(article.children("paragraphs"), start=1):
            document = Document(f"{path.stem}-{article_number}-{number}", paragraph.text("context"))
            for question_number, row in enumerate(paragraph.children("qas"), start=1):
                if row.fields.get("is_impossible") is True:
                    impossible += 1
                else:
                    yield Example.from_row(row, document, f"{document.id}-{question_number}")
    if impossible:
        logger.warning("%s: left out %d questions marked is_impossible", path, impossible)


def read_narrativeqa(folder: Path, split: str | None) -> Iterator[Example]:
    summaries = folder / "third_party" / "wikipedia" / "summaries.csv"
    documents = {
        row.text("document_id"): Document(row.text("document_id"), row.text("summary"))
        for row in read_csv(summaries, [["document_id"], ["summary"]])
    }
    rows = list(read_csv(folder / "qaps.csv", [["document_id"], ["set"], ["question"]]))
    split = _choose_split(folder, split, {row.text("set") for row in rows})
    for number, row in enumerate(rows, start=1):
        if row.text("set") == split:
            document = named_document(row, documents, summaries)
            yield Example.from_row(row, document, f"{document.id[:8]}-{number}")


def named_document(row: Row, documents: dict[str, Document], source: Path) -> Document:
    name = row.text("document_id")
    if name not in documents:
        raise row.error(f'the document "{name}" is not in {source}')
    return documents[name]


def read_fairytaleqa(folder: Path, split: str | None) -> Iterator[Example]:
    splits = {path.name for path in (folder / "questions").iterdir() if path.is_dir()}
    split = _choose_split(folder, split, splits)
    for questions in sorted((folder / "questions" / split).glob("*-questions.csv")):
        name = questions.name.removesuffix("-questions.csv")
        story = folder / "section-stories" / split / f"{name}-story.csv"
        document, sections = _read_story(name, story)
        for row in read_csv(questions, [["question_id"], ["question"], ["answer1"]]):
            marked = re.findall(r"\d+", row.optional("cor_section") or "")
            if unknown := set(marked) - sections.keys():
                raise row.error(f"section {min(unknown)} is not in {story}")
            yield Example(
                id=f"{name}-{row.text('question_id')}",
                question=row.text("question").strip(),
                document=document,
                answers=answers_in(row, "answer1", "answer4"),  # One from each annotator.
                kind=row.optional("attribute1"),
                evidence=tuple(sections[number] for number in marked),
            )


def _read_story(name: str, path: Path) -> tuple[Document, dict[str, tuple[int, int]]]:
    rows = read_csv(path, [["section"], ["text"]])
    texts = {row.text("section").strip(): row.text("text").strip() for row in rows}
    starts = accumulate((len(text) + 2 for text in texts.values()), initial=0)
    sections = {
        number: (start, start + len(text))
        for (number, text), start in zip(texts.items(), starts, strict=False)
    }
    return Document(name, "\n\n".join(texts.values())), sections


def _choose_split(folder: Path, wanted: str | None, splits: set[str]) -> str:
    names = {"val", "valid"} if wanted in ("val", "valid") else {wanted}
    matching = splits if wanted is None else splits & names
    if len(matching) != 1:
        raise ZoomQAError(f"{folder}: name one split, as {folder}:{'|'.join(sorted(splits))}")
    return min(matching)
