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
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_HAN_DIGITS = ("", *"一二三四五六七八九")


def numeral(number: int, first: str, *, repeats: bool = True) -> str:
    """A way of counting is known by its `first` numeral, such as "a" or "I". Any other gives
    digits. After "z" and "aa" comes "bb" if it `repeats`, and else "ab"."""
    if not 0 < number <= _MAX_ROMAN:
        return str(number)
    if first in ("i", "I"):
        return _roman(number) if first == "i" else _roman(number).upper()
    if letters := _ALPHABETS.get(first):
        rounds, place = divmod(number - 1, len(letters))
        if repeats or not rounds:
            return letters[place] * (rounds + 1)
        return numeral(rounds, first, repeats=False) + letters[place]
    if first == "①" and number <= len(_CIRCLED):
        return _CIRCLED[number - 1]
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
