"""Describes what a model's inputs and outputs mean."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, get_args

Task = Literal["classify", "regress", "anomaly"]
DataKind = Literal["pixels", "audio", "log", "table"]
Activation = Literal["linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax"]

# In the order of their codes in the model file.
TASKS: tuple[Task, ...] = get_args(Task)
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)

Categories = Sequence[list[str] | None]
"""For each column: None if it is a number, else its categories, which take an input each."""
MOST_CATEGORIES = 32
MOST_LOOKS = 100


@dataclass(frozen=True)
class Spotting:
    """How a `Window` and a `Spotter` listen with a model. A *look* is its answer for one sample."""

    hop: int
    """The readings from one look to the next."""
    threshold: float
    """A class is reported when its mean probability over the last `looks` is above this."""
    looks: int
    pause: int
    """After a report, that class must be below the threshold for so many looks."""

    def __post_init__(self) -> None:
        are_whole = all(type(each) is int for each in (self.hop, self.looks, self.pause))
        if not (are_whole and self.hop > 0 and 0 < self.looks <= MOST_LOOKS and self.pause >= 0):
            raise ValueError(f"needs a hop, 1 to {MOST_LOOKS} looks and a pause, as whole numbers")
        if not 0 < self.threshold < 1:
            raise ValueError("threshold must be above 0 and below 1")


@dataclass(frozen=True)
class DataFormat:
    """How the training files were read, so that later files are read alike.

    A model stores the fields that are set as JSON, under these names. Columns count from 0.
    """

    columns: int = 0
    """The width of the training tables; 0 for other files."""
    label: Sequence[int] = ()
    label_names: Sequence[str] = ()
    left_out: Sequence[int] = ()
    group: Sequence[int] = ()
    """The columns that gave `Dataset.groups`. They are among those left out. Windows of audio
    have (0,) if their files' paths gave the groups."""
    missing: Sequence[str] = ()
    """The codes that stand for no reading, as --missing takes them, with columns as numbers."""
    hop: int = 0
    ahead: int = 0
    """For a forecast, the rows from a window's end to the one whose label it gives."""
    label_inputs: Sequence[int] = ()
    """The inputs of a reading that then hold its label: numbers, or one for each class."""
    categories: Categories = ()
    """Empty if every column is a number."""
    sample_rate: float = 0
    """The readings a second, of audio or of a log with a clock; 0 if that is not known."""
    clock_step: float = 0
    """In its place, the step from one reading to the next of a clock that names no unit."""
    clips: bool = False
    """Whether a sample is a whole sound, such as a word, and not a window on a long one."""
    silence: int = 0
    """The level at which the training audio rests. Unsigned sound is moved to it."""
    any_bias: bool = False
    """Whether audio that is never negative is unsigned, even if it stays under 32768."""
    margin: int = 0
    """The zeros that go before a clip and after it, as librosa adds them. The window has them."""
    from_start: bool = False
    """Whether a clip is padded or cut at its end, as by librosa's `fix_length`, and not centred."""
    spotting: Spotting | None = None
    image: Sequence[int] = ()
    """The width, height and channels of image files."""
    resize: bool | Literal["mean"] = False
    """How images are scaled: "mean" as a board's `Frame` does, or True by Pillow's box filter."""
    pixel_bits: int = 0
    """The bits in use in a 16-bit image's pixels, of which the top 8 are kept; 0 for all 16."""
    label_from_file: bool = False
    label_from_folder: bool = False
    classes_by: str = ""
    """With `label_from_folder`, "top" for the outermost folder, or "list" for a list in it."""
    shape: Sequence[int] = ()
    """The shape of a sample, for convolutions or an imported model that takes no plain row."""
    output_shapes: Sequence[list[int]] = ()
    """The shape that an imported model's source gave each output, unless its tensor has that."""
    cell_labels: Sequence[str] = ()
    """The names of the classes, if the output is a grid with a score for each in each cell."""
    stored: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The JSON that this came from, whose order and unknown keys are written back."""

    def __post_init__(self) -> None:
        for name in _FORMAT_KEYS:  # so that formats compare equal, whoever made them
            if isinstance(value := getattr(self, name), list):
                object.__setattr__(self, name, tuple(value))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "DataFormat":
        known = {name: stored[name] for name in _FORMAT_KEYS if name in stored}
        if "spotting" in known:
            known["spotting"] = Spotting(**known["spotting"])
        return cls(**known, stored=stored)

    def to_json(self) -> dict[str, Any]:
        known = {name: getattr(self, name) for name in _FORMAT_KEYS}
        known["spotting"] = self.spotting and asdict(self.spotting)
        merged = {**self.stored, **known}
        return {name: value for name, value in merged.items() if value or name not in known}


_FORMAT_KEYS = [each.name for each in fields(DataFormat) if each.name != "stored"]


@dataclass(frozen=True)
class Description:
    task: Task
    labels: tuple[str, ...] = ()
    """Names of the classes or outputs. A classifier with one output has two."""
    features: tuple[str, ...] = ()
    """Names of the inputs; with a window, of the inputs of one reading."""
    window: int = 0
    """Readings in a sample, which lie one after another, oldest first; 0 for no window."""
    format: DataFormat = field(default_factory=DataFormat)

    @property
    def kind(self) -> DataKind:
        """What the data is. A log is any other readings in windows, and a table plain rows."""
        if self.format.image:
            return "pixels"
        if self.format.clips or (self.format.sample_rate and not self.format.columns):
            return "audio"
        return "log" if self.window else "table"

    @property
    def sample_rate(self) -> float:
        """The readings a second, of audio or of a log with a clock; 0 if that is not known."""
        return self.format.sample_rate

    @property
    def ahead(self) -> int:
        """How many rows after a window's end a forecast is for; 0 for any other model."""
        return self.format.ahead

    @property
    def audio_rate(self) -> int:
        """The sample rate of audio; 0 for other data."""
        return int(self.sample_rate) if self.kind == "audio" else 0

    @property
    def takes_clips(self) -> bool:
        """Whether a sample is a whole sound, such as a word, and not a window on a long one."""
        return self.format.clips

    @property
    def follows_a_stream(self) -> bool:
        """Whether its samples are steps along a sound, as those of an imported wake word are."""
        return bool(self.format.spotting) and not self.takes_clips

    @property
    def categories(self) -> Categories:
        """The categories of each column; empty if every column is a number."""
        return list(self.format.categories)

    @property
    def columns(self) -> tuple[str, ...]:
        """Names of the columns that the inputs come from."""
        if not (self.categories and self.features):
            return self.features
        found, at = [], 0
        for names in self.categories:
            found.append(self.features[at].removesuffix(f"={names[0]}" if names else ""))
            at += len(names) if names else 1
        return tuple(found)

    def with_format(self, **changes: Any) -> "Description":
        """Return a copy in which those fields of the format are changed."""
        return replace(self, format=replace(self.format, **changes))


def input_names(columns: Sequence[str], categories: Categories) -> tuple[str, ...]:
    """Return names such as "mass", "sex=female" and "sex=male"."""
    found = []
    for column, names in zip(columns, categories, strict=False):
        found += [f"{column}={name}" for name in names] if names else [column]
    return tuple(found)
