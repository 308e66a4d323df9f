"""The host's plan of the arena, and results that lie on their sources."""

import io
import json
import os
import time
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from boards import MAX_HEAP, on
from boards.cost import peak_stack
from random_graphs import (
    convolution,
    dense,
    depthwise,
    quantized,
    tall_graph,
    tightest_arenas,
)
from umlp.format.check import check
from umlp.format.read import read
from umlp.format.write import write
from umlp.ops import layers_of
from umlp.ops.byte_layer import Axis
from umlp.ops.row_bands import bands
from umlp.records import changed
from umlp.runtime.link import arena_size
from umlp.runtime.plan import plan
from umlp_host import Model, UmlpError
from umlp_host.ops.add import Add
from umlp_host.ops.lookup import Lookup
from umlp_host.ops.pool import Pool
from umlp_host.ops.rescale import Rescale
from umlp_host.ops.shared.curve import HARD_SWISH
from umlp_host.ops.shared.sliding import Sliding
from umlp_tools.cli import main

GRAPHS = int(os.environ.get("UMLP_GRAPHS", "60")) // 4


def stored(records):
    write(file := io.BytesIO(), records)
    return file.getvalue()


def overwriting(records):
    """The layers whose results lie on a source, each with the offset from it."""
    return [
        (layer, layer.offset_from(source))
        for layer in layers_of(records)
        for source in layer.operation.sources
        if layer.overwrites(source)
    ]


@pytest.fixture(scope="module")
def packed():
    """Models whose results overlap wherever that saves a word, with their records and rows."""
    with tightest_arenas():
        graphs = [(model, model.planned(), rows) for model, rows in map(tall_graph, range(GRAPHS))]
    return [graph for graph in graphs if overwriting(graph[1])]


def tightest():
    """Each kind, with its result as far on its source as it allows, from either side."""
    random, shape = np.random.default_rng(0), (21, 4, 3)
    same, halving = Sliding(shape, (3, 3)).same(), Sliding(shape, (3, 3), (2, 1))
    for layer in (
        convolution(random, same, 5),
        convolution(random, Sliding((1, 50, 4), (1, 5), (1, 2)).same(), 12),
        depthwise(random, same),
        depthwise(random, halving.same()),
        Pool(halving.same(), is_max=False),
        Lookup(shape=shape, bits=8, curve=HARD_SWISH),
        Rescale(shape=shape, bits=8, above=random.uniform(1, 2, 3)),
    ):
        model, rows = quantized(random, [layer, dense(random, layer.sizes.outputs, 3)])
        records, first = model.planned(), next(layers_of(model.planned()))
        safe = [at for at in range(4 - first.outputs, first.inputs, 4) if first.passes(at)]
        for offset in {max(at for at in safe if at <= 0), min(at for at in safe if at >= 0)}:
            starts = max(-offset, 0), max(offset, 0), first.inputs + first.outputs
            places = [each._replace(at=at) for each, at in zip(records.places, starts, strict=True)]
            placed = changed(records, places=places)
            assert overwriting(placed)
            yield model, placed, rows


@pytest.fixture(scope="module")
def mobile():
    """The start of a MobileNet, whose third result is twice as large as any other."""
    random = np.random.default_rng(0)
    layers = [
        convolution(random, Sliding((96, 96, 1), (3, 3), (2, 2)).same(), 8),
        depthwise(random, Sliding((48, 48, 8), (3, 3)).same()),
        convolution(random, Sliding((48, 48, 8), (1, 1)), 16),
        depthwise(random, Sliding((48, 48, 16), (3, 3), (2, 2)).same()),
        Pool(Sliding((24, 24, 16), (12, 12), (12, 12)), is_max=True),
        dense(random, 64, 2, "softmax"),
    ]
    return quantized(random, layers)


@pytest.mark.parametrize("seed", [90, 117, 268, 635])
def test_a_board_accepts_the_hosts_plan_and_a_trainers_where_scratch_dwarfs_the_tensors(seed):
    records = tall_graph(seed)[0].planned()
    last = len(records.operations)
    for places in records.places, plan(records, kept=[last - 1, last]):
        check(read(io.BytesIO(stored(changed(records, places=places)))))


def test_no_band_overwrites_a_row_that_is_still_to_be_read():
    accepted = 0
    for window, stride, before, after, sizes in product(
        (1, 2, 3, 5), (1, 2, 3), (0, 1, 2), (0, 1), ((4, 4), (4, 12), (8, 4))
    ):
        places = (before + 17 + after - window) // stride + 1
        inputs, outputs = 17 * sizes[0], places * sizes[1]
        for offset in range(4 - outputs, inputs, 4):
            cut = bands(Axis(17, window, stride, before, places), inputs, outputs, offset)
            assert not cut or sorted(row for band in cut for row in band) == list(range(places))
            written = set()
            for band in cut:
                written.update(range(offset + band[0] * sizes[1], offset + band.stop * sizes[1]))
                rows = {row * stride - before + tap for row in band for tap in range(window)}
                for row in rows & set(range(17)):
                    assert written.isdisjoint(range(row * sizes[0], (row + 1) * sizes[0]))
            accepted += bool(cut)
    assert accepted > 2000


