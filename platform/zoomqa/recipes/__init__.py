"""One module for each recipe, behind one protocol. Their table is in `core.registry`."""

from pkgutil import resolve_name
from typing import Any

from zoomqa.core.registry import RECIPES
from zoomqa.settings import RecipeSettings


def recipe_for(settings: RecipeSettings) -> Any:
    """A `Recipe`; for a model's settings, a `ModelRecipe`."""
    return recipe_class(settings.recipe)(settings)


def recipe_class(name: str) -> Any:
    return resolve_name(RECIPES[name].recipe)
