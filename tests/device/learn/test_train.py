"""What a Trainer promises, on every kernel."""

from dataclasses import replace

import numpy as np
import pytest

import umlp_host
from boards import DeviceError, on
from device.learn import blobs, stripes
from random_models import random_rows
from umlp_host import Model
from umlp_host.model.description import Description

HEADER = "import gc, micropython, umlp\nfrom array import array\nfrom umlp.train import Trainer\n"

# Rates from too small to round to far too large, so that every kernel also saturates alike.
RUNS = """
def readings(count, step):
    return [(step * 7 + i * i * 3) % 11 * (i % 3 != step % 3) for i in range(count)]

for index, (sizes, hidden, output, loss, rate, batch) in enumerate([
    ([5, 6, 3], "relu", "softmax", None, 0.05, 1),
    ([9, 4, 5, 2], "sigmoid", "sigmoid", "squared_error", 3, 1),
    ([3, 7, 1], "leaky_relu", "linear", None, 0.01, 3),
    ([4, 5, 3], "tanh", "softmax", "squared_error", 0.00001, 1),
    ([6, 5, 2], "linear", "linear", None, 900, 1),
    ([70, 33, 2], "relu", "sigmoid", None, 0.1, 2),
    ([90, 7, 9], "tanh", "linear", None, None, 1),  # large enough to be restrained
]):
    net = umlp.create(sizes, hidden, output, input_range=(0, 10), seed=index)
    trainer = Trainer(net, rate=rate, batch=batch, loss=loss, seed=index)
    for step in range(6):
        y = [step / 4 - 1] * sizes[-1] if output == "linear" else step % sizes[-1]
        trainer.step(readings(sizes[0], step), y)
    net.save("%d.umlp" % index)
for last in (1, 2):
    net = umlp.load("quantized.umlp")
    trainer = Trainer(net, last=last)
    for step in range(6):
        trainer.step(readings(net.inputs, step), step % 3)
    net.save("last%d.umlp" % last)
"""


@pytest.fixture(scope="module")
def quantized():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 2, (300, 10))
    y = np.digitize(x[:, 0] - x[:, 1], [-1, 1])
    network = umlp_host.train(x, y, hidden=[9, 6], epochs=20, weight_decay=0.01)
    return umlp_host.quantize(network, x, bits=[8, 4, 8])


def saved_models(device, quantized):
    device.put({"quantized.umlp": quantized.to_bytes()})
    device.run(HEADER + RUNS, timeout=200)
    return {name: data for name, data in device.files().items() if name.endswith(".umlp")}


@pytest.fixture(scope="module")
def specified(devices, quantized):
    return saved_models(devices("unix").install("plain"), quantized)


def test_every_kernel_gives_the_same_weights(specified, device, quantized):
    assert len(specified) == 10
    assert saved_models(device.install(), quantized) == specified


@on("m0", "rv32")
def test_so_does_viper_compiled_on_the_board(specified, device, quantized):
    assert saved_models(device.install("source"), quantized) == specified


def test_only_the_last_layers_change(specified, quantized):
    tuned = Model.from_bytes(specified["last1.umlp"])
    assert [layer.shape.bits for layer in tuned.layers] == [8, 4, 16]
    for before, after in zip(quantized.layers[:2], tuned.layers[:2], strict=True):
        assert before.shape == after.shape
        np.testing.assert_array_equal(before.weights, after.weights)
        np.testing.assert_array_equal(before.biases, after.biases)
    assert tuned.learned == 6
    assert tuned.origin == int.from_bytes(quantized.to_bytes()[-4:], "little")
    assert tuned.description == quantized.description


@on("unix", "m4")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("last", [1, 2, 3])
def test_widening_keeps_the_function_and_the_host_agrees(device, quantized, last, stream):
    rows = random_rows(quantized, 20) * 0.2 + 4
    device.install().put({"m.umlp": quantized.to_bytes()})
    outputs = device.values(f"""{HEADER}
net = umlp.load("m.umlp", stream={stream})
Trainer(net, last={last})
net.save("m.umlp")
for x in {rows.tolist()}:
    print(list(net.forward(x)))
""")
    widened = Model.from_bytes(device.get("m.umlp"))
    assert widened.forward(rows).tolist() == outputs
    # All that changes is that the widened layers' inputs are no longer cut to 7 bits.
    np.testing.assert_allclose(widened.predict(rows), quantized.predict(rows), atol=0.06)
    for before, after in zip(
        *(umlp_host.dequantize(m).layers for m in (quantized, widened)), strict=True
    ):
        np.testing.assert_allclose(after.weights, before.weights, atol=0.001)


