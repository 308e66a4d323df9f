"""What a model's inputs and outputs mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

Task = Literal["classify", "regress", "anomaly"]
Activation = Literal["linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax"]

# In the order of their codes in the model file.
TASKS: tuple[Task, ...] = get_args(Task)
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)

Categories = Sequence[list[str] | None]
"""For each column: None if it is a number, else its categories, which take an input each."""
MOST_CATEGORIES = 32


@dataclass(frozen=True)
class Description:
    task: Task
    labels: tuple[str, ...] = ()
    """Names of the classes or outputs. A classifier with one output has two."""
    features: tuple[str, ...] = ()
    """Names of the inputs; with a window, of the inputs of one reading."""
    window: int = 0
    """Readings in a sample, which lie one after another, oldest first; 0 for no window."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the training files were read, so that later files are read alike. Stored as JSON."""

    @property
    def sample_rate(self) -> int:
        """Of the audio that it takes; 0 for other data."""
        return int(self.reading.get("sample_rate", 0))

    @property
    def takes_clips(self) -> bool:
        """Whether a sample is a whole sound, such as a word, and not a window on a long one."""
        return "clips" in self.reading

    @property
    def categories(self) -> Categories:
        """Empty if every column is a number."""
        return list(self.reading.get("categories", ()))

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


def input_names(columns: Sequence[str], categories: Categories) -> tuple[str, ...]:
    """Such as "mass", "sex=female" and "sex=male"."""
    found = []
    for column, names in zip(columns, categories, strict=False):
        found += [f"{column}={name}" for name in names] if names else [column]
    return tuple(found)
