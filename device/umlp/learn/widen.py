"""Makes a network's last dense layers trainable, by widening their weights to 16 bits."""

from ..modules import MOST_CODE_HEAP
from ..ops import BLOCK, layers_of
from ..ops.dense import WIDE
from ..records import changed
from .rarity import has_rare_class
from .rows import read_rows, write_rows
from .scales import MOST_POWER, ROW_MULTIPLIER, bit_length, power, wide_twin

if False:
    from collections.abc import Iterable, Iterator, Sequence

    from ..ops.dense import Layer
    from ..records import Model
    from ..runner import Runner
    from .lesson import Choices

_FOR_REHEARSAL = 2000  # its programs
_HALF_WIDENED = "memory ran out while widening this network: load it again"


def widened(runner: "Runner", choices: "Choices", free: int) -> "tuple[Model, int]":
    """The model with trainable layers, and how much of the `free` heap a Trainer needs."""
    model = runner.model
    layers = list(layers_of(model))[choices.first :]
    needed, spare = _heap_needed(layers, choices.batch), sum(map(_spare_bytes, layers))
    if choices.rehearses:
        needed += _FOR_REHEARSAL + 2 * layers[-1].inputs
        if has_rare_class(model):  # more programs, and a copy of the last layer
            needed += _FOR_REHEARSAL + sum(wide_twin(layers[-1]).block_sizes())
    try:
        twins = [_twin_for(runner, layer) for layer in layers]
        # Linking needs the most, and by then the last narrow blocks are free too.
        if spare and free < needed - 2 * BLOCK:
            raise MemoryError
        # With no room for both, narrow weights are freed as they are read. The file still has them.
        is_tight = spare > 0 and free < needed + spare
        if is_tight:
            runner.fault, runner.memory = _HALF_WIDENED, bytearray()
            for programs in runner.programs.values():
                programs.clear()  # they would keep the weights alive
        for layer, twin in zip(layers, twins):
            if twin:
                consume = is_tight and _spare_bytes(layer) > 0
                write_rows(twin, _rescaled(runner, layer, twin, consume))
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    trained = [(twin or layer).operation for layer, twin in zip(layers, twins)]
    return changed(model, operations=model.operations[: choices.first] + trained), needed


def _heap_needed(layers: "list[Layer]", batch: int) -> int:
    """An upper estimate, for a 32-bit board."""
    weights = sum(sum(wide_twin(layer).block_sizes()) for layer in layers)
    sample = sum(2 * (layer.inputs + layer.outputs) + 192 for layer in layers)
    held = weights + 6 * layers[-1].outputs + max(layer.scratch_size() for layer in layers)
    if batch > 1:
        held += min(weights, batch * sample) + 2048
    at_work = MOST_CODE_HEAP + 4 * max(layer.inputs for layer in layers) + 1024 * len(layers)
    return int(held + held // 32 + sample + at_work - sum(map(_spare_bytes, layers)))


def _spare_bytes(layer: "Layer") -> int:
    """The heap that its narrow weights give back while it is widened. The last come too late."""
    if not _is_in_ram(layer) or layer.bits == WIDE:
        return 0
    return max(sum(layer.block_sizes()) - 3 * BLOCK, 0)


def _is_in_ram(layer: "Layer") -> bool:
    return type(layer.operation.blocks[0]) is bytearray


def _twin_for(runner: "Runner", layer: "Layer") -> "Layer | None":
    """One with room for its largest weight to double, or None if the layer is that already."""
    most_power, is_uniform = MOST_POWER, _is_in_ram(layer)
    for row in read_rows(runner, layer):
        is_uniform = is_uniform and row.gain == ROW_MULTIPLIER
        peak = max(max(row.weights), -min(row.weights)) * row.gain
        if peak:
            most_power = min(most_power, row.power + 14 - bit_length(peak))
    twin = wide_twin(layer, most_power)
    return None if is_uniform and twin.operation.settings == layer.operation.settings else twin


def _rescaled(
    runner: "Runner", layer: "Layer", twin: "Layer", consume: bool
) -> "Iterator[tuple[Iterable[int], int]]":
    for row in read_rows(runner, layer, consume):
        bias = (row.bias << twin.shift) >> layer.shift
        yield _times(row.weights, row.gain, row.power - power(twin)), bias


def _times(weights: "Sequence[int]", gain: int, shift: int) -> "Iterator[int]":
    """Each weight * gain / 2**shift, without the cost of long integers."""
    excess = max(bit_length(gain) - 15, 0)
    gain, shift = gain >> excess, shift - excess
    if shift < 0:
        gain, shift = gain << -shift, 0
    half = (1 << shift) >> 1
    return ((weight * gain + half) >> shift for weight in weights)
