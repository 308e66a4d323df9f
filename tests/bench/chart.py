"""Draws umlp's inference cost beside the C engines'."""

from matplotlib.figure import Figure

from . import budgets, networks

_TITLES = {
    "m4": "Cortex-M4, modelled cycles",
    "m0": "Cortex-M0+, modelled cycles",
    "rv32": "RV32, instructions",
}
_COLOURS = {"umlp": "#1f6feb", "CMSIS-NN": "#57606a", "TinyMaix": "#8c959f", "BitNetMCU": "#c4cbd2"}


def draw(costs, path):
    figure = Figure((10, 3.2), layout="constrained")
    for axes, (cpu, title) in zip(figure.subplots(1, 3, sharey=True), _TITLES.items(), strict=True):
        ours = {net: costs[cpu, f"{net}, 8 bits, bytes"] for net in networks.SIZES}
        engines = {"umlp": ours, **budgets.C_PEERS[cpu]}
        for index, (name, cells) in enumerate(engines.items()):
            shares = [cells[net] / budgets.best_peer(budgets.C_PEERS, cpu, net)[0] for net in ours]
            places = [group + 0.2 * index - 0.1 * (len(engines) - 1) for group in range(4)]
            bars = axes.bar(places, shares, 0.19, label=name, color=_COLOURS[name])
            if name == "umlp":
                axes.bar_label(
                    bars, fmt="%.2f", fontsize=8, rotation=90, padding=2, color=_COLOURS[name]
                )
        axes.axhline(1, color="black", linewidth=0.5)
        axes.set(
            title=title, xticks=range(4), xticklabels=[f"Net {net}" for net in ours], ylim=(0, 2.2)
        )
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Cost over the best C engine's\n(lower is better; cut at 2.2)")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    figure.savefig(path, dpi=100)
