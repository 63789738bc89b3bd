"""Turning PDFs into scans, and measuring how much of them OCR reads.

python benchmarks/scans.py PDF... --to FOLDER [--measure]

Each scan has its original's name, and holds a JPEG of each page and no text.
"""

import argparse
import io
import json
import re
import time
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium

from zoomqa import read_documents

DPI, QUALITY = 200, 85


def write_scan(original: Path, path: Path) -> None:
    source, scan = pdfium.PdfDocument(original), pdfium.PdfDocument.new()
    source.init_forms()
    for page in source:
        jpeg, picture = io.BytesIO(), pdfium.PdfImage.new(scan)
        page.render(DPI / 72).to_pil().convert("RGB").save(jpeg, "JPEG", quality=QUALITY)
        jpeg.seek(0)
        picture.load_jpeg(jpeg, inline=True)
        picture.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
        sheet = scan.new_page(*page.get_size())
        sheet.insert_obj(picture)
        sheet.gen_content()
    scan.save(path)


def share_of_words(original: str, scanned: str) -> float:
    """Each word counts as often as it occurs, whatever its case."""
    wanted, found = (Counter(re.findall(r"\w+", text.casefold())) for text in (original, scanned))
    return (wanted & found).total() / wanted.total()


def measure(original: Path, scan: Path) -> dict[str, object]:
    start = time.perf_counter()
    (scanned,) = read_documents(scan)
    seconds, pages = time.perf_counter() - start, len(pdfium.PdfDocument(scan))
    share = share_of_words(read_documents(original)[0].text, scanned.text)
    return {"pages": pages, "words": round(share, 4), "seconds_a_page": round(seconds / pages, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("originals", nargs="+", type=Path, metavar="PDF")
    parser.add_argument("--to", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--measure", action="store_true", help="read each scan, and compare")
    arguments = parser.parse_args()
    arguments.to.mkdir(parents=True, exist_ok=True)
    for original in arguments.originals:
        scan = arguments.to / original.name
        if scan.exists() and scan.samefile(original):
            parser.error(f"{original} is in {arguments.to}, and would be overwritten")
        write_scan(original, scan)
        if arguments.measure:
            print(json.dumps({"file": original.name} | measure(original, scan)), flush=True)


if __name__ == "__main__":
    main()
