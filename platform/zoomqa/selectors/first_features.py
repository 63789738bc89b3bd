"""Lists of features that never change."""

# Those of a saved policy that names none.
FIRST_FEATURES = (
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

# Those of `RegionSelection-v1`, which a picker sees too.
SECOND_FEATURES = (
    *FIRST_FEATURES,
    "cosine_gap", "cosine_rank", "defines", "default", "purpose", "enumerates", "question_how_to",
    "question_default", "question_meaning", "question_several", "question_year", "is_item",
    "is_header", "is_row", "is_code", "section_start", "under_question", "introduces",
    "section_coverage", "symbols", "symbols_in_label", "heading_coverage", "heading_precision",
    "chapter_coverage", "chapter_precision", "lead_coverage", "lead_precision",
    "row_label_coverage", "row_label_precision",
)  # fmt: skip
