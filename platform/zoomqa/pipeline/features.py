"""What confidence is estimated from. The features' names and meanings are part of a calibration."""

import math

from zoomqa.core.answer import Reading
from zoomqa.pipeline.confidence import BIAS, Features, Scorer
from zoomqa.pipeline.grounding import is_grounded, missing_codes
from zoomqa.text.languages import is_foreign
from zoomqa.text.questions import asks_for_cause, is_yes_or_no, states_cause, verdict_of
from zoomqa.text.words import content_terms, is_japanese

# Not every reader or selector gives these, so a calibration has a scorer without each group.
OF_LIKELIHOOD = frozenset({"reader", "first_token", "least_token"})
OF_DOUBT = frozenset({"doubt", "doubt_log_odds", "log_doubt", "check", "verified"})
OF_THE_ANSWER = frozenset(
    {"yes_or_no", "has_verdict", "says_no", "invented", "cause_echoes_question"}
    | {"answer_in_evidence", "answer_in_question", "answer_length"}
)
OF_THE_POLICY = "best_"  # It begins their names.
# Each is a reason for doubt, but so rare that a few lucky answers could make it look reassuring.
WARNING_SIGNS = frozenset(
    {"invented", "asked_code_missing", "asked_code_elsewhere"}
    | {"cause_unstated", "cause_echoes_question", "cause_of_another"}
)

_FLOOR = 1e-3
_MOST_LOG_ODDS = 12


def needs_policy(scorer: Scorer) -> bool:
    """If so, it suits only the policy that it was fitted to."""
    return any(name.startswith(OF_THE_POLICY) for name in scorer.needs)


def reader_features(reading: Reading, verified: float | None = None) -> Features:
    features = {
        "reader": math.log(max(reading.confidence, _FLOOR)),
        "doubt": reading.doubt,
        "doubt_log_odds": math.log((reading.doubt + _FLOOR) / (1 - reading.doubt + _FLOOR)),
    }
    if tokens := reading.log_probabilities:
        features |= {"first_token": math.exp(tokens[0]), "least_token": math.exp(min(tokens))}
    if verified is not None:
        features["verified"] = _bounded(verified)
    if reading.check is not None:
        features["check"] = _bounded(reading.check)
        # A chat model's doubt still tells at one in ten thousand, far below the floor above.
        features["log_doubt"] = math.log(max(reading.doubt, math.exp(-_MOST_LOG_ODDS)))
    return features


def _bounded(log_odds: float) -> float:
    return max(min(log_odds, _MOST_LOG_ODDS), -_MOST_LOG_ODDS)


def text_features(question: str, answer: str, context: str, support: str) -> Features:
    """`support` is the part of the context that the answer rests on."""
    asked, said, read, near = (set(content_terms(t)) for t in (question, answer, context, support))
    in_support = len(asked & near) / len(asked) if asked else 1.0
    echoed = len(said & asked) / len(said) if said else 0.0
    is_why, has_cause = asks_for_cause(question), states_cause(support)
    knows_clues = is_japanese(context) or not is_foreign(context)  # Such as "because".
    return {
        BIAS: 1.0,
        "yes_or_no": float(is_yes_or_no(answer)),
        "has_verdict": float(bool(verdict_of(answer))),
        "says_no": float(verdict_of(answer) == "no"),
        "question_in_evidence": len(asked & read) / len(asked) if asked else 1.0,
        "question_in_support": in_support,
        "answer_in_evidence": len(said & read) / len(said) if said else 0.0,
        "answer_in_question": echoed,
        "answer_length": math.log1p(len(said)),
        "evidence_length": math.log1p(len(read)),
        "invented": float(not is_grounded(answer, question, context)),
        "asked_code_missing": float(bool(missing_codes(question, context))),
        "asked_code_elsewhere": float(bool(missing_codes(question, support))),
        "cause_unstated": float(is_why and knows_clues and not has_cause),
        "cause_echoes_question": is_why * echoed,
        "cause_of_another": is_why * has_cause * (1 - in_support),
    }
