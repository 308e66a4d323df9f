"""A board learns new classes and keeps the old."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import umlp_host
from bench import teaching
from boards import DeviceError, on
from boards.cost import cost
from device.learn import blobs, stripes
from device.learn.blobs import NAMES, lesson, recall, taught, unknown
from umlp_host import Dense, FloatModel
from umlp_host.model.class_statistics import Statistics, as_bytes


def mixed(names, count, **options):
    return [
        each
        for row in zip(*(lesson(n, count, **options) for n in names), strict=True)
        for each in row
    ]


def weights(model, layer):
    return umlp_host.dequantize(model).layers[layer].weights


@pytest.fixture
def unix(devices):
    return devices("unix").install()


@pytest.mark.parametrize("bits", [4, 8, 16])
@pytest.mark.parametrize("hidden", [(), (12,), (32, 32)])
def test_two_classes_are_added_one_after_the_other(unix, hidden, bits):
    start = blobs.model(3, hidden, bits)
    model = taught(unix, start, lesson("elm") + lesson("fir"))
    assert (model.labels, model.learned) == (NAMES, 40)
    assert min(recall(model, name) for name in NAMES) > 0.85
    assert np.mean([unknown(model, name) for name in NAMES]) < 0.12
    # Neither the earlier layers nor the old classes' rows have moved.
    for layer in range(len(start.layers)):
        old = weights(start, layer)
        assert weights(model, layer)[: len(old)] == pytest.approx(old, abs=np.abs(old).max() / 500)


# Rehearsed steps, ordinary ones once a round has been fair, and then rehearsed ones again.
_EVERY_KIND = lesson("elm", 2) + mixed(NAMES[:4], 3) + lesson("ash", 11)[::-1]


def test_every_board_saves_the_same_file(device, devices):
    expected = taught(devices("unix").install(), blobs.model(), _EVERY_KIND)
    assert taught(device.install(), blobs.model(), _EVERY_KIND).to_bytes() == expected.to_bytes()


@on("unix", "m0", "xtensawin")
@pytest.mark.parametrize("kind", ["source", "plain"])
def test_every_tier_saves_the_same_file(device, devices, kind):
    expected = taught(devices("unix").install(), blobs.model(), _EVERY_KIND)
    model = taught(device.install(kind), blobs.model(), _EVERY_KIND)
    assert model.to_bytes() == expected.to_bytes()


def test_a_streamed_network_learns_the_same(unix):
    options = {"start": blobs.model(), "samples": _EVERY_KIND, "trainer": "Trainer(net, last=1)"}
    then = "net.save('m.umlp'); trainer.step(x, 0); net.score(x)"
    streamed, in_ram = (taught(unix, stream=s, then=then, **options) for s in (True, False))
    assert streamed.to_bytes() == in_ram.to_bytes()


def test_a_last_layer_of_several_blocks(unix):
    start = blobs.model(4, (600,))
    model = taught(unix, start, lesson("fir"), "Trainer(net, last=1)")
    assert min(recall(model, name) for name in NAMES) > 0.85


@on("unix", "m0", "m4")
@pytest.mark.parametrize("ending", ["global average", "flat", "hidden layer"])
def test_behind_a_convolution(device, ending):
    start = stripes.model(ending)
    x, y = stripes.images(100, seed=2)
    samples = [(row, stripes.NAMES[3]) for row in x[y == 3][:20].tolist()]
    device.install().put({"start": start.to_bytes()})
    [score] = device.values(f"import umlp; print(umlp.load('start').score({x[0].tolist()}))")
    assert score == pytest.approx(start.score(x[0]), rel=1e-5)
    is_unknown = start.score(x) > start.threshold
    assert is_unknown[y == 3].mean() > 0.8 and is_unknown[y < 3].mean() < 0.12

    model = taught(device, start, samples)
    x, y = stripes.images(100, seed=3)
    assert min(np.mean(model.classify(x[y == each]) == each) for each in range(4)) > 0.9
    assert np.mean(model.score(x) > model.threshold) < 0.15


def test_a_drifted_class_moves_and_its_statistics_follow(unix):
    start = blobs.model(4)
    # Most of the way to another class, whose answer it now gets.
    drift = 0.06 * (blobs.points("birch", 500).mean(axis=0) - blobs.points("ash", 500).mean(axis=0))
    assert recall(start, "ash", drift=drift) < 0.5 and unknown(start, "ash", drift=drift) > 0.7
    model = taught(unix, start, lesson("ash", 60, drift=drift))
    assert recall(model, "ash", drift=drift) > 0.9 and unknown(model, "ash", drift=drift) < 0.12
    assert min(recall(model, name) for name in NAMES[1:4]) > 0.9
    _, values = model.answers_and_hidden(blobs.points("ash", 200, drift=drift))
    means = as_bytes(values, model.requantizations[model.hidden]).mean(axis=0)
    old, new = (Statistics.unpack(each.statistics, 12).means[0] for each in (start, model))
    assert np.abs(new - means).mean() < 0.25 * np.abs(old - means).mean()


@pytest.mark.parametrize("trainer", ["Trainer(net)", "Trainer(net, rehearse=False)"])
def test_a_new_class_gets_the_statistics_of_its_samples(unix, trainer):
    model = taught(unix, blobs.model(3, ()), lesson("elm", 16), trainer)
    _, values = model.answers_and_hidden(blobs.points("elm", 16, seed=2))
    samples = as_bytes(values, model.requantizations[model.hidden])
    statistics = Statistics.unpack(model.statistics, 10)
    assert statistics.means[3] == pytest.approx(samples.mean(axis=0), abs=3)
    deviations = 2 * np.abs(samples - samples.mean(axis=0)).mean(axis=0)
    assert statistics.deviations[3].mean() == pytest.approx(deviations.mean(), rel=0.3)
    assert model.statistics.startswith(blobs.model(3, ()).statistics)


@pytest.mark.parametrize("batch", [1, 4, 100])
def test_a_fair_mix_trains_every_layer_though_all_classes_have_swapped(unix, batch):
    swapped = [(x, NAMES[(NAMES.index(name) + 1) % 3]) for x, name in mixed(NAMES[:3], 150)]
    model = taught(unix, blobs.model(), swapped, f"Trainer(net, batch={batch})")
    x, y = blobs.labelled(NAMES[:3], 100)
    if batch < 100:
        assert np.mean(model.classify(x) == (y + 1) % 3) > 0.97
        assert np.mean(model.score(x) > model.threshold) < 0.15
    assert np.abs(weights(model, 0) - weights(blobs.model(), 0)).max() > 0


def overlapping(count, share, seed):
    """Rows of two classes that cannot always be told apart. The second has that share of them."""
    random = np.random.default_rng(seed)
    y = (random.random(count) < share).astype(int)
    x = random.normal(size=(count, 4)) + y[:, None]
    return np.round(20 * x).astype(int), y


@cache
def imbalanced(share, balance=0, ending=(2, "softmax")):
    x, y = overlapping(2000, share, seed=0)
    options = {"hidden": [8], "epochs": 20, "weight_decay": 0.01, "balance": balance}
    network = umlp_host.train(x, y, labels=NAMES[:2], **options)
    (first, last), (outputs, activation) = network.layers, ending
    if outputs == 1:
        last = Dense(np.diff(last.weights, axis=0), np.diff(last.bias), activation)
    return umlp_host.quantize(replace(network, layers=[first, last]), x, y)


def overlapping_lesson(index, count, drift=0):
    x, y = overlapping(1000, 0.5, seed=1)
    return [(row, NAMES[index]) for row in (x[y == index][:count] + drift).tolist()]


@pytest.mark.parametrize("ending", [(2, "softmax"), (1, "sigmoid"), (1, "linear")])
@pytest.mark.parametrize(("share", "balance"), [(0.2, 0), (0.05, 0), (0.05, 0.5)])
def test_teaching_the_common_class_raises_no_false_alarms(unix, share, balance, ending):
    start = imbalanced(share, balance, ending)
    model = taught(unix, start, overlapping_lesson(0, 200))
    x, y = overlapping(5000, share, seed=2)
    before, after = (each.classify(x) for each in (start, model))
    may_lose = 0.05 if ending[1] == "linear" else 0.01  # plain scores are not held
    assert np.mean(after == y) > np.mean(before == y) - may_lose
    assert np.mean(after[y == 1]) > np.mean(before[y == 1]) - 0.1


def test_a_rare_class_that_has_drifted_is_learned(unix):
    start, drift = imbalanced(0.05), np.array([40, -40, 0, -30])
    model = taught(unix, start, overlapping_lesson(1, 40, drift))
    x, y = overlapping(5000, 0.05, seed=2)
    before, after = (each.classify(x + y[:, None] * drift) for each in (start, model))
    assert np.mean(before[y == 1]) < 0.1 and np.mean(after[y == 1]) > 0.65
    assert np.mean(after[y == 0]) < 0.06


@pytest.mark.parametrize(
    ("share", "balance", "rarities"),
    [(0.5, 0, [1, 1]), (0.2, 0, [1, 3]), (0.05, 0, [1, 5]), (0.05, 0.5, [1, 3]), (0.05, 1, [1, 1])],
)
def test_a_class_is_as_rare_as_training_made_it(share, balance, rarities):
    assert Statistics.unpack(imbalanced(share, balance).statistics, 8).rarities.tolist() == rarities


_FAR_AWAY = [(x, "cedar") for x, _ in overlapping_lesson(0, 20, np.array([50, -50, 50, -50]))]


def test_a_class_is_added_as_if_none_were_rare(unix):
    start = imbalanced(0.05)
    even = Statistics.unpack(start.statistics, 8).with_shares(np.ones(2))
    starts = start, replace(start, statistics=even.pack())
    model, expected = (taught(unix, each, _FAR_AWAY) for each in starts)
    assert np.array_equal(weights(model, 1), weights(expected, 1))
    assert Statistics.unpack(model.statistics, 8).rarities.tolist() == [1, 5, 0]


@on("unix", "unix-1.19", "m0")
@pytest.mark.parametrize("kind", ["compiled", "source", "plain"])
def test_every_tier_spares_a_rare_class_alike(device, devices, kind):
    samples = overlapping_lesson(0, 3) + _FAR_AWAY[:2] + overlapping_lesson(1, 3)
    expected = taught(devices("unix").install(), imbalanced(0.05), samples)
    model = taught(device.install(kind), imbalanced(0.05), samples)
    assert model.to_bytes() == expected.to_bytes()
    assert Statistics.unpack(model.statistics, 8).rarities.tolist() == [1, 5, 0]


@on("m0")
def test_sparing_a_rare_class_allocates_nothing(device):
    device.install().put({"m.umlp": imbalanced(0.05).to_bytes()})
    setup = """
