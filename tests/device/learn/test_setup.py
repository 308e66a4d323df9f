"""Making a Trainer, or adding a class, is quick and lean, and happens wholly or not at all."""

from functools import cache

import numpy as np
import pytest

import umlp_host
from bench import budgets, needs
from boards import DeviceError, on
from device.learn import blobs
from device.test_modules import CTRL_C

START = """
import umlp
from umlp.train import Trainer
net = umlp.load("m.umlp")
x = bytes(index * 89 % 256 for index in range(net.inputs))
"""


@cache
def of_pixels(inputs, hidden, classes, bits=8):
    x = np.random.default_rng(0).integers(0, 256, (60, inputs), np.uint8)
    y = np.arange(len(x)) % classes
    network = umlp_host.train(x, y, hidden=[hidden], epochs=1, weight_decay=0.01)
    return umlp_host.quantize(network, x, y, bits=bits)


@on("unix", "m4", "m0plain")
@pytest.mark.parametrize("bits", [4, 8, 16])
def test_weights_that_are_widened_in_place_are_those_that_come_from_the_file(device, bits):
    """The first layer has whole blocks, which are used again, and a last one that is not."""
    model = of_pixels(201, 43, 3, bits)
    device.install().put({"m.umlp": model.to_bytes()})
    for name, stream in (("in RAM", False), ("streamed", True)):
        device.run(
            f"""{START}
net = umlp.load("m.umlp", {stream})
Trainer(net)
net.save("{name}")
""",
            timeout=200,
        )
    assert device.get("in RAM") == device.get("streamed")
    widened = umlp_host.Model.from_bytes(device.get("in RAM"))
    before, after = (umlp_host.dequantize(each).layers[0].weights for each in (model, widened))
    np.testing.assert_allclose(after, before, atol=np.abs(before).max() / 500)


@on("m0")
def test_784_64_10_is_made_trainable_within_its_budgets(device):
    device.install().put({"m.umlp": of_pixels(784, 64, 10).to_bytes()})
    timed = "import time\nstart = time.ticks_cpu()\nTrainer(net)\nprint(time.ticks_cpu() - start)"
    [instructions] = device.values(START + timed, heap=230 * 1024)
    assert instructions <= budgets.TRAINER_INSTRUCTIONS
    device.run(START + "Trainer(net).step(x, 1); net.save('m.umlp')", heap=budgets.TRAINER_HEAP)


@on("m4")
@pytest.mark.parametrize("kilobytes", range(164, 200, 6))
def test_a_convolutional_models_last_layer_trains_in_every_heap_that_is_enough(device, kilobytes):
    device.install().put({"m.umlp": needs.convolutional().to_bytes()})
    code = "Trainer(net, last=1).step(x, 1); net.save('m.umlp'); print(net.learned)"
    assert device.values(START + code, heap=kilobytes * 1000) == [1]


@on("m0")
def test_16_32_10_is_made_trainable_in_a_small_heap(device):
    device.install().put({"m.umlp": of_pixels(16, 32, 10).to_bytes()})
    code = START + "Trainer(net).step(x, 1); net.save('m.umlp'); print(net.learned)"
    assert device.values(code, heap=budgets.SMALL_TRAINER_HEAP) == [1]


@on("m0")
@pytest.mark.parametrize("kilobytes", [166, 171, 173])
def test_a_trainer_that_runs_out_of_room_late_leaves_the_network_as_it_was(device, kilobytes):
    model = of_pixels(784, 64, 10)
    device.install().put({"m.umlp": model.to_bytes()})
    with pytest.raises(DeviceError, match="MemoryError: needs") as raised:
        code = "try:\n    Trainer(net)\nfinally:\n    print(list(net.forward(x)))"
        device.run(START + code, heap=kilobytes * 1024)
    assert raised.value.printed.strip() == str(model.forward(np.arange(784) * 89 % 256).tolist())


@on("m0")
def test_learning_fits_a_picos_default_thread(device):
    device.install().put({"m.umlp": blobs.model().to_bytes()})
    assert device.values(
        f"""{START}
net.score(x)
trainer = Trainer(net, batch=2)
trainer.add_class("elm")
trainer.step(x, "elm")
print(net.learned)
""",
        stack=4096,
    ) == [1]


# Each job's setup, and its statement. The network must end as it was, or as the job leaves it.
JOBS = {
    "Trainer": ("", "Trainer(net)"),
    "add_class": ("trainer = Trainer(net, last=1)", "trainer.add_class('new')"),
}


@on("m4")
@pytest.mark.parametrize("job", JOBS)
def test_ctrl_c_leaves_all_or_nothing(device, job):
    setup, statement = JOBS[job]
    device.install().put({"m.umlp": of_pixels(120, 40, 3).to_bytes()})
    start = f"""{CTRL_C}{START}
def start():
    global net, trainer
    net = trainer = None
    net = umlp.load("m.umlp")
    {setup}
def job(): {statement}
def facts(): return list(net.forward(x)), list(net.labels), net.outputs
start()
job()
start()
"""
    before, branches, after = device.values(
        start + "print(facts()); start(); interrupted(job, -1); print(-left); print(facts())"
    )
    # The switch comes just before the borrowed code is dropped, so the tries are closest there.
    tries = [*range(1, branches - 400, branches // 6), *range(branches - 400, branches, 13)]
    found = device.values(
        f"""{start}
for branches in {tries}:
    start()
    assert interrupted(job, branches) or left > 0, branches
    print(facts())
    (trainer or Trainer(net, last=1)).step(x, net.labels[-1])
""",
        timeout=600,
    )
    assert before != after and before in found and after in found
    assert [facts for facts in found if facts not in (before, after)] == []


@on("m4")
@pytest.mark.parametrize("tier", ["compiled", "plain"])
@pytest.mark.parametrize("options", ["", "batch=2, rehearse=False"])
def test_ctrl_c_in_a_step_leaves_the_trainer_working(device, options, tier):
    device.install(tier).put({"m.umlp": blobs.model().to_bytes()})
    samples = [blobs.lesson(name, 1)[0] for name in blobs.NAMES[:3]]
    assert device.values(
        f"""{CTRL_C}{START}
trainer = Trainer(net, {options})
def job(): trainer.step(*{samples[0]})
interrupted(job, -1)
for branches in range(1, -left, -left // 40 + 1):
    assert interrupted(job, branches) or left > 0, branches
job()
net.save("m.umlp")
print([umlp.load("m.umlp").classify(x) for x, _ in {samples}])
""",
        timeout=300,
    ) == [[0, 1, 2]]
