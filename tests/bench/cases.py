"""Every measurement of the device benchmark, with the budget and the peer that it answers to."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from . import budgets, measure, networks

BOARDS = tuple(budgets.INFERENCE)
OTHER_BOARDS = ("m3", "m7", "m33", "rv32noasm", "lx106")


class Case(NamedTuple):
    name: str
    run: Callable
    """Takes a device, and returns `measure.Measured`."""
    budget: int | None = None
    peer: tuple[int, str] | None = None
    sizes: tuple[int, ...] = ()


def _inference(make, *arguments, **options):
    return lambda device: measure.inference(device, *make(), *arguments, **options)


def budgeted(cpu):
    """The cases that CI holds to a budget."""
    for net, sizes in networks.SIZES.items():
        peer = budgets.best_peer(budgets.C_PEERS, cpu, net)
        for bits, allowance in ((8, 1), (4, budgets.FOUR_BIT_ALLOWANCE)):
            make = partial(networks.byte_case, net, bits)
            budget = round(budgets.INFERENCE[cpu][net] * allowance)
            yield Case(f"{net}, {bits} bits, bytes", _inference(make), budget, peer, sizes)
    for net, budget in budgets.TRAINING[cpu].items():
        peer = budgets.best_peer(budgets.TRAINING_PEERS, cpu, net)
        run = partial(_training, net, None)
        yield Case(f"{net}, training step", run, budget, peer)
    for net, allowance in budgets.FLOAT_LIST_ALLOWANCE.items():
        run = _inference(partial(networks.byte_case, net), "list of floats")
        budget = round(budgets.INFERENCE[cpu][net] * allowance)
        peer = budgets.best_peer(budgets.C_PEERS, cpu, net)
        yield Case(f"{net}, 8 bits, bytes as a list of floats", run, budget, peer)
    if cpu != "m4":
        return
    for net, budget in budgets.VIPER_ON_M4.items():
        run = _inference(partial(networks.byte_case, net), library="source", cycles=False)
        yield Case(f"{net}, 8 bits, bytes, viper only", run, budget, sizes=networks.SIZES[net])


def others(cpu):
    """Widths, inputs, activations and shapes that have no budget."""
    peer = partial(budgets.best_peer, budgets.C_PEERS, cpu)
    sizes = networks.SIZES
    yield Case("A, 8 bits, bytes with no zeros", _inference(_no_zeros), None, peer("A"), sizes["A"])
    for net in "ABCD":
        run = _inference(partial(networks.byte_case, net, 8), stream=True)
        yield Case(f"{net}, 8 bits, bytes, streamed", run, None, peer(net), sizes[net])
    for net in "ABC":
        run = _inference(partial(networks.byte_case, net, 16))
        yield Case(f"{net}, 16 bits, bytes", run, None, peer(net), sizes[net])
        for hidden in ("sigmoid", "tanh"):
            run = _inference(partial(networks.byte_case, net, 8, hidden))
            yield Case(f"{net}, 8 bits, bytes, {hidden}", run, None, peer(net), sizes[net])
        for bits in (4, 8, 16):
            for form in list(measure.FORMS)[1:]:
                run = _inference(partial(networks.sensor_case, net, bits), form)
                yield Case(f"{net}, {bits} bits, {form}", run, None, peer(net), sizes[net])
    if networks.AUTOENCODER.exists():
        run = _inference(networks.imported_autoencoder)
        yield Case("MLPerf's autoencoder, bytes", run, None, peer("D"), sizes["D"])
    for net in "BC":
        make = partial(networks.sensor_case, net)
        run = _inference(make, "list of floats", "predict(x, out=out)")
        yield Case(f"{net}, 8 bits, predict, list of floats", run)
    yield Case("A, training step, last layer", partial(_training, "A", 1))
    rng = np.random.default_rng(7)
    for depth in (2, 2, 3, 3, 4):
        shape = tuple(int(width) for width in np.exp(rng.uniform(1, 5.5, depth + 1)))
        run = _inference(partial(networks.byte_case, shape))
        yield Case("-".join(map(str, shape)) + ", 8 bits, bytes", run, sizes=shape)


def basics():
    """For the boards that share a kernel with another, or have none."""
    for net, sizes in networks.SIZES.items():
        yield Case(
            f"{net}, 8 bits, bytes", _inference(partial(networks.byte_case, net)), sizes=sizes
        )


def _training(net, last, device):
    return measure.training(device, *networks.byte_case(net), last, heap=208 * 1024, cycles=False)


def _no_zeros():
    return networks.byte_case("A")[0], networks.random_bytes(1, 784, lowest=2)
