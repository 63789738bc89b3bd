"""Building and loading either paper's network."""

from pkgutil import resolve_name
from typing import cast

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.networks.generator import Generator
from zoomqa.networks.vocabulary import Vocabulary
from zoomqa.pretrained.devices import torch_device
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import NetworkSettings


def build_network(settings: NetworkSettings, vocabulary: Vocabulary) -> Generator:
    return resolve_name(settings.network)(settings, vocabulary)


def load_network(model: SavedModel) -> Generator:
    try:
        weights, settings = model.weights(), cast(NetworkSettings, model.settings)
        network = build_network(settings, Vocabulary.load(model.folder))
        network.load(weights)
    except (RuntimeError, KeyError) as error:
        raise ZoomQAError(f"{model.folder}: the model is damaged ({first_line(error)})") from error
    return network.to(torch_device()).eval()
