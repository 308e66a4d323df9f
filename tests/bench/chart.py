"""Draws how many times faster umlp is than the best C engine that was measured."""

from matplotlib.figure import Figure

from . import budgets

_TITLES = {
    "m4": "Cortex-M4\nmodelled cycles",
    "m0": "Cortex-M0+\nmodelled cycles",
    "rv32": "RISC-V\nemulated instructions",
}
_NAMES = {
    "keyword spotting": "Keyword spotting, convolutional",
    "ResNet-8": "32x32 photos, ResNet-8",
    "wake words": "96x96 photos, MobileNet",
    "activity": "Motion, convolutional",
    "A": "28x28 images, dense",
    "D": "Autoencoder, dense",
    "B": "64-32-10, dense",
    "C": "16-32-10, dense",
}
CPUS = tuple(_TITLES)


def draw(costs, path):
    """`costs` are by CPU and by the name of a budgeted case."""
    figure = Figure((10, 3.2), layout="constrained")
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    for axes, (cpu, title) in zip(panels, _TITLES.items(), strict=True):
        bars = axes.barh(list(_NAMES.values()), [_gain(costs, cpu, net) for net in _NAMES])
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=title, xmargin=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].invert_yaxis()
    figure.supxlabel("Times as fast as the best C engine measured. At 1 they are level.", size=11)
    figure.savefig(path, dpi=100)


def _gain(costs, cpu, net):
    if net in budgets.CONVOLUTION_PEER[cpu]:
        return budgets.CONVOLUTION_PEER[cpu][net] / costs[cpu, net]
    return budgets.best_peer(budgets.C_PEERS, cpu, net)[0] / costs[cpu, f"{net}, 8 bits, bytes"]