@on("m0", "m4")
def test_overlapping_results_give_the_hosts_integers(device, packed):
    cases = [*packed, *tightest()]
    files = {f"{index}.umlp": stored(records) for index, (_, records, _) in enumerate(cases)}
    device.install().put(files | {"rows": b"".join(rows.tobytes() for _, _, rows in cases)})
    code = f"""
        import umlp
        file = open("rows", "rb")
        for index in range({len(cases)}):
            net = umlp.load("%d.umlp" % index, stream=index % 3 == 2)
            print([list(net.forward(form(file.read(net.inputs)))) for form in (bytes, list)])
            net.close()
    """
    results = device.values(code, heap=MAX_HEAP)
    assert results == [model.forward(rows).tolist() for model, _, rows in cases]


def test_a_plan_is_sound_and_better_than_first_fit(packed):
    assert len(packed) > GRAPHS // 3
    for _, records, _ in packed:
        check(read(io.BytesIO(stored(records))))
        assert arena_size(records) < arena_size(changed(records, places=plan(records)))


def test_an_arena_is_little_more_than_its_largest_tensor(mobile):
    records = mobile[0].planned()
    assert arena_size(records) < 1.2 * 48 * 48 * 16
    assert len(overwriting(records)) == 2


def test_info_gives_the_arena_of_a_file_as_it_was_planned(mobile, tmp_path):
    records = mobile[0].planned()
    first_fit, path = changed(records, places=plan(records)), tmp_path / "m.umlp"
    path.write_bytes(stored(first_fit))
    facts = json.loads(CliRunner().invoke(main, ["info", str(path), "--json"]).output)
    assert facts["working_ram"] == arena_size(first_fit) > arena_size(records)


def test_the_search_ends_soon_when_many_tensors_are_in_use_at_once():
    random, shape = np.random.default_rng(0), (24, 4, 4)
    layers = [convolution(random, Sliding(shape, (3, 3)).same(), 4) for _ in range(100)]
    layers += [Add(shape, sources=(1 + index, 100 + index)) for index in range(99)]
    model, start = quantized(random, layers, count=2)[0], time.process_time()
    check(read(io.BytesIO(model.to_bytes())))
    assert time.process_time() - start < 10


def moved(records, tensor, at):
    places = list(records.places)
    places[tensor] = places[tensor]._replace(at=at)
    return stored(changed(records, places=places))


@on("m4")
def test_an_unsafe_overlap_is_refused(device, mobile):
    random, shape = np.random.default_rng(0), (24, 4, 4)
    first, second = (convolution(random, Sliding(shape, (3, 3)).same(), 4) for _ in range(2))
    layers = [first, second, Add(shape, sources=(1, 2)), Pool.whole(shape)]
    records, size = quantized(random, layers)[0].planned(), 24 * 4 * 4
    apart = [place._replace(at=size * index) for index, place in enumerate(records.places)]
    records, large = changed(records, places=apart), mobile[0].planned()
    files = {
        "safe band": moved(records, 1, size // 2),
        "safe sum": moved(records, 3, size),
        "convolution in place": moved(records, 1, 0),
        "too many bands": moved(records, 1, 48),
        "source read later": moved(records, 2, size + size // 2),
        "sum out of step": moved(records, 3, 2 * size + 4),
        "amid its source": moved(large, 4, large.places[3].at + 9216),
    }
    device.install().put(files)
    results = device.values(f"""
        import umlp
        for name in {list(files)}:
            try:
                print(bool(umlp.load(name)))
            except ValueError as error:
                print(repr(str(error)))
    """)
    assert results == [True] * 2 + ["damaged model: arena layout"] * 5
    with pytest.raises(UmlpError, match="arena layout"):
        Model.from_bytes(files["convolution in place"])


@on("m4")
def test_a_trainer_a_new_class_and_a_saved_file_keep_the_small_arena(device, mobile):
    model, rows = mobile
    device.install().put({"m.umlp": model.to_bytes(), "x": rows[0].tobytes()})
    [(size, outputs)] = device.values(
        """
        import umlp
        from umlp.train import Trainer
        net, x = umlp.load("m.umlp"), open("x", "rb").read()
        trainer = Trainer(net, last=1, rehearse=False)
        trainer.step(x, 1)
        trainer.step(x, trainer.add_class("new"))
        net.save("m.umlp")
        print((len(net.runner.memory), list(net.forward(x))))
    """,
        heap=256_000,
    )
    assert size < 1.1 * arena_size(model.planned())
    assert outputs == Model.from_bytes(device.get("m.umlp")).forward(rows[0]).tolist()


@on("m0")
def test_bands_take_no_more_stack_than_a_job_has_made_sure_of(device, mobile):
    """As in test_modules.py."""
    device.install().put({"m": mobile[0].to_bytes()})
    checked = peak_stack(device, "from umlp.modules import borrowing", "with borrowing: pass")
    setup = "import umlp\nfrom umlp.train import Trainer"
    assert peak_stack(device, setup, "Trainer(umlp.load('m'))", heap=256_000) <= checked + 768
