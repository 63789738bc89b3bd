"""The settings of the recipes that the Ray Train loop runs: `reader`, `conznet` and `why`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from zoomqa.core.registry import OWN_SELECTOR, SELECTORS
from zoomqa.settings.base import DEFAULT, FAST, ModelSettings, absolute_if_path, resolved_reader
from zoomqa.settings.preparation import InTraining, ServesLower

Metric = Literal["val_perplexity", "val_rougeL", "val_rouge1"]
Schedule = Literal["constant", "linear", "halving"]
WhyVariant = Literal[
    "ishida-lstm", "ishida-gru", "qryattn", "kvmemnn", "proposed", "proposed-avginit",
    "proposed-avginit-kvmemnn", "no-cause-labels", "no-cnn",
]  # fmt: skip


class LoopSettings(ModelSettings):
    epochs: InTraining[float] = Field(default=6, ge=0)
    """Passes over the training questions. Fractions are allowed."""
    batch_size: InTraining[int] = Field(default=32, ge=1, le=4096)
    """Questions to an update, over all workers."""
    optimizer: InTraining[Literal["adam", "adadelta"]] = "adam"
    """`adam` or `adadelta`."""
    learning_rate: InTraining[float] = Field(default=3e-3, gt=0)
    """The optimiser's step size."""
    schedule: InTraining[Schedule] = "linear"
    """`constant`; `linear`, a short warm-up and then down to zero; or `halving` whenever
    validation perplexity doesn't fall."""
    precision: InTraining[Literal["auto", "float32", "bfloat16"]] = "auto"
    """`bfloat16` is mixed precision. `auto` uses it where it is faster."""
    validate_every: InTraining[float] = Field(default=1, gt=0)
    """Epochs between validations, each of which also saves a checkpoint."""
    val_questions: int = Field(default=2000, ge=1)
    """Validate on at most this many questions, evenly spread over `--val`."""
    metric: InTraining[Metric] = "val_perplexity"
    """What chooses the best model: `val_perplexity`, `val_rougeL` or `val_rouge1`."""

    @property
    def effective_pretrain_epochs(self) -> float:
        """`pretrain_epochs`, if this network has a part that first learns alone."""
        return 0


class PickedSettings(LoopSettings):
    """Of a reader that learns from what a selector picks."""

    sample_size: ServesLower[int] = Field(default=7, ge=1, le=100)
    """How many regions the reader gets."""
    selector: str = DEFAULT
    """What picks them: `default`, a trained model, `bm25`, or `all` for whole passages."""

    @field_validator("selector")
    @classmethod
    def _absolute_selector(cls, name: str) -> str | None:
        return name if _is_unlearned(name) else absolute_if_path(name)

    @property
    def has_trained_selector(self) -> bool:
        return not _is_unlearned(self.selector)

    @property
    def selector_loader(self) -> str:
        if self.has_trained_selector:
            return "zoomqa.selectors.own:load_bundled"
        return SELECTORS[self.selector]


def _is_unlearned(selector: str) -> bool:
    return selector in SELECTORS and selector != OWN_SELECTOR