import umlp
from umlp.train import Trainer
trainer, x = Trainer(umlp.load("m.umlp")), [1, 2, 3, 4]
"""
    for statement in ("trainer.step(x, 0)", "trainer.step(x, 1)"):
        assert cost(device, setup, statement, cycles=False).allocated == 0


@pytest.mark.parametrize("share", [0.2, 0.02])
def test_a_rare_class_stays_rare(unix, share):
    start = imbalanced(share)
    x, y = overlapping(2000, share, seed=1)
    samples = [(row, NAMES[each]) for row, each in zip(x.tolist(), y, strict=True)]
    models = [taught(unix, start, samples, f"Trainer(net, rehearse={r})") for r in (True, False)]
    x, y = overlapping(5000, share, seed=2)
    by_default, plain = (np.mean(model.classify(x) == y) for model in models)
    assert by_default > plain - 0.01


@pytest.mark.parametrize("counts", [(40, 40, 40), (40, 40, 3), (3, 40, 40)])
def test_samples_that_are_sorted_by_class_are_always_rehearsed(unix, counts):
    start = blobs.model()
    samples = [each for at, count in enumerate(counts) for each in lesson(NAMES[at], count)]
    model, old = taught(unix, start, samples * 5), weights(start, 0)
    assert weights(model, 0) == pytest.approx(old, abs=np.abs(old).max() / 500)


def test_a_batch_keeps_what_was_rehearsed_before_it(unix):
    samples = lesson("elm") + mixed(NAMES[:4], 30)
    model = taught(unix, blobs.model(), samples, "Trainer(net, last=1, batch=50)")
    assert min(recall(model, name) for name in NAMES[:4]) > 0.95


@pytest.mark.parametrize(
    ("outputs", "activation"), [(1, "sigmoid"), (1, "linear"), (2, "sigmoid"), (2, "linear")]
)
def test_a_classifier_without_softmax_keeps_its_answers_and_grows(unix, outputs, activation):
    x, y = blobs.labelled(NAMES[:2], 150, seed=1)
    network: FloatModel = umlp_host.train(x, y, labels=NAMES[:2], hidden=[], epochs=30)
    (last,) = network.layers
    rows, bias = last.weights[1] - last.weights[0], last.bias[1] - last.bias[0]
    signs = np.array([-1, 1][-outputs:])
    network = replace(network, layers=[Dense(signs[:, None] * rows, signs * bias, activation)])
    start = umlp_host.quantize(network, x, y)
    untaught = taught(unix, start, [], then="trainer.add_class('elm')")
    probes = np.concatenate([blobs.points(name, 50) for name in NAMES])
    assert np.mean(untaught.classify(probes) == start.classify(probes)) > 0.99
    assert untaught.predict(probes).sum(axis=1) == pytest.approx(1, abs=1e-3)
    for samples, names in ((lesson("elm"), ("ash", "birch", "elm")), (lesson("ash"), NAMES[:2])):
        model = taught(unix, start, samples)
        assert min(recall(model, name) for name in names) > 0.95


@on("unix", "unix-1.19", "m0")
def test_a_grown_network_answers_at_once_through_methods_kept_from_before(device):
    x = blobs.points("elm", 1)[0].tolist()
    device.install().put({"m.umlp": blobs.model().to_bytes()})
    *facts, losses, outputs, score = device.values(f"""
        import math, umlp
        from umlp.train import Trainer
        net = umlp.load("m.umlp")
        net.score({x})
        trainer = Trainer(net, last=1)
        step, forward, classify = trainer.step, net.forward, net.classify
        print(trainer.add_class("elm"), net.outputs, net.labels, classify({x}) != 3, sep="\\n")
        expected = -math.log(net.predict({x})[3])
        step({x}, "elm")
        first = trainer.loss
        for row, name in {lesson("elm")}:
            step(row, name)
        print(classify({x}), min(trainer.recall()) > 0.9, sep="\\n")
        print([first, expected], list(forward({x})), net.score({x}), sep="\\n")
        net.save("m.umlp")
    """)
    assert facts == [3, 4, list(NAMES[:4]), True, 3, True]
    assert losses[0] == pytest.approx(losses[1], rel=0.01)
    model = umlp_host.Model.from_bytes(device.get("m.umlp"))
    assert outputs == model.forward(x).tolist()
    assert score == pytest.approx(model.score(x), rel=1e-5)


@on("m0", "m4", "rv32", "xtensawin")
def test_a_step_allocates_nothing(device):
    device.install().put({"m.umlp": blobs.model().to_bytes()})
    setup = f"""
