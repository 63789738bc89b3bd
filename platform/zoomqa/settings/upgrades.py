"""Brings what an earlier release saved up to date, so that no other module has to know of it."""

from collections.abc import Mapping
from typing import Any

# A policy of format version 1 observes these features, and does not name them.
VERSION_1_FEATURES = (
    "bm25", "coverage", "coverage_behind", "coverage_ahead", "coverage_around", "bigrams",
    "novelty", "cosine", "match", "match_gap", "match_rank", "match_behind", "match_ahead",
    "match_around", "match_around_gap", "main_clause_match", "last_clause_match",
    "close_matches", "match_place", "cause_coverage", "cause_words", "position", "length",
    "paragraph_start", "continuity", "quote", "opens_quote", "asks", "cause_clue",
    "result_clue", "pronoun", "sequel", "contrast", "number", "name", "question_why",
    "question_how", "question_who", "question_where", "question_when", "question_happened",
    "question_did", "question_feel", "question_will", "question_after", "question_because",
    "question_before",
)  # fmt: skip

# For each recipe, the settings that are gone.
_REMOVED = {
    "selector": {"likelihood_weight", "restraint", "entropy", "kl_weight"},
    "reader": {"own_picks", "self_critical", "draws"},
    "conznet": {"baseline"},
}
# For each recipe, how it behaved before a setting existed, where that is not today's default.
_PLAIN_DECODER = {"continuation": False, "block_trigrams": False}
_EARLIER_BEHAVIOUR: dict[str, dict[str, Any]] = {
    "selector": {"reward": "rouge", "may_stop": False},
    "why": _PLAIN_DECODER,
    "conznet": {**_PLAIN_DECODER, "pretrain_epochs": 0, "sentence_matches": False},
}
# The selector's defaults in a run of `all` from before it kept documents to test on.
_EARLIER_STEP = {"reader": "fast", "metric": "val_rougeL", "word_price": 0.0005}


def upgraded(recipe: str, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Saved settings, with today's names and values, and with those that were added since."""
    return _EARLIER_BEHAVIOUR.get(recipe, {}) | translated(recipe, saved)


def translated(recipe: str, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Saved settings, with today's names and values."""
    settings = {name: saved[name] for name in saved if name not in _REMOVED.get(recipe, ())}
    if recipe == "all":
        return settings if "test_share" in saved else _earlier_all(settings)
    for name in ("reader", "reward_reader"):
        if recipe in ("selector", "reader") and settings.get(name) == "default":
            settings[name] = "fast"  # It was the default then.
    if recipe == "selector" and settings.get("algorithm") == "replay":
        settings |= {"algorithm": "reinforce", "may_stop": True}
    if saved.get("own_picks") and saved.get("selector") not in ("bm25", "all"):
        settings["sample_size"] = 0
    if _has_theta_of_tf_idf(saved):
        settings["min_tf_idf"] = settings.pop("theta")
    return settings


def _earlier_all(saved: Mapping[str, Any]) -> dict[str, Any]:
    """It holds its steps' settings as they were typed, so a number may be text."""
    settings = {**saved, "test_share": 0, "selector": _EARLIER_STEP | saved.get("selector", {})}
    for step in settings.keys() & _REMOVED.keys():
        own = {"min_tf_idf" if name == "theta" else name: v for name, v in settings[step].items()}
        settings[step] = translated(step, own)
    return settings


def _has_theta_of_tf_idf(saved: Mapping[str, Any]) -> bool:
    """A sweep saves only the settings that were given. There it shows only by being no cosine."""
    if saved.get("theta") is None or "min_tf_idf" in saved:
        return False
    return saved["theta"] >= 1 or saved.keys() >= {"chunk_words", "max_causes", "passages"}


def features_in(manifest: Mapping[str, Any]) -> tuple[str, ...]:
    """The features that a model's manifest names, or that its policy had before they were named."""
    unnamed = VERSION_1_FEATURES if manifest["recipe"] == "selector" else ()
    return tuple(map(str, manifest.get("features", unnamed)))
