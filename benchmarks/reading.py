"""Whether files are read whole: their words against those that other programs find in them.

python benchmarks/reading.py FOLDER

It needs Poppler, LibreOffice, pandoc and w3m. It prints each file that crashes, is refused or loses
over 1% of its words, and fails if one crashes or loses them with no warning.
"""

import argparse
import logging
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from zoomqa import Document, ZoomQAError, read_documents
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.showing.shown import INVISIBLE, Shown, markup_within

MAX_LOSS = 0.01
MARGIN = 0.15  # Of a page's height, at its top and its foot.
OFFICE = (".docx", ".pptx", ".xlsx", ".xls", ".odt", ".odp", ".ods", ".rtf")
MARKED_UP = {".md": "gfm", ".rst": "rst"}
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|\d+")
PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?(?:\d+|[ivx]+)(?:\W*(?:of|/) *\d+)?\W*", re.IGNORECASE)
# What w3m would print, though a browser shows a picture or a line through it.
NOT_WORDS = re.compile(rb"<img\b[^<>]*>|<(del|s|strike)>.*?</\1>", re.DOTALL | re.IGNORECASE)


def run(*command: str | Path, given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, capture_output=True, check=True, timeout=300).stdout


def pdf_text(path: Path) -> str:
    """Without page numbers, and with each running head once."""
    lines: list[tuple[str, bool, list[str]]] = []
    height = 0.0
    for row in run("pdftotext", "-tsv", path, "-").decode(errors="replace").split("\n")[1:]:
        match row.split("\t"):
            case [*_, tall, _, "###PAGE###"]:
                height = float(tall)
            case [_, page, *_, top, _, _, _, "###LINE###"]:
                lines.append((page, not MARGIN < float(top) / height < 1 - MARGIN, []))
            case ["5", *_, word]:
                lines[-1][2].append(word)
    kept = []
    first_page: dict[str, str] = {}
    for page, in_margin, words in lines:
        line = " ".join(words)
        if in_margin:
            # A line of figures is a table's, and differs from one with other figures.
            head = re.sub(r"\d+", "0", line) if any(map(str.isalpha, line)) else line
            if PAGE_NUMBER.fullmatch(line) or first_page.setdefault(head, page) != page:
                continue
        kept.append(line)
    return "\n".join(kept)


def office_text(path: Path, scratch: Path) -> str:
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", scratch, path)
    return pdf_text(scratch / f"{path.stem}.pdf")


def html_text(html: bytes, *options: str) -> str:
    command = ["w3m", "-dump", "-T", "text/html", "-O", "UTF-8", "-cols", "1000", *options]
    return run(*command, given=NOT_WORDS.sub(b"", html)).decode(errors="replace")


def extracted(path: Path, scratch: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in MARKED_UP:
        html = run("pandoc", "--sandbox", "--no-highlight", "-f", MARKED_UP[suffix], path)
        return html_text(html, "-I", "UTF-8")
    if suffix in OFFICE:
        return office_text(path, scratch)
    return pdf_text(path) if suffix == ".pdf" else html_text(path.read_bytes())


def references(paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        for path in paths:
            try:
                text = extracted(path.resolve(), Path(scratch))
            except subprocess.SubprocessError as error:
                print(f"no reference: {path.name}: {error}")
                text = ""
            yield path, text


def shown_text(document: Document) -> str:
    """That of its blocks, as a Markdown file's own text holds every word whatever we make of it."""
    assert document.structure
    markup = document.structure.markup
    return "\n".join(
        Shown(document.text[b.start : b.end], b.start, markup_within(markup, b.start, b.end)).text
        for b in document.structure.blocks
    )


def words_of(text: str) -> list[str]:
    """A lone "o" is Word's second bullet, and the "04" of an ISO date is another's "4"."""
    words = WORD.findall(unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold())
    return [word.lstrip("0") or "0" for word in words if word != "o"]


def lost_words(theirs: Sequence[str], ours: Sequence[str]) -> Counter[str]:
    """Each is counted as often as it is missing. One that either side has in pieces is not."""
    lost, spare = Counter(theirs) - Counter(ours), Counter(ours) - Counter(theirs)
    for whole, broken in ((spare, lost), (lost, spare)):
        for word in sorted(whole.elements(), key=len, reverse=True):
            if pieces := pieces_of(word, broken):
                whole[word] -= 1
                broken.subtract(pieces)
    return +lost


def pieces_of(word: str, available: Counter[str]) -> list[str]:
    """Those that spell the whole word, each the longest that is left; or none."""
    pieces: list[str] = []
    while word:
        starts = (word[:size] for size in range(len(word), 0, -1))
        piece = next((start for start in starts if available[start] > pieces.count(start)), None)
        if piece is None:
            return []
        pieces.append(piece)
        word = word.removeprefix(piece)
    return pieces


def outcome(path: Path, theirs: Sequence[str]) -> tuple[str, int, str]:
    """A verdict, the number of words lost, and the details."""
    try:
        with recording_warnings() as warnings:
            (document,) = read_documents(path)
    except Exception as error:
        # Any exception in a reader reaches the user as "not a readable file".
        is_meant = isinstance(error, ZoomQAError) and not error.__cause__
        return "refused" if is_meant else "crashed", len(theirs), repr(error)
    lost = lost_words(theirs, words_of(shown_text(document)))
    if lost.total() <= MAX_LOSS * len(theirs):
        return "whole", lost.total(), ""
    listed = " ".join(f"{word}×{n}" if n > 1 else word for word, n in lost.most_common(40))
    details = f"{lost.total()} of {len(theirs)} words ({lost.total() / len(theirs):.1%}): {listed}"
    return "warned" if warnings else "silent", lost.total(), "\n  ".join([details, *warnings[:3]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    logging.getLogger("zoomqa").addHandler(logging.NullHandler())
    known = (*OFFICE, *MARKED_UP, ".pdf", ".html", ".htm")
    paths = sorted(p for p in options.folder.rglob("*") if p.suffix.lower() in known)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for path, reference in references(paths):
        theirs = words_of(reference)
        verdict, lost, details = outcome(path, theirs)
        if details:
            print(f"{verdict}: {path.name}: {details}", flush=True)
        counts = {"files": 1, verdict: 1, "words": len(theirs), "lost": lost}
        for kind in (path.suffix.lower(), "all"):
            totals[kind].update(counts)
    columns = ("files", "whole", "warned", "silent", "refused", "crashed", "words", "lost")
    print(" " * 6, *(f"{column:>9}" for column in columns))
    for kind, total in sorted(totals.items()):
        print(f"{kind:6}", *(f"{total[column]:9,}" for column in columns))
    return int(bool(totals["all"]["silent"] or totals["all"]["crashed"]))


if __name__ == "__main__":
    sys.exit(main())
