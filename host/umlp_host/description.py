"""What a model's inputs and outputs mean."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

Task = Literal["classify", "regress", "anomaly"]
Activation = Literal["linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax"]

# In the order of their codes in the model file.
TASKS: tuple[Task, ...] = get_args(Task)
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)


@dataclass(frozen=True)
class Description:
    task: Task
    labels: tuple[str, ...] = ()
    """Names of the classes or outputs. A classifier with one output has two."""
    features: tuple[str, ...] = ()
    """Names of the input columns; with a window, of the columns of one reading."""
    window: int = 0
    """Readings in a sample, which lie one after another, oldest first; 0 for no window."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the training files were read, so that later files are read alike. Stored as JSON."""