class ReaderSettings(PickedSettings):
    recipe = "reader"

    reader: InTraining[str] = FAST
    """The seq2seq model to start from: `fast`, a hub name, a folder or a trained reader."""
    sample_size: int = Field(default=7, ge=0, le=100)
    """How many regions the reader gets. With 0 a trained selector decides, for each question."""
    method: InTraining[Literal["lora", "full"]] = "lora"
    """`lora` trains a small adapter, and `full` every weight."""
    rank: InTraining[int] = Field(default=4, ge=1, le=256)
    """The adapter's rank."""
    encoder_layers: InTraining[int] = Field(default=4, ge=0)
    """How many of the encoder's last layers get an adapter, as all of the decoder's do."""
    epochs: InTraining[float] = Field(default=1, ge=0)
    """Passes over the training questions. Fractions are allowed."""
    batch_size: InTraining[int] = Field(default=8, ge=1, le=4096)
    """Questions to an update, over all workers."""
    learning_rate: InTraining[float] = Field(default=1e-3, gt=0)
    """The optimiser's step size. For `method=full`, try 0.0001."""
    validate_every: InTraining[float] = Field(default=0.5, gt=0)
    """Epochs between validations, each of which also saves a checkpoint."""
    val_questions: int = Field(default=200, ge=1)
    """Validate on at most this many questions, evenly spread over `--val`."""

    @model_validator(mode="after")
    def _check_sample_size(self) -> Self:
        if not self.sample_size and not self.has_trained_selector:
            raise ValueError(f"{self.selector} can't decide how many to pick; set sample_size")
        return self

    @field_validator("reader")
    @classmethod
    def _name_reader(cls, name: str) -> str | None:
        return resolved_reader(name)

    def reader_in(self, folder: Path) -> str:
        return str(folder / "reader")


class NetworkSettings(LoopSettings):
    """Of the papers' networks, which learn from scratch."""

    paper: ClassVar[dict[str, Any]]
    network: ClassVar[str]  # Its class, by name, as importing torch is slow.

    preset: InTraining[Literal["default", "paper"]] = "default"
    """`paper` has the paper's own sizes and optimiser. Any setting that is given still holds."""
    vectors: InTraining[str] = "auto"
    """Word vectors: a GloVe or word2vec file, a hub encoder's name, `random`, or `auto` for a
    small encoder that suits the language."""
    freeze_vectors: InTraining[bool] = True
    """Whether the word vectors stay as they are."""
    dimensions: InTraining[int] = Field(default=96, ge=2, le=4096)
    """The size of a word vector. Longer ones are reduced to their principal components."""
    source_words: InTraining[int] = Field(default=6000, ge=1)
    """How many words have a vector of their own."""
    target_words: InTraining[int] = Field(default=1000, ge=1)
    """How many words the decoder can write without copying."""
    dropout: InTraining[float] = Field(default=0.1, ge=0, lt=1)
    """The share of units dropped between layers."""
    beam_size: InTraining[int] = Field(default=3, ge=1, le=32)
    """The width of the beam search."""
    continuation: InTraining[bool] = True
    """Favour the word that goes on with the phrase being copied. Neither paper does this."""
    block_trigrams: InTraining[bool] = True
    """Never write the same three words twice. Neither paper does this."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**cls.paper, **given} if given.get("preset") == "paper" else given

    @field_validator("vectors")
    @classmethod
    def _absolute_vectors(cls, name: str) -> str | None:
        return name if name in ("auto", "random") else absolute_if_path(name)


class ConZNetSettings(NetworkSettings):
    recipe = "conznet"
    network = "zoomqa.networks.conznet:ConZNet"
    paper: ClassVar = {
        "dimensions": 300, "hidden_size": 100, "dropout": 0.2, "optimizer": "adadelta",
        "learning_rate": 0.1, "schedule": "constant", "epochs": 50, "source_words": 100_000,
        "target_words": 20_000, "word_matches": False, "window_words": 5000,
        "continuation": False, "block_trigrams": False, "pretrain_epochs": 0,
        "sentence_matches": False,
    }  # fmt: skip

    variant: InTraining[Literal["conznet", "baseline1", "baseline2"]] = "conznet"
    """`conznet`; `baseline2` lacks attention between regions; `baseline1` also lacks copying."""
    hidden_size: InTraining[int] = Field(default=32, ge=1, le=2048)
    """The units in each direction of a BiGRU."""
    dimensions: InTraining[int] = Field(default=64, ge=2, le=4096)
    """The size of a word vector. Longer ones are reduced to their principal components."""
    layers: InTraining[int] = Field(default=1, ge=1, le=8)
    """The layers of the shared BiGRU."""
    word_matches: InTraining[bool] = True
    """Mark the question's words, and add BM25 to the zoom layer. The paper does neither."""
    sentence_matches: InTraining[bool] = True
    """Tell each word how well its sentence matches the question, and let a region's BM25 count for
    its neighbours. The paper does neither."""
    epochs: InTraining[float] = Field(default=1, ge=0)
    """Passes over the training questions. Fractions are allowed."""
    pretrain_epochs: InTraining[float] = Field(default=4, ge=0)
    """Passes in which the generator learns alone, from the regions that BM25 favours."""
    window_words: int = Field(default=700, ge=50, le=5000)
    """From a longer document, the network sees this many words around BM25's best matches."""
    metric: InTraining[Metric] = "val_rougeL"
    """What chooses the best model: `val_perplexity`, `val_rougeL` or `val_rouge1`."""

    @property
    def selector_loader(self) -> str:
        return "zoomqa.selectors.zoom:ZoomSelector"

    @property
    def effective_pretrain_epochs(self) -> float:
        return self.pretrain_epochs


