"""A small reader often answers "why" with the effect in other words. The cause stands beside it."""

from collections.abc import Iterator, Sequence

from zoomqa.causal.recogniser import Relation, shipped_recogniser
from zoomqa.documents.regions import Region
from zoomqa.text.words import content_terms

_LEAST_ASKED = 0.4  # The share of the question's terms that the effect must hold.
_MOST_GAP = 3  # Characters between two sentences, for one to be the other's "therefore".


def cause_if_effect(question: str, answer: str, regions: Sequence[Region]) -> str:
    """The stated cause of what was asked about, if the answer is only its effect; or nothing."""
    asked, said = set(content_terms(question)), set(content_terms(answer))
    if said.isdisjoint(asked):  # Then it is no echo, even if a loose effect takes it in.
        return ""
    matches = {}
    for relation in _relations(regions):
        cause, effect = set(content_terms(relation.cause)), set(content_terms(relation.effect))
        is_effect = len(said & effect) > len(said) / 2 and said.isdisjoint(cause - effect)
        shared = len(asked & effect)
        if is_effect and shared >= _LEAST_ASKED * len(asked) and shared > len(asked & cause):
            matches[relation.cause] = shared
    return max(matches, key=matches.__getitem__, default="")


def _relations(regions: Sequence[Region]) -> Iterator[Relation]:
    runs: list[list[Region]] = []
    for region in regions:
        if region.block.kind not in ("paragraph", "item"):
            continue
        if runs and _follows(region, runs[-1][-1]):
            runs[-1].append(region)
        else:
            runs.append([region])
    for run in runs:
        yield from shipped_recogniser().find(" ".join(region.plain for region in run))


def _follows(region: Region, before: Region) -> bool:
    return region.document_id == before.document_id and region.start - before.end <= _MOST_GAP
