"""umlp info"""

from pathlib import Path
from typing import Any

import click

from umlp_host import Model, graph, load
from umlp_host.data.labels import listed
from umlp_host.description import ACTIVATIONS, input_names
from umlp_host.footprint import LIBRARY_RAM, footprint
from umlp_host.spectra import signal_text

from .results import json_option, model_argument, write, write_json, write_table

_MOST_FEATURES_SHOWN = 32


@click.command("info")
@model_argument
@json_option
def command(model_path: Path, as_json: bool) -> None:
    """Describe a model: its inputs, outputs, layers and size."""
    (write_json if as_json else _show)(_facts(load(model_path)))


def _facts(model: Model) -> dict[str, Any]:
    about, size = model.description, footprint(model)
    low, high = (ends[: model.inputs // (about.window or 1)] for ends in model.input_range)
    return {
        "task": about.task,
        "inputs": model.inputs,
        "outputs": model.outputs,
        "labels": about.labels,
        "features": about.features,
        "categories": about.categories,
        "missing": about.reading.get("missing", []),
        "window": about.window,
        "hop": about.reading.get("hop", about.window),
        "sample_rate": about.sample_rate or None,
        "signal": signal_text(model),
        "input_low": low.tolist(),
        "input_high": high.tolist(),
        "threshold": model.threshold if about.task == "anomaly" else None,
        "learned": model.learned,
        "compared": model.compared if about.task == "anomaly" else None,
        "layers": _layers(model),
        "weights": sum(layer.sizes.weights for layer in model.layers),
        "multiply_adds": sum(layer.sizes.multiply_adds for layer in model.layers),
        "flash": size.flash,
        "ram": size.ram,
        "streamed_ram": size.streamed_ram,
        "library_ram": LIBRARY_RAM,
    }


def _layers(model: Model) -> list[dict[str, Any]]:
    parts = model.layers, graph.wiring(model.layers), graph.shapes(model.layers)[1:]
    return [
        {
            "kind": layer.kind,
            "sources": sources,
            "inputs": layer.sizes.inputs,
            "outputs": layer.sizes.outputs,
            "shape": shape,
            "bits": width.bits if (width := layer.coding.width) else None,
            "activation": ACTIVATIONS[layer.coding.activation],
            "bytes": len(layer.pack().weights),
            "multiply_adds": layer.sizes.multiply_adds,
        }
        for layer, sources, shape in zip(*parts, strict=True)
    ]


def _layer_cells(layer: dict[str, Any]) -> dict[str, object]:
    return {
        "Kind": layer["kind"],
        "Reads": ", ".join(str(source or "input") for source in layer["sources"]),
        "Inputs": layer["inputs"],
        "Outputs": graph.described(layer["shape"]),
        "Bits": layer["bits"] or "-",
        "Activation": layer["activation"],
        "Bytes": f"{layer['bytes']:,}",
        "Multiply-adds": f"{layer['multiply_adds']:,}",
    }


def _audio(rate: int, window: int) -> str:
    return f"{rate:,} Hz, 16 bits, {window / rate:.3g} s a sample"


def _show(facts: dict[str, Any]) -> None:
    low, high = facts["input_low"], facts["input_high"]
    ram = "{ram:,} bytes, or {streamed_ram:,} streamed, and {library_ram:,} for the library"
    lines = {
        "Task": facts["task"],
        "Inputs": f"{facts['inputs']:,}, from {min(low):.5g} to {max(high):.5g}",
        "Window": facts["window"] and "{window} rows, every {hop}".format_map(facts),
        "Audio": facts["sample_rate"] and _audio(facts["sample_rate"], facts["window"]),
        "Features": facts["signal"],
        "Labels": listed(facts["labels"], 40),
        "Missing": listed(facts["missing"]),
        "Threshold": facts["threshold"] and f"{facts['threshold']:.4g}",
        "Reproduces": facts["compared"] and "what layer {compared} gives".format_map(facts),
        "Learned": facts["learned"] and f"{facts['learned']:,} steps on a board",
        "Weights": f"{facts['weights']:,}",
        "Flash": f"{facts['flash']:,} bytes",
        "RAM": ram.format_map(facts),
    }
    write_table([line for line in lines.items() if line[1]], right=False)
    write("\n")
    layers = [{"Layer": at} | _layer_cells(layer) for at, layer in enumerate(facts["layers"], 1)]
    write_table([list(layers[0]), *(list(layer.values()) for layer in layers)])
    if len(low) <= _MOST_FEATURES_SHOWN or facts["categories"]:
        write("\n")
        numbers = [str(at + 1) for at in range(len(low))]
        names = facts["features"] or input_names(numbers, facts["categories"]) or numbers
        ranges = zip(names, low, high, strict=False)
        rows = [[name, f"{least:.5g}", f"{most:.5g}"] for name, least, most in ranges]
        write_table([["Inputs, in order", "Lowest", "Highest"], *rows])
