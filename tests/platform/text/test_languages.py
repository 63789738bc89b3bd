import pytest

from zoomqa.text.languages import is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Was kostet das Ticket?",
        "Qui a construit le pont ?",
        "¿Adónde se mudó el dueño?",
        "Где мост?",
    ],
)
def test_other_languages(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    ["max connections default?", "Is Renée in São Paulo?", "Zoë ran.", "Müller | Köln | 3", "42"],
)
def test_english_keywords_and_names(text):
    assert not is_foreign(text)
