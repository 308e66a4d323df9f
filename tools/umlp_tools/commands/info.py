"""`umlp info` describes a model file."""

from pathlib import Path
from typing import Any

import click

from umlp.ops import layers_of
from umlp_host import Model, load
from umlp_host.data.rates import rate_text
from umlp_host.data.shapes import shape_text
from umlp_host.errors import listed
from umlp_host.features import STATISTICS, Cepstrum, Mel, Relative, Rocket, Spectrum, Summary
from umlp_host.footprint import LIBRARY_RAM, LOADING_RAM, Footprint, footprint_of_file
from umlp_host.model import graph
from umlp_host.model.description import ACTIVATIONS, input_names
from umlp_host.ops import summary
from umlp_host.ops.pool import Integer as IntegerPool
from umlp_host.ops.recurrent import Integer as IntegerRecurrent
from umlp_host.ops.shared.filters import IntegerFilters
from umlp_host.ops.shared.operation import FloatOperation, IntegerOperation
from umlp_host.report.forecasts import horizon_text
from umlp_host.report.plots import DECIBELS

from .options import json_option, model_argument
from .output import write, write_json, write_table

_MOST_FEATURES_SHOWN = 32


@click.command("info")
@model_argument
@json_option
def command(model_path: Path, as_json: bool) -> None:
    """Describe a model: its inputs, outputs, layers and size."""
    facts = _facts(load(model_path), footprint_of_file(model_path.read_bytes()))
    (write_json if as_json else _show)(facts)


