"""Pretrained word vectors: from a GloVe or word2vec file, or a hub encoder's embedding table."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np
import safetensors
from tokenizers import Tokenizer

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.networks.vocabulary import SPECIAL_WORDS
from zoomqa.pretrained import hub
from zoomqa.settings.selector import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from zoomqa.text.words import is_japanese

_SPREAD = 0.5  # The standard deviation that vectors of any origin are brought to.
_MISSING_RANGE = 0.05  # ConZNet, section 3.3.


def vector_source(name: str, sample: str) -> Path | None:
    """A file of vectors, or an encoder's folder. `sample` shows the language."""
    if name == "random":
        return None
    if name == "auto":
        name = MULTILINGUAL_ENCODER if is_japanese(sample) else ENGLISH_ENCODER
    if Path(name).suffix.lower() in (".txt", ".vec", ".bin", ".gz") and not Path(name).exists():
        raise ZoomQAError(f"{name}: no such file")
    return Path(name) if Path(name).is_file() else hub.fetch(name)


@lru_cache(maxsize=1)  # The trials of a sweep mostly ask for the same.
def word_vectors(source: Path | None, words: tuple[str, ...], dimensions: int) -> np.ndarray:
    """Shape: (words, dimensions)."""
    generator = np.random.default_rng(0)
    if source is None:
        return generator.normal(0, _SPREAD, (len(words), dimensions)).astype(np.float32)
    wanted = words[len(SPECIAL_WORDS) :]
    found = _from_file(source, wanted) if source.is_file() else _from_encoder(source, wanted)
    if not found:
        raise ZoomQAError(f"{source}: has a vector for none of the training data's words")
    table = generator.uniform(-_MISSING_RANGE, _MISSING_RANGE, (len(words), dimensions))
    rows = [row for row, word in enumerate(words) if word in found]
    table[rows] = _resized(np.stack([found[words[row]] for row in rows]), dimensions)
    return table.astype(np.float32)


def _resized(vectors: np.ndarray, dimensions: int) -> np.ndarray:
    if vectors.shape[1] > dimensions:
        vectors = vectors - vectors.mean(axis=0)
        vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:dimensions].T
    vectors = vectors * _SPREAD / max(vectors.std(), 1e-9)
    return np.pad(vectors, ((0, 0), (0, dimensions - vectors.shape[1])))


def _from_encoder(folder: Path, words: Sequence[str]) -> Mapping[str, np.ndarray]:
    """A word's vector is the mean of its pieces'."""
    try:
        with safetensors.safe_open(folder / "model.safetensors", "pt") as weights:
            name = next(n for n in weights.keys() if n.endswith("word_embeddings.weight"))  # noqa: SIM118
            table = weights.get_tensor(name).float().numpy()
        tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    except (OSError, StopIteration, safetensors.SafetensorError) as error:
        raise ZoomQAError(f"{folder}: not a BERT-like encoder ({first_line(error)})") from error
    tokenizer.no_padding()
    pieces = tokenizer.encode_batch(list(words), add_special_tokens=False)
    return {w: table[p.ids].mean(axis=0) for w, p in zip(words, pieces, strict=True) if p.ids}


def _from_file(path: Path, words: Sequence[str]) -> Mapping[str, np.ndarray]:
    """Streams the file. A word in lower case is preferred to the same with capitals."""
    wanted, found = set(words), {}
    name = path.name.lower()
    read = _binary_rows if name.endswith((".bin", ".bin.gz")) else _text_rows
    try:
        with (gzip.open if name.endswith(".gz") else open)(path, "rb") as file:
            for word, vector in read(cast(BufferedReader, file), wanted):
                if word in wanted or word.lower() not in found:
                    found[word.lower()] = vector
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        cause = first_line(error)[:120]
        raise ZoomQAError(f"{path}: not GloVe or word2vec vectors ({cause})") from error
    if not all(np.isfinite(vector).all() for vector in found.values()):
        raise ZoomQAError(f"{path}: a vector holds something that is not a finite number")
    return found


def _text_rows(file: BufferedReader, wanted: set[str]) -> Iterator[tuple[str, np.ndarray]]:
    numbered = enumerate((line.decode("utf-8-sig").strip(" \t\r\n") for line in file), start=1)
    rows = ((number, line.replace("\t", " ").split(" ")) for number, line in numbered if line)
    first = next(rows, (0, []))
    has_header = len(first[1]) == 2 and all(map(str.isdigit, first[1]))
    size = int(first[1][1]) if has_header else len(first[1]) - 1
    if size < 1:
        raise ValueError("expected a word and its numbers, with spaces between them")
    for number, fields in rows if has_header else chain([first], rows):
        if len(fields) <= size or (len(fields) > size + 1 and _is_number(fields[-size - 1])):
            raise ValueError(
                f"line {number} doesn't have the {size} numbers that line {first[0]} sets"
            )
        word = " ".join(fields[:-size])  # A few of GloVe's words have spaces in them.
        if word.lower() in wanted:
            yield word, np.array(fields[-size:], dtype=np.float32)


def _is_number(field: str) -> bool:
    return field.lstrip("-").replace(".", "", 1).isdigit() and "." in field


def _binary_rows(file: BufferedReader, wanted: set[str]) -> Iterator[tuple[str, np.ndarray]]:
    count, size = map(int, file.readline(100).split())
    for _ in range(count):
        letters = bytearray()
        while (letter := file.read(1)) not in (b" ", b""):
            letters += letter
        numbers = file.read(4 * size)
        if len(numbers) < 4 * size:
            raise ValueError("it ends too soon")
        # word2vec cuts long words in the middle of a letter.
        if (word := letters.decode(errors="replace").strip()).lower() in wanted:
            yield word, np.frombuffer(numbers, "<f4")
