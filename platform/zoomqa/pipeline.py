"""The Python API: the stages, loaded and joined."""

from collections.abc import Iterator, Sequence
from os import PathLike

from zoomqa import stages
from zoomqa.answer import Answer
from zoomqa.data.documents import Document, stream_documents
from zoomqa.data.examples import NO_DOCUMENT, Example
from zoomqa.errors import ZoomQAError
from zoomqa.index.index import Index, open_index
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader
from zoomqa.retrieval import Retriever
from zoomqa.saved import SavedModel
from zoomqa.selectors import load_selector
from zoomqa.selectors.base import Query

_BATCH_QUESTIONS = 64


class ZoomQA:
    """Answers questions about documents.

    >>> ZoomQA().ask("Why did the dam fail?", "report.pdf").answer

    `model` is a folder made by training; the default ships with the package. `selector`
    ("policy", "bm25" or "all"), `reader` (a hub name, a folder or a `Reader`) and `sentences`
    each replace that part of the model, as `theta` does its threshold for causal relations.
    `index` supplies the relations, and the passages for questions that name no document.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        selector: str = "policy",
        reader: str | Reader | None = None,
        sentences: int | None = None,
        index: Index | str | PathLike[str] | None = None,
        theta: float | None = None,
    ) -> None:
        saved = SavedModel.load(model)
        self._retriever = Retriever(saved.settings.but(theta=theta), open_index(index))
        self._selector = load_selector(selector, saved, sentences)
        self._reader = load_reader(reader or saved.settings.reader)

    def ask(
        self, question: str, *documents: Document | str | PathLike[str], top: int = 1
    ) -> Answer:
        """Each of `documents` is a `Document`, or the path of a file or folder.

        `top` is the most answers to give: the best one, and the rest as `alternatives`.
        """
        query = Query.about(question, list(stream_documents(documents)), top=top)
        stages.require_readable(self._reader, query)
        return self._answer([query])[0]

    def predict(self, examples: Sequence[Example]) -> Iterator[Answer]:
        """Answers a data set's questions in order, in batches."""
        queries = queries_of(examples)
        check_language(self._reader, examples)
        for start in range(0, len(queries), _BATCH_QUESTIONS):
            yield from self._answer(queries[start : start + _BATCH_QUESTIONS])

    def _answer(self, queries: Sequence[Query]) -> list[Answer]:
        retrieved = self._retriever.retrieve(queries)
        return stages.read(self._reader, stages.select(self._selector, retrieved))


def queries_of(examples: Sequence[Example]) -> list[Query]:
    queries = []
    for example in examples:
        try:
            documents = [] if example.document is NO_DOCUMENT else [example.document]
            queries.append(Query.about(example.question, documents))
        except ZoomQAError as error:
            raise ZoomQAError(f"question {example.id}: {error}") from error
    return queries


def check_language(reader: Reader, examples: Sequence[Example]) -> None:
    reader.check_language(" ".join(example.question for example in examples), "the questions")
    for document in dict.fromkeys(example.document for example in examples):
        reader.check_language(document.text, document.id)
