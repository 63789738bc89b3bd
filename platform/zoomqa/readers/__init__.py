"""Readers write an answer from a question and the selected regions."""

from zoomqa.readers.base import Reader


def load_reader(reader: str | Reader, threads: int | None = None) -> Reader:
    if not isinstance(reader, str):
        return reader
    from zoomqa.readers.seq2seq import Seq2SeqReader

    return Seq2SeqReader(reader, threads=threads)
