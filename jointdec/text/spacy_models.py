"""Loading the spaCy model that a system names, without running code of that system's choosing.

`spacy.load` imports any installed package by its name. A model's folder can likewise name packages
to import, and can hold PyTorch's pickles. So a package must be installed as a spaCy model, and a
folder may use only those parts of spaCy that read plain data.
"""

from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jointdec.base.errors import Error

if TYPE_CHECKING:
    from spacy.language import Language

# The parser gets words that are already split, and no component may split or join them again.
_EXCLUDED = [
    *("tokenizer", "merge_entities", "merge_noun_chunks", "merge_subtokens", "token_splitter"),
    *("lemmatizer", "ner", "senter", "trainable_lemmatizer"),
]
_PLAIN_FACTORIES = {"tok2vec", "tagger", "morphologizer", "parser", "attribute_ruler"}
_PLAIN_FACTORIES |= {"sentencizer", "entity_ruler", "textcat", "textcat_multilabel"}
_PLAIN_REGISTRIES = {"@architectures", "@scorers", "@tokenizers", "@vectors"}


def load_pipeline(model: str) -> "Language":
    """`model` is the name of an installed model, or a model's folder."""
    try:
        import spacy
    except ImportError:
        advice = "run `pip install spacy`"
        raise Error(
            f"the parser spacy:{model} needs spaCy, from the extra `parser`; {advice}"
        ) from None
    is_installed = model in entry_points(group="spacy_models").names
    config = Path(model, "config.cfg")
    if not is_installed and not config.is_file():
        raise Error(f"cannot find the spaCy model {model}: try `python -m spacy download {model}`")
    try:
        if not is_installed:
            _check_folder(spacy.util.load_config(config, interpolate=True))
        return spacy.load(model if is_installed else Path(model), exclude=_EXCLUDED)
    except Exception as error:  # spaCy and a model's own code may raise anything
        raise Error(f"cannot load the spaCy model {model}: {error}") from None


def _check_folder(config: Mapping[str, Any]) -> None:
    components = {k: v for k, v in config["components"].items() if k not in _EXCLUDED}
    for part in _risky_parts([config["nlp"], *components.values()]):
        raise Error(
            f"its {part} could run code from a folder; if you trust the model, make a package of it"
            " with `python -m spacy package`, install that, and give its name"
        )


def _risky_parts(settings: object) -> Iterator[str]:
    if isinstance(settings, list | tuple):
        for each in settings:
            yield from _risky_parts(each)
    elif isinstance(settings, Mapping):
        for key, value in settings.items():
            if not _is_plain(key, str(value)):
                yield f"{key} = {value}"
            yield from _risky_parts(value)


def _is_plain(key: str, value: str) -> bool:
    if key.startswith("@"):
        is_spacys = value.startswith(("spacy.", "spacy-legacy."))
        return key in _PLAIN_REGISTRIES and is_spacys and "Torch" not in value
    return value in _PLAIN_FACTORIES if key == "factory" else key != "source"