class WhySettings(NetworkSettings, PickedSettings):
    recipe = "why"
    network = "zoomqa.networks.summarizer:Summarizer"
    paper: ClassVar = {
        "dimensions": 500, "source_words": 50_000, "target_words": 50_000, "epochs": 20,
        "learning_rate": 0.001, "layers": 3, "gated": False, "dropout": 0.2,
        "continuation": False, "block_trigrams": False,
    }  # fmt: skip

    variant: InTraining[WhyVariant] = "proposed-avginit"
    """`ishida-lstm`, `ishida-gru`, `qryattn`, `kvmemnn`, `proposed`, `proposed-avginit`,
    `proposed-avginit-kvmemnn`, or the ablations `no-cause-labels` and `no-cnn`."""
    layers: InTraining[int] = Field(default=1, ge=1, le=8)
    """The layers of the encoder."""
    cnn_layers: InTraining[int] = Field(default=4, ge=1, le=10)
    """L, the stacked CNN's layers. It sees 2^(L+1) - 1 words."""
    gated: InTraining[bool] = True
    """Gated linear units in the CNN. Without them it is linear, as eq. 5 is printed."""
    pretrain_epochs: InTraining[float] = Field(default=1, ge=0)
    """Passes in which the CNN learns alone, before `epochs` of joint training."""
    pretrain_alpha: InTraining[float] = Field(default=0.9, ge=0, le=1)
    """α in pretraining: the weight of the words that are in the answer (eq. 8)."""
    alpha: InTraining[float] = Field(default=0.5, ge=0, le=1)
    """α in joint training."""
    beta: InTraining[float] = Field(default=0.5, gt=0, le=1)
    """β: the weight of the generator's loss, against the CNN's (eq. 10)."""
    hops: InTraining[int] = Field(default=1, ge=1, le=10)
    """How often KVMemNN reads its memory."""
    agtd: ServesLower[int] = Field(default=0, ge=0)
    """Add up to this many training questions made from causal relations."""
    schedule: InTraining[Schedule] = "halving"
    """`constant`; `linear`, a short warm-up and then down to zero; or `halving` whenever
    validation perplexity doesn't fall."""
    epochs: InTraining[float] = Field(default=10, ge=0)
    """Passes over the training questions. Fractions are allowed."""

    @property
    def has_cnn(self) -> bool:
        return self.variant.startswith("proposed") or self.variant == "no-cause-labels"

    @property
    def has_memory(self) -> bool:
        return self.variant.endswith("kvmemnn")

    @property
    def uses_causes(self) -> bool:
        return not self.variant.startswith("ishida") and self.variant != "no-cause-labels"

    @property
    def effective_pretrain_epochs(self) -> float:
        return self.pretrain_epochs if self.has_cnn else 0

    @model_validator(mode="after")
    def _check_dimensions(self) -> Self:
        if self.dimensions % 2:
            raise ValueError("dimensions must be even, as the encoder's two directions share them")
        return self
