"""A selector, reader, reward or recipe takes one module and one line. Here this is the module."""

import sys
from dataclasses import dataclass

import gymnasium
import pytest

from support import STORY, write_lines
from zoomqa import Document, EvidenceSelector, Ranking, Reader, Reading, Selector, readers
from zoomqa.core.registry import RECIPES, REWARDS, SELECTORS, RecipeEntry, RewardEntry
from zoomqa.settings import RecipeSettings
from zoomqa.training.run import saved_history
from zoomqa_envs.rewards import Reward


class Longest(Selector):
    def rank(self, queries):
        regions = [query.regions() for query in queries]
        return [Ranking(each, [len(region.text) for region in each]) for each in regions]


def load_longest(model, options):
    return Longest()


class Constant(Reader):
    def __init__(self, name, *, threads):
        self.answer = name.removeprefix("say:")

    def read(self, questions, contexts):
        return [Reading(self.answer) for _ in questions]


class Verbatim(Reward):
    def score(self, picks, answer=""):
        text = " ".join(region.plain for pick in picks for region in self.candidates[pick])
        return float(any(reference in text for reference in self.example.answers))


class GreetingSettings(RecipeSettings):
    recipe = "greeting"
    word: str = "hello"


@dataclass
class Greeting:
    options = ()
    settings: GreetingSettings

    def train(self, order):
        return f"{self.settings.word} {order.train}"


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])


def test_a_selector_of_ones_own():
    note = Document("d", "Rain fell. The old pump stopped at noon. Tom ran home.")
    (evidence,) = EvidenceSelector(selector=Longest(), sentences=1).select("Why?", note)
    assert (evidence.start, evidence.text) == (11, "The old pump stopped at noon.")


def test_a_selector_and_a_reader_by_name(zoomqa, monkeypatch):
    monkeypatch.setitem(SELECTORS, "longest", "mine:load_longest")
    monkeypatch.setitem(readers.READERS, "mine:Constant", lambda name: name.startswith("say:"))
    out = zoomqa("ask", "Why?", STORY, "--selector", "longest", "--reader", "say:geese")[1]
    assert out.startswith("geese")


def test_a_reward_in_the_environment_and_in_training(zoomqa, refusal, monkeypatch, tmp_path):
    context = "Rain fell. The red fox ran."
    rows = [
        {"id": answer, "question": "Who ran?", "context": context, "answer": answer}
        for answer in ("red fox", "red hen")  # Recall would give the second a part of the reward.
    ]
    table = write_lines(tmp_path / "table.jsonl", rows)
    command = ["train", "selector", "--train", table, "--val", table, "--out", tmp_path / "out"]
    command += ["--set", "reward=verbatim", "metric=val_reward", "word_price=0", "sample_size=1"]
    command += ["warm_start=0", "epochs=0"]
    assert "choose one of recall, rouge" in refusal(*command)

    monkeypatch.setitem(REWARDS, "verbatim", RewardEntry("mine:Verbatim"))
    assert zoomqa(*command)[0] == 0
    assert saved_history(tmp_path / "out")[0]["val_reward"] == 50
    options = {"dataset": table, "reward": "verbatim", "word_price": 0.1, "sample_size": 1}
    env = gymnasium.make("zoomqa_envs:RegionSelection-v1", **options)
    for pick, reward in ((0, -0.2), (1, 1 - 0.4)):
        env.reset(options={"question_id": "red fox"})
        assert env.step(pick)[1] == pytest.approx(reward)


def test_a_recipe(zoomqa, refusal, monkeypatch, tmp_path):
    entry = RecipeEntry("mine:GreetingSettings", "mine:Greeting", makes_model=False)
    monkeypatch.setitem(RECIPES, "greeting", entry)
    command = ["train", "greeting", "--train", "you", "--val", "v", "--out", tmp_path]
    assert zoomqa(*command, "--set", "word=hi")[:2] == (0, "hi you\n")
    assert "no use for --workers" in refusal(*command, "--workers", 2)
