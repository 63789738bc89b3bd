"""Which questions get a correction: its rewordings should, and no others.

python benchmarks/corrections.py SET --files FOLDER [--others DATASET ...] [--reader NAME]

SET is one of data/corrections, and FOLDER holds its documents. Every correction is in force for
every question. No question is answered: the reader only judges the pairs that are in doubt. Without
one, those are counted, and not given, as in a service whose reader follows no instructions.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from zoomqa import Index
from zoomqa.core.tables import read_json_lines
from zoomqa.data.feedback.records import Correction
from zoomqa.pipeline.corrections import best_match, source_for
from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.pipeline.rewordings import SAME, Rewordings, agrees, pair_of
from zoomqa.pipeline.select import Selection
from zoomqa.readers import load_reader


def correction_of(row: dict, folder: Path, index: Index) -> Correction:
    document = index.document(str(folder / Path(row["file"]).name))
    start = document.text.index(row["quote"])
    source = source_for(index, row["question"], document.id, start, start + len(row["quote"]))
    return Correction(time=0, source=source, **{n: row[n] for n in ("id", "question", "answer")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--files", type=Path, required=True)
    parser.add_argument("--others", type=Path, nargs="*", default=[], help="JSON Lines")
    parser.add_argument("--reader")
    options = parser.parse_args()
    rows = [*map(json.loads, options.set.read_text("utf-8").splitlines())]
    groups = {
        "rewordings": [(each, row["id"]) for row in rows for each in row["rewordings"]],
        "near misses": [(each, None) for row in rows for each in row["near_misses"]],
        "other questions": [
            (row.text("question"), None) for file in options.others for row in read_json_lines(file)
        ],
    }
    reader = load_reader(options.reader) if options.reader else None
    with tempfile.TemporaryDirectory() as scratch:
        index, rewordings = Index(scratch), Rewordings()
        index.update(*{options.files / Path(row["file"]).name for row in rows})
        corrections = [correction_of(row, options.files, index) for row in rows]
        for name, questions in groups.items():
            counts = Counter[str]()
            for question, wanted in questions:
                given = None
                selection = Selection(question, [], [], intent=intent_of(question))
                if match := best_match(selection, corrections, index, rewordings):
                    counts["doubtful"] += not match.is_sure
                    pair = pair_of(match.correction.question, question)
                    if match.is_sure or (reader and agrees(reader.perform(SAME, pair))):
                        given = match.correction.id
                counts["given"] += bool(given) and wanted in (given, None)
                counts["another"] += bool(given) and wanted not in (given, None)
            another = f", and {counts['another']} got another" if counts["another"] else ""
            print(
                f"{name}: {counts['given']} of {len(questions)} given{another}; "
                f"{counts['doubtful']} pairs were for a reader to judge",
                flush=True,
            )


if __name__ == "__main__":
    main()
