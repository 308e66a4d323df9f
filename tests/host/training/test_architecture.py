"""`--conv`, on made-up images, series and sounds."""

import contextlib
import json
import re

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import umlp_host
from boards import on
from sounds import WORDS, save_machines, save_words, umlp, word
from streams import spotted, stream_of, tally
from umlp.runtime.link import arena_size
from umlp_host import UmlpError
from umlp_host.data import from_arrays
from umlp_host.data.shapes import shape_of, shaped
from umlp_host.model import graph
from umlp_host.ops.shared.operation import Weighted
from umlp_host.quantization.maps import BYTE_MAP
from umlp_host.training import Settings, Trial, fit, loss_and_gradients, trials
from umlp_host.training.architecture import blank_convolutions

QUICK = {"conv": [8, 16], "epochs": 12, "validation": 0}
ONCE = "--conv", "8,16", "--epochs", 12, "--validation", 0


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield tmp_path


def bars(count, seed=0, height=10, width=14):
    """A bar that lies or stands anywhere on black. Also its class, and its middle."""
    random = np.random.default_rng(seed)
    x, y = np.zeros((count, height, width), np.uint8), np.arange(count) % 2
    places = random.integers(2, (height - 2, width - 2), (count, 2))
    for image, stands, (row, column) in zip(x, y, places, strict=True):
        bar = image[row - 2 : row + 3, column] if stands else image[row, column - 2 : column + 3]
        bar[:] = random.integers(120, 256, 5)
    return x, y, places


def pulses(count, seed=0, readings=48):
    """A faint channel rises or falls somewhere, beside a channel of loud noise."""
    random = np.random.default_rng(seed)
    x, y = random.normal((5, 0), (0.002, 300), (count, readings, 2)), np.arange(count) % 2
    for series, rises, at in zip(x, y, random.integers(readings - 4, size=count), strict=True):
        series[at : at + 4, 0] += np.array([-2, -1, 1, 2]) * (0.01 if rises else -0.01)
    return x.astype(np.float32), y


def flat(x):
    return x.reshape(len(x), -1)


def trained(x, y, **settings):
    network = umlp_host.train(x, y, **QUICK | settings)
    return umlp_host.quantize(network, x, y, bits=settings.get("bits"))


def evaluated(data):
    return json.loads(umlp("eval", "model.umlp", data, "--json").stdout)


def test_real_digits_with_no_tuning():
    digits = load_digits()
    seen, unseen = (from_arrays(digits.images[at::2], digits.target[at::2]) for at in (0, 1))
    trial = Trial.of(fit(seen, Settings(conv=[16, 32]), unseen))
    assert trial.figures["accuracy"] > 0.96 and not trial.choice.fidelity.harm


@pytest.mark.parametrize("is_white", [False, True])
def test_pixels_stay_bytes_and_padding_continues_the_background(is_white):
    (x, y, _), (new, truth, _) = bars(200), bars(100, seed=1)
    model = trained(255 - x if is_white else x, y)
    assert (model.classify(255 - new if is_white else new) == truth).mean() > 0.95
    assert model.input_maps == BYTE_MAP
    assert model.layers[0].fill == (255 if is_white else 0)


@pytest.mark.parametrize("conv", [None, [8]])
def test_augmented_images_are_known_when_they_move(conv):
    x, y = np.zeros((64, 20, 20), np.uint8), np.arange(64) % 2
    x[y == 0, 10, 8:13] = x[y == 1, 8:13, 10] = 200
    moves = [(2, 1), (-2, -2), (1, -1), (0, 2), (-1, 2), (2, -2)]
    moved = np.concatenate([np.roll(x[:2], move, (1, 2)) for move in moves])
    plain, augmented = (
        umlp_host.train(x, y, conv=conv, epochs=60, validation=0, augment=augment).predict(
            flat(moved)
        )[np.arange(12), y[:12]]
        for augment in (None, True)
    )
    assert plain.min() < 0.5 < augmented.min()


def test_a_model_takes_images_in_their_own_shape_and_no_other():
    x, y, _ = bars(20)
    network = umlp_host.train(x, y, **QUICK)
    for model in (network, umlp_host.quantize(network, x)):
        expected = model.predict(flat(x))
        assert np.array_equal(model.predict(x[..., None]), expected)
        assert model.predict(x[3]) == pytest.approx(expected[3])
        assert model.predict(x[:1]).shape == (1, 2)
    with pytest.raises(UmlpError, match="expected 140 inputs"):
        model.predict(x.swapaxes(1, 2))


