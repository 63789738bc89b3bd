"""Right, wrong and refused answers to the questions of data/plans.

python benchmarks/plans.py CORPUS SET [--kind KIND] [--reader fast] [--out FILE]

CORPUS is the folder that holds `files/`, and SET a name such as arithmetic or follow-ups.
"""

import argparse
import json
import re
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from zoomqa import Answer, ZoomQA, read_documents
from zoomqa.core.tables import write_json_lines

SETS = Path(__file__).parents[1] / "data" / "plans"


def outcome(case: dict[str, Any], answer: Answer) -> str:
    """Where the document has no answer, a refusal is right."""
    if answer.answer is None:
        return "refused" if case["answers"] else "right"
    matches = all(re.search(each, answer.answer, re.IGNORECASE) for each in case.get("must", []))
    return "right" if case["answers"] and matches else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("set")
    parser.add_argument("--kind", help="ask only the questions of this kind")
    parser.add_argument("--reader")
    parser.add_argument("--out", type=Path, help="write every answer here, to read")
    options = parser.parse_args()
    qa, opened = ZoomQA(reader=options.reader), cache(read_documents)
    counts: dict[str, Counter[str]] = {}
    results = []
    for line in (SETS / f"{options.set}.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        if options.kind not in (None, case["kind"]):
            continue
        files = case.get("files") or [case["file"]]
        documents = [document for file in files for document in opened(options.corpus / file)]
        earlier = [Answer(t["question"], t["answer"], 1, []) for t in case.get("earlier", [])]
        started = time.perf_counter()
        answer = qa.ask(case["question"], *documents, earlier=earlier)
        seconds, result = time.perf_counter() - started, outcome(case, answer)
        for kind in (case["kind"], "all"):
            counts.setdefault(kind, Counter())[result] += 1
        results.append(case | {"got": answer.to_dict(), "outcome": result, "seconds": seconds})
        if options.out:  # After each answer, as a set may take an hour.
            write_json_lines(options.out, results)
    for kind, own in counts.items():
        print(f"{kind}: {dict(own.most_common())}")


if __name__ == "__main__":
    main()
