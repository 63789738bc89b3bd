import pytest

from zoomqa.pipeline.features import text_features

CONTEXT = "Ask Tern & Sons for 3.50 at /srv/a, or Ann Lee. It speaks TLSv1.2 and is classed EAR99."


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((a, 1) for a in ["3.5", "50", "/srv/b", "Bob", "Ann Leigh", "https://a.b/c", "EAS99"]),
        *((a, 0) for a in ["3.50", "Ann Lee", "TLSv1.2", "EAR99"]),
    ],
)
def test_a_particular_that_the_evidence_lacks_is_invented(answer, expected):
    assert text_features("Who sells it?", answer, CONTEXT, CONTEXT)["invented"] == expected


@pytest.mark.parametrize(
    ("code", "support", "missing", "elsewhere"),
    [
        ("max_size", "min_size is 4.", 1, 1),
        ("--max-size", "MAX_SIZE is 4.", 0, 0),
        ("KX-4419", "KX-4410 is 4.", 1, 1),
        ("KX-4411", "KX-4410 is 4.", 0, 1),
        ("2025-0171", "2025-0117 is 4.", 1, 1),
        *(("2025", f"{date} is 4.", 0, 0) for date in ("Oct-25", "3/10/25", "FY25")),
        ("2025", "Oct-24 is 25.", 1, 1),
        ("the size", "KX-4410 is 4.", 0, 0),
    ],
)
def test_one_code_does_not_answer_for_another(code, support, missing, elsewhere):
    features = text_features(f"What is {code}?", "4", f"KX-4411 is 5. {support}", support)
    assert (features["asked_code_missing"], features["asked_code_elsewhere"]) == (
        missing,
        elsewhere,
    )