def test_the_stored_network_is_the_one_that_was_trained():
    x, y, _ = bars(100)
    data = from_arrays(255 - x // 2, y)
    run = fit(data, Settings(conv=[8], epochs=2), validate=data)
    likelihoods = run.network.predict(data.x)[np.arange(len(y)), y]
    assert -np.log(likelihoods).mean() == pytest.approx(run.curves["validation loss"][-1], rel=1e-3)


@pytest.mark.parametrize("colour", [False, True])
def test_a_folder_of_images(folder, colour):
    for name, seed in (("train", 0), ("test", 1)):
        for at, (pixels, stands, _) in enumerate(zip(*bars(120, seed), strict=True)):
            path = folder / name / ("standing" if stands else "lying") / f"{at}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            rgb = np.dstack([pixels, 0 * pixels, pixels // 2])
            Image.fromarray(rgb if colour else pixels).save(path)
    channels = 3 if colour else 1
    assert (
        f"Shapes:   10x14x{channels}, convolution 10x14x8" in umlp("train", "train", *ONCE).stdout
    )
    assert evaluated("test")["accuracy"] > 0.95
    assert umlp_host.load("model.umlp").input_maps == BYTE_MAP
    assert umlp("predict", "model.umlp", "test/lying/0.png").stdout.split()[1].startswith("lying,")


def test_idx_files_and_what_info_says_of_them(folder):
    x, y, _ = bars(200)
    for name, values in (("train-images-idx3-ubyte", x), ("train-labels-idx1-ubyte", y)):
        header = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
        (folder / name).write_bytes(header + values.astype(np.uint8).tobytes())
    summary = umlp("train", "train-images-idx3-ubyte", *ONCE).stdout
    work = 10 * 14 * 8 * 9 + 3 * 4 * 16 * 72 + 192 * 64 + 64 * 2
    assert "conv 8,16, local pooling, 192-64-2 at 8 bits" in summary and f"{work:,} mul" in summary
    info, model = umlp("info", "model.umlp").stdout, umlp_host.load("model.umlp")
    assert re.search(r"max pool +2x2 +2x2 +1 +1120 +5x7x8 ", info)
    assert re.search(r"convolution +3x3 +2x2 +2 +280 +3x4x16 +8 +relu +[\d,]+ +13,824", info)
    assert re.search(rf"Working RAM +{arena_size(model.planned()):,} bytes", info)
    np.savez("turned.npz", x=x.swapaxes(1, 2), y=y)
    assert "transpose" in umlp("eval", "model.umlp", "turned.npz", fails=True).stderr


def test_a_table_needs_a_shape():
    x, y, _ = bars(200, height=9, width=9)
    np.savetxt("bars.csv", np.column_stack([flat(x), y]), "%d", ",")
    refusal = umlp("train", "bars.csv", *ONCE, fails=True).stderr
    assert "--window" in refusal and "--shape 9x9" in refusal
    assert "has 72 values" in umlp("train", "bars.csv", *ONCE, "--shape", "9x8", fails=True).stderr
    umlp("train", "bars.csv", *ONCE, "--shape", "9x9")
    assert evaluated("bars.csv")["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ((28, 28), (28, 28, 1)),
        ((1, 28, 28), (28, 28, 1)),
        ((24, 32, 3), (24, 32, 3)),
        ((96, 96, 3), (96, 96, 3)),
        ((128, 6), (1, 128, 6)),
        ((1, 128, 6), (1, 128, 6)),
        ((20, 6), (1, 20, 6)),
        ((16, 8), (16, 8, 1)),
        ((100, 1), (1, 100, 1)),
    ],
)
def test_what_an_array_is_taken_for(given, meant):
    assert shape_of(shaped(from_arrays(np.zeros((2, *given)), [0, 1]))) == meant


