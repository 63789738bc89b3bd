"""Which causal relations are worth showing with an answer, and the chain of causes behind them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from zoomqa.core.answer import Cause, Evidence
from zoomqa.documents.query import Query
from zoomqa.text.words import content_terms

Chain = tuple[Cause, ...]  # Each link's effect is the cause in the one before.

_MOST_SHOWN = 3
_MOST_FOLLOWED = 12
# Shares of terms.
_ASKED = 0.6  # Of the question's, in an effect that the answer doesn't vouch for.
_ABOUT = 0.4  # Of that effect's, in the question: a long one holds a short question by chance.
_ABOUT_UNREAD = 0.6  # The same, for a relation that the selector passed over.
_AGREED = 0.5  # Of the shorter of an answer and a cause.
_SAME_EVENT = 0.6  # Of the shorter of a cause and the effect that explains it.
_ASKING = frozenset(content_terms("cause reason led lead drove triggered come happen"))
_CODE = re.compile(r"[{}\[\]=~|\\<>]|\w\(")


def chains(
    query: Query, relations: Sequence[Cause], explaining: Callable[[str], Sequence[Cause]]
) -> tuple[Chain, ...]:
    """One from each relation that may answer. `explaining` searches for an effect's relations."""
    asked = _terms(query.question)
    firsts = [r for r in relations if _is_prose(r) and _terms(r.cause) - asked - _terms(r.effect)]
    firsts.sort(key=lambda relation: -len(asked & _terms(relation.effect)))
    return tuple(
        _followed(first, query.depth if rank < _MOST_FOLLOWED else 1, explaining)
        for rank, first in enumerate(firsts)
    )


def shown(
    question: str, reasons: Sequence[Chain], answer: str, evidence: Sequence[Evidence]
) -> tuple[list[Cause], list[Cause]]:
    """The relations whose effect is what was asked about, the best first; and that one's chain.

    Either its words say so, or it stands in the evidence and its cause is the answer.
    """
    asked, said = _terms(question), _terms(answer)
    documents, ranked = {each.document_id for each in evidence}, []
    for chain in reasons:
        cause, effect = _terms(chain[0].cause), _terms(chain[0].effect)
        agreement = _overlap(said - asked, cause - asked)
        is_read = _is_read(chain[0], evidence)
        is_vouched_for = agreement >= _AGREED and is_read
        shared = len(asked & effect)
        about = _ABOUT if is_read else _ABOUT_UNREAD
        is_asked = shared >= max(_ASKED * len(asked), about * len(effect))
        if is_vouched_for or (is_asked and shared > len(asked & cause)):
            links = [replace(link, elsewhere=link.document_id not in documents) for link in chain]
            ranked.append(((is_vouched_for, not links[0].elsewhere, agreement, shared), links))
    ranked.sort(key=lambda each: each[0], reverse=True)
    causes: list[Cause] = []
    for _, (first, *_) in ranked:
        if all(_overlap(_terms(first.cause), _terms(other.cause)) < 1 for other in causes):
            causes.append(first)
    return causes[:_MOST_SHOWN], ranked[0][1] if ranked else []


def _followed(first: Cause, depth: int, explaining: Callable[[str], Sequence[Cause]]) -> Chain:
    chain = [first]
    while len(chain) < depth:
        links = [link for link in explaining(chain[-1].cause) if _continues(chain, link)]
        if not links:
            break
        chain.append(max(links, key=lambda link: _fit(chain[-1], link)))
    return tuple(chain)


def _continues(chain: Sequence[Cause], link: Cause) -> bool:
    """One word in common is no sign of the same event, unless the cause has only one."""
    event, effect, cause = _terms(chain[-1].cause), _terms(link.effect), _terms(link.cause)
    is_same = _overlap(event, effect) >= _SAME_EVENT and len(event & effect) >= min(len(event), 2)
    told = [_terms(text) for each in chain for text in (each.cause, each.effect)]
    return is_same and _is_prose(link) and all(_overlap(cause, each) < 1 for each in told)


def _fit(last: Cause, link: Cause) -> tuple[bool, int]:
    return link.document_id == last.document_id, len(_terms(last.cause) & _terms(link.effect))


def _is_read(relation: Cause, evidence: Sequence[Evidence]) -> bool:
    """By its words, as an index may hold the same text under another id."""
    if relation.text:
        return any(each.text in relation.text for each in evidence)
    return any(relation.cause in " ".join(each.text.split()) for each in evidence)


def _is_prose(relation: Cause) -> bool:
    """A cut through code leaves a bracket open."""
    parts = (relation.cause, relation.effect)
    is_cut = any(sum(map(p.count, "([{")) > sum(map(p.count, ")]}")) for p in parts)
    return not (is_cut and any(map(_CODE.search, parts))) and all(map(_terms, parts))


def _terms(text: str) -> set[str]:
    return set(content_terms(text)) - _ASKING


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 1)
