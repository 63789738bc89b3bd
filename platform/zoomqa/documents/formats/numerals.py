"""The numbers of a list's items, in each way of counting."""

import unicodedata

_MAX_ROMAN = 3999  # Past this, letters too would make a label of any length.
_ROMAN_TENS = ("ivx", "xlc", "cdm", "m  ")  # The signs for one, five and ten, at each place.
_ROMAN_DIGITS = ("", "0", "00", "000", "01", "1", "10", "100", "1000", "02")
_ALPHABETS = {
    letters[0]: letters
    for lower in (
        "abcdefghijklmnopqrstuvwxyz",
        "αβγδεζηθικλμνξοπρστυφχψω",
        "абвгдежзиклмнопрстуфхцчшщыэюя",
        "אבגדהוזחטיכלמנסעפצקרשת",
        "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
    )
    for letters in (lower, lower.upper())
}
_SIGNS = {
    signs[0]: signs
    for signs in (
        "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
        "甲乙丙丁戊己庚辛壬癸",
        "子丑寅卯辰巳午未申酉戌亥",
        "가나다라마바사아자차카타파하",
        "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
        "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
        "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
        ("*", "†", "‡", "§", "**", "††", "‡‡", "§§"),
    )
}
_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {"one": "first", "two": "second", "three": "third", "ve": "fth", "y": "ieth"}
_ORDINAL_ENDINGS |= {"eight": "eighth", "nine": "ninth", "": "th"}
_HAN_DIGITS = ("", *"一二三四五六七八九")


def numeral(number: int, first: str, *, repeats: bool = True) -> str:
    """A way of counting is known by its `first` numeral, such as "a", "I", "01" or "First". Any
    other gives digits. After "z" and "aa" comes "bb" if it `repeats`, and else "ab"."""
    if first.startswith("0"):
        return str(number).zfill(len(first))
    if not 0 < number <= _MAX_ROMAN:
        return str(number)
    if first in ("i", "I"):
        return _roman(number) if first == "i" else _roman(number).upper()
    if letters := _ALPHABETS.get(first):
        rounds, place = divmod(number - 1, len(letters))
        if repeats or not rounds:
            return letters[place] * (rounds + 1)
        return numeral(rounds, first, repeats=False) + letters[place]
    if number <= len(signs := _SIGNS.get(first, "")):
        return signs[number - 1]
    if first == "1st":
        return _ordinal(number)
    if first in ("One", "First"):
        return (_in_words if first == "One" else _ordinal_in_words)(number).capitalize()
    if first == "一" and number < 100:
        tens, units = divmod(number, 10)
        return (f"{_HAN_DIGITS[tens]}十".removeprefix("一") if tens else "") + _HAN_DIGITS[units]
    if len(first) == 1 and unicodedata.decimal(first, None) == 1:
        return "".join(chr(ord(first) - 1 + int(digit)) for digit in str(number))
    return str(number)


def _roman(number: int) -> str:
    places = [
        "".join(signs[int(sign)] for sign in _ROMAN_DIGITS[int(digit)])
        for digit, signs in zip(reversed(str(number)), _ROMAN_TENS, strict=False)
    ]
    return "".join(reversed(places))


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
