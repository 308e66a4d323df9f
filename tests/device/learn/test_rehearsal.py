"""A board learns new classes and keeps the old."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import umlp_host
from boards import DeviceError, on
from boards.cost import cost
from device.learn import blobs, rooms, stripes
from device.learn.blobs import NAMES, lesson, recall, taught, unknown
from umlp_host import Dense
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
def trained_on_imbalance(share, balance, output="softmax"):
    x, y = overlapping(2000, share, seed=0)
    options = {"hidden": [8], "epochs": 20, "weight_decay": 0.01, "balance": balance}
    return umlp_host.train(x, y, task="classify", labels=NAMES[:2], output=output, **options)


@cache
def imbalanced(share, balance=0, ending="softmax"):
    """It ends in softmax, a lone sigmoid, its logit, or scores trained towards 0 and 1."""
    network = trained_on_imbalance(share, balance, "linear" if ending == "scores" else "softmax")
    first, last = network.layers
    if ending in ("sigmoid", "logit"):
        activation = "sigmoid" if ending == "sigmoid" else "linear"
        last = Dense(np.diff(last.weights, axis=0), np.diff(last.bias), activation)
    x, y = overlapping(2000, share, seed=0)
    return umlp_host.quantize(replace(network, layers=[first, last]), x, y, bits=8)


def overlapping_lesson(index, count, drift=0):
    x, y = overlapping(1000, 0.5, seed=1)
    return [(row, NAMES[index]) for row in (x[y == index][:count] + drift).tolist()]


@pytest.mark.parametrize("index", [0, 1], ids=["common", "rare"])
@pytest.mark.parametrize("ending", ["softmax", "sigmoid", "logit", "scores"])
@pytest.mark.parametrize(("share", "balance"), [(0.2, 0), (0.05, 0), (0.05, 0.5)])
def test_teaching_what_is_known_keeps_a_rare_class_as_it_was(unix, share, balance, ending, index):
    start = imbalanced(share, balance, ending)
    model = taught(unix, start, overlapping_lesson(index, 200))
    x, y = overlapping(5000, share, seed=2)
    before, after = (each.classify(x) for each in (start, model))
    assert np.mean(after == y) > np.mean(before == y) - 0.015
    assert np.mean(after[y == 1]) > np.mean(before[y == 1]) - 0.1


def test_an_even_mix_does_not_make_a_rare_class_common(unix):
    x, y = overlapping(400, 0.5, seed=1)
    start = imbalanced(0.05)
    model = taught(unix, start, [(row, NAMES[k]) for row, k in zip(x.tolist(), y, strict=True)])
    x, y = overlapping(5000, 0.05, seed=2)
    assert np.mean(model.classify(x) == y) > np.mean(start.classify(x) == y) - 0.01


@pytest.mark.parametrize("counts", [(0, 0, 300), (1, 1, 300), (10, 10, 300), (100, 100, 300)])
def test_a_lopsided_mix_keeps_every_class(unix, counts):
    x, y = rooms.samples(counts)
    samples = [(row, rooms.NAMES[k]) for row, k in zip(x.tolist(), y, strict=True)]
    rooms.check_learned(taught(unix, rooms.model(), samples * 3))


def taught_by_targets(device, start, samples, targets_for):
    steps = [(x, targets_for(start.labels.index(name))) for x, name in samples]
    return taught(device, start, [], then=f"for x, y in {steps}: trainer.step(x, y)")


@on("unix", "m0", "m0plain")
@pytest.mark.parametrize("ending", ["softmax", "sigmoid", "scores"])
def test_one_hot_targets_are_the_same_as_the_label(device, ending):
    start = imbalanced(0.2, 0, ending)
    samples = overlapping_lesson(1, 2) + overlapping_lesson(0, 2)
    by_targets = taught_by_targets(
        device.install(), start, samples, lambda k: [1 - k, k][-start.outputs :]
    )
    assert by_targets.to_bytes() == taught(device, start, samples).to_bytes()


@pytest.mark.parametrize("targets", [[0.9, 0.05, 0.05], [0.6, 0.4, 0], [0.34, 0.33, 0.33]])
def test_soft_targets_lose_no_class(unix, targets):
    start, is_clear = blobs.model(), targets[0] > 0.75
    # Only a sample that is clearly of a class may move that class's statistics.
    samples = [(x, "ash") for x, _ in lesson("ash" if is_clear else "elm", 200)]
    model = taught_by_targets(unix, start, samples, lambda _: targets)
    assert min(recall(model, name) for name in NAMES[:3]) > 0.95
    assert np.mean([unknown(model, name) for name in NAMES[:3]]) < 0.12
    assert (model.statistics != start.statistics) == is_clear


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


def test_a_class_is_added_beside_a_rare_one(unix):
    start = imbalanced(0.05)
    model = taught(unix, start, _FAR_AWAY)
    x, y = overlapping(5000, 0.05, seed=2)
    before, after = (each.classify(x) == y for each in (start, model))
    assert (
        after.mean() > before.mean() - 0.02 and after[y == 1].mean() > before[y == 1].mean() - 0.1
    )
    assert np.mean(model.classify(x[y == 0] + [50, -50, 50, -50]) == 2) > 0.7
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
trainer, x, soft = Trainer(umlp.load("m.umlp")), [1, 2, 3, 4], [0.4, 0.6]
"""
    for statement in ("trainer.step(x, 0)", "trainer.step(x, 1)", "trainer.step(x, soft)"):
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
    (x, y), network = blobs.labelled(NAMES[:2], 150, seed=1), blobs.network(2, ())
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
