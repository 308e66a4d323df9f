"""A classifier's statistics: what each class looks like in the tensor that its last layer reads.

They are in that tensor's bytes. The section holds a floor for the deviations, and then for each
class a count of samples, a mean for each value, and a mean absolute deviation for each value.
Deviations and their floor are in half bytes.

Above the count, in the same byte, is the class's rarity: 1 for the commonest, one more for each
halving of its share, and 0 for a class that a board added.
"""

from .queries import count_of

if False:
    from .records import Model

FLOOR_SIZE = 1
COUNT_SIZE = 1
MOST_COUNT = 15  # so a new sample always moves its class a sixteenth of the way, or more

# A score is the mean of squared ratios, each a value's distance over its spread.
LEAST_SPREAD = 2
RATIO_FRACTION = 7


def described(model: "Model") -> int:
    """The tensor that the statistics are of."""
    return int(model.operations[-1].sources[0])


def class_count(model: "Model") -> int:
    """A lone output speaks for two."""
    return max(count_of(model.tensors[-1]), 2)


def class_size(model: "Model") -> int:
    return COUNT_SIZE + 2 * count_of(model.tensors[described(model)])


def reciprocal(deviation: int, floor: int) -> int:
    """Of the spread, with 16 fraction bits."""
    return 65536 // (deviation + floor + LEAST_SPREAD)


def classes_in(model: "Model") -> memoryview:
    """The statistics as kernels take them."""
    return memoryview(model.sections.statistics)[FLOOR_SIZE:]
