"""Cutting a long passage into parts, without the cost of finding its sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoomqa.documents.landmarks import Locator
from zoomqa.documents.showing.shown import markup_within
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.structure import Block, Structure

_PAUSES = (". ", "。", "\n", " ")  # Where to cut a block that is longer than a part, best first.


class Parts:
    """Each is a run of blocks, of about `characters`. Together they hold all the evidence."""

    def __init__(self, passage: Passage, characters: int) -> None:
        self._passage, self._structure = passage, passage.structure or passage.found_structure()
        # One of nothing but matter would be taken for the user's text.
        self._runs = [r for r in self._gathered(characters) if any(b.kind != "matter" for b in r)]
        self._locator = Locator(passage.document_id, passage.text, passage.landmarks)

    def __len__(self) -> int:
        return len(self._runs)

    def texts(self) -> Iterator[str]:
        """What each is searched by: its text, and the headings and the header that it is under."""
        for run in self._runs:
            text = (self._passage.text_at(b.start, b.end) for b in run if b.kind != "matter")
            yield "\n".join([*run[0].headings, *run[0].columns, *text])

    def passage(self, number: int) -> Passage:
        run = self._runs[number]
        start, end = run[0].start, max(block.end for block in run)
        landmarks = self._locator.landmarks_within(start, end)
        structure = Structure(tuple(run), tuple(markup_within(self._structure.markup, start, end)))
        text = self._passage.text_at(start, end)
        return replace(
            self._passage, start=start, text=text, landmarks=landmarks, structure=structure
        )

    def _gathered(self, characters: int) -> Iterator[Sequence[Block]]:
        run: list[Block] = []
        for whole in self._structure.blocks:
            for block in self._pieces(whole, characters):
                if run and block.start - run[0].start >= characters and run[-1].kind != "heading":
                    yield run
                    run = []
                run.append(block)
        if run:
            yield run

    def _pieces(self, block: Block, characters: int) -> Iterator[Block]:
        start = block.start
        while not block.cells and block.end - start > 2 * characters:
            window = self._passage.text_at(start + characters // 2, start + characters)
            cuts = (window.rfind(pause) + len(pause) for pause in _PAUSES if pause in window)
            end = start + characters // 2 + next(cuts, len(window))
            yield replace(block, start=start, end=end)
            start = end
        yield block if start == block.start else replace(block, start=start)
