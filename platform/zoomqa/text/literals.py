"""Numbers, paths and addresses: the parts of a text that mean nothing unless they are exact."""

import regex

_ADDRESS = (
    r"(?:\b[a-z][a-z0-9+]{1,9}://|\bwww\.|(?<![\w/.<>)\]}*])(?:~|\.\.?)?/(?=[\w.<{~])|\b[A-Z]:\\)"
)
_HOST = r"(?<![\w.-])(?:[a-z0-9-]++\.)+(?:com|org|net|edu|gov|io)\b"
_NUMBER = r"(?:(?<![\w)%.,/-])[-−])?(?:(?<![\w.])\.)?\p{N}++(?:[.,:]\d++|[⁺⁻]\p{N}++)*+"
LITERAL = regex.compile(rf"""{_ADDRESS}(?:[^\s"'“”‘’`()]*[^\s"'“”‘’`().,;:!?])|{_HOST}|{_NUMBER}""")
