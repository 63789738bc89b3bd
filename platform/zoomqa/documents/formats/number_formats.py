"""A value as its number format shows it, by xlfmt.

A format is first respelt where the library would take it otherwise than Excel does.
"""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from xlfmt import format_value

from zoomqa.documents.structure import Value

GENERAL = "General"
# Excel shows these as the reader's own system does, so they get a form that can't be mistaken.
SHORT_DATE, SHORT_DATE_AND_TIME = "yyyy-mm-dd", "yyyy-mm-dd h:mm"
_LONG_DATE = "dddd, mmmm d, yyyy"

DAY_SECONDS = 86400
_DIGITS = 15  # All that Excel keeps.
_MAX_CODE_CHARACTERS = 255
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|g+e+|b{2,}|(?<=[s\]])\.0+|.', re.I | re.S
)
_OF_DATE = re.compile(r"[dmy]|g+e+|b{2,}", re.I)
_OF_TIME = re.compile(r"[hs]|\[(?:h+|m+|s+)\]|am/pm|a/p", re.I)
_OF_NUMBER = re.compile(r"[0#?@]|general", re.I)
_CONDITION = re.compile(r"\[[<>=]")


class _Format(NamedTuple):
    sections: tuple[str, ...]
    is_date: bool = False
    step: int = 0  # The seconds in the smallest unit of a time, which Excel doesn't round up to.


def shown(value: float | str, code: str, is_1904: bool = False) -> str:
    """Raises ValueError where Excel would show "####", or the format can't be understood."""
    if isinstance(value, str):
        return str(format_value(value, ";".join(_format(code).sections))) if code else value
    if code in (GENERAL, "@", "") and value.is_integer() and abs(value) < 10**_DIGITS:
        return str(int(value))  # Where Excel cuts a bar code down to 4.00638E+12, it is kept.
    return _shown_number(float(f"{value:.{_DIGITS}g}"), _format(code), is_1904)


@lru_cache(maxsize=4096)
def _shown_number(number: float, form: _Format, is_1904: bool) -> str:
    sections, sign = form.sections, ""
    if number < 0 and any(map(_CONDITION.search, sections)):
        text = _formatted(number, sections, is_1904)
        is_signed = re.match(r"\W*?[-(]", text) or "[<0]" in "".join(sections)
        return text if is_signed or not re.search("[1-9]", text) else f"-{text.lstrip()}"
    if number < 0 and len(sections) > 1 and "@" not in sections[1]:
        number, sections = -number, sections[1:2]
        if not sections[0]:
            return ""
    elif number < 0 and form.step and not form.is_date:
        number, sign = -number, "-"
    if form.step > 1:
        number = round(number * DAY_SECONDS) // form.step * form.step / DAY_SECONDS
    return sign + _formatted(number, sections, is_1904)


def _formatted(number: float, sections: tuple[str, ...], is_1904: bool) -> str:
    try:
        text = str(format_value(number, ";".join(sections), is_1904))
    except (ArithmeticError, LookupError) as error:
        raise ValueError(f"can't format {number}") from error
    if text.startswith("####"):
        raise ValueError(f"{number} is not a date")
    return text


def value_of(number: float, code: str, is_1904: bool) -> Value:
    if not _format(code).is_date:
        return number
    # Excel counts a 29 February in 1900.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30 if number > 60 else 31)
    moment = epoch + timedelta(seconds=round(number * DAY_SECONDS))
    return moment.isoformat().removesuffix("T00:00:00")


@lru_cache(maxsize=1024)
def _format(code: str) -> _Format:
    if len(code) > _MAX_CODE_CHARACTERS:
        raise ValueError("the format is too long")
    if re.match(r"\[\$-(?:F800|x-sysdate)\]", code, re.I):
        code = _LONG_DATE
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    respelt = tuple("".join(_respelt(each, _is_moment(s)) for each in s) for s in sections)
    if not _is_moment(sections[0]):
        return _Format(respelt)
    units = {t.lstrip("[")[0].lower() for t in sections[0] if _is_part_of_moment(t)}
    is_time = any(map(_OF_TIME.fullmatch, sections[0]))
    step = 0 if not is_time else 1 if "s" in units else 60 if "m" in units else 3600
    return _Format(respelt, not is_time or "y" in units or {"d", "m"} <= units, step)


def _is_part_of_moment(token: str) -> bool:
    return bool(_OF_DATE.fullmatch(token) or _OF_TIME.fullmatch(token))


def _is_moment(tokens: list[str]) -> bool:
    """Programs write `0.0 kg` for `0.0 "kg"`, whose letters are then no part of a date."""
    return any(map(_is_part_of_moment, tokens)) and not any(map(_OF_NUMBER.fullmatch, tokens))


def _respelt(token: str, is_moment: bool) -> str:
    if token.startswith("[$"):  # A currency, a language, or both.
        return '"' + token[2:-1].partition("-")[0] + '"'
    if not is_moment:
        return f"\\{token}" if len(token) == 1 and token.isalpha() else token
    if len(token) > 1 and _OF_DATE.fullmatch(token):  # The year of another calendar.
        return "yyyy"
    return "\\." if token == "." else token