import umlp
from umlp.train import Trainer
trainer, x = Trainer(umlp.load("m.umlp")), {blobs.points("elm", 1)[0].tolist()}
trainer.add_class("elm")
"""
    one_class = 'trainer.step(x, "elm")'
    fair_mix = "for y in (0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3): trainer.step(x, y)"
    for statement in (one_class, fair_mix):
        assert cost(device, setup, statement, cycles=False).allocated == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("trainer.step(x, 'elm')", "y must be a label or a class from 0 to 2"),
        ("trainer.step(x, 3)", "y must be a label"),
        ("trainer.step(x[1:], 0)", "expected 10 values"),
        ("trainer.step([float('nan')] * 10, 0)", "NaN"),
        ("trainer.add_class('ash')", "a name that no other has"),
        ("trainer.add_class('')", "a name that no other has"),
        ("trainer.add_class('a\\0')", "NUL"),
        ("Trainer(net); trainer.add_class('elm')", "a newer Trainer"),
        ("Trainer(net); trainer.step(x, 0)", "a newer Trainer"),
        ("Trainer(net, rehearse=False).recall()", "rehearse is False"),
        ("trainer.rate = 0; trainer.step(x, 'oak')", "y must be a label"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(unix, call, message):
    then = f"""
x = [0] * 10
try:
    {call}
    raise AssertionError
