"""Whether two documents are versions of one, and which is the newer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from zoomqa.documents.editions.edition import PAST, Edition, Marks, Terms
from zoomqa.documents.editions.kinds import NO_NAME
from zoomqa.documents.editions.marks import terms_of, version_order

Key = TypeVar("Key")

_MOST_VERSIONS = 200  # More documents of one name are a series, and would be slow to compare.
_SAYS_NOTHING = terms_of("all any every earlier previous prior our its this that in which")


def version_groups(editions: Mapping[Key, Edition]) -> list[dict[Key, Edition]]:
    """Each group has two or more documents, all versions of one another."""
    by_name: dict[Terms, list[Key]] = defaultdict(list)
    for key, edition in editions.items():
        for name in {edition.name, edition.file, *map(_name_of, edition.replaces)}:
            by_name[name].append(key)
    found: list[dict[Key, Edition]] = []
    taken: set[Key] = set()
    for name, keys in sorted(by_name.items(), key=lambda item: -len(item[1])):
        if not name - NO_NAME or len(keys) > _MOST_VERSIONS:
            continue
        groups: list[dict[Key, Edition]] = []
        for key in (key for key in keys if key not in taken):
            edition = editions[key]
            fitting = (g for g in groups if all(are_versions(edition, e) for e in g.values()))
            if group := next(fitting, None):
                group[key] = edition
            else:
                groups.append({key: edition})
        found += [group for group in groups if len(group) > 1]
        taken.update(key for group in groups if len(group) > 1 for key in group)
    return list(map(_with_statuses, found))


def are_versions(one: Edition, other: Edition) -> bool:
    """The less they say of being versions, the more alike they have to be."""
    one, other = _with_statuses({1: one, 2: other}).values()
    if have_other_parties(one, other):
        return False
    is_record, is_contract = (kind in (one.kind, other.kind) for kind in ("record", "contract"))
    if is_record and not _are_of_one_time(one, other):
        return False
    if (is_record or is_contract) and _each_has_its_own(one, other, one.names, other.names):
        return False
    if not _have_one_name(one, other):
        return _names(one, other) or _names(other, one)
    if _each_has_its_own(one, other, one.place, other.place):
        return replaces(one, other) or replaces(other, one)
    statuses = {one.status, other.status}
    if statuses & {"superseded", "current"} or replaces(one, other) or replaces(other, one):
        return True
    if one.version and other.version and one.version != other.version:
        return True
    is_timed = all(edition.is_effective or edition.until for edition in (one, other))
    stands = one.kind == "standing" or (is_timed and not is_contract)
    if statuses & {"archived", "draft"}:
        return stands or not one.period or not other.period or one.period.overlaps(other.period)
    is_narrower = (one.place | one.parties) - other.words or (
        other.place | other.parties
    ) - one.words
    return stands and not is_narrower and not _each_has_its_own(one, other, one.names, other.names)


def is_newer(one: Edition, other: Edition) -> bool:
    """Plainly so: some sign says it, and none says the opposite."""
    return _seems_newer(one, other) and not _seems_newer(other, one)


def is_later(one: Edition, other: Edition) -> bool:
    if one.when and other.when and not one.when.overlaps(other.when):
        return one.when.is_after(other.when)
    return bool(one.period and other.period and one.period.is_after(other.period))


def replaces(one: Edition, other: Edition) -> bool:
    """By name, date or number. Each version is apt to replace "all earlier ones"."""
    for marks in one.replaces:
        name, dates = _name_of(marks), filter(None, (other.when, other.period))
        if name and not name <= other.name:
            continue
        if marks.version and version_order(marks.version) == version_order(other.version):
            return True
        if marks.when and any(map(marks.when.overlaps, dates)) and one.when != other.when:
            return True
        if name == other.name and name != one.name:
            return True
    return False


def have_other_parties(one: Edition, other: Edition) -> bool:
    return _each_has_its_own(one, other, one.parties, other.parties)


def have_other_scopes(one: Edition, other: Edition) -> bool:
    """As the policies of two countries do, where the later has no bearing on the other."""
    if have_other_parties(one, other) or "contract" in (one.kind, other.kind):
        return True
    own, others = one.name | one.place, other.name | other.place
    return bool(one.name & other.name - NO_NAME) and _each_has_its_own(one, other, own, others)


def _seems_newer(one: Edition, other: Edition) -> bool:
    if (one.status in PAST) != (other.status in PAST):
        return other.status in PAST
    if one.version and other.version and version_order(one.version) > version_order(other.version):
        return True
    if is_later(one, other) or replaces(one, other):
        return True
    if (one.when and other.when and not one.when.overlaps(other.when)) or (
        one.version and other.version and one.version != other.version
    ):
        return False  # It may have been called current since the day that it was written.
    says_so = any(_name_of(marks) <= other.name for marks in one.replaces) and not other.replaces
    return says_so or (one.status == "current" and other.status != "current")


def _have_one_name(one: Edition, other: Edition) -> bool:
    """A title may grow from one version to the next, while the file keeps its name."""
    is_related = one.name <= other.name or other.name <= one.name
    is_marked = any(edition.version or edition.status for edition in (one, other))
    return one.name == other.name or (one.file == other.file and is_related and is_marked)


def _names(one: Edition, other: Edition) -> bool:
    return any(_name_of(marks) == other.name for marks in one.replaces)


def _name_of(marks: Marks) -> Terms:
    return marks.name - _SAYS_NOTHING


def _are_of_one_time(one: Edition, other: Edition) -> bool:
    """Undated, they may be a series, as the notes of two releases are."""
    if one.period or other.period:
        return one.period == other.period
    return one.when == other.when and bool(one.when or one.status or other.status)


def _each_has_its_own(one: Edition, other: Edition, own: Terms, others: Terms) -> bool:
    return bool(own - other.words and others - one.words)


def _with_statuses(versions: Mapping[Key, Edition]) -> dict[Key, Edition]:
    """Beside "Travel policy", "Old travel policy" is old."""
    if len({edition.possible_status for edition in versions.values()}) == 1:
        return dict(versions)
    return {key: replace(e, status=e.status or e.possible_status) for key, e in versions.items()}
