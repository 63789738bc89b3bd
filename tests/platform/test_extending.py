"""A selector, a reader and a recipe each take one module and one line. Here this is the module."""

import sys
from dataclasses import dataclass

import pytest

from support import STORY
from zoomqa import Document, EvidenceSelector, Ranking, Reader, Reading, Selector, readers
from zoomqa.core.registry import RECIPES, SELECTORS, RecipeEntry
from zoomqa.settings import RecipeSettings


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


def test_a_recipe(zoomqa, refusal, monkeypatch, tmp_path):
    entry = RecipeEntry("mine:GreetingSettings", "mine:Greeting", makes_model=False)
    monkeypatch.setitem(RECIPES, "greeting", entry)
    command = ["train", "greeting", "--train", "you", "--val", "v", "--out", tmp_path]
    assert zoomqa(*command, "--set", "word=hi")[:2] == (0, "hi you\n")
    assert "no use for --workers" in refusal(*command, "--workers", 2)
