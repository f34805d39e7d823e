"""A network with its vocabularies, and the folder that holds them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from jointdec.base.checks import check_format
from jointdec.base.errors import Error
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath
from jointdec.neural.network import Network
from jointdec.neural.settings import Settings
from jointdec.neural.vocabulary import Subwords, Vocabulary, Words

FORMAT = 3  # 2 added `keeps_marks` to the header, and 3 the schedule's settings and Muon's state
MODEL_FILE = "model.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Model:
    network: Network
    source: Vocabulary
    target: Vocabulary


def choose_device(name: str | None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise Error("--device cuda: PyTorch finds no GPU; leave the option out to use the CPU")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def save_model(model: Model, folder: Path) -> None:
    """One file holds it all, so weights never meet another run's vocabulary."""
    tensors = {name: tensor.half() for name, tensor in model.network.tensors().items()}
    header: dict[str, object] = {"settings": asdict(model.network.settings)}
    for side, vocabulary in (("source", model.source), ("target", model.target)):
        if isinstance(vocabulary, Subwords):
            tensors["subwords"] = torch.frombuffer(bytearray(vocabulary.model), dtype=torch.uint8)
            header["keeps_marks"] = vocabulary.keeps_marks
        else:
            header[side] = vocabulary.words
    write_tensors(folder / MODEL_FILE, tensors, header)


def model_file(given: StrPath) -> Path:
    """The model's file, given its own path or that of the folder that training wrote."""
    path = Path(given, MODEL_FILE) if Path(given).is_dir() else Path(given)
    if not path.is_file():
        raise Error(f"there is no file {path}; `jointdec imagine train` writes such models")
    return path


def load_model(given: StrPath, device: torch.device) -> Model:
    path = model_file(given)
    tensors, header = read_tensors(path)
    try:
        fields = json.loads(header)
        settings = Settings(**fields["settings"])
        source: Vocabulary
        target: Vocabulary
        if settings.subwords:
            subwords = tensors["subwords"].numpy().tobytes()
            source = target = Subwords(subwords, fields.get("keeps_marks", False))
        else:
            source, target = Words(tuple(fields["source"])), Words(tuple(fields["target"]))
        network = Network(settings, len(source), len(target), len(tensors["image_mean"]))
        restore(network, tensors)
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise Error(
            f"{path} is damaged: its parts do not fit together; copy or train it again"
        ) from None
    return Model(network.to(device).eval(), source, target)


@torch.no_grad()
def restore(network: Network, tensors: Mapping[str, Tensor], prefix: str = "") -> None:
    for name, tensor in network.tensors().items():
        tensor.copy_(tensors[prefix + name])


def write_tensors(path: Path, tensors: Mapping[str, Tensor], header: object) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    metadata = {"jointdec": json.dumps({"format": FORMAT, "header": json.dumps(header)})}
    with replacing(path) as partial:
        partial.write_bytes(safetensors.torch.save(plain, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], str]:
    """The tensors, and the header as JSON."""
    try:
        with safe_open(path, "pt") as file:
            envelope = json.loads(file.metadata()["jointdec"])
        check_format(str(path), envelope["format"], FORMAT)
        return safetensors.torch.load_file(path), envelope["header"]
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise Error(
            f"{path} is cut off, or was not written by `jointdec imagine train`; copy it again"
        ) from None
