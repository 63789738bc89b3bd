"""A number in each of Word's formats: 4, d, iv, Fourth, ④."""

from collections.abc import Callable

from zoomqa.documents.formats.numerals import numeral

_FIRST_NUMERALS = {
    **{"decimal": "1", "decimalHalfWidth": "1", "decimalFullWidth": "１"},
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **{"russianLower": "а", "russianUpper": "А", "hebrew2": "א", "thaiLetters": "ก"},
    **{"thaiNumbers": "๑", "hindiNumbers": "१"},
    **{"decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①"},
    **{"japaneseCounting": "一", "chineseCounting": "一", "chineseCountingThousand": "一"},
    **{"taiwaneseCounting": "一", "taiwaneseCountingThousand": "一"},
}
_SIGNS = {
    "chicago": ("*", "†", "‡", "§", "**", "††", "‡‡", "§§"),
    "ideographDigital": "一二三四五六七八九",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    **dict.fromkeys(
        ["aiueo", "aiueoFullWidth"], "アイウエオカキクケコサシスセソタチツテトナニヌネノ"
    ),
    **dict.fromkeys(["iroha", "irohaFullWidth"], "イロハニホヘトチリヌルヲワカヨタレソツネナラム"),
}
_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {"one": "first", "two": "second", "three": "third", "ve": "fth", "y": "ieth"}
_ORDINAL_ENDINGS |= {"eight": "eighth", "nine": "ninth", "": "th"}


def in_format(number: int, form: str) -> str | None:
    """None where it isn't known how that is written."""
    if form in _FIRST_NUMERALS:
        return numeral(number, _FIRST_NUMERALS[form])
    if 0 < number <= len(_SIGNS.get(form, "")):
        return _SIGNS[form][number - 1]
    return _OTHERS[form](number) if form in _OTHERS else None


def _ordinal(number: int) -> str:
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


def _in_words(number: int) -> str:
    if number < 20:
        return _UNITS[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f"-{_UNITS[number % 10]}" if number % 10 else "")
    worth, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    rest = f" {_in_words(number % worth)}" if number % worth else ""
    return f"{_in_words(number // worth)} {name}{rest}"


def _ordinal_in_words(number: int) -> str:
    words = _in_words(number)
    ending = next(ending for ending in _ORDINAL_ENDINGS if words.endswith(ending))
    return words.removesuffix(ending) + _ORDINAL_ENDINGS[ending]


_OTHERS: dict[str, Callable[[int], str]] = {
    "none": lambda number: "",
    "bullet": lambda number: "",
    "decimalZero": "{:02}".format,
    "001, 002, 003, ...": "{:03}".format,
    "0001, 0002, 0003, ...": "{:04}".format,
    "00001, 00002, 00003, ...": "{:05}".format,
    "numberInDash": "- {} -".format,
    "hex": "{:X}".format,
    "ordinal": _ordinal,
    "cardinalText": lambda number: _in_words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_in_words(number).capitalize(),
    "decimalEnclosedParen": "({})".format,
    "decimalEnclosedFullstop": "{}.".format,
}
