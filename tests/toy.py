"""A tiny task for the networks: the answer is a made-up word, which has to be copied."""

import random

from zoomqa import Document
from zoomqa.core.answer import Cause
from zoomqa.data.examples import Example
from zoomqa.data.items import Item
from zoomqa.settings import ConZNetSettings, WhySettings

ANIMALS = ["fox", "hen", "owl", "pig"]
SIZES = {"vectors": "random", "dimensions": 16, "dropout": 0, "batch_size": 8, "beam_size": 2}
WHY_VARIANTS = WhySettings.model_fields["variant"].annotation.__args__
VARIANTS = [*WHY_VARIANTS, *ConZNetSettings.model_fields["variant"].annotation.__args__]


def settings_of(variant, **changes):
    if variant in WHY_VARIANTS:
        return WhySettings.of(SIZES | {"variant": variant, "selector": "all"} | changes)
    return ConZNetSettings.of(
        SIZES
        | {"variant": variant, "hidden_size": 12, "sample_size": 1, "pretrain_epochs": 1}
        | changes
    )


def examples(count, seed=0):
    generator, made = random.Random(seed), []
    for number in range(count):
        animal, other = generator.sample(ANIMALS, 2)
        name = "".join(generator.choices("bcdfgklmnprvz", k=6))
        sentences = [f"The {animal} hid because of {name}.", f"The {other} slept."]
        sentences += ["Rain fell all day."] * (number % 3)
        document = Document(
            f"{seed}-{number}", " ".join(generator.sample(sentences, len(sentences)))
        )
        made.append(
            Example(document.id, f"Why was the {animal} hidden?", document, (f"of {name}",))
        )
    return made


def items(count, seed=0):
    return [
        Item.of(
            example.question,
            regions := example.document.text.replace(". ", ".|").split("|"),
            scores=["hid" in region for region in regions],
            causes=[Cause("rain fell", "a fox hid", 2), Cause("it slept", "all was calm", 1)][
                : n % 3
            ],
            answers=example.answers,
            source=example.document.id,
        )
        for n, example in enumerate(examples(count, seed))
    ]
