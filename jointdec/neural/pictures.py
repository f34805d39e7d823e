"""Image files: finding and opening them, and the page that shows a sentence's nearest ones."""

import base64
import io
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, place
from jointdec.formats.blank_ends import length_of
from jointdec.formats.lines import read_lines

_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_THUMBNAIL = (240, 240)
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Nearest images</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 16px/1.4 system-ui, sans-serif; margin: 2rem auto; max-width: 82rem; padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .3rem; overflow-wrap: anywhere }
div { display: flex; flex-wrap: wrap; gap: .6rem }
figure { margin: 0; padding: .4rem; width: 14rem; border: 2px solid #ddd; overflow-wrap: anywhere }
figure.own { border-color: #17803d }
img { width: 100%; height: 11rem; object-fit: contain }
small { color: #555 }
</style></head><body><h1>Nearest images</h1>"""


class Neighbor(NamedTuple):
    name: str
    path: Path | None
    caption: str
    cosine: float
    is_own: bool


class Query(NamedTuple):
    sentence: str
    own_rank: int | None
    neighbors: list[Neighbor]


def find_pictures(folder: Path, names: StrPath | None) -> list[Path]:
    """The files that `names` lists, or else all the folder's images in the order of their names."""
    if not folder.is_dir():
        raise Error(f"{folder} is not a folder")
    if names is None:
        paths = sorted(
            path
            for path in folder.iterdir()
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
        )
    else:
        lines = [line.strip() for line in read_lines(names)]
        paths = [folder / line for line in lines[: length_of(lines).filled]]
        for number, path in enumerate(paths, 1):
            if not path.is_file():
                raise Error(f"{place(names, number)}: there is no file {path}")
    if not paths:
        raise Error(f"{names or folder} has no images")
    return paths


def open_picture(path: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, in 8-bit RGB, and on white where it is clear."""
    try:
        with Image.open(path) as stored:
            picture = ImageOps.exif_transpose(stored)
            if picture.mode == "F" or picture.mode.startswith("I"):
                picture = _to_eight_bits(picture, stored.format)
            if not picture.has_transparency_data:
                return picture.convert("RGB")
            white = Image.new("RGBA", picture.size, "white")
            return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise Error(f"cannot read the image {path}: {error}") from None


def _to_eight_bits(picture: Image.Image, file_format: str | None) -> Image.Image:
    """Scale a deep grey picture's levels, which Pillow's own conversion would cut off at 255."""
    has_16_bits = picture.mode.startswith("I;16") or file_format in ("PNG", "PPM")
    levels = np.asarray(picture) / (1 if picture.mode == "F" or not has_16_bits else 65535)
    if not np.all((levels >= 0) & (levels <= 1)):
        raise ValueError("its 32-bit values have no known white; save it with 8 or 16 bits")
    return Image.fromarray(np.rint(255 * levels).astype(np.uint8))


def page_lines(queries: Sequence[Query]) -> Iterator[str]:
    """A page that needs no other file. Without pictures, it shows the images' captions."""
    yield _HEAD
    for query in queries:
        yield f"<h2>{escape(query.sentence)}</h2>"
        if query.own_rank is not None:
            yield f"<p>Its own image has rank {query.own_rank}.</p>"
        yield "<div>"
        for neighbor in query.neighbors:
            yield '<figure class="own">' if neighbor.is_own else "<figure>"
            if neighbor.path is not None:
                yield f'<img alt="{escape(neighbor.caption)}" src="{_thumbnail(neighbor.path)}">'
            yield f"<figcaption>{escape(neighbor.caption)}<br><small>{escape(neighbor.name)}, "
            yield f"cosine {neighbor.cosine:.3f}</small></figcaption></figure>"
        yield "</div>"
    yield "</body></html>"


def _thumbnail(path: Path) -> str:
    picture, data = open_picture(path), io.BytesIO()
    picture.thumbnail(_THUMBNAIL)
    picture.save(data, "JPEG")
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
