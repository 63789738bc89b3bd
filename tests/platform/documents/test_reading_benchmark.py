"""The benchmark of reading counts a lost word, and not a broken one."""

from reading import lost_words, words_of


def test_a_missing_word_is_lost_and_a_broken_one_is_not():
    theirs = words_of("The ﬁrst pay-\nment is the lastline, 10 6, of other fees")
    ours = words_of("first payment is the last line, 10⁶, of other, with a note")
    assert lost_words(theirs, ours) == {"the": 1, "fees": 1}
