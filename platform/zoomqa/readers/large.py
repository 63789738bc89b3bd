"""`--reader large`: a model three times the default's size, used as it was published."""

from zoomqa.readers.prompts import FLAN
from zoomqa.readers.seq2seq import Seq2SeqReader

MODEL = "google/flan-t5-large"


class LargeReader(Seq2SeqReader):
    def __init__(self, name: str, *, threads: int | None = None) -> None:
        super().__init__(MODEL, threads=threads, prompts=FLAN)
        self.calibrations = ("large", *self.calibrations)
