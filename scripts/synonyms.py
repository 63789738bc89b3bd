"""Makes the table that `zoomqa.text.synonyms` reads, from the English encoder's word vectors.

python scripts/synonyms.py
"""

from collections import defaultdict

import numpy as np
from safetensors.numpy import save_file

from zoomqa.pretrained import int8
from zoomqa.pretrained.copies import tokenizer_in
from zoomqa.pretrained.vectors import word_vectors
from zoomqa.settings.selector import ENGLISH_ENCODER
from zoomqa.text.synonyms import TABLE
from zoomqa.text.words import content_terms

_NEIGHBOURS = 16
_FEWEST_LETTERS = 3
_BLOCKS = 16  # All the cosines at once would take a gigabyte.


def main() -> None:
    terms, vectors = _term_vectors(ENGLISH_ENCODER)
    neighbours, cosines = [], []
    for block in np.array_split(vectors, _BLOCKS):
        similarity = block @ vectors.T
        nearest = np.argsort(-similarity)[:, 1 : 1 + _NEIGHBOURS]  # The first is the term itself.
        neighbours.append(nearest.astype(np.uint16))
        cosines.append(np.take_along_axis(similarity, nearest, axis=1).astype(np.float16))
    tables = {"neighbours": np.concatenate(neighbours), "cosines": np.concatenate(cosines)}
    save_file(tables, TABLE, {"terms": " ".join(terms)})


def _term_vectors(encoder: str) -> tuple[list[str], np.ndarray]:
    """A term's vector has the direction of the sum of its words'."""
    table, rows = word_vectors(encoder), defaultdict(list)
    for word, row in sorted(tokenizer_in(int8.converted(encoder)).get_vocab().items()):
        if word.isascii() and word.isalpha() and len(word) >= _FEWEST_LETTERS:
            for term in content_terms(word):
                rows[term].append(row)
    sums = np.stack([table[own].sum(axis=0) for own in rows.values()])
    return list(rows), sums / np.linalg.norm(sums, axis=1, keepdims=True)


if __name__ == "__main__":
    main()
