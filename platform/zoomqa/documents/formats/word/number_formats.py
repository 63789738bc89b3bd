"""A number in each of Word's formats: 4, d, iv, Fourth, ④."""

from zoomqa.documents.formats.numerals import numeral

_FIRST_NUMERALS = {
    **{"decimal": "1", "decimalHalfWidth": "1", "decimalFullWidth": "１"},
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **{"russianLower": "а", "russianUpper": "А", "hebrew2": "א", "thaiLetters": "ก"},
    **{"thaiNumbers": "๑", "hindiNumbers": "१"},
    **{"decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①"},
    **{"japaneseCounting": "一", "chineseCounting": "一", "chineseCountingThousand": "一"},
    **{"taiwaneseCounting": "一", "taiwaneseCountingThousand": "一"},
    **{"ideographDigital": "一", "ideographTraditional": "甲", "ideographZodiac": "子"},
    **{"aiueo": "ア", "aiueoFullWidth": "ア", "iroha": "イ", "irohaFullWidth": "イ"},
    **{"ganada": "가", "chosung": "ㄱ", "chicago": "*"},
    **{"ordinal": "1st", "cardinalText": "One", "ordinalText": "First", "decimalZero": "01"},
    **{"001, 002, 003, ...": "001", "0001, 0002, 0003, ...": "0001"},
}
_PATTERNS = {
    **{"none": "", "bullet": "", "hex": "{:X}", "numberInDash": "- {} -"},
    **{"decimalEnclosedParen": "({})", "decimalEnclosedFullstop": "{}."},
}


def in_format(number: int, form: str) -> str | None:
    """None where it isn't known how that is written."""
    if form in _FIRST_NUMERALS:
        return numeral(number, _FIRST_NUMERALS[form])
    return _PATTERNS[form].format(number) if form in _PATTERNS else None
