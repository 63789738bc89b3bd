"""Running the recogniser over a collection: in this process, or on Ray Data when it is large."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain

from tqdm import tqdm

from zoomqa.causal.recogniser import Recogniser
from zoomqa.cluster import ray_session
from zoomqa.cluster.mapping import on_tasks
from zoomqa.core.batches import batched_by_size
from zoomqa.documents.document import Document
from zoomqa.index.records import document_records
from zoomqa.index.store import Record

logger = logging.getLogger(__name__)

# Below this, starting Ray takes about as long as it saves.
RAY_FROM_CHARACTERS = 5_000_000
_WAVE_CHARACTERS = 20_000_000  # How much of a collection is in memory at once.
_BLOCK_CHARACTERS = 500_000

Extractor = Callable[[Iterable[Document], Recogniser], Iterator[Record]]


def extract_here(documents: Iterable[Document], recogniser: Recogniser) -> Iterator[Record]:
    return chain.from_iterable(document_records(document, recogniser) for document in documents)


def extract(
    documents: Iterable[Document], recogniser: Recogniser, address: str | None = None
) -> Iterator[Record]:
    with ExitStack() as stack:
        bar = stack.enter_context(
            tqdm(total=0, desc="indexing", unit="document", disable=None, leave=False)
        )
        for wave in batched_by_size(documents, _WAVE_CHARACTERS, _characters):
            bar.total += len(wave)
            if address or sum(map(_characters, wave)) >= RAY_FROM_CHARACTERS:
                stack.enter_context(ray_session(address))
                results = _on_ray(wave, recogniser)
            else:
                results = (document_records(document, recogniser) for document in wave)
            for records in results:
                bar.update()
                yield from records


def _on_ray(documents: list[Document], recogniser: Recogniser) -> Iterator[list[Record]]:
    logger.info("extracting from %d documents on Ray Data", len(documents))

    def work(block: list[Document]) -> list[list[Record]]:
        return [document_records(document, recogniser) for document in block]

    blocks = batched_by_size(documents, _BLOCK_CHARACTERS, _characters)
    return chain.from_iterable(on_tasks(work, blocks))


def _characters(document: Document) -> int:
    return len(document.text)
