"""Feature vectors for image files, from a pretrained network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from jointdec.base.errors import Error
from jointdec.base.progress import progress_bar
from jointdec.neural.pictures import open_picture

_BATCH = 16


@torch.inference_mode()
def extract_features(
    paths: Sequence[Path], network: str, device: torch.device
) -> NDArray[np.float32]:
    """The mean of the network's last layer over the picture: for a ResNet, its pooled features."""
    processor, model = _load(network)
    model.to(device)
    rows = []
    with progress_bar("images", len(paths)) as advance:
        for start in range(0, len(paths), _BATCH):
            pictures = [open_picture(path) for path in paths[start : start + _BATCH]]
            inputs = processor(
                images=pictures, return_tensors="pt", input_data_format="channels_last"
            )
            last = model(inputs["pixel_values"].to(device, model.dtype)).last_hidden_state.float()
            rows.append(last.mean((2, 3) if last.ndim == 4 else 1).cpu().numpy())
            advance(len(pictures))
    return np.concatenate(rows)


def _load(network: str) -> tuple[Any, Any]:
    import transformers

    # Or it lists the classifier's weights, which are left out on purpose.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(
            network, trust_remote_code=False
        )
        model = transformers.AutoModel.from_pretrained(network, trust_remote_code=False)
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())
        raise Error(f"cannot load the image network {network}: {cause}; check --network") from None
    return processor, getattr(model, "vision_model", model).eval()
