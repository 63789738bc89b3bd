"""The tables of recipes, selectors and rewards.

They name their classes and import none, so `--help` and a saved model can use them at no cost.
"""

from typing import NamedTuple


class RecipeEntry(NamedTuple):
    settings: str
    recipe: str
    makes_model: bool = True  # If so, it is a `ModelRecipe`, and `tune` takes it too.


RECIPES = {
    "all": RecipeEntry("zoomqa.settings:AllSettings", "zoomqa.recipes.everything:AllRecipe", False),
    "selector": RecipeEntry(
        "zoomqa.settings:SelectorSettings", "zoomqa_envs.recipe:SelectorRecipe"
    ),
    "reader": RecipeEntry("zoomqa.settings:ReaderSettings", "zoomqa.recipes.reader:ReaderRecipe"),
    "conznet": RecipeEntry(
        "zoomqa.settings:ConZNetSettings", "zoomqa.recipes.conznet:ConZNetRecipe"
    ),
    "why": RecipeEntry("zoomqa.settings:WhySettings", "zoomqa.recipes.why:WhyRecipe"),
    "confidence": RecipeEntry(
        "zoomqa.settings:ConfidenceSettings", "zoomqa.recipes.confidence:ConfidenceRecipe", False
    ),
    "causal": RecipeEntry(
        "zoomqa.settings:CausalSettings", "zoomqa.recipes.causal:CausalRecipe", False
    ),
}

OWN_SELECTOR = "policy"  # The name of a model's own, whatever its kind.
# Each is a function from a saved model and `SelectorOptions` to a `Selector`.
SELECTORS = {
    OWN_SELECTOR: "zoomqa.selectors.own:load_own",
    "bm25": "zoomqa.selectors.baselines:load_bm25",
    "all": "zoomqa.selectors.baselines:load_everything",
}


class RewardEntry(NamedTuple):
    reward: str
    needs_reader: bool = False


REWARDS = {
    "recall": RewardEntry("zoomqa_envs.rewards.recall:Recall"),
    "rouge": RewardEntry("zoomqa_envs.rewards.rouge:Rouge", needs_reader=True),
}
