"""Numbers, paths, addresses and codes: the parts of a text that must be exact."""

import regex

_ADDRESS = (
    r"(?:\b[a-z][a-z0-9+]{1,9}://|\bwww\.|(?<![\w/.<>)\]}*])(?:~|\.\.?)?/(?=[\w.<{~])|\b[A-Z]:\\)"
)
_HOST = r"(?<![\w.-])(?:[a-z0-9-]++\.)+(?:com|org|net|edu|gov|io)\b"
_NUMBER = r"(?:(?<![\w)%.,/-])[-−])?(?:(?<![\w.])\.)?\p{N}++(?:[.,:]\d++|[⁺⁻]\p{N}++)*+"
LITERAL = regex.compile(rf"""{_ADDRESS}(?:[^\s"'“”‘’`()]*[^\s"'“”‘’`().,;:!?])|{_HOST}|{_NUMBER}""")
THOUSANDS_COMMA = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")

_SETTING = r"\b[a-zA-Z][a-zA-Z0-9]*+(?:_[a-zA-Z0-9]++)++|(?<![\w-])--[a-z][\w-]++"
# Four or more capitals and digits, with a digit among them.
_NUMBERED = r"(?<![\w-])(?=[A-Z\d/-]{4})(?=[A-Z/-]*\d)[A-Z\d]++(?:[/-][A-Z\d]++)*+(?![a-z])"
CODE = regex.compile(f"{_SETTING}|{_NUMBERED}")
