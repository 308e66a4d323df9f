"""What a user can say about how data files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from ..errors import UmlpError

Columns = str | Sequence[str | int] | None
"""Names, numbers counting from 1, or ranges such as "2-5"; in one string, separated by commas."""


@dataclass(frozen=True)
class Options:
    label: Columns = None
    label_from_file: bool = False
    ignore: Columns = None
    keep: Columns = None
    """Features, even if they look like a counter, a clock or the label."""
    group: Columns = None
    """Not features: they tell whose each row is, such as a person's or a machine's."""
    window: int = 0
    hop: int | None = None
    resize: tuple[int, int] | None = None
    """The width and height to scale images to."""

    def __post_init__(self) -> None:
        if self.label and self.label_from_file:
            raise UmlpError("give --label or --label-from-file, not both")


class Given(TypedDict, total=False):
    """Options, as keyword arguments."""

    label: Columns
    label_from_file: bool
    ignore: Columns
    keep: Columns
    group: Columns
    window: int
    hop: int | None
    resize: tuple[int, int] | None


class Remembered(TypedDict, total=False):
    """`Description.reading`: the layout of the training files. Places count from 0."""

    columns: int
    label: list[int]
    label_names: list[str]
    left_out: list[int]
    group: list[int]
    """The columns that gave `Dataset.groups`. They are among those left out."""
    label_from_file: bool
    hop: int
    image: list[int]
    """Width, height and channels."""
    resize: bool
    shape: list[int]
    """Of an imported model's sample, if that is not a plain row."""
