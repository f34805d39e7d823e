"""Every way to store a picture gives the pixels that a viewer shows."""

import numpy as np
import pytest

from jointdec import Error

Image = pytest.importorskip("PIL.Image")
from jointdec.neural.pictures import open_picture  # noqa: E402

GREY = np.arange(0, 240, 20, dtype=np.uint8).reshape(3, 4)
DEEP = GREY.astype(np.uint16) * 257


def shown(path, picture, **options):
    picture.save(path, **options)
    opened = open_picture(path)
    assert opened.mode == "RGB"
    return np.asarray(opened)[..., 0].tolist()


@pytest.mark.parametrize(
    ("name", "pixels", "mode"),
    [
        ("a.png", DEEP, None),
        ("a.tif", DEEP, None),
        ("a.tif", DEEP.astype(">u2"), None),
        ("a.pgm", DEEP, None),
        ("a.tif", (GREY / 255).astype(np.float32), None),
        ("a.tif", GREY, "CMYK"),
        ("a.gif", GREY, "P"),
        ("a.png", GREY, "LA"),
    ],
)
def test_depths_and_colour_models(tmp_path, name, pixels, mode):
    picture = Image.fromarray(pixels)
    assert shown(tmp_path / name, picture.convert(mode) if mode else picture) == GREY.tolist()


def test_what_is_transparent_is_white(tmp_path):
    black = np.zeros((1, 3, 4), np.uint8)
    black[..., 3] = 0, 51, 255
    assert shown(tmp_path / "a.png", Image.fromarray(black)) == [[255, 204, 0]]
    palette = Image.fromarray(GREY).convert("P")
    assert shown(tmp_path / "b.png", palette, transparency=20)[0] == [0, 255, 40, 60]


@pytest.mark.parametrize("pixels", [GREY, DEEP])
def test_a_photo_is_turned_upright(tmp_path, pixels):
    exif = Image.Exif()
    exif[0x0112] = 6  # the orientation of a camera that was turned clockwise
    upright = shown(tmp_path / "a.png", Image.fromarray(np.rot90(pixels)), exif=exif)
    assert upright == GREY.tolist()


@pytest.mark.parametrize("kind", [np.int32, np.float32])
def test_values_without_a_known_white_are_refused(tmp_path, kind):
    with pytest.raises(Error, match="save it with 8 or 16 bits"):
        shown(tmp_path / "a.tif", Image.fromarray(GREY.astype(kind)))
