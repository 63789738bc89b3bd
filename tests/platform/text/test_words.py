import subprocess
import sys

from zoomqa.text.words import content_terms, words


def test_words_keep_accents_however_they_are_encoded():
    assert words("Zürich's CAFÉ") == words("Zu\u0308rich's CAFE\u0301") == ["zürich", "s", "café"]


def test_content_terms_are_stems_of_content_words():
    assert content_terms("Why were the boilers leaking?") == ["boiler", "leak"]


def test_japanese_goes_through_mecab():
    assert words("雨が降った。") == ["雨", "が", "降っ", "た"]
    assert content_terms("なぜ雨が降ったのですか") == ["雨", "降る"]


def test_without_mecab_english_works_and_japanese_names_the_extra():
    script = """
import sys; sys.modules["fugashi"] = None
from zoomqa.text.words import words
print(words("The capital is written 東京 in Japanese")[4])
words("雨が降った")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "東京\n"
    assert "zoomqa[ja]" in result.stderr.splitlines()[-1]
