"""What ConZNet's zoom layer is worth: ways to pick sentences, in front of one generator.

python benchmarks/zoom.py conznet TRAIN VAL --out DIR --systems SYSTEM

It takes the arguments of papers.py, and trains the system if DIR lacks it.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from paper_tables import TABLES
from papers import Bench, figures, floors, parser

from zoomqa.core.batches import batched
from zoomqa.data.items import Item
from zoomqa.text.tokens import terms_of


def around_answer(item: Item, count: int) -> Item:
    """The region with most of the answer's own words, and the best scored beside it."""
    wanted = terms_of(item.answers[:1]) - terms_of([item.question])
    shared = [len(wanted & terms_of([region])) for region in item.regions]
    order = sorted(range(len(item.regions)), key=lambda number: -item.scores[number])
    return item.keeping([*dict.fromkeys([max(order, key=shared.__getitem__), *order])][:count])


def main() -> None:
    options = parser().parse_args()
    bench, (system,) = Bench(TABLES["conznet"], options), options.systems
    learned = bench.answers(system, 0)
    recipe = bench.recipe(bench.table.systems[system][0])
    job = recipe.job(replace(bench.corpus, val=bench.scored_items))
    module, count = job.build(bench.folder(system, 0), False).eval(), recipe.settings.sample_size
    generator, with_prior = random.Random(0), module.network.with_prior

    def at_random(item: Item) -> Item:
        regions = range(len(item.regions))
        return item.keeping(generator.sample(regions, min(count, len(regions))))

    def read(pick: Callable[[Item], Item]) -> Sequence[str]:
        """With no more regions than it reads, the zoom layer has nothing to choose."""
        picked = [replace(i, scores=(1.0,) * len(i.regions)) for i in map(pick, job.val)]
        with torch.no_grad():
            batches = batched(picked, 32)
            return [each.answer for items in batches for each in module.evaluate(items)]

    floor = next(iter(floors(bench).values()))
    for name, answers in {
        "random": read(at_random),
        "BM25": read(lambda item: item.best(count)),
        "BM25 with neighbours": read(lambda item: with_prior(item).best(count)),
        "learned": learned,
        "oracle": read(lambda item: around_answer(with_prior(item), count)),
        "oracle, one sentence": read(lambda item: around_answer(item, 1)),
    }.items():
        print(f"| {name} | {' | '.join(figures(bench, [answers], floor))} |", flush=True)


if __name__ == "__main__":
    main()
