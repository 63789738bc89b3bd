"""Spells a reader's answer as its context does.

A tokenizer drops the characters that it lacks and folds others, so that "São" comes out as "So"
and "1½" as "112". The context is put through the same loss, the answer is found in what is left,
and the characters that stood there are given back.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from difflib import get_close_matches

import regex

from zoomqa.text.literals import LITERAL
from zoomqa.text.regions import Span
from zoomqa.text.words import FUNCTION_WORDS, content_terms

LOST = "\ufffd"  # In an answer, where the reader wrote its token for an unknown character.

_GRAPHEME = regex.compile(r"\X")
_TOKEN = regex.compile(r"(?:[\p{L}\p{N}\p{M}]|(?<=\d)[.,:](?=\d))+|[^\s\ufffd]")
_CORE = regex.compile(r"[^\W_](?:.*[^\W_])?")
_MARKS = r"[\W_]{0,4}"
_FEWEST_COPIED = 4
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")
_SIGN_BEFORE = regex.compile(r"(?:^|\s)([\p{Sm}\p{Sc}]) $")
_UNIT_AFTER = regex.compile(r" (\S)(?![^\s.,;)])")
_CLOSERS = {"<": ">", "{": "}"}
_NEARBY_CHARACTERS = 80
_MAX_PLACES = 50
_LIKENESS = 0.7


def _first_lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def _squeezed(text: str) -> str:
    return "".join(text.replace(LOST, "").casefold().split())


class Speller:
    """`survives` gives what the reader can write of one character."""

    def __init__(self, question: str, context: str, survives: Callable[[str], str]) -> None:
        self._context, self._asked = context, set(content_terms(question))
        self._spans: list[Span] = []  # In the context, for each character of `_left`.
        self._altered: set[int] = set()
        self._lost: set[int] = set()
        pieces = []
        for grapheme in _GRAPHEME.finditer(context):
            if grapheme[0].isspace():
                continue
            pieces.append(piece := _squeezed(survives(grapheme[0])))
            self._spans += [grapheme.span()] * len(piece)
            if piece != grapheme[0].casefold():
                (self._altered if piece else self._lost).update(range(*grapheme.span()))
        self._left = "".join(pieces)
        self._literals = [literal.span() for literal in LITERAL.finditer(context)]

    def respell(self, answer: str) -> str:
        answer = LITERAL.sub(self._nearest_address, self._with_own_marks(answer))
        tokens = list(_TOKEN.finditer(answer))
        pieces, done, first = [], 0, 0
        while first < len(tokens):
            count = self._longest_run([token[0] for token in tokens[first:]])
            start, end = tokens[first].start(), tokens[first + max(count - 1, 0)].end()
            if count:
                spelt = self._spelling(
                    answer[start:end], LOST in answer[max(start - 2, 0) : end + 2]
                )
            else:
                spelt = self._nearest_word(answer[start:end])
            pieces += [answer[done:start], spelt]
            done, first = end, first + max(count, 1)
        return " ".join("".join([*pieces, answer[done:]]).replace(LOST, "").split())

    def _with_own_marks(self, answer: str) -> str:
        """An answer that is copied but for its marks, as "9564" or "a == b", gets them back."""
        core = _CORE.search(answer)
        if not core or (squeezed := _squeezed(core[0])) in self._left:
            return answer
        letters = filter(str.isalnum, squeezed)
        found = regex.compile(_MARKS.join(letters), cache_pattern=False).search(self._left)
        place = next(self._places(found[0]), None) if found else None
        if place is None or len(squeezed) < _FEWEST_COPIED or ". " in self._context[slice(*place)]:
            return answer
        return answer[: core.start()] + self._context[slice(*place)] + answer[core.end() :]

    def _nearest_address(self, literal: regex.Match) -> str:
        """The reader may skip a part of a long one. A number that is nearly right is wrong."""
        written = literal[0]
        if not _WORD.search(written) or _squeezed(written) in self._left:
            return written
        own = [self._context[slice(*span)] for span in self._literals]
        close = get_close_matches(written, own, n=1, cutoff=_LIKENESS)
        return close[0] if close else written

    def _longest_run(self, tokens: list[str]) -> int:
        """How many of the first tokens stand together in the context."""
        longest, run = 0, ""
        for count, token in enumerate(tokens, start=1):
            run += _squeezed(token)
            if run not in self._left:
                break
            if any(self._places(run)):
                longest = count
        return longest

    def _spelling(self, written: str, has_loss: bool) -> str:
        if not has_loss and (
            written.lower() in FUNCTION_WORDS or not any(map(str.isalnum, written))
        ):
            return written
        places = [self._widened(place) for place in self._places(_squeezed(written))]
        if has_loss:
            places = [p for p in places if not self._lost.isdisjoint(range(*p))] or places
        plain = written.replace(LOST, "")
        spellings = {self._context[slice(*place)] for place in places}
        if len(spellings) > 1:  # "−70" or "70": the one in the sentence that was asked about.
            places.sort(key=lambda p: (-self._relevance(p), self._context[slice(*p)] != plain))
        spelt = self._context[slice(*places[0])]
        # A capital that only begins a sentence is the reader's own business.
        return plain if _first_lowered(spelt) == _first_lowered(plain) else spelt

    def _nearest_word(self, written: str) -> str:
        """The reader may have guessed at the letters that it could not see."""
        damaged = [
            word[0]
            for word in _WORD.finditer(self._context)
            if not self._lost.isdisjoint(range(*word.span()))
        ]
        close = get_close_matches(written, damaged, n=1, cutoff=_LIKENESS)
        return close[0] if close and len(written) > 3 else written

    def _places(self, run: str) -> Iterator[Span]:
        """Those that neither begin nor end inside a word."""
        at, found = self._left.find(run), 0
        while run and at >= 0 and found < _MAX_PLACES:
            start, end = self._spans[at][0], self._spans[at + len(run) - 1][1]
            if self._is_edge(start, start - 1) and self._is_edge(end - 1, end):
                found += 1
                yield start, end
            at = self._left.find(run, at + 1)

    def _is_edge(self, inside: int, outside: int) -> bool:
        if (
            not 0 <= outside < len(self._context)
            or outside in self._lost
            or outside in self._altered
        ):
            return True
        own, other = self._context[inside], self._context[outside]
        return not ((own.isalpha() and other.isalpha()) or (own.isdigit() and other.isdigit()))

    def _widened(self, place: Span) -> Span:
        """Over the lost characters at its ends, and to the whole of a number or an address."""
        context, (start, end) = self._context, place
        start, end = self._literal_at(start)[0], self._literal_at(end - 1)[1]
        while start - 1 in self._lost or (
            start in self._lost and context[start - 1 : start].isalpha()
        ):
            start -= 1
        while end in self._lost or (
            end - 1 in self._lost and context[end - 1 : end + 1].isalpha() and end < len(context)
        ):
            end += 1
        sign = _SIGN_BEFORE.search(context[max(start - 3, 0) : start])
        if sign and context[start].isdigit() and start - 2 in self._lost:
            start -= 2
        if context[end - 1].isdigit() and end + 1 in self._lost and _UNIT_AFTER.match(context, end):
            end += 2
        text = context[start:end]
        for opener, closer in _CLOSERS.items():
            if text.count(opener) > text.count(closer) and context[end : end + 1] == closer:
                end += 1
        return start, end

    def _literal_at(self, offset: int) -> Span:
        number = bisect_right(self._literals, offset, key=lambda span: span[0]) - 1
        if number >= 0 and offset < self._literals[number][1]:
            return self._literals[number]
        return offset, offset + 1

    def _relevance(self, place: Span) -> int:
        before = self._context[max(place[0] - _NEARBY_CHARACTERS, 0) : place[0]].rpartition(". ")[2]
        after = self._context[place[1] : place[1] + _NEARBY_CHARACTERS].partition(". ")[0]
        return len(self._asked.intersection(content_terms(f"{before} {after}")))
