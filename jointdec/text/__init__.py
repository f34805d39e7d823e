"""Between users' raw text and the tokens and trees that the models work on."""

from jointdec.text.pipeline import (
    TextPipeline,
    learn_text_pipeline,
    load_text_pipeline,
)
from jointdec.text.settings import UNITS, TextSettings

__all__ = ["UNITS", "TextPipeline", "TextSettings", "learn_text_pipeline", "load_text_pipeline"]