def _facts(model: Model, size: Footprint) -> dict[str, Any]:
    about = model.description
    low, high = (ends[: model.inputs // (about.window or 1)] for ends in model.input_range)
    return {
        "task": about.task,
        "inputs": model.inputs,
        "input_shape": graph.shapes(model.layers)[0],
        "outputs": model.outputs,
        "output_shapes": model.shapes,
        "state": sum(each.state_size() for each in layers_of(model.planned()) if each.has_state),
        "labels": about.labels,
        "features": about.features,
        "categories": about.categories,
        "missing": about.format.missing,
        "window": about.window,
        "hop": about.format.hop or (1 if about.ahead else about.window),
        "ahead": about.ahead,
        "data": about.kind,
        "sample_rate": about.sample_rate or None,
        "signal": _signal(model),
        "input_low": low.tolist(),
        "input_high": high.tolist(),
        "threshold": model.threshold if model.has_score else None,
        "statistics": len(model.statistics),
        "learned": model.learned,
        "compared": model.compared if about.task == "anomaly" else None,
        "layers": _layers(model),
        "weights": sum(layer.sizes.weights for layer in model.layers),
        "multiply_adds": sum(layer.sizes.multiply_adds for layer in model.layers),
        "flash": size.flash,
        "ram": size.ram,
        "streamed_ram": size.streamed_ram,
        "working_ram": size.working_ram,
        "library_ram": LIBRARY_RAM,
        "loading_ram": LOADING_RAM,
    }


def _signal(model: Model) -> str:
    """Describe the signal features, as in "mel: 24 frames of 256 ..."; empty if there are none."""
    kinds: dict[str, type[FloatOperation]] = {
        kind.kind: kind for kind in (Mel, Summary, Spectrum, Rocket, Relative, Cepstrum)
    }
    phrases, decibels = [], DECIBELS
    for layer in model.layers:
        match layer.kind in kinds and kinds[layer.kind].dequantized(layer, [0]):
            case Mel() as found:
                decibels /= 2 if found.gains else 1
                phrases.append(
                    f"{found.kind}: {found.frames} frames of {found.frame} samples, one every"
                    f" {found.hop}; {found.bands} log bands{' of power' if found.gains else ''}"
                    f" from {found.low:g} to {found.high:g} Hz"
                )
                if isinstance(found, Summary):
                    phrases.append(f"as each band's {', '.join(summary.STATISTICS)}")
            case Rocket(filters=filters):
                phrases.append(f"rocket: how often {len(filters)} filters pass their thresholds")
            case Spectrum() as found:
                phrases.append(
                    f"spectrum: for each channel its {', '.join(STATISTICS)} and {found.bands} log"
                    f" bands, from frames of {found.frame} readings"
                )
            case Relative(depth=depth):
                phrases.append(f"down to {depth * decibels:.0f} dB below the loudest")
            case Cepstrum(coefficients=coefficients):
                phrases.append(f"as {coefficients} cepstral coefficients")
    return ", ".join(phrases)


def _layers(model: Model) -> list[dict[str, Any]]:
    parts = model.layers, graph.wiring(model.layers), graph.shapes(model.layers)[1:]
    return [
        {
            "kind": layer.kind,
            "sources": sources,
            "inputs": layer.sizes.inputs,
            "outputs": layer.sizes.outputs,
            "shape": shape,
            "bits": width.bits if (width := layer.quantization.width) else None,
            "activation": ACTIVATIONS[layer.quantization.activation],
            "bytes": len(layer.pack().weights),
            "multiply_adds": layer.sizes.multiply_adds,
        }
        | _particulars(layer)
        for layer, sources, shape in zip(*parts, strict=True)
    ]


def _particulars(layer: IntegerOperation) -> dict[str, object]:
    if isinstance(layer, IntegerRecurrent):
        how = layer.recurrence
        marks = "stateful " * how.is_stateful + "reversed " * how.is_reversed
        return {"cell": marks + how.name, "readings": how.readings}
    if not isinstance(layer, IntegerFilters | IntegerPool):
        return {}
    sliding = layer.sliding
    facts = {"kernel": sliding.kernel, "stride": sliding.stride, "padding": sliding.padding}
    if isinstance(layer, IntegerPool):
        return facts | {"pooling": "max" if layer.is_max else "average"}
    return {**facts}


def _layer_cells(layer: dict[str, Any], with_windows: bool) -> dict[str, object]:
    titles = ("Kernel", "Stride") if with_windows else ()
    kind = layer.get("cell", layer["kind"])
    return {
        "Kind": f"{layer['pooling']} pool" if "pooling" in layer else kind,
        **{title: shape_text(layer.get(title.lower(), ())) or "-" for title in titles},
        "Reads": ", ".join(str(source or "input") for source in layer["sources"]),
        "Inputs": layer["inputs"],
        "Outputs": graph.described(layer["shape"]),
        "Bits": layer["bits"] or "-",
        "Activation": layer["activation"],
        "Bytes": f"{layer['bytes']:,}",
        "Multiply-adds": f"{layer['multiply_adds']:,}",
    }


def _rate(facts: dict[str, Any]) -> str:
    rate, bits = facts["sample_rate"], ", 16 bits" if facts["data"] == "audio" else ""
    return f"{rate_text(rate)}{bits}, {round(facts['window'] / rate, 3):,g} s a sample"


def _show(facts: dict[str, Any]) -> None:
    low, high, shapes = facts["input_low"], facts["input_high"], facts["output_shapes"]
    ram = "{ram:,} bytes, or {streamed_ram:,} streamed, and {library_ram:,} for the library"
    shape = f"{shape_text(facts['input_shape'])}, as rows, columns and channels"
    lines = {
        "Task": facts["task"],
        "Inputs": f"{facts['inputs']:,}, from {min(low):.5g} to {max(high):.5g}",
        "Shape": "kernel" in facts["layers"][0] and shape,
        "Window": facts["window"] and "{window} rows, every {hop}".format_map(facts),
        "Forecast": facts["ahead"] and horizon_text(facts["ahead"], facts["sample_rate"]),
        "Audio" if facts["data"] == "audio" else "Rate": facts["sample_rate"] and _rate(facts),
        "Features": facts["signal"],
        "Outputs": shapes != [(facts["outputs"],)] and ", then ".join(map(shape_text, shapes)),
        "State": facts["state"] and "{state:,} bytes, kept between calls".format_map(facts),
        "Labels": listed(facts["labels"], 40),
        "Missing": listed(facts["missing"]),
        "Threshold": facts["threshold"] and f"{facts['threshold']:.4g}",
        "Statistics": facts["statistics"]
        and "{statistics:,} bytes, for rehearsal and unknowns".format_map(facts),
        "Reproduces": facts["compared"] and "what layer {compared} gives".format_map(facts),
        "Learned": facts["learned"] and f"{facts['learned']:,} steps on a board",
        "Weights": f"{facts['weights']:,}",
        "Multiply-adds": f"{facts['multiply_adds']:,}",
        "Flash": f"{facts['flash']:,} bytes",
        "RAM": ram.format_map(facts),
        "To load": f"{facts['loading_ram']:,} bytes more, which it gives back",
        "Working RAM": f"{facts['working_ram']:,} bytes of that, at the peak, for layers' results",
    }
    write_table([line for line in lines.items() if line[1]], right=False)
    write("\n")
    with_windows = any("kernel" in layer for layer in facts["layers"])
    cells = (_layer_cells(layer, with_windows) for layer in facts["layers"])
    layers = [{"Layer": at} | layer for at, layer in enumerate(cells, 1)]
    write_table([list(layers[0]), *(list(layer.values()) for layer in layers)])
    if len(low) <= _MOST_FEATURES_SHOWN or facts["categories"]:
        write("\n")
        numbers = [str(at + 1) for at in range(len(low))]
        names = facts["features"] or input_names(numbers, facts["categories"]) or numbers
        ranges = zip(names, low, high, strict=False)
        rows = [[name, f"{least:.5g}", f"{most:.5g}"] for name, least, most in ranges]
        write_table([["Inputs, in order", "Lowest", "Highest"], *rows])
