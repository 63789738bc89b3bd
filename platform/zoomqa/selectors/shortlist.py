"""The candidates that a picker chooses among, and what it observes of them.

A saved picker's weights fix the meaning and the order of the features here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from zoomqa.settings.upgrades import VERSION_1_FEATURES

Unit = Literal["passages", "sentences"]  # What a candidate is. It depends on the reader.

SIZE = 16  # The most candidates.

# Of one region. `RegionSelection-v1` observes these too, so the list never changes.
REGION_FEATURES = (
    *VERSION_1_FEATURES,
    "cosine_gap", "cosine_rank", "defines", "default", "purpose", "enumerates", "question_how_to",
    "question_default", "question_meaning", "question_several", "question_year", "is_item",
    "is_header", "is_row", "is_code", "section_start", "under_question", "introduces",
    "section_coverage", "symbols", "symbols_in_label", "heading_coverage", "heading_precision",
    "chapter_coverage", "chapter_precision", "lead_coverage", "lead_precision",
    "row_label_coverage", "row_label_precision",
)  # fmt: skip
POOLED = ("match", "cosine", "coverage", "bm25", "number", "name", "cause_clue", "purpose")
# These don't depend on the picks.
OWN_FEATURES = (
    *("log_score", "log_score_as_asked", "log_score_of_part", "score_rank", "log_best_region"),
    *("retrieval", "retrieval_gap", "retrieval_rank", "retrieval_gap_of_part"),
    *("cross", "cross_gap", "cross_rank", "cross_gap_of_part", "best_cross"),
    *("cross_gap_before", "cross_gap_after", "cross_gap_in_section", "log_score_in_section"),
    *("terms", "terms_with_headings", "log_words", "log_regions", "has_parts"),
    *(f"most_{name}" for name in POOLED),
    *REGION_FEATURES,  # Of its best region.
)
# How one candidate stands to another.
PAIR_FEATURES = (
    "follows_a_pick",
    "precedes_a_pick",
    "in_a_picks_section",
    "in_a_picks_list",
    "repeats",
)
FEATURES = (*OWN_FEATURES, *PAIR_FEATURES, "new_terms", "new_part")
LOG_SCALE = 6  # Divides logarithms, to bring them within -1 and 1.


@dataclass(frozen=True)
class Shortlist:
    candidates: list[range]  # Each one's regions. The likeliest is first.
    words: np.ndarray  # Shape: (candidates,).
    own: np.ndarray  # Shape: (candidates, OWN_FEATURES).
    pairs: np.ndarray  # Shape: (candidates, candidates, PAIR_FEATURES).
    terms: np.ndarray  # The weight of each term of the question that it holds, or else 0.
    parts: np.ndarray  # How likely it is to answer each part. Shape: (candidates, parts).

    def features(self, picks: Sequence[int]) -> np.ndarray:
        """Once those candidates have been picked. Shape: (candidates, FEATURES)."""
        picks = list(picks)
        features = np.empty((len(self.own), len(FEATURES)), np.float32)
        features[:, : len(OWN_FEATURES)] = self.own
        features[:, len(OWN_FEATURES) : -2] = self.pairs[:, picks].max(axis=1, initial=0)
        features[:, -2] = self.terms @ ~self.terms[picks].any(axis=0)
        features[:, -1] = (self.parts * (1 - self.parts[picks].sum(axis=0))).max(axis=1)
        return features

    def regions(self, picks: Sequence[int]) -> list[int]:
        return sorted(number for pick in picks for number in self.candidates[pick])
