"""umlp bench"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, load
from umlp_host.model import graph

from ..board.board import connect
from ..board.network import only_type
from .board_options import port_option, where_it_runs
from .results import model_argument

_METHODS = {"classify": "classify", "regress": "predict", "anomaly": "score"}
_MICROSECONDS = 200_000  # for each form
_MOST_CALLS = 2000


@click.command("bench")
@model_argument
@port_option
def command(model_path: Path, port: str) -> None:
    """Measure MODEL's time and heap on a board, and each layer's share of the time.

    The inputs are random. Real ones with many zeros, such as images, run faster.
    """
    load(model_path)  # a bad file is no reason to stop the board
    with connect(port) as board:
        network = board.open(model_path)
        click.echo(f"{board.facts}; {board.facts.target.kernel} kernels")
        click.echo(where_it_runs(network))
        click.echo(f"{'call':<9} {'input':<15} {'time, us':>12} {'allocated, bytes':>17}")
        method, forms = _METHODS[network.model.description.task], _forms(network.model)
        for form, values in forms.items():
            as_list = form.startswith("list")
            calls = _calls(network.time(method, values, 1, as_list).microseconds)
            timing = network.time(method, values, calls, as_list)
            click.echo(
                f"{method:<9} {form:<15} {timing.microseconds:>12,.1f} {timing.allocated:>17,}"
            )
        row = next(iter(forms.values()))
        calls = _calls(network.time("forward", row, 1).microseconds)
        _show_shares(network.model, network.profile(row, calls))


def _calls(microseconds: float) -> int:
    return int(np.clip(_MICROSECONDS / max(microseconds, 1), 1, _MOST_CALLS))


def _forms(model: Model) -> dict[str, NDArray[Any]]:
    row = np.random.default_rng(0).uniform(*model.input_range)
    floats = row.clip(-3e38, 3e38).astype(np.float32)
    forms: dict[str, NDArray[Any]] = {
        "bytes": row.clip(0, 255).astype(np.uint8),
        "array('h')": row.clip(-32768, 32767).astype(np.int16),
        "array('f')": floats,
        "list of floats": floats,
    }
    only = only_type(model)
    return {form: values for form, values in forms.items() if only in ("", values.dtype.char)}


def _show_shares(model: Model, times: Sequence[float]) -> None:
    click.echo(f"\n{'layer':>5}  {'kind':<12} {'outputs':<12} {'time, us':>12} {'share':>7}")
    shapes, whole = graph.shapes(model.layers)[1:], sum(times) or 1
    for number, (layer, shape, time) in enumerate(zip(model.layers, shapes, times, strict=True), 1):
        about = f"{number:>5}  {layer.kind:<12} {graph.described(shape):<12}"
        click.echo(f"{about} {time:>12,.1f} {time / whole:>7.1%}")