@on("unix", "m0", "m4", "rv32", "xtensawin")
@pytest.mark.parametrize("batch", [1, 2, 50])
def test_a_step_allocates_nothing(device, batch):
    device.install().run(f"""{HEADER}
def steps(net, x, y):
    trainer = Trainer(net, batch={batch})
    micropython.heap_lock()
    for _ in range(60):
        trainer.step(x, y)
    micropython.heap_unlock()
    assert net.learned == 60

steps(umlp.create([40, 8, 3], input_range=(0, 255)), bytes(range(40)), 2)
steps(umlp.create([2, 8, 1], "relu", "sigmoid", (0, 2)), [0.5, 2], 1)
steps(umlp.create([2, 8, 1], "relu", "sigmoid", (0, 2), labels=["no", "yes"]), [0.5, 2], "yes")
steps(umlp.create([2, 8, 1], "relu", "linear", (0, 2)), array("f", [0.5, 2]), 0.25)
steps(umlp.create([2, 8, 2], "relu", "linear", (0, 2)), (1, 2), array("f", [0.5, 2]))
""")


@on("m0", "m4")
def test_ten_thousand_steps_leave_the_heap_unchanged(device):
    [(before, after)] = device.install().values(f"""{HEADER}
def main():
    trainer, x = Trainer(umlp.create([4, 4, 2], input_range=(0, 3))), bytes(range(4))
    before = gc.mem_alloc()
    for step in range(10000):
        trainer.step(x, step & 1)
    after = gc.mem_alloc()
    print((before, after))
main()
""")
    assert before == after


@on("unix")
def test_small_rates_add_up(device):
    # Each step asks for a fiftieth of the smallest change that a weight can make.
    [(before, after)] = device.install().values(f"""{HEADER}
net = umlp.create([1, 1], output="linear", input_range=(0, 1), spread=0.001, bias=False)
trainer, before = Trainer(net, rate=0.00001), net.weights(0)[0][0]
for _ in range(20000):
    trainer.step([1], 1)
print((before, net.weights(0)[0][0]))
""")
    assert after - before == pytest.approx(1 - np.exp(-0.2), rel=0.15)


@on("unix", "m0", "m4")
def test_weights_saturate_and_a_new_trainer_rescales_them(device):
    first, second = device.install().values(f"""{HEADER}
net = umlp.create([1, 1], output="linear", input_range=(0, 1), bias=False)
for _ in range(2):
    trainer = Trainer(net, rate=10)
    for _ in range(200):
        trainer.step([0.125], 3)
    print(net.weights(0)[0][0])
""")
    assert first == pytest.approx(16, abs=0.001)
    assert second == pytest.approx(24, abs=0.1)


@on("unix")
def test_the_rate_can_change_between_steps(device):
    moves = device.install().values(f"""{HEADER}
net = umlp.create([1, 1], output="linear", input_range=(0, 1), spread=0.0001, bias=False)
trainer = Trainer(net, rate=0)
for rate in (0, 0.5, 0.25):
    trainer.rate = rate
    trainer.step([1], 2)
    print(net.weights(0)[0][0])
""")
    assert moves == pytest.approx([0, 1, 1.25], abs=0.003)


@on("unix", "m0", "m0plain")
def test_the_loss_outlasts_other_calls(device):
    pairs = device.install().values(f"""{HEADER}
for output in ("softmax", "sigmoid", "linear"):
    net = umlp.create([2, 4, 3], output=output, input_range=(0, 1))
    trainer = Trainer(net, rate=0.5)
    trainer.step([1, 0], [0, 1, 0])
    first = trainer.loss
    net.predict([0, 1])
    print((first, trainer.loss))
""")
    assert all(first == later > 0 for first, later in pairs)


