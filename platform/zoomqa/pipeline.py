"""The Python API: the stages, loaded and joined."""

from collections.abc import Iterator, Sequence
from os import PathLike

from zoomqa import stages
from zoomqa.answer import Answer
from zoomqa.data.documents import Document, read_documents
from zoomqa.data.examples import Example
from zoomqa.errors import ZoomQAError
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader
from zoomqa.saved import SavedModel
from zoomqa.selectors import load_selector
from zoomqa.selectors.base import Query

MAX_TOP = 20
_BATCH_QUESTIONS = 64


class ZoomQA:
    """Answers questions about documents.

    >>> ZoomQA().ask("Why did the dam fail?", "report.pdf").answer

    `model` is a folder made by training; the default ships with the package. `selector`
    ("policy", "bm25" or "all"), `reader` (a hub name, a folder or a `Reader`) and `sentences`
    each replace that part of the model.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        selector: str = "policy",
        reader: str | Reader | None = None,
        sentences: int | None = None,
    ) -> None:
        saved = SavedModel.load(model)
        self._selector = load_selector(selector, saved, sentences)
        self._reader = load_reader(reader or saved.settings.reader)

    def ask(
        self, question: str, *documents: Document | str | PathLike[str], top: int = 1
    ) -> Answer:
        """Each of `documents` is a `Document`, or the path of a file or folder.

        `top` is the most answers to give: the best one, and the rest as `alternatives`.
        """
        if not 1 <= top <= MAX_TOP:
            raise ZoomQAError(f"top must be from 1 to {MAX_TOP}")
        given = [document for document in documents if isinstance(document, Document)]
        given += read_documents(*(path for path in documents if not isinstance(path, Document)))
        query = Query.about(question, given)
        for document in given:
            self._reader.check_language(document.text, document.id)
        self._reader.check_language(question, "the question")
        return self._answer([query], top)[0]

    def predict(self, examples: Sequence[Example]) -> Iterator[Answer]:
        """Answers a data set's questions in order, in batches."""
        queries = queries_of(examples)
        check_language(self._reader, examples)
        for start in range(0, len(queries), _BATCH_QUESTIONS):
            yield from self._answer(queries[start : start + _BATCH_QUESTIONS])

    def _answer(self, queries: Sequence[Query], top: int = 1) -> list[Answer]:
        return stages.read(self._reader, stages.select(self._selector, queries, top))


def queries_of(examples: Sequence[Example]) -> list[Query]:
    queries = []
    for example in examples:
        try:
            queries.append(Query.about(example.question, [example.document]))
        except ZoomQAError as error:
            raise ZoomQAError(f"question {example.id}: {error}") from error
    return queries


def check_language(reader: Reader, examples: Sequence[Example]) -> None:
    for document in dict.fromkeys(example.document for example in examples):
        reader.check_language(document.text, document.id)