@pytest.mark.parametrize(
    ("shape", "settings", "message"),
    [
        ((30,), {}, "plain rows"),
        ((3, 8, 8), {}, "channels first"),
        ((2, 3, 4, 5), {}, "height, width and channels"),
        ((8, 8), {"task": "anomaly"}, "leave out --conv"),
        ((8, 8), {"task": "regress", "augment": True}, "leave out --augment"),
        ((40, 2), {"augment": True}, "leave out --augment"),
        ((8, 8), {"bits": [4, 4, 4, 8]}, "--bits 8,8,4,8"),
        ((8, 8), {"conv": [8, 0]}, "conv must be"),
        ((8, 8), {"conv": None, "pooling": "global"}, "give --conv"),
        ((96, 96, 3), {"conv": None}, "the limit is 16,384"),
    ],
)
def test_refusals(shape, settings, message):
    x = np.random.default_rng(0).normal(size=(4, *shape))
    with pytest.raises(UmlpError, match=message):
        umlp_host.train(x, [0, 1, 0, 1], **QUICK | settings)


@pytest.mark.parametrize("seed", range(40))
def test_any_shape_gets_small_tensors_and_every_input_counts(seed):
    random = np.random.default_rng(seed)
    sides = (1, random.integers(1, 4000)) if seed % 2 else random.integers(1, 130, 2)
    shape = [*map(int, sides), int(random.integers(1, 4))]
    data = shaped(from_arrays(np.zeros((2, *shape), np.uint8), [0, 1]), shape)
    conv = random.integers(1, 65, random.integers(1, 6)).tolist()
    layers = blank_convolutions(data, Settings(conv=conv, pooling="local"))
    assert max(map(np.prod, graph.shapes(layers)[1:])) <= 16_384
    assert layers[-1].sizes.outputs <= 2048
    for layer in layers:
        sliding, ones = layer.sliding, np.ones((1, layer.sizes.inputs))
        taps = (np.ones((*sliding.places, sliding.shape[2])) for _ in range(sliding.taps))
        assert not layer.fault() and sliding.gathered(taps, ones).all()


@pytest.mark.parametrize("pooling", ["local", "global"])
@pytest.mark.parametrize("shape", [(13, 12, 2), (1, 25, 3)])
def test_gradients_match_finite_differences(shape, pooling):
    random = np.random.default_rng(0)
    x, targets = random.normal(size=(5, *shape)), random.normal(size=(5, 2))
    x[:, :, :6] = 1  # a plain background, where a pool's taps tie
    network = umlp_host.train(x, targets, conv=[3, 4], pooling=pooling, hidden=[4], epochs=1)
    layers, x = network.layers, flat(x)
    trained = [at for at, layer in enumerate(layers) if isinstance(layer, Weighted)]
    for layer in (layers[at] for at in trained):
        layer.weights, layer.bias = layer.weights.astype(float), layer.bias + np.float64(0.1)
    _, gradients = loss_and_gradients(layers, x, targets, "squared_error")
    for at in trained:
        for values, slopes in zip(
            (layers[at].weights, layers[at].bias), gradients[at], strict=True
        ):
            nudge, losses = 1e-7 * random.normal(size=values.shape), []
            for steps in (1, -2, 1):
                values += steps * nudge
                losses.append(np.square(graph.run(layers, x).last - targets).sum() / 2 / len(x))
            expected = (losses[0] - losses[1]) / 2
            assert expected and (slopes * nudge).sum() == pytest.approx(expected, rel=1e-4, abs=0)


def test_each_channel_of_a_series_has_its_own_scale():
    (x, y), (new, truth) = pulses(300), pulses(100, seed=1)
    model = trained(x, y, epochs=20)
    assert (model.classify(new) == truth).mean() > 0.95
    low, high = (ends.reshape(48, 2) for ends in model.input_range)
    assert model.description.window == 48 and not np.ptp([low, high], axis=1).any()


def test_a_channel_that_never_moved_has_no_effect():
    x, y = pulses(60)
    x[..., 1] = 7
    network = umlp_host.train(x, y, window=48, **QUICK)
    assert network.predict(x + np.array([0, 1])) == pytest.approx(network.predict(x), abs=1e-5)


@pytest.mark.parametrize("code", [-100, -999])
def test_an_error_code_in_a_thermal_image_leaves_the_other_pixels_their_detail(code):
    x, y, _ = bars(200)
    x = np.random.default_rng(0).normal(24, 0.3, x.shape) + x / 150
    x[3, 1, 1] = x[7, 2, 5] = code
    assert (trained(x, y).classify(x) == y).mean() > 0.95


