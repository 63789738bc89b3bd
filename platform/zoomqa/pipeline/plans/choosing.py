"""From the probability of each intent to the one that is acted on."""

from zoomqa.text import intents
from zoomqa.text.intents import PLAIN, Intent, IntentTagger, shipped_tagger

# The first that reaches its probability counts. It is low where the reader has the last word, and
# high where a request is refused.
_LEAST = {
    intents.FOLLOW_UP: 0.04,
    intents.WRITING: 0.6,
    intents.MENTIONS: 0.45,
    intents.COMPARISON: 0.4,
    intents.SURVEY: 0.55,
    intents.CALCULATION: 0.02,
}


def intent_of(
    question: str, *, in_conversation: bool = False, tagger: IntentTagger | None = None
) -> Intent:
    tagger = tagger or shipped_tagger()
    odds = tagger.probabilities(question)
    if not in_conversation:  # It is then taken as it stands.
        odds[intents.LOOK_UP] += odds.pop(intents.FOLLOW_UP, 0)
    for name, least in _LEAST.items():
        if odds.get(name, 0) >= least:
            return Intent(name, round(odds[name], 4), tagger.spans(question, name))
    return PLAIN
