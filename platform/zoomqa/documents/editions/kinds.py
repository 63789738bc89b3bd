"""Whether a later document of the same name takes the place of an earlier one."""

import re

from zoomqa.documents.editions.edition import Kind
from zoomqa.documents.editions.marks import terms_of

STANDING = (
    "polic(?:y|ies)|procedures?|handbook|manual|guide|guidelines?|guidance|rules|regulations"
    "|standards?|terms|conditions|code|charter|bylaws|instructions?|specifications?|sop|protocol"
    "|rates?|prices?|pricing|pricelist|tariffs?|fees?|allowances?|limits|faq|privacy notice"
)
_WORDS_OF: dict[Kind, str] = {
    "standing": STANDING,
    "contract": "agreement|contract|lease|licen[cs]e|nda|msa|sow|order|certificate",
    "record": "minutes|agenda|meeting|committee|report|invoice|receipt|statement|payslip"
    "|timesheet|newsletter|bulletin|budget|forecast|accounts|results|review|survey|audit|postmortem"
    "|retrospective|notes|changelog|log|quote|quotation|letter|calendar|transcript",
}
_KIND = re.compile("|".join(rf"\b(?P<{kind}>{words})\b" for kind, words in _WORDS_OF.items()))
_AFTER_NOUN = re.compile(r" (?:of|for|on|about|with) |: | [-–—] ")

# Any document may be called so.
NO_NAME = terms_of(
    "memo memorandum notice introduction overview summary contents table readme index purpose "
    "scope background untitled confidential internal subject re sheet sheet1 slide page header "
    "executive instructions 1 i"
)


def kind_of(title: str) -> Kind:
    """By its main noun: "Policy committee minutes" are a record, and "Audit policy" is not."""
    for part in _AFTER_NOUN.split(title.lower()):
        if found := list(_KIND.finditer(part)):
            return next(kind for kind in _WORDS_OF if found[-1][kind])
    return "other"