except ValueError as error:
    assert {message!r} in str(error), error
"""
    expected = taught(unix, blobs.model(), [])
    assert taught(unix, blobs.model(), [], then=then).to_bytes() == expected.to_bytes()


def test_a_spotter_reports_a_class_that_was_added_after_it_was_made(unix):
    unix.put({"m.umlp": blobs.model().to_bytes()})
    [reports] = unix.values(f"""
        import umlp
        from umlp.spotter import Spotter
        from umlp.train import Trainer
        net = umlp.load("m.umlp")
        spotter, trainer = Spotter(net), Trainer(net)
        trainer.add_class("elm")
        for x, name in {lesson("elm")}:
            trainer.step(x, name)
        print([spotter.add(x) for _ in range(4)])
    """)
    assert reports == [None, None, None, "elm"]


def test_a_rate_of_zero_moves_no_weight(unix):
    expected = taught(unix, blobs.model(), [])
    model = taught(unix, blobs.model(), lesson("ash", drift=2.0), "Trainer(net, rate=0)")
    assert (
        replace(model, statistics=expected.statistics, learned=0).to_bytes() == expected.to_bytes()
    )


def test_without_statistics_a_class_is_added_only_on_request(unix):
    start = replace(blobs.model(), statistics=b"")
    with pytest.raises(DeviceError, match="no statistics to rehearse its classes from"):
        taught(unix, start, lesson("elm"))
    model = taught(unix, start, mixed(NAMES[:4], 100), "Trainer(net, rehearse=False)")
    assert min(recall(model, name) for name in NAMES[:4]) > 0.95
    assert not model.statistics


def test_only_a_classifier_has_classes(unix):
    with pytest.raises(DeviceError, match="ValueError: only a classifier has classes"):
        unix.run("""
            import umlp
            from umlp.train import Trainer
            Trainer(umlp.create([2, 1], output="linear", input_range=(0, 1))).add_class("a")
        """)


@pytest.mark.usefixtures("fashion")
def test_fashion_mnist_gains_a_class(unix):
    cases = teaching.fashion_cases((0, 3, 5, 8), 10_000, hidden=[64], epochs=6, weight_decay=0.01)
    gains = [teaching.gains(case, teaching.taught_in_one_pass(unix, case)) for case in cases]
    new, old = np.mean(gains, axis=0)
    assert new >= 0.75 and old >= -0.04


@pytest.fixture(scope="module")
def wardrobe(fashion):
    x, y = fashion.x[:10_000], fashion.y[:10_000]
    network = umlp_host.train(x, y, hidden=[64], epochs=6, weight_decay=0.01)
    return umlp_host.quantize(network, x[:2000], y[:2000], bits=8)


def test_tuning_on_one_class_forgets_the_others_only_without_rehearsal(unix, fashion, wardrobe):
    samples = [(x, "4") for x in fashion.x[fashion.y == 4][-200:].tolist()]
    models = (taught(unix, wardrobe, samples, f"Trainer(net, rehearse={r})") for r in (True, False))
    before, kept, lost = (
        np.mean(model.classify(fashion.test_x) == fashion.test_y) for model in (wardrobe, *models)
    )
    assert kept > before - 0.02 and lost < before - 0.1


def test_upside_down_images_are_learned_in_spite_of_rehearsal(unix, fashion, wardrobe):
    x, y = fashion.test_x.reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784), fashion.test_y
    samples = list(zip(x[:1000].tolist(), map(str, y[:1000]), strict=True))
    model = taught(unix, wardrobe, samples * 3)
    before, after = (np.mean(each.classify(x[1000:]) == y[1000:]) for each in (wardrobe, model))
    assert before < 0.35 and after >= 0.65


def test_bearings_gain_a_fault_that_was_unknown(unix, shared_data):
    cases = list(teaching.sound_cases(shared_data / "bearings", (1, 3, 5, 7), window=512))
    new, old = np.mean([teaching.gains(c, teaching.taught_in_one_pass(unix, c)) for c in cases], 0)
    assert new >= 0.9 and old >= -0.01
    caught, at_threshold, false_alarms = np.mean([teaching.unknowns(case) for case in cases], 0)
    assert min(caught, at_threshold) >= 0.7 and false_alarms < 0.08
