"""Networks that know librosa's default features, from raw audio: `python -m bench.librosa_mfcc`.

It needs librosa, and reads the spoken digits and everyday sounds of ../shared/data.
"""

import tempfile
from pathlib import Path

import librosa
import numpy as np
from sklearn.neural_network import MLPClassifier

from boards import CHECKOUT
from onnx_graphs import node, save
from umlp_host import features, import_model
from umlp_host.report.metrics import rmse

DATA = CHECKOUT.parent / "shared" / "data"
CASES = ("spoken_digits", 22050, "last"), ("spoken_digits", 22050, "mean"), ("esc10", 88200, "mean")


def clips(folder, samples):
    """16-bit clips at librosa's default rate, padded with zeros, and their classes."""
    paths = sorted(folder.glob("*/*"))
    sounds = [librosa.util.fix_length(librosa.load(path)[0], size=samples) for path in paths]
    return np.array(sounds), np.unique([path.parent.name for path in paths], return_inverse=True)[1]


def mfccs(sounds, frames):
    found = np.array([librosa.feature.mfcc(y=sound) for sound in sounds])
    return found.mean(axis=2) if frames == "mean" else found.reshape(len(found), -1)


def raw(sounds):
    return np.pad(np.rint(sounds * 32768).clip(-32767, 32767), [(0, 0), (1024, 1024)])


def main():
    for name, samples, frames in CASES:
        (x, y), (test_x, test_y) = (
            clips(DATA / name / part, samples) for part in ("train", "test")
        )
        rows, test_rows = mfccs(x, frames), mfccs(test_x, frames)
        mean, std = rows.mean(axis=0), rows.std(axis=0).clip(1)
        mlp = MLPClassifier([64], max_iter=500, random_state=0).fit((rows - mean) / std, y)
        first, last = (
            node("Gemm", ".", np.float32(weights), np.float32(bias))
            for weights, bias in zip(mlp.coefs_, mlp.intercepts_, strict=True)
        )
        with tempfile.TemporaryDirectory() as folder:
            steps = [first, node("Relu"), last, node("Softmax")]
            path = save(Path(folder), steps, ("batch", len(mean)))
            imported = import_model(path, input_mean=mean, input_std=std)
        front = features.librosa_mel(samples, n_mfcc=20, frames=frames)
        model = imported.with_front(front, raw(x[::5]), source_features=rows[::5])
        scaled, ours = (test_rows - mean) / std, model.predict(raw(test_x))
        print(
            f"{name}, frames={frames}, {len(test_y)} clips: {mlp.score(scaled, test_y):.1%} with"
            f" librosa, {np.mean(ours.argmax(axis=1) == test_y):.1%} from raw audio;"
            f" probabilities differ by {rmse(ours, mlp.predict_proba(scaled)):.4f} (RMS)"
        )


if __name__ == "__main__":
    main()
