"""What `jointdec imagine` does once its options are parsed and the extra is known to be there."""

import json
import logging
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from jointdec.base.errors import Error, placing
from jointdec.base.files import replacing, write_lines
from jointdec.base.overwriting import check_outputs
from jointdec.base.paths import STDIN, place
from jointdec.base.progress import progress_bar
from jointdec.cli.imagine_training import device_of
from jointdec.formats.json_lines import json_line
from jointdec.formats.lines import read_lines_or_faults, split_words
from jointdec.formats.test_sets import refuse_test_set
from jointdec.neural import ranking, require_extra
from jointdec.neural.corpus import DescribedImages, read_described_images
from jointdec.neural.image_features import extract_features
from jointdec.neural.model import CHECKPOINT_FILE, MODEL_FILE, Model, load_model
from jointdec.neural.pictures import Neighbor, Query, find_pictures, page_lines
from jointdec.neural.search import Ensemble, Hypothesis
from jointdec.store.config import find_folder
from jointdec.store.networks import add_to_system
from jointdec.store.resources import Resources

logger = logging.getLogger("jointdec")

_LINES_AT_ONCE = 2000
_CAPTIONS_ON_A_PAGE = 20


def add(options: Namespace) -> None:
    resources = Resources(find_folder(options.system))
    add_to_system(resources, options.model, options.name)
    advice = "now run `jointdec tune` for the models that join it"
    logger.info("added %s to %s; %s", options.name, resources.folder, advice)


def translate(options: Namespace) -> None:
    if options.nbest and options.format != "jsonl":
        raise Error("--nbest needs --format jsonl")
    if options.nbest and options.nbest > options.beam:
        raise Error(f"--nbest {options.nbest} needs a --beam at least as wide")
    check_outputs([options.output], [options.input, _model_files(options.model)])
    ensemble = Ensemble.load(options.model, device_of(options))
    faults: dict[int, Error] = {}  # by id

    def sentences() -> Iterator[list[str]]:
        for id, line in enumerate(read_lines_or_faults(options.input)):
            if id == 0:
                refuse_test_set(str(line), options.input)
            try:
                if isinstance(line, Error):
                    raise line
                with placing(place(options.input, id + 1)):
                    ensemble.check(words := split_words(line))
            except Error as fault:
                logger.error("error: %s", fault)
                faults[id], words = fault, []
            yield words

    def results() -> Iterator[list[Hypothesis]]:
        source = sentences()
        at_once = 1 if options.input == STDIN and sys.stdin.isatty() else _LINES_AT_ONCE
        while chunk := list(islice(source, at_once)):
            with progress_bar("translating", len(chunk), show=at_once > 1) as advance:
                found = ensemble.translate(chunk, options.beam, advance=advance)
            yield from found

    lines = (_result_line(id, faults.get(id, found), options) for id, found in enumerate(results()))
    write_lines(lines, options.output)


def rank(options: Namespace) -> None:
    if options.format != "html" and (options.sentence or options.images or options.image_list):
        raise Error("--sentence, --images and --image-list are for the page: add --format html")
    inputs = [options.captions, options.features, options.image_rows, options.image_list]
    pictures = find_pictures(options.images, options.image_list) if options.images else None
    check_outputs([options.output], [*inputs, pictures, _model_files([options.model])])
    model = load_model(options.model, device_of(options))
    images = read_described_images(options.captions, options.features, options.image_rows)
    ranks = ranking.true_ranks(model, images)
    summary = ranking.summarize(ranks, images)
    lines: Iterable[str]
    if options.format == "html":
        lines = list(page_lines(_queries(model, images, ranks, pictures, options)))
    elif options.format == "json":
        lines = [json.dumps(summary)]
    else:
        lines = [f"median rank {summary['median_rank']:g} of {summary['images']} images"]
        lines += [f"recall at {k}: {summary[f'recall_at_{k}']:.1%}" for k in ranking.RECALL_AT]
    write_lines(lines, options.output)


def features(options: Namespace) -> None:
    require_extra("transformers")
    paths = find_pictures(options.images, options.image_list)
    check_outputs([options.out], [paths, options.image_list, options.network])
    vectors = extract_features(paths, options.network, device_of(options))
    with replacing(options.out) as partial, partial.open("wb") as stream:
        np.save(stream, vectors)
    logger.info("wrote %d rows of %d features to %s", *vectors.shape, options.out)


def _model_files(models: Iterable[str]) -> list[Path]:
    """The files of these models. Other files in their folders may be written."""
    paths = list(map(Path, models))
    files = [path / name for path in paths for name in (MODEL_FILE, CHECKPOINT_FILE)]
    return [*files, *filter(Path.is_file, paths)]


def _result_line(id: int, found: list[Hypothesis] | Error, options: Namespace) -> str:
    if options.format == "text":
        return "" if isinstance(found, Error) else " ".join(found[0].words)
    entries = [
        {"translation": " ".join(words), "score": score, "log_probability": log_probability}
        for words, log_probability, score in ([] if isinstance(found, Error) else found)
    ]
    fault = {"translation": "", "score": None, "log_probability": None, "error": str(found)}
    nbest = {"nbest": entries[: options.nbest]} if options.nbest else {}
    return json_line({"id": id, **(entries[0] if entries else fault), **nbest})


def _queries(
    model: Model,
    images: DescribedImages,
    ranks: list[int | None],
    paths: list[Path] | None,
    options: Namespace,
) -> list[Query]:
    if paths:
        if len(paths) != images.row_count:
            raise Error(
                f"{options.image_list or options.images} has {len(paths):,} images, "
                f"but {options.features} has {images.row_count:,} rows"
            )
    elif options.image_list:
        raise Error("--image-list needs --images, the folder that its names are in")
    own = images.image_of.tolist()
    caption_of = {image: " ".join(words) for image, words in zip(own, images.captions, strict=True)}
    lines = [line for line, rank in enumerate(ranks) if rank][:_CAPTIONS_ON_A_PAGE]
    asked: list[tuple[list[str], int | None, int | None]]
    asked = [(split_words(text), None, None) for text in options.sentence or []] or [
        (images.captions[line], own[line], ranks[line]) for line in lines
    ]
    nearest = ranking.nearest_images(model, [words for words, _, _ in asked], images, options.top)
    queries = []
    for (words, own_image, own_rank), found in zip(asked, nearest, strict=True):
        neighbors = []
        for image, cosine in found:
            row = images.first_row[image]
            path = paths[row] if paths else None
            name, caption = path.name if path else f"row {row}", caption_of.get(image, "")
            neighbors.append(Neighbor(name, path, caption, cosine, image == own_image))
        queries.append(Query(" ".join(words), own_rank, neighbors))
    return queries
