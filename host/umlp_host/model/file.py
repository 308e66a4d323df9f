"""Between a model on the host and the records of its file, which the device package handles."""

import io
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from umlp import records
from umlp.format import MAGIC, MAX_SIDE
from umlp.format.check import check
from umlp.format.read import read as read_records
from umlp.format.sections import label_section
from umlp.format.write import write as write_records
from umlp.ops import layers_of
from umlp.records import changed, labels_of

from .. import ops
from ..errors import UmlpError
from ..files import check_folder, holds_data, starts_with
from ..ops.shared.operation import IntegerOperation, Requantization
from . import arena, graph
from .description import TASKS, DataFormat, Description


@dataclass
class Contents:
    """All that a file holds. `Model` computes with it."""

    layers: Sequence[IntegerOperation]
    description: Description
    input_fraction: int
    input_maps: bytes
    output_maps: bytes
    threshold: float = 0.0
    """The highest score of a normal sample, or of a known class."""
    origin: int = 0
    """Once a board has trained it, the checksum of the file that the board first loaded."""
    learned: int = 0
    """Training steps taken on a board."""
    compared: int = 0
    """The tensor that an anomaly model reproduces."""
    statistics: bytes = b""
    """A classifier's statistics, if it has any. class_statistics.py reads them."""

    @property
    def fractions(self) -> list[int]:
        """Each tensor's fraction bits."""
        return [self.input_fraction, *(layer.quantization.fraction for layer in self.layers)]

    @property
    def requantizations(self) -> list[Requantization]:
        """How each tensor becomes bytes, as its readers have it."""
        written = (layer.quantization.output_requantization for layer in self.layers)
        found = {tensor: each for tensor, each in enumerate(written, 1) if each}
        for layer, sources in zip(self.layers, graph.wiring(self.layers), strict=True):
            for source, read in zip(sources, layer.quantization.requantizations, strict=False):
                if read != Requantization() and found.setdefault(source, read) != read:
                    raise UmlpError(f"two layers make different bytes of tensor {source}")
        return [found.get(tensor, Requantization()) for tensor in range(len(self.layers) + 1)]


def planned(contents: Contents) -> records.Model:
    """Return the records that a file holds, with a place for each tensor."""
    about, layers = contents.description, contents.layers
    history = contents.threshold, contents.origin, contents.learned
    window = about.window if about.window <= MAX_SIDE else 0  # a longer one is a whole clip
    header = records.Header(TASKS.index(about.task), contents.compared, window, *history)
    maps, labels = (contents.input_maps, contents.output_maps), label_section(about.labels)
    sections = records.Sections(*maps, labels, _notes(about), contents.statistics)
    parts = zip(graph.shapes(layers), contents.fractions, contents.requantizations, strict=True)
    tensors = [records.Tensor._make((*shape, fraction, *read)) for shape, fraction, read in parts]
    operations = list(map(_record, layers, graph.wiring(layers)))
    model = records.Model(header, sections, tensors, [], operations, 0, 0)
    return changed(model, places=arena.places(model))


def write(contents: Contents) -> bytes:
    file = io.BytesIO()
    write_records(file, planned(contents))
    return file.getvalue()


def read(stored: bytes) -> Contents:
    try:
        model = read_records(io.BytesIO(stored))
        check(model)
    except ValueError as error:
        raise UmlpError(str(error)) from error
    layers = []
    for index, on_board in enumerate(layers_of(model)):
        operation = on_board.operation
        (span,) = operation.blocks
        layer = ops.kind(operation.kind).integers.unpack(on_board, stored[span.start : span.stop])
        sources = () if operation.sources == (index,) else operation.sources
        layers.append(replace(layer, sources=sources))
    return Contents(
        layers,
        _description(model),
        model.tensors[0].fraction,
        bytes(model.sections.input_maps),
        bytes(model.sections.output_maps),
        model.header.threshold,
        model.header.origin,
        model.header.learned,
        model.header.compared,
        bytes(model.sections.statistics),
    )


def check_model_destination(path: Path) -> None:
    """Refuse to replace anything but an ordinary model, which the host can make again."""
    check_folder(path)
    if not holds_data(path):
        return
    advice = "give -o another name, or remove the file first"
    if not starts_with(path, MAGIC):
        if Path(os.path.realpath(path)).suffix == ".umlp":
            return  # no command takes such a file for data or for a source model
        raise UmlpError(f"{path} exists and is not a model: {advice}")
    try:
        present = read(path.read_bytes())
    except UmlpError as error:
        raise UmlpError(f"{path} exists and cannot be read ({error}): {advice}") from error
    if present.origin or present.learned:
        raise UmlpError(f"{path} holds what a board learned or saved: {advice}")


def _record(layer: IntegerOperation, sources: tuple[int, ...]) -> records.Operation:
    settings, weights = layer.pack()
    activation = layer.quantization.activation
    return records.Operation(layer.kind, activation, sources, settings, [weights])


def _notes(about: Description) -> bytes:
    notes = {"features": about.features, "reading": about.format.to_json()}
    notes = {name: value for name, value in notes.items() if value}
    return json.dumps(notes, separators=(",", ":"), ensure_ascii=False).encode() if notes else b""


def _description(model: records.Model) -> Description:
    header = model.header
    try:
        notes = json.loads(model.sections.notes or b"{}")
        features = tuple(map(str, notes.get("features", ())))
        how = DataFormat.from_json(dict(notes.get("reading", {})))
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise UmlpError("damaged model: notes") from error
    labels = tuple(labels_of(model))
    inputs = records.count_of(model.tensors[0])
    is_long_clip = inputs > MAX_SIDE and model.places[0].is_bytes == records.UNHELD
    window = inputs if is_long_clip else header.window
    return Description(TASKS[header.task], labels, features, window, how)
