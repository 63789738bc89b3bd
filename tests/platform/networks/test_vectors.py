import gzip
import struct

import numpy as np
import pytest

from zoomqa import ZoomQAError
from zoomqa.networks.vectors import vector_source, word_vectors
from zoomqa.networks.vocabulary import SPECIAL_WORDS

GLOVE = b"Fox 9.0 9.0\nfox 1.0 -1.0\n. . . 0.5 0.5\nHen -1.0 1.0\n"
BINARY = b"2 2\nfox " + struct.pack("<2f", 1, -1) + b"\nhen " + struct.pack("<2f", -1, 1)
FILES = {
    "glove.txt": GLOVE,
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b" \r\n\r\n"),
    "word2vec.vec": b"4 2\n" + GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE),
    "word2vec.bin": BINARY,
}


def read(path, content):
    path.write_bytes(content)
    return word_vectors(path, (*SPECIAL_WORDS, "fox", "hen"), 2)[len(SPECIAL_WORDS) :]


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_vectors(tmp_path, name):
    np.testing.assert_allclose(read(tmp_path / name, FILES[name]), [[0.5, -0.5], [-0.5, 0.5]])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("short.txt", GLOVE + b"owl 1.0\n", "line 5 doesn't have the 2 numbers"),
        ("cut.bin", BINARY[:-2], "ends too soon"),
        ("nan.txt", b"fox nan 1.0\n", "not a finite number"),
        ("other.txt", b"cat 1.0 1.0\n", "none of the training data's words"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, name, content, cause):
    with pytest.raises(ZoomQAError, match=cause):
        read(tmp_path / name, content)


def test_an_encoder_gives_like_words_like_vectors():
    words = (*SPECIAL_WORDS, "king", "queen", "turnip", "ran")
    king, queen, turnip, _ = word_vectors(vector_source("auto", "Why?"), words, 384)[-4:]
    assert king @ queen > king @ turnip
