"""Lists the objects in a detector's scores, as a board's `Detector` does, and draws them."""

import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from umlp.detector import THRESHOLD, is_grid, objects_in

from ..data.images import open_image
from ..errors import UmlpError
from ..files import holds_data, write_atomically
from ..model.integer_model import Model
from .evaluation import text_cell

_SIDE, _RADIUS, _TEXT = 640, 12, 16  # of a drawing, its circles and its labels, in pixels
_MARK = "Objects drawn by umlp"


class Found(NamedTuple):
    label: str
    x: float
    y: float
    score: float


def is_detector(model: Model) -> bool:
    """Tell whether the model gives each class's probability in each cell of a grid."""
    has_cells = is_grid(model.shapes) and min(model.shapes[0][:2]) > 1
    return has_cells and model.layers[-1].kind == "softmax"


def check_grid(model: Model) -> None:
    if not is_grid(model.shapes):
        raise UmlpError("objects need a model whose one output is a grid of class scores")


def find_objects(model: Model, scores: NDArray[Any], threshold: float = THRESHOLD) -> list[Found]:
    """Return the objects in what `model.predict` gave for one image, with the best first."""
    check_grid(model)
    if not 0 < threshold <= 1:
        raise UmlpError("the threshold must be above 0, and at most 1")
    shape, has_background = model.shapes[0], model.layers[-1].kind == "softmax"
    labels = model.description.format.cell_labels or range(shape[2])
    found = objects_in(scores.tolist(), shape, threshold, has_background)
    return [Found(str(labels[label]), *rest) for label, *rest in found]


def objects_csv(found: Sequence[list[Found]], images: Sequence[Path]) -> Iterator[str]:
    """Yield a row for each object, after its file, or with no files its sample's number."""
    yield f"{'file' if images else 'sample'},label,x,y,score\n"
    for name, objects in zip(images or range(1, len(found) + 1), found, strict=True):
        for label, x, y, score in objects:
            yield f"{text_cell(str(name))},{text_cell(label)},{x:.4f},{y:.4f},{score:.5f}\n"


def drawing_paths(images: Sequence[Path], folder: Path) -> list[Path]:
    """Return where each image's drawing goes. Only an earlier drawing may be there."""
    if not images:
        raise UmlpError("--draw needs image files")
    sources = [Path(os.path.abspath(image)) for image in images]
    top = os.path.commonpath([source.parent for source in sources])
    paths = [folder / f"{source.relative_to(top)}".removesuffix(".png") for source in sources]
    paths = [path.with_name(path.name + ".png") for path in paths]
    for path in paths:
        if holds_data(path) and _MARK.encode() not in path.read_bytes():
            raise UmlpError(f"{path} exists and is not a drawing: give --draw another folder")
    return paths


def draw_objects(image: Path, objects: list[Found], path: Path) -> None:
    """Save a copy of the image, with a circle and a label on each object."""
    from PIL import ImageDraw, ImageFont, ImageOps, PngImagePlugin

    picture = ImageOps.contain(open_image(image)[0], (_SIDE, _SIDE))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(_TEXT)
    for label, across, down, score in objects:
        x, y = across * picture.width, down * picture.height
        for radius, colour, width in ((_RADIUS + 1, "black", 5), (_RADIUS, "yellow", 3)):
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), None, colour, width)
        # The label stands on the side that has room for it.
        offset, anchor = (1.5 * _RADIUS, "lm") if across < 0.5 else (-1.5 * _RADIUS, "rm")
        text = f"{label} {score:.2f}"
        pen.text((x + offset, y), text, "yellow", font, anchor, stroke_width=2, stroke_fill="black")
    notes, content = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Comment", _MARK)
    picture.save(content, "png", pnginfo=notes, compress_level=1)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content.getvalue())
