"""A model's results on a dataset, as figures and as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp.records import SIGMOID, TANH

from ..batches import batches
from ..data import Dataset
from ..data.labels import UnknownLabel, encode_classes
from ..model.integer_model import Model
from . import metrics

Figures = dict[str, Any]


def classification(data: Dataset, predicted: NDArray[Any]) -> Figures:
    truth, names = np.asarray(data.y), data.description.labels
    counts = metrics.confusion(truth, predicted, len(names))
    rows = zip(names, counts.sum(axis=1).tolist(), *metrics.per_class(counts), strict=True)
    keys = ("label", "samples", "precision", "recall", "f1")
    return {
        "samples": len(truth),
        "accuracy": metrics.accuracy(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy(truth, predicted),
        "majority_share": metrics.majority_share(truth),
        "classes": [dict(zip(keys, row, strict=True)) for row in rows],
        "confusion": counts.tolist(),
        "interval": metrics.interval(data, predicted),
    }


def regression(data: Dataset, predicted: NDArray[Any]) -> Figures:
    truth, names = np.asarray(data.y), data.description.labels

    def errors(columns: int | slice) -> Figures:
        pair = truth[:, columns], predicted[:, columns]
        return {"rmse": metrics.rmse(*pair), "mae": metrics.mae(*pair), "r2": metrics.r2(*pair)}

    outputs = [{"label": name} | errors(at) for at, name in enumerate(names)]
    more = {"outputs": outputs, "interval": metrics.interval(data, predicted)}
    return {"samples": len(truth)} | errors(slice(None)) | more


def anomalies(data: Dataset, scores: NDArray[Any], threshold: float) -> Figures:
    figures = {
        "samples": len(scores),
        "anomalies": int(np.count_nonzero(scores > threshold)),
        "threshold": threshold,
        "median_score": float(np.median(scores)),
        "highest_score": float(scores.max()),
        "interval": metrics.rate_interval(data, scores > threshold),
    }
    return figures if data.y is None else figures | {"labels": _detections(data, scores, threshold)}


def _detections(data: Dataset, scores: NDArray[Any], threshold: float) -> list[Figures]:
    """Count for each label how many of its samples score above the threshold."""
    truth, names = np.asarray(data.y), data.description.labels
    samples = np.bincount(truth, minlength=len(names)).tolist()
    flagged = np.bincount(truth[scores > threshold], minlength=len(names)).tolist()
    return [
        {"label": name, "samples": total, "anomalies": found, "rate": found / total}
        for name, total, found in zip(names, samples, flagged, strict=True)
        if total
    ]


def with_unknown(
    model: Model, dataset: Dataset, predicted: NDArray[Any], scores: NDArray[Any]
) -> Figures:
    """Count each label's samples that are called unknown, and measure the model's own classes."""
    truth, found = np.asarray(dataset.y), dataset.description.labels
    names = model.labels
    indices = {label: _index_in(names, label) for label in found}
    classes = np.array(list(indices.values()))[truth]
    unknown = [
        {
            "label": each["label"],
            "known": indices[each["label"]] >= 0,
            "samples": each["samples"],
            "unknown": each["anomalies"],
            "rate": each["rate"],
        }
        for each in _detections(dataset, scores, model.threshold)
    ]
    is_known = classes >= 0
    about = replace(dataset.description, labels=names)
    own = replace(dataset, y=classes, description=about).take(is_known)
    known = classification(own, predicted[is_known]) if is_known.any() else {}
    return known | {"threshold": model.threshold, "unknown": unknown}


def _index_in(names: tuple[str, ...], label: str) -> int:
    """Return the label's index, or -1 if it is none of them."""
    try:
        return int(encode_classes(np.array([label], object), names)[0][0])
    except UnknownLabel:
        return -1


def class_columns(model: Model, predictions: NDArray[Any]) -> NDArray[Any]:
    """Return a column for each class, though a model may have one output for two."""
    if model.outputs > 1:
        return predictions
    activation = model.layers[-1].quantization.activation
    if activation != SIGMOID:  # the second class is above zero
        predictions = (1 + (predictions if activation == TANH else np.tanh(predictions / 2))) / 2
    return np.hstack([1 - predictions, predictions])


def csv_text(
    header: tuple[str, ...],
    values: NDArray[Any],
    form: str,
    labels: tuple[str, ...] = (),
    classes: NDArray[Any] | None = None,
) -> Iterator[str]:
    """Yield rows of numbers in the %-format `form`, each after its label if there are classes."""
    yield ",".join(map(text_cell, header)) + "\n"
    starts = np.array([text_cell(label).replace("%", "%%") + "," for label in labels], object)
    row = ",".join([form] * values.shape[1]) + "\n"
    for at in batches(np.arange(len(values)), values.shape[1]):
        rows = row * len(at) if classes is None else row.join([*starts[classes[at]], ""])
        yield rows % tuple(values[at].ravel().tolist())


def text_cell(text: str) -> str:
    """Quote the text as needed, after an apostrophe if a spreadsheet would run it as a formula."""
    if re.match(r"\s*[-+=@]", text) and not re.fullmatch(r"[-+]\d+(\.\d+)?", text):
        text = "'" + text
    cell = io.StringIO()
    # Some spreadsheets split at semicolons, which would let a formula start inside the text.
    has_others = re.search(r"[;\t]", text)
    csv.writer(cell, quoting=csv.QUOTE_ALL if has_others else csv.QUOTE_MINIMAL).writerow([text])
    return cell.getvalue().removesuffix("\r\n")