@on("unix")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("trainer.step([1, 2], 3)", "class from 0 to 2"),
        ("trainer.step([1, 2], -1)", "class from 0 to 2"),
        ("trainer.step([1, 2], 'cat')", "a label or a class"),
        ("trainer.step([1, 2])", "a label or a class"),
        ("trainer.step([1], 0)", "expected 2 values, got 1"),
        ("trainer.step([1, float('nan')], 0)", "NaN"),
        ("trainer.step([1, 2], [0, 1])", "expected 3 values, got 2"),
        ("trainer.step([1, 2], [0, 7, 0])", "beyond what this network can output"),
        ("trainer.rate = -1", "rate must be"),
        ("Trainer(net, last=3)", "last must be from 1 to 2"),
        ("Trainer(net, batch=0)", "batch must be"),
        ("Trainer(net, loss='hinge')", "loss is"),
        ("Trainer(net); trainer.step([1, 2], 0)", "a newer Trainer"),
        ("Trainer(umlp.create([2, 1], [], 'linear', (0, 1)), loss='cross_entropy')", "loss is"),
        ("umlp.create([2, 2])", "give input_range"),
        ("umlp.create([2])", "sizes must be"),
        ("umlp.create([2, 0, 2])", "sizes must be"),
        ("umlp.create([2, 1])", "a single output"),
        ("umlp.create([2, 2, 2], hidden='gelu', input_range=(0, 1))", "must be one of"),
        ("umlp.create([2, 2], input_range=(1, 1))", "low must be below"),
        ("umlp.create([2, 2], input_range=(0, 1), labels=['a'])", "every class"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(device, call, message):
    with pytest.raises(DeviceError, match=f"ValueError: .*{message}") as raised:
        device.install().run(f"""{HEADER}
net = umlp.create([2, 4, 3], input_range=(0, 2))
trainer, before = Trainer(net, rate=1), repr(net.weights(0))
try:
    {call}
finally:
    print(repr(net.weights(0)) == before)
""")
    assert raised.value.printed.strip() == "True"


@on("unix")
def test_a_model_that_ends_in_no_dense_layer_is_named(device):
    model = stripes.model("global average")
    body = replace(
        model, layers=model.layers[:-1], statistics=b"", description=Description("regress")
    )
    device.install().put({"m.umlp": body.to_bytes()})
    with pytest.raises(DeviceError, match="ValueError: only dense layers learn"):
        device.run(HEADER + "Trainer(umlp.load('m.umlp'))")


@on("unix", "m0")
@pytest.mark.parametrize("batch", [4, 50])  # kept as samples, and as a copy of the weights
@pytest.mark.parametrize("then", ["", "Trainer(net)"])
def test_an_unfinished_batch_is_not_lost(device, batch, then):
    """Three samples of a batch move the weights as a batch of three does, at a lower rate."""
    device.install().run(f"""{HEADER}
for name, size in (("unfinished", {batch}), ("finished", 3)):
    net = umlp.create([60, 20, 3], input_range=(0, 255))
    trainer = Trainer(net, rate=size / 64, batch=size)
    for y in range(3):
        trainer.step(bytes(range(y, 60 * (y + 1), y + 1)), y)
    {then}
    net.save(name)
""")
    assert device.get("unfinished") == device.get("finished")


@on("unix", "m0", "m0plain")
def test_without_statistics_a_lopsided_lesson_is_stopped(device):
    start = replace(blobs.model(), statistics=b"")
    device.install()
    for y in ("'ash'", "0", "[1, 0, 0]", "[0.6, 0.4, 0]"):
        with pytest.raises(DeviceError, match=r"no statistics .* mix all its classes") as raised:
            blobs.taught(
                device,
                start,
                [],
                then=f"for i in range(20): print(i); trainer.step(bytes(10), {y})",
            )
        assert raised.value.printed.split()[-1] == "14"
    lesson = blobs.lesson("ash")
    assert blobs.taught(device, start, lesson, "Trainer(net, rehearse=False)").learned == 20


@on("unix")
def test_without_statistics_a_long_shuffled_mix_goes_on(device):
    classes = np.random.default_rng(0).choice(3, 20_000, p=[0.45, 0.3, 0.25]).tolist()
    then = f"for y in {classes}: trainer.step(bytes(10), y)"
    start = replace(blobs.model(), statistics=b"")
    assert blobs.taught(device.install(), start, [], then=then).learned == 20_000


@on("unix", "m4")
def test_predicting_imports_no_training_code(device, quantized):
    device.install().put({"m.umlp": quantized.to_bytes()})
    [modules] = device.values("""
import sys, umlp
umlp.load("m.umlp").predict([0] * 10)
print([name for name in sys.modules if not name.startswith("umlp.kernels")])
""")
    assert not [name for name in modules if name.startswith(("umlp.learn", "umlp.train"))]


@on("unix", "m4")
def test_a_number_is_not_taken_for_an_index_where_it_could_be_a_label(device):
    printed = device.install().run(f"""{HEADER}
for labels in (["1", "2", "3"], ["0", "1", "2"], ["10", "20", "30"], ["2.0", "1.0", "0.0"]):
    for y in (1, labels[1]):
        net = umlp.create([2, 3], input_range=(0, 1), labels=labels)
        trainer = Trainer(net, rate=1)
        try:
            for _ in range(9):
                trainer.step([1, 0], y)
            print(net.classify([1, 0]))
        except ValueError as error:
            print(error)
""")
    refusal = 'these classes are named by numbers: use step(x, "1")'
    assert printed.splitlines() == [refusal, "1", "1", "1", "1", "1", refusal, "1"]


@pytest.fixture(scope="module")
def thermometer():
    rng = np.random.default_rng(0)
    x = rng.uniform([0, -2], [400, 2], (600, 2))
    y = 20 + 0.02 * x[:, 0] + np.sin(x[:, 1]) + rng.normal(0, 0.1, 600)
    network = umlp_host.train(x, y, hidden=[12], epochs=80, weight_decay=0.001)
    return umlp_host.quantize(network, x, y), x.round(3), y.round(3)


@on("unix")
@pytest.mark.parametrize("last", [1, None])
@pytest.mark.parametrize("good_before", [0, 200])
def test_one_wild_target_does_not_wreck_a_model(device, thermometer, last, good_before):
    model, x, y = thermometer
    samples = list(zip(x.tolist(), y.tolist(), strict=True))[:good_before]
    samples.append((x[0].tolist(), -15))
    device.install().put({"m.umlp": model.to_bytes()})
    device.run(f"""{HEADER}
net = umlp.load("m.umlp")
trainer = Trainer(net, last={last})
for x, y in {samples}:
    trainer.step(x, y)
net.save("m.umlp")
""")
    before, after = (
        np.sqrt(np.mean((each.predict(x)[:, 0] - y) ** 2))
        for each in (model, Model.from_bytes(device.get("m.umlp")))
    )
    print(before, after)
    assert after < 1.5 * before
