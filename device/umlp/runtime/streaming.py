"""Sets up the stream for a model whose weights stay in its file."""

from array import array

from ..kernels import kernel, link_steps, running
from ..model.layout import LARGE_MAPS
from ..model.queries import changed
from ..model.records import Sections
from .stream import Stream

if False:
    from typing import BinaryIO

    from ..model.records import Model


def streamed(file: "BinaryIO", path: str, model: "Model") -> "tuple[Model, Stream]":
    """For a model whose blocks are ranges: the same with any large maps left in the file too."""
    input_maps, output_maps, labels, notes, statistics = model.sections
    at, maps = model.sections_at, []
    for section in (input_maps, output_maps):
        maps.append(range(at, at + len(section)) if len(section) > LARGE_MAPS else section)
        at += len(section)
    blocks = [section for section in maps if type(section) is range]
    for operation in model.operations:
        blocks += operation.blocks
    sections = Sections(maps[0], maps[1], labels, notes, statistics)
    return changed(model, sections=sections), _stream(file, path, blocks)


def _stream(file: "BinaryIO", path: str, blocks: "list[range]") -> Stream:
    stream, steps = Stream(), kernel("streaming")
    stream.file, stream.blocks = file, blocks
    stream.path = path
    stream.sizes = array("I", [len(block) for block in blocks])
    stream.positions = array("I", [block.start for block in blocks])
    largest = max([len(block) for block in blocks] + [4])  # a model may have no weights
    stream.buffer, stream.cell = bytearray(largest), array("i", [0])
    stream.digesting = link_steps([(steps.digest, stream.buffer, stream.cell)], ())
    stream.run, stream.steps = running.run, steps
    stream.digests = array("i", [stream.digest(index) for index in range(len(blocks))])
    return stream
