"""What shapes a model and its training, and the two presets."""

import math
from dataclasses import dataclass

from jointdec.base.checks import check_count
from jointdec.base.errors import Error

BEAM = 12
MAX_BEAM = 1000  # also of the candidates that are scored for one sentence
EPOCHS = 100
PRESET = "small"
IMAGE_NETWORK = "microsoft/resnet-50"
MAX_TOKENS = 1000  # words or subwords in a sentence that is translated, scored or ranked
MAX_TRAINING_TOKENS = 120
_MAX_SIZE = 8192  # of a layer
# Of the model in a system, with starting weights that suit those that `jointdec train` writes.
FEATURES = {
    "log_probability": 0.25,
    "words": 1.0,
    "proposed": 2.0,
    "unreachable": -30.0,
    "distance": -2.0,
    "agreement": 1.0,
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are those of the paper's section 5.1."""

    subwords: int = 0  # the size of a SentencePiece vocabulary for both languages; 0 for words
    embedding_size: int = 620
    hidden_size: int = 1000  # of each encoder direction, and of the decoder
    tied_embeddings: bool = False  # with the output layer and, for subwords, between languages
    embedding_dropout: float = 0.2
    recurrent_dropout: float = 0.2
    output_dropout: float = 0.0  # on encoder states and before the output layer
    label_smoothing: float = 0.0
    margin: float = 0.1
    center_images: bool = False  # compare images after taking the training images' mean away
    task_weight: float = 0.5  # the paper's w: the chance that an update is for translation
    image_epochs: int = 0  # the image task ends after so many epochs; with 0 it never does
    batch_size: int = 80
    sampled_tokens: int = 0  # drawn for the output layer in each update on a CPU; 0 takes all
    muon: bool = False  # in place of Adam, for the layers' matrices
    learning_rate: float = 0.001
    warmup: int = 0  # updates in which the rate rises from 0
    halvings: int = 0  # of the rate as the development loss levels off; the last ends training
    averaging: float = 0.0  # the decay of a running mean of the weights, which is what is kept
    patience: int = 5  # epochs without a better development BLEU before training stops
    seed: int = 1

    def __post_init__(self) -> None:
        least = {"subwords": 0, "seed": 0, "image_epochs": 0, "batch_size": 2, "patience": 1}
        for name, value in least.items():
            check_count(f"--{name.replace('_', '-')}", getattr(self, name), least=value)
        check_count("--embedding-size", self.embedding_size, least=1, most=_MAX_SIZE)
        check_count("--hidden-size", self.hidden_size, least=1, most=_MAX_SIZE)
        if not 0 < self.task_weight <= 1:
            raise Error("--task-weight must be above 0 and at most 1")
        if not 0 < self.learning_rate < math.inf:
            raise Error("--learning-rate must be above 0")


PRESETS = {
    "paper": Settings(),
    "small": Settings(
        subwords=8000,
        embedding_size=192,
        hidden_size=128,
        tied_embeddings=True,
        embedding_dropout=0.2,
        recurrent_dropout=0.1,
        output_dropout=0.2,
        label_smoothing=0.1,
        center_images=True,
        task_weight=0.8,
        batch_size=160,
        sampled_tokens=768,
        muon=True,
        learning_rate=0.003,
        warmup=60,
        halvings=4,
        averaging=0.999,
    ),
}
