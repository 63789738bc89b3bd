"""How often an index finds the right passage for a question that names no document.

python benchmarks/collection.py DATASET --index LOCATION
"""

import argparse
from statistics import fmean

from zoomqa import Index, load_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--index", required=True)
    options = parser.parse_args()
    examples = [example for example in load_dataset(options.dataset) if example.evidence]
    for limit in (1, 5, 10, 20, 50):
        found = Index(options.index).passages([e.question for e in examples], limit=limit)
        own = [
            [passage for passage in passages if passage.document_id == example.document.id]
            for example, passages in zip(examples, found, strict=True)
        ]
        marked = fmean(
            any(
                p.start < end and start < p.end for p in passages for start, end in example.evidence
            )
            for example, passages in zip(examples, own, strict=True)
        )
        document = fmean(map(bool, own))
        print(f"top {limit:>2}: right document {document:.1%}, marked passage {marked:.1%}")


if __name__ == "__main__":
    main()
