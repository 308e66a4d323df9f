"""umlp bench"""

from collections.abc import Sequence
from pathlib import Path

import click

from umlp_host import Model, load
from umlp_host.model import graph

from ..board.benchmark import operation_times, timings
from ..board.board import connect
from .board_options import port_option, where_it_runs
from .results import model_argument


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
        for method, form, timing in timings(network):
            click.echo(
                f"{method:<9} {form:<15} {timing.microseconds:>12,.1f} {timing.allocated:>17,}"
            )
        _show_shares(network.model, operation_times(network))


def _show_shares(model: Model, times: Sequence[float]) -> None:
    click.echo(f"\n{'layer':>5}  {'kind':<12} {'outputs':<12} {'time, us':>12} {'share':>7}")
    shapes, whole = graph.shapes(model.layers)[1:], sum(times) or 1
    for number, (layer, shape, time) in enumerate(zip(model.layers, shapes, times, strict=True), 1):
        about = f"{number:>5}  {layer.kind:<12} {graph.described(shape):<12}"
        click.echo(f"{about} {time:>12,.1f} {time / whole:>7.1%}")
