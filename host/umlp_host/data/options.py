"""What a user can say about how data files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from ..errors import UmlpError
from .audio import HIGHEST_RATE
from .labels import name_of

Columns = str | Sequence[str | int] | None
"""Names, numbers counting from 1, or ranges such as "2-5"; in one string, separated by commas."""
Codes = str | Sequence[str | float] | None
"""The numbers or words that stand for no reading, such as -200, or "temp=-200" for one column; in
one string, separated by commas."""
ClassesBy = Literal["name", "prefix", "folder", "top"]


@dataclass(frozen=True)
class Options:
    label: Columns = None
    label_from_file: bool = False
    classes_by: ClassesBy | None = None
    """Which part of a file's path is its class, where the names leave a doubt."""
    ignore: Columns = None
    keep: Columns = None
    """Features, even if they look like a counter, a clock or the label."""
    group: Columns = None
    """Not features: they tell whose each row is, such as a person's or a machine's."""
    missing: Codes = None
    window: int = 0
    hop: int | None = None
    resize: tuple[int, int] | None = None
    """The width and height to scale images to."""
    sample_rate: int | None = None
    """What to resample audio to."""
    clip: float | None = None
    """The seconds that a sample takes of each audio clip."""

    def __post_init__(self) -> None:
        if self.label and (self.label_from_file or self.classes_by):
            raise UmlpError("give --label or else --label-from-file or --classes-by, not both")
        if self.sample_rate is not None and not 1 <= self.sample_rate <= HIGHEST_RATE:
            raise UmlpError(f"--sample-rate must be from 1 to {HIGHEST_RATE:,}")
        if self.clip is not None and not self.clip > 0:
            raise UmlpError("--clip must be above 0 seconds")

    @property
    def codes(self) -> list[str]:
        given = self.missing.split(",") if isinstance(self.missing, str) else self.missing
        return [name_of(code) for code in given or ()]

    @property
    def needs_table(self) -> bool:
        return any((self.window, self.hop, self.label, self.ignore, self.group, self.missing))


class Given(TypedDict, total=False):
    """Options, as keyword arguments."""

    label: Columns
    label_from_file: bool
    classes_by: ClassesBy | None
    missing: Codes
    ignore: Columns
    keep: Columns
    group: Columns
    window: int
    hop: int | None
    resize: tuple[int, int] | None
    sample_rate: int | None
    clip: float | None
