"""What is asked of a model's records, and copies of them."""

from .records import Model

if False:
    from .records import Header, Operation, Place, Sections, Tensor


def changed(
    model: Model,
    header: "Header | None" = None,
    sections: "Sections | None" = None,
    places: "list[Place] | None" = None,
    operations: "list[Operation] | None" = None,
) -> Model:
    """A copy with other parts. MicroPython's named tuples have no `_replace`."""
    return Model(
        header or model.header,
        sections or model.sections,
        model.tensors,
        places or model.places,
        operations or model.operations,
        model.checksum,
        model.sections_at,
    )


def count_of(tensor: "Tensor") -> int:
    return int(tensor.height * tensor.width * tensor.channels)


def labels_of(model: Model) -> "list[str]":
    """The names of the classes or outputs."""
    return str(model.sections.labels, "utf-8").split("\0")[:-1]
