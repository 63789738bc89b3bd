"""The numbers and dates that cells hold, and a result in the way that its column is written."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

import regex

from zoomqa.documents.structure import Value
from zoomqa.text.dates import When, dates_in

EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
DURATION = ":"  # The unit of "7:30", whose number is in minutes.

_MAX_CHARACTERS = 40
_CURRENCY = r"[A-Z]{0,3}\p{Sc}|[A-Z]{3} |kr\.? ?|Rs\.? ?"
_FIGURE = regex.compile(
    rf"(?P<sign>[-−–(+])? ?(?P<before>{_CURRENCY})? ?(?P<sign>[-−(])?"
    r"(?P<digits>\d(?:[\d.,'’ ]*\d)?|[.,]\d+)(?P<exponent>[eE][-+]?\d\d?)?\)? ?"
    r"(?P<after>[\p{L}\p{Sc}%°][\p{L}\p{Sc}%°/ .²³]{0,15})?(?P<sign>-)?[)*†]*"
)
_DURATION = regex.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?")
_GROUPED = regex.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_COMMA_IS_DECIMAL = regex.compile(r"\d,(?:\d\d?|\d{4,})$|\.\d{3}[.,]\d|^0,")
_POINT_IS_DECIMAL = regex.compile(r"\.(?:\d\d?|\d{4,})$|,\d{3}[.,]\d|^0\.")
_SWAPPED = str.maketrans(".,", ",.")
_SCALES = {"k": 3, "thousand": 3, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_SCALES_OF_MONEY = _SCALES | {"m": 6, "mm": 6, "b": 9}  # Otherwise they are metres and bytes.
_CODE = r"(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK))"
_TIMES = regex.compile(rf"(\d{{1,4}}) ?[x×] ?([^x×]*{_CODE}[^x×]*)")  # But not a size.
_POWER = r"(?i:thousand|million|billion)s?\b"
# "in thousands", "$ millions", "£m" and "£'000", but not "in thousands of homes" or "$5m".
_STATED_SCALE = regex.compile(
    rf"(?:(?<=\b[Ii]n |\(){_POWER}(?! of (?!{_CODE}|U\.?S|(?i:dollar|pound|euro)))"
    rf"|(?<!\d ?)(?:{_CODE} ?(?:{_POWER}|(?i:k|m|mm|mn|bn)\b|['’]?000s?\b)"
    r"|(?:['’]|(?<=\())000s?\b))"
    r"(?:,? except [^.)]{1,60})?"
)
_TRUTHS = dict.fromkeys(["yes", "y", "true", "1", "✓", "✔", "☑"], True)
_TRUTHS |= dict.fromkeys(["no", "n", "false", "0", "✗", "☐"], False)
_SLASHED = regex.compile(r"\d\d?(?=[-/]\d\d?[-/])")
_TIME_OR_WEEKDAY = regex.compile(r"[ T,]+[\d-]{1,2}:.*|^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\W+")


class Figure(NamedTuple):
    number: Decimal
    before: str = ""
    after: str = ""
    places: int = 0  # Decimals that are shown.

    @property
    def unit(self) -> str:
        return (self.before + self.after).strip(" .").casefold().removesuffix("s")

    @property
    def per(self) -> int:
        """How many of it make one: 50% and 0:30 are each a half."""
        return {"%": 100, DURATION: 60}.get(self.unit, 1)


def has_decimal_comma(cells: Iterable[str]) -> bool | None:
    """None if no cell tells, as "1.200" does not."""
    digits = [found["digits"] for cell in cells if (found := _match(cell))]
    commas, points = (
        sum(bool(pattern.search(each)) for each in digits)
        for pattern in (_COMMA_IS_DECIMAL, _POINT_IS_DECIMAL)
    )
    if commas or points:
        return commas > points
    # Beside "950", the last 0 of "1.200" would not have been kept if it were a decimal.
    is_grouped = any(regex.fullmatch(r"\d{1,3}\.\d\d0", each) for each in digits)
    return (is_grouped and any(regex.fullmatch(r"[1-9]\d\d?", each) for each in digits)) or None


def figure_of(cell: str, value: Value = None, *, decimal_comma: bool = False) -> Figure | None:
    if duration := _DURATION.fullmatch(cell):
        hours, minutes, seconds = (Decimal(part or 0) for part in duration.groups())
        return Figure(60 * hours + minutes + seconds / 60, after=DURATION)
    if len(cell) <= _MAX_CHARACTERS and (times := _TIMES.fullmatch(cell)):
        each = figure_of(times[2], decimal_comma=decimal_comma)
        return each and each._replace(number=int(times[1]) * each.number)
    if value == 0 and not any(map(str.isalnum, cell)):  # Accounts show it as a dash.
        return Figure(Decimal(0))
    if isinstance(value, str) or not (found := _match(cell)):
        return None
    if found["before"] and found["after"] == "%":  # "VAT 20%" is a label.
        return None
    digits = found["digits"].translate(_SWAPPED if decimal_comma else {})
    if not _GROUPED.fullmatch(digits := regex.sub(r"['’ ]", ",", digits)):
        return None
    number = Decimal(digits.replace(",", "") + (found["exponent"] or ""))
    if set(found.captures("sign")) - {"+"}:
        number = number.copy_negate()
    before, after = found["before"] or "", cell[found.start("after") - 1 : found.end("after")]
    after = after.lstrip("0123456789)") if found["after"] else ""
    scale, _, rest = after.strip().partition(" ")
    if power := (_SCALES_OF_MONEY if before else _SCALES).get(scale.lower()):
        number, after = number.scaleb(power), f" {rest}".rstrip()
    last_digit = int(number.as_tuple().exponent)
    if isinstance(value, float):  # A sheet shows fewer decimals than it adds up.
        kept = Decimal(repr(value)).scaleb(2 if "%" in after else 0)
        number = kept if abs(kept - number) <= Decimal(1).scaleb(last_digit) else number
    return Figure(number, before, after, max(-last_digit, 0))


def written(figure: Figure, *, more_places: int = 0, decimal_comma: bool = False) -> str:
    """`more_places` are shown only if they are needed."""
    number, sign = figure.number.copy_abs(), "-" * (figure.number < 0)
    if figure.after == DURATION:
        minutes, seconds = divmod(round(60 * number), 60)
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
    short, long = (
        EXACT.quantize(number, Decimal(1).scaleb(-places))
        for places in (figure.places, figure.places + more_places)
    )
    digits = f"{short:,f}" if short == long else f"{long:,f}".rstrip("0")
    digits = digits.translate(_SWAPPED if decimal_comma else {})
    return f"{sign}{figure.before}{digits}{figure.after}"


def dates_of(cells: Sequence[str], values: Sequence[Value]) -> list[When | None]:
    """One cell such as 25/03/2025 settles the order of day and month for its whole column."""
    found = {cell: _date_of(cell) for cell in set(cells)}
    firsts = {
        int(first[0]) == int(when.day_first[-2:])
        for cell, when in found.items()
        if when and int(when.day_first[-2:]) > 12 and (first := _SLASHED.match(cell))
    }
    if len(firsts) == 1:
        reading = 0 if firsts == {True} else 1
        found = {cell: when and When.of(when[reading]) for cell, when in found.items()}
    return [
        When.of(value[:10]) if isinstance(value, str) else found[cell]
        for cell, value in zip(cells, values, strict=True)
    ]


def scale_in(texts: Iterable[str]) -> str:
    """What the first of them to say so says that figures are in, as "in thousands"."""
    found = next(filter(None, map(_STATED_SCALE.search, texts)), None)
    return f"in {found[0].lower() if found[0].istitle() else found[0]}" if found else ""


def truth_of(cell: str) -> bool | None:
    return _TRUTHS.get(cell.casefold())


def _match(cell: str) -> regex.Match | None:
    return _FIGURE.fullmatch(cell) if len(cell) <= _MAX_CHARACTERS else None


def _date_of(cell: str) -> When | None:
    """A year alone is a number."""
    text = _TIME_OR_WEEKDAY.sub("", cell) if len(cell) <= _MAX_CHARACTERS else ""
    mention = next(dates_in(text), None)
    is_whole = mention and (mention.start, mention.end) == (0, len(text)) and not text.isdigit()
    return mention.when if mention and is_whole and "-" in mention.when.day_first else None
