"""Wording that hints at what a region tells, and at what a question asks for."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region

REGION_CUES = {
    "quote": r"[\"“”「」]",
    "opens_quote": r"^[\"“「'‘]",
    "asks": r"[?？]",
    "cause_clue": r"(?i)\b(?:because|since|in order|so that|due to|lest)\b|[,;] (?:for|as)\b"
    r"|ため|ので",
    "result_clue": r"(?i)^\W*(?:and )?(?:so|therefore|thus|hence)\b|[,;] (?:and )?so\b|そのため",
    "pronoun": r"(?i)^\W*(?:and |but |then )?(?:he|she|it|they|this|that|his|her|their)\b"
    r"|^(?:彼|これ|それ)",
    "sequel": r"(?i)^\W*(?:and )?(?:then|when|after|at last|as soon|now|next)\b|^(?:その後|そして)",
    "contrast": r"(?i)^\W*(?:but|yet|however)\b|^(?:しかし|だが)",
    "number": r"(?i)\d"
    r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand)\b",
    "name": r"[\p{Ll},] \p{Lu}\p{Ll}",
    "defines": r"(?i)\b(?:means|defined as|refers to|stands for|known as|called)\b",
    "default": r"(?i)\bdefaults?\b",
    "purpose": r"(?i)\b(?:reasons?|to (?:avoid|prevent|ensure|allow|make)|otherwise|caused)\b",
    "enumerates": r",[^,]{1,40},[^,]{0,40}\b(?:and|or)\b",
}
QUESTION_CUES = {
    "why": r"\bwhy\b|なぜ|何故|どうして",
    "how": r"^\W*how\b|どのよう",
    "who": r"\bwho(?:m|se)?\b|誰",
    "where": r"^\W*where\b|どこ",
    "when": r"^\W*when\b|\bhow (?:many|much|long|old)\b|いつ|何年",
    "happened": r"\bhappen",
    "did": r"^\W*what\b.*\bdo\b",
    "feel": r"\b(?:feel|felt)\b",
    "will": r"\b(?:will|would)\b",
    "after": r"\w \b(?:after|when|once)\b",
    "because": r"\bbecause\b",
    "before": r"\bbefore\b",
    "how_to": r"\bhow (?:do|can|should|would|to)\b",
    "default": r"\bdefaults?\b",
    "meaning": r"\b(?:means?|defined?|definition|stands? for)\b",
    "several": r"^\W*(?:what are|which \w+s)\b",
    "year": r"\b(?:19|20)\d\d\b",
}


def form_features(passage: Passage, regions: Sequence[Region]) -> dict[str, np.ndarray]:
    gaps = (
        passage.text[before.end - passage.start : after.start - passage.start]
        for before, after in pairwise(regions)
    )
    cues = {name: regex.compile(cue) for name, cue in REGION_CUES.items()}
    return {
        "position": np.linspace(0, 1, len(regions)),
        "paragraph_start": np.array([True, *("\n" in gap for gap in gaps)]),
        **{
            name: np.array([cue.search(region.plain) is not None for region in regions])
            for name, cue in cues.items()
        },
    }