def test_a_trial_finds_whether_places_matter():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(200, 64, 1)), np.arange(200) % 2
    x[np.arange(200), np.where(y, 20, 44)] += 6
    run = fit(from_arrays(x, y), Settings(conv=[8, 8], epochs=10))
    assert run.settings.pooling == "local" and Trial.of(run).figures["accuracy"] > 0.95
    run = fit(from_arrays(*pulses(200, readings=128)), Settings(conv=[8, 8], epochs=20))
    assert run.settings.pooling == "global"


def test_regression_on_images():
    for name, seed in (("train", 0), ("test", 1)):
        x, _, places = bars(400, seed)
        np.savez(name, x=x / 255, y=places + 0.5)
    umlp("train", "train.npz", "--conv", "8,16", "--validation", 0)
    assert evaluated("test.npz")["r2"] > 0.99


def test_a_nearly_exact_forecast_passes_the_quality_check():
    time = np.arange(2000)
    wave = np.sin(time * 0.21) + np.sin(time * 0.047) / 2
    rows = np.column_stack([wave[:-1], wave[1:]])
    np.savetxt("wave.csv", rows, "%.4f", ",", header="now,next", comments="")
    umlp("train", "wave.csv", "--window", 16, "--keep", "now", "--conv", "8,16", "--validation", 0)
    assert evaluated("wave.csv")["r2"] > 0.999


def test_four_bits_are_for_the_dense_layers():
    x, y, _ = bars(200)
    model = trained(x, y, bits=4)
    assert [a.quantization.width.bits for a in model.layers if a.quantization.width] == [8, 8, 4, 4]
    assert len(np.unique(model.layers[2].weights[0])) > 16
    assert (model.classify(x) == y).mean() > 0.95


def test_a_budget(folder):
    x, y, _ = bars(200)
    np.savez("bars", x=x, y=y)
    tried = umlp("train", "bars.npz", *ONCE, "--budget", "4k").stdout
    assert re.search("Tried.*global", tried) and re.search("Tried.*local.* 8,8,4,8 bits", tried)
    assert 3000 < (folder / "model.umlp").stat().st_size <= 4000
    assert evaluated("bars.npz")["accuracy"] > 0.95
    assert "fewer channels" in umlp("train", "bars.npz", *ONCE, "--budget", 900, fails=True).stderr


def test_a_tight_budget_pools_more_rather_than_starve_the_hidden_layer():
    x, y, _ = bars(100, height=28, width=28)
    settings = Settings(conv=[16, 32], epochs=1, validation=0, pooling="local", bits=8)
    (trial,) = trials(from_arrays(x, y), 12_000, settings)
    inputs, units = (trial.choice.model.layers[at].sizes.inputs for at in (-2, -1))
    assert trial.size <= 12_000 and 32 < inputs <= 512 and units >= 16


@pytest.mark.parametrize(("features", "shape"), [("auto", "1x128x1"), ("spectrum", "1x36x1")])
def test_windows_of_vibration(folder, features, shape):
    seen, unseen = (save_machines(folder / str(seed), 1024, seed) for seed in (0, 1))
    summary = umlp("train", seen, "--window", 128, "--features", features, *ONCE).stdout
    assert f"Shapes:   {shape}, " in summary
    assert evaluated(unseen)["accuracy"] > 0.95


@on("m0")
def test_a_spotter_on_a_board_finds_words_in_spectrograms(device, folder):
    seen, random = save_words(folder / "words", 2, 8000, seed=0), np.random.default_rng(1)
    summary = umlp("train", seen, "--conv", "8,16", "--epochs", 12, "--validation", 0).stdout
    assert re.search(r"Shapes: +\d\dx16x1, convolution", summary)
    stream, spans = stream_of([word(name, 8000, random) for name in WORDS], 8000, random)
    events = spotted(device, folder / "model.umlp", stream)
    assert tally(events, spans, list(WORDS), 8000) == (1, [])


@on("m4")
def test_a_window_on_a_board_feeds_a_series_model(device):
    x, y = pulses(200)
    model, log = trained(x, y), x[:6].reshape(-1, 2)
    device.install().put({"model.umlp": model.to_bytes()})
    (found,) = device.values(f"""
import umlp
from umlp.window import Window
net = umlp.load("model.umlp")
window = Window(net)
print([net.classify(window.sample) for reading in {log.tolist()} if window.add(reading)])
""")
    assert found == model.classify(x[:6]).tolist()
