"""Building, saving and loading either paper's network."""

from pathlib import Path

import torch

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.networks.conznet import ConZNet
from zoomqa.networks.generator import Generator
from zoomqa.networks.summarizer import Summarizer
from zoomqa.networks.vocabulary import Vocabulary
from zoomqa.settings import ConZNetSettings, ModelSettings, WhySettings
from zoomqa.settings.saved import SavedModel


def build_network(settings: ModelSettings, vocabulary: Vocabulary) -> Generator:
    if isinstance(settings, ConZNetSettings):
        return ConZNet(settings, vocabulary)
    assert isinstance(settings, WhySettings)
    return Summarizer(settings, vocabulary)


def load_network(model: SavedModel) -> Generator:
    try:
        network = build_network(model.settings, Vocabulary.load(model.folder))
        network.load_state_dict({n: torch.tensor(array) for n, array in model.weights().items()})
    except (RuntimeError, KeyError) as error:
        raise ZoomQAError(f"{model.folder}: the model is damaged ({first_line(error)})") from error
    return network.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def save_network(network: Generator, settings: ModelSettings, folder: Path) -> None:
    network.vocabulary.save(folder)
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    SavedModel(folder, settings).write(weights)
